"""How often skills were used, by the counts that the `usage` setting names. Dates are `YYYY-MM-DD`."""

from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

COLUMNS = ("date", "agent", "skill", "count")
RECENT_DAYS = 30
LONGEST_GAP = 14  # After more days than this without a count, counts were probably not collected.
WEEKS = 12

# A skill's uses may be logged under a prefix that the catalog lacks, or be those of an agent without data.
Doubt = Literal["unknown-prefix", "uncounted-copy"]


class Count(NamedTuple):
    day: int  # The date's ordinal.
    agent: str  # The agent's id.
    name: str
    amount: int
    line: int  # Its line in the usage file.


class SkillUse(Struct, frozen=True):
    recent: Mapping[str, int]  # An agent's id leads to its uses in the last 30 days.
    weeks: tuple[int, ...]  # The oldest comes first. The last ends with the data, and none is wholly before it.
    last: str
    is_shared: bool = False  # Some of these uses may belong to another skill of the same name.

    @property
    def total(self) -> int:
        return sum(self.recent.values())


class Usage(Struct, frozen=True):
    end: str  # The newest date in the data, where "the last 30 days" end.
    start: str  # The earliest date in the data.
    agents: tuple[str, ...]  # The ids of the agents that have data in the last 30 days.
    complete: tuple[str, ...]  # The agents with enough data to show that a skill is unused.
    skills: Mapping[str, SkillUse]  # Only used skills are here. Variants and identical copies share their row's.
    others: int  # Uses in the last 30 days of names that are not in the catalog, and may be personal.
    hidden: int  # How many of those an agent logged without a name.
    # The `agents` that can load each skill. There are none if that is in doubt.
    counted_for: Mapping[str, tuple[str, ...]]
    doubts: Mapping[str, Doubt]  # Why a count of zero would prove nothing for these skills.

    def uses(self, skill: str) -> int | None:
        """Counts a skill's uses in the last 30 days. Returns None if the data has no agent that could have used it."""
        total = self.skills[skill].total if skill in self.skills else 0
        return total if total or self.counted_for.get(skill) else None

    def shows_no_use(self, skill: str) -> bool:
        return self.uses(skill) == 0 and any(agent in self.complete for agent in self.counted_for[skill])

    def is_shared(self, skill: str) -> bool:
        return bool(self.uses(skill)) and self.skills[skill].is_shared

    @property
    def days(self) -> int:
        """How many of the last 30 days the data covers."""
        return min((date.fromisoformat(self.end) - date.fromisoformat(self.start)).days + 1, RECENT_DAYS)

    @property
    def period(self) -> str:
        return f"the {self.days} days to {self.end}" if self.days > 1 else f"the one day {self.end}"
