"""Describes how an agent's OpenTelemetry data records the use of a skill."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UseEvent:
    name: str  # A log record's `event.name`, or the name of a span's event.
    skill: tuple[str, ...] = ("skill.name",)  # The attributes that may name the skill.
    tool: str = ""  # If the event is for any tool call, this is the `function_name` of the call that uses a skill.
    argument: str = ""  # If the attribute holds the call's arguments as JSON, this one names the skill.
    hidden_name: str = ""  # The agent logs this in place of a name that it withholds.
    shows_names: str = ""  # This setting makes the agent log every name.
