"""Which descriptions reach the model. That depends on all the skills at once, so it comes after the judge."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from catalog_gen.agents.listing import listing_cost
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.state import AgentState
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.verdict import Verdict


def listed_with(skill: Skill, verdict: Verdict) -> Plugin | Repository | None:
    """The plugin or project in whose list a skill is counted. None for one that is in every project's."""
    if verdict.once_installed:
        return skill.plugin
    location = verdict.location or skill.location
    return location.source.repository if location.tier == "project" else None


def within_budget(
    profile: Profile, catalog: Catalog, state: AgentState, verdicts: Mapping[str, Verdict], together: str = ""
) -> Mapping[str, Verdict]:
    """A plugin that is not installed is counted alone, in an empty project.

    With `together`, all these verdicts are about one such plugin, whichever plugins the skills came from.
    """
    limits_in = profile.listing_limits
    if not limits_in:
        return verdicts
    groups: dict[Plugin | Repository | str | None, list[Skill]] = defaultdict(list)
    for id, verdict in verdicts.items():
        skill = catalog.skills[id]
        if verdict.status == "loaded" and (together or skill.plugin or not verdict.once_installed):
            groups[together or listed_with(skill, verdict)].append(skill)
    shared, result = groups.pop(None, []), dict(verdicts)

    def count(counted: Iterable[Skill], judged: Iterable[Skill], state: AgentState, project: str | None) -> None:
        limits = limits_in(state, project)
        ordered = sorted(counted, key=lambda skill: (verdicts[skill.id].rank, verdicts[skill.id].name))
        cost = listing_cost(((verdicts[skill.id].name, skill) for skill in ordered), limits)
        full = (
            f"The model gets its name but no description: the skills listed with it take {cost.size:,} characters,"
            f" and {profile.name}'s listing budget leaves them {cost.room:,}."
        )
        long = f"The model gets its description truncated to {limits.cap:,} characters."
        for skill in set(judged) & {*cost.dropped, *cost.cut}:
            verdict, is_cut = verdicts[skill.id], skill in cost.cut
            reason = f"{verdict.reason} {long if is_cut else full}"
            result[skill.id] = replace(verdict, reason=reason, listing="cut" if is_cut else "name-only")

    projects = [group for group in groups if isinstance(group, Repository)]
    if len(projects) != 1:
        count(shared, shared, state, None)
    for group, own in groups.items():
        if isinstance(group, Repository):
            listed = [*shared, *own]
            count(listed, listed if len(projects) == 1 else own, state, group.absolute(group.start))
        else:
            count(own, own, AgentState(None, state.files), None)
    return result
