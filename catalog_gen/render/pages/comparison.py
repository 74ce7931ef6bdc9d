"""How copies of one name relate."""

from collections import defaultdict

from msgspec import Struct

from catalog_gen.analyse.in_use import Use, hidden_from
from catalog_gen.analyse.third_party import team_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Compared
from catalog_gen.model.sources import TIERS
from catalog_gen.render.diff import Diff
from catalog_gen.render.pages.views import SkillView, Views

MOST_COPIES = 30  # Each copy's page lists the others, which would grow with the square.


class CopyComparison(Struct, frozen=True):
    old: SkillView
    new: SkillView
    diff: Diff


class NameConflict(Struct, frozen=True):
    winner: SkillView  # It wins in the catalog's order, which no agent need follow.
    tiers: list[tuple[str, list[SkillView]]]  # Every tier is listed, with the copies in it.
    more: int  # This many copies are not shown.
    lines: list[tuple[str, str]]  # Each pair is an agent and the copy that it uses now.
    users: dict[str, list[str]]  # It maps a copy's id to the agents that use it now.

    @property
    def copies(self) -> list[SkillView]:
        return [copy for _, copies in self.tiers for copy in copies]


def comparison(views: Views, old: Skill, new: Skill) -> CopyComparison:
    return CopyComparison(views.skill(old), views.skill(new), views.compare(old, new))


def is_copy_and_original(snapshot: Compared, first: Skill, second: Skill) -> bool:
    """Whether one skill is a copy of the other, in either order.

    A copy takes its original's place by design, so neither overrides the other.
    """
    for copy, other in ((first, second), (second, first)):
        original = snapshot.origins[copy.id].id if copy.id in snapshot.origins else ""
        if original in snapshot.precedence and snapshot.primary(snapshot.skills[original]) is snapshot.primary(other):
            return True
    return False


def without_copies(snapshot: Compared, skill: Skill, ids: tuple[str, ...]) -> list[Skill]:
    return [other for other in snapshot.each(ids) if not is_copy_and_original(snapshot, skill, other)]


def name_conflict(views: Views, winner: Skill) -> NameConflict:
    """Describes the skills that share the winner's name, in the same way for every page."""
    snapshot = views.snapshot
    losers = [other.id for other in without_copies(snapshot, winner, snapshot.precedence[winner.id].overrides)]
    copies = views.skills((winner.id, *losers[:MOST_COPIES]))
    tiers = [(str(tier), [copy for copy in copies if copy.tier == tier]) for tier in TIERS]
    uses = views.uses.of(winner.name, views.uses.project_of(winner))
    return NameConflict(copies[0], tiers, len(losers[MOST_COPIES:]), agent_lines(uses), _users(uses))


def agent_lines(uses: list[Use]) -> list[tuple[str, str]]:
    return [(use.agent.name, use.clause(lambda skill: f"`{skill.path}`")) for use in uses]


def _users(uses: list[Use]) -> dict[str, list[str]]:
    users = defaultdict(list)
    for use in uses:
        for skill in use.skills:
            users[skill.id].append(use.agent.name + (" (among others)" if use.skills[1:] else ""))
        for skill, name in use.renamed:
            users[skill.id].append(f"{use.agent.name} (as {name})")
    return dict(users)


class HiddenSkill(Struct, frozen=True):
    """This skill loses its name to a folder or a command."""

    skill: SkillView
    verdicts: list[tuple[str, str, str]]  # Each has an agent, a reason and a remedy.
    lines: list[tuple[str, str]]
    winners: list[SkillView]


def hidden(views: Views, skill: Skill) -> HiddenSkill | None:
    if not (found := hidden_from(views.snapshot, skill)):
        return None
    verdict = found[0][1]
    uses = views.uses.of(verdict.name if verdict.winner else skill.name, views.uses.project_of(skill))
    vendor = views.finder.vendor_of(skill)
    verdicts = [
        (agent.name, each.reason, str(team_remedy(each.fix, "copy", vendor) if vendor else each.fix))
        for agent, each in found
    ]
    winners = views.skills(dict.fromkeys(each.winner for _, each in found if each.winner))
    return HiddenSkill(views.skill(skill), verdicts, agent_lines(uses), list(winners))
