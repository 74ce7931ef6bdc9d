"""The terms in which an agent's file says how its OpenTelemetry logs record the use of a skill."""

from dataclasses import dataclass


@dataclass(frozen=True)
class UseEvent:
    name: str  # the log record's `event.name`
    skill: str = "skill.name"  # the attribute that names the skill
    time: str = "event.timestamp"
    hidden_name: str = ""  # what stands in for a name that the agent withholds
    shows_names: str = ""  # the setting that stops that
