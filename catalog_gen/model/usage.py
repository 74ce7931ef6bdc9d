"""How often skills were used, by the counts that the `usage` setting names. Dates are `YYYY-MM-DD`."""

from collections.abc import Mapping

from msgspec import Struct

COLUMNS = ("date", "agent", "skill", "count")
RECENT_DAYS = 30
WEEKS = 12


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
    skills: Mapping[str, SkillUse]  # only those ever used
    others: int  # uses in the last 30 days of names that are not in the catalog, which may be personal
