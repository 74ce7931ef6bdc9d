"""Decides which descriptions reach the model. That depends on all the skills at once, so it comes after the judge."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from catalog_gen.agents.listing import ListingLimits, listing_cost, shared_cost
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.state import AgentState
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.verdict import Verdict


def listed_with(skill: Skill, verdict: Verdict) -> Plugin | Repository | None:
    """Returns the plugin or project in whose list a skill is counted, or None if it is in every project's list."""
    if verdict.once_installed:
        return skill.plugin
    location = verdict.location or skill.location
    return location.source.repository if location.tier == "project" else None


def within_budget(
    profile: Profile, catalog: Catalog, state: AgentState, verdicts: Mapping[str, Verdict], together: str = ""
) -> Mapping[str, Verdict]:
    """Adds to each verdict what the budget does to the description. A plugin that is not installed is counted alone.

    With `together`, all the verdicts are about one such plugin, whichever plugins the skills came from.
    """
    limits_in = profile.listing_limits
    if not limits_in:
        return verdicts
    groups = _groups(profile, catalog, verdicts, together)
    everywhere, result = groups.pop(None, {}), dict(verdicts)
    over_budget = _sharing if profile.shares_listing else _first_come
    is_one_project = sum(isinstance(group, Repository) for group in groups) == 1
    if not is_one_project:
        result |= over_budget(profile, limits_in(state, None), everywhere, everywhere)
    for group, own in groups.items():
        if isinstance(group, Repository):
            listed, limits = everywhere | own, limits_in(state, group.absolute(group.start))
            result |= over_budget(profile, limits, listed, listed if is_one_project else own)
        else:
            settings = state if profile.shares_listing else AgentState(None, state.files)
            result |= over_budget(profile, limits_in(settings, None), own, own)
    if limits_in(state, None).describes:
        return result
    counted = {skill.id for skills in (everywhere, *groups.values()) for skill in skills}
    return {id: _unless_counted(profile, verdict, id in counted) for id, verdict in result.items()}


def _groups(
    profile: Profile, catalog: Catalog, verdicts: Mapping[str, Verdict], together: str
) -> dict[object, dict[Skill, Verdict]]:
    """Groups the skills that the model is offered by the list that they are counted in."""
    groups: dict[object, dict[Skill, Verdict]] = defaultdict(dict)
    for id, verdict in verdicts.items():
        skill = catalog.skills[id]
        is_listed = (verdict.loads and verdict.offered) if profile.shares_listing else verdict.status == "loaded"
        if is_listed and (together or skill.plugin or not verdict.once_installed):
            groups[together or listed_with(skill, verdict)][skill] = verdict
    return groups


def _first_come(
    profile: Profile, limits: ListingLimits, counted: Mapping[Skill, Verdict], judged: Iterable[Skill]
) -> dict[str, Verdict]:
    """Returns the verdicts that change where each description in turn is kept if it still fits."""
    ordered = sorted(counted, key=lambda skill: (counted[skill].rank, counted[skill].name))
    cost = listing_cost(((counted[skill].name, skill) for skill in ordered), limits)
    wanted, result = set(judged), {}
    full = (
        f"The model gets its name but no description: the skills listed with it take {cost.size:,} characters,"
        f" and {profile.name}'s listing budget leaves them {cost.room:,}."
    )
    for skill in wanted.intersection(cost.dropped):
        result[skill.id] = replace(counted[skill], reason=f"{counted[skill].reason} {full}", listing="name-only")
    for skill in wanted.intersection(cost.cut):
        reason = f"{counted[skill].reason} The model gets its description truncated to {limits.cap:,} characters."
        result[skill.id] = replace(counted[skill], reason=reason, listing="cut")
    return result


def _sharing(
    profile: Profile, limits: ListingLimits, counted: Mapping[Skill, Verdict], judged: Iterable[Skill]
) -> dict[str, Verdict]:
    def order(skill: Skill) -> tuple[bool, str]:
        return skill.tier != "project", counted[skill].name

    # The agent's own skills are in the limits already.
    skills = sorted((skill for skill in counted if skill.tier != "builtin"), key=order)
    cost = shared_cost(((counted[skill].name, counted[skill].path_in_root, skill) for skill in skills), limits)
    wanted, result = set(judged), {}
    full = f"{profile.name}'s listing budget is overrun"
    for skill in wanted.intersection(cost.dropped):
        verdict = counted[skill]
        bare = replace(verdict, reason=f"{verdict.reason} The model gets only its name: {full}.", listing="name-only")
        result[skill.id] = bare if limits.describes else _by_name(profile, verdict)
    for skill in wanted.intersection(cost.cut):
        reason = f"{counted[skill].reason} The model gets only the start of its description."
        result[skill.id] = replace(counted[skill], reason=reason, listing="cut")
    for skill in wanted.intersection(cost.unlisted):
        reason = f"{counted[skill].reason} The model is not told of it: {full}."
        result[skill.id] = replace(counted[skill], reason=reason, listing="name-only", offered=False)
    return result


def _by_name(profile: Profile, verdict: Verdict) -> Verdict:
    if not (verdict.loads and verdict.offered):
        return verdict
    reason = f"{verdict.reason} By default {profile.name} gives its model names, and no descriptions."
    return replace(verdict, reason=reason, listing="name-only")


def _unless_counted(profile: Profile, verdict: Verdict, is_counted: bool) -> Verdict:
    """A skill that would be installed alone is in no list, and loses its description all the same."""
    installed, copied = (each and _by_name(profile, each) for each in (verdict.in_empty_project, verdict.as_copy))
    return replace(verdict if is_counted else _by_name(profile, verdict), in_empty_project=installed, as_copy=copied)
