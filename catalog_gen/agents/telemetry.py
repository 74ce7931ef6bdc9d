"""The terms in which an agent's file says how its OpenTelemetry data records the use of a skill."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UseEvent:
    name: str  # a log record's `event.name`, or the name of a span's event
    skill: tuple[str, ...] = ("skill.name",)  # the attributes that may name the skill
    tool: str = ""  # where the event is for any tool call: the `function_name` of the one that uses a skill
    argument: str = ""  # where the attribute holds that call's arguments as JSON: the one that names the skill
    hidden_name: str = ""  # what stands in for a name that the agent withholds
    shows_names: str = ""  # the setting that stops that
