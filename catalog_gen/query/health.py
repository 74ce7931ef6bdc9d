"""Evidence for keeping, fixing or retiring a skill, and what the skills cost in context."""

from calendar import timegm
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.agents.context_cost import cost_of_skill
from catalog_gen.agents.listing import listed_text
from catalog_gen.analyse.third_party import SourceFinder
from catalog_gen.model.history import date_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Traced
from catalog_gen.model.sources import Repository
from catalog_gen.model.usage import RECENT_DAYS
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.sources.history.clocks import latest_credible

Concern = Literal["deprecated", "unused", "twice", "unchanged", "unowned"]  # The most pressing is first.
LONG_DAYS = 180


class Checkup(Struct, frozen=True):
    skill: Skill
    concerns: tuple[Concern, ...]
    cost: int  # This many characters are always in the context.
    uses: int | None  # It covers the last 30 days, and is None where the data cannot tell.


def _days_before(day: str, days: int) -> str:
    return (date.fromisoformat(day) - timedelta(days)).isoformat()


class Health:
    def __init__(self, snapshot: Traced, outcomes: Outcomes) -> None:
        self._snapshot, self._outcomes = snapshot, outcomes
        self._finder = SourceFinder(snapshot)
        dates = [each.last_change[:10] for each in self._snapshot.provenance.values()]
        if usage := self._snapshot.usage:
            dates.append(usage.end)
        # The newest date that is known stands for today, so that a build depends on no clock.
        times = [timegm(date.fromisoformat(day).timetuple()) for day in dates if day]
        self.newest = date_of(latest_credible(times)) if times else ""
        self.long_ago = _days_before(self.newest, LONG_DAYS) if self.newest else ""

    def concerning(self, rows: Iterable[list[Skill]]) -> list[Checkup]:
        """Returns the skills that have a concern: the most pressing concern first, and within it the heaviest skill."""
        order = get_args(Concern)
        found = (each for each in map(self._of, rows) if each.concerns)
        return sorted(found, key=lambda each: (order.index(each.concerns[0]), -each.cost, each.skill.name))

    def _of(self, copies: list[Skill]) -> Checkup:
        """Assesses a row's skill, which is given first, together with its variants."""
        snapshot, skill = self._snapshot, copies[0]
        uses = snapshot.usage.uses(skill.id) if snapshot.usage else None
        changed = max(snapshot.provenance[copy.id].last_change for copy in copies)
        collections = {name for copy in copies for name in snapshot.collected.get(copy.id, ())}
        applies: dict[Concern, bool] = {
            "deprecated": bool(skill.facts.deprecated and uses),
            "unused": self._is_unused(skill),
            "twice": len(collections) > 1,
            "unchanged": "" < changed < self.long_ago,
            "unowned": not snapshot.provenance[skill.id].owner and not self._finder.vendor_of(skill),
        }
        return Checkup(skill, tuple(each for each in applies if applies[each]), cost_of_skill(skill).always, uses)

    def _is_unused(self, skill: Skill) -> bool:
        """This is advice to delete, so the skill must be known to have been there for all of the 30 days."""
        usage, provenance = self._snapshot.usage, self._snapshot.provenance[skill.id]
        if not usage or not usage.shows_no_use(skill.id) or not provenance.commit:
            return False
        opening = _days_before(usage.end, RECENT_DAYS - 1)
        changes = self._snapshot.changes.get(skill.id, ())
        if any(change.kind == "added" and date_of(change.time) > opening for change in changes):
            return False
        seen = [provenance.last_change[:10], *(date_of(change.time) for change in changes)]
        seen += (version.date for version in self._snapshot.versions.get(skill.id, ()))
        if skill.id in usage.skills:
            seen.append(usage.skills[skill.id].last)
        return any("" < day <= opening for day in seen)

    def listed_now(self, agent: str, project: Repository | None) -> Iterator[int]:
        """Yields the length of each line in the list of skills that the agent gives its model in that project."""
        for skill in self._snapshot.listed:
            if skill.projects and project not in skill.projects:
                continue
            now = self._outcomes.of(skill, agent).now
            if now and now.loads and now.offered:
                yield len(now.name) if now.listing == "name-only" else len(now.name) + len(f": {listed_text(skill)}")
