"""How often skills were used, by the counts that the `usage` setting names. Dates are `YYYY-MM-DD`."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from msgspec import Struct

COLUMNS = ("date", "agent", "skill", "count")
RECENT_DAYS = 30
LONGEST_GAP = 14  # days between counts; after more, they were probably not collected
WEEKS = 12


class Count(NamedTuple):
    day: int  # a date's ordinal
    agent: str  # its id
    name: str
    amount: int
    line: int  # in its file


class SkillUse(Struct, frozen=True):
    recent: Mapping[str, int]  # in the last 30 days, by the id of each agent that used it then
    weeks: tuple[int, ...]  # oldest first; the last ends with the data, and none is wholly before it
    last: str
    is_shared: bool = False  # some of these uses may be a namesake's

    @property
    def total(self) -> int:
        return sum(self.recent.values())


class Usage(Struct, frozen=True):
    end: str  # the newest date in the data, where "the last 30 days" end
    start: str  # the earliest
    agents: tuple[str, ...]  # the ids of those that the data has in the last 30 days
    complete: tuple[str, ...]  # of those, the ones with enough data to show that a skill is unused
    skills: Mapping[str, SkillUse]  # only those ever used; variants and identical copies have their row's
    others: int  # uses in the last 30 days of names that are not in the catalog, which may be personal
    hidden: int  # of those, the uses that an agent logged without a name
    counted_for: Mapping[str, tuple[str, ...]]  # for each skill: those of `agents` that can load it; none if in doubt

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
