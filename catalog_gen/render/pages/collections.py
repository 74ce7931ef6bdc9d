"""A collection's page, and the cards that lead to it."""

from collections import defaultdict

from msgspec.structs import replace

from catalog_gen.agents.context_cost import cost_in_listing
from catalog_gen.agents.profiles import PLUGIN_AGENT, PROFILES
from catalog_gen.analyse.export_plan import can_stand_alone, why_not_alone
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection
from catalog_gen.model.verdict import Verdict
from catalog_gen.query.install.brought import lacking_files
from catalog_gen.query.install.copy_commands import is_served
from catalog_gen.render.data import ListingRow
from catalog_gen.render.formats import to_json
from catalog_gen.render.pages.runs import running_skills
from catalog_gen.render.pages.views import Card, Context, SkillView, Views
from catalog_gen.text import count, series, shorten


def collection_cards(views: Views) -> list[Card]:
    return [
        Card(name, views.link(each).url, count(len(each.skills), "skill"), shorten(each.description, 200))
        for name, each in views.snapshot.collections.items()
    ]


def collection_page(views: Views, collection: Collection) -> Context:
    snapshot = views.snapshot
    skills = snapshot.each(collection.skills)
    offer = PROFILES[PLUGIN_AGENT].settings_to_offer
    # The skills are installed without their plugins, so their names have no prefix.
    cost = cost_in_listing(replace(skill, plugins=()) for skill in skills)
    served = {skill for skill in skills if is_served(snapshot, skill)}
    overlaps = snapshot.collection_overlaps[collection.name]
    folder = views.urls.collection(collection.name) if served else ""
    exported = views.outcomes.export.of_collection(collection)
    after = {agent.name: views.outcomes.of_collection(collection, agent.id)[1] for agent in snapshot.agents}
    return {
        "collection": {"name": collection.name, "description": collection.description},
        "crumbs": views.crumbs(),
        "commands": views.installs.of_collection(collection, folder) if served or exported else None,
        "committing": views.installs.to_commit(collection, folder),
        "gaps": _gaps(views, skills, served),
        "lacking": _lacking(views, collection, is_exported=bool(exported)),
        "left_out": _left_out(views, collection),
        "lost": _lost_names(views, collection),
        "offer": to_json(offer(exported)).strip() if exported and offer else "",
        "rows": [_row(views, skill, at, after) for at, skill in enumerate(skills)],
        "deprecated": [views.skill(skill) for skill in skills if skill.facts.deprecated],
        "running": running_skills(views, skills),
        "name_clashes": [views.skills(pair) for pair in collection.left_out],
        "trigger_clashes": _trigger_clashes(views, skills),
        "overlaps": [(views.skills((pair.first, pair.second)), pair.shared) for pair in overlaps],
        "sources": [views.link(source) for source in dict.fromkeys(skill.source for skill in skills)],
        "works_in": [(agent, sum(verdict.loads for verdict in verdicts)) for agent, verdicts in after.items()],
        "listing_size": cost.size,
        "listing_budget": cost.room,
        "dropped": views.skills(skill.id for skill in cost.dropped),
    }


def _row(views: Views, skill: Skill, position: int, after: dict[str, list[Verdict]]) -> ListingRow:
    """Installed from a collection, a shadowed copy does not meet the one that shadows it."""
    refused = tuple(agent for agent, verdicts in after.items() if not verdicts[position].loads)
    return replace(views.row(skill), winner="", not_now=(), refused=refused)


def _lost_names(views: Views, collection: Collection) -> list[tuple[SkillView, str]]:
    return [
        (views.skill(skill), series(names))
        for skill in views.snapshot.each(collection.skills)
        if (names := views.snapshot.lost_names.get(skill.id, {}).get(collection.name))
    ]


def _left_out(views: Views, collection: Collection) -> list[str]:
    snapshot, reasons = views.snapshot, list(collection.unmatched)
    for lost, kept in map(snapshot.each, collection.left_out):
        reasons.append(f"`{lost.qualified_name}` from {lost.source.name}: `{kept.qualified_name}` has its name.")
    for skill in snapshot.each(collection.skills):
        if not can_stand_alone(snapshot, skill):
            reasons.append(f"`{skill.qualified_name}` cannot be installed alone: {why_not_alone(snapshot, skill)}.")
    return reasons


def _gaps(views: Views, skills: list[Skill], served: set[Skill]) -> list[str]:
    if not (refused := [skill for skill in skills if skill not in served]):
        return []
    names = series(f"`{skill.name}`" for skill in refused)
    where = " from this site" if all(map(views.installs.exported.takes, refused)) else ""
    return [f"`npx skills` cannot install {names}{where}. Each skill's findings say why."]


def _lacking(views: Views, collection: Collection, is_exported: bool) -> list[tuple[SkillView, str]]:
    """The exported plugin takes along files that a copy of the skills does not."""
    snapshot, members, found = views.snapshot, set(collection.skills), []
    for skill in snapshot.each(collection.skills):
        in_copy = lacking_files(snapshot, skill, members)
        always = lacking_files(snapshot, skill, members, collection.name) if is_exported else in_copy
        only_in_copy = [path for path in in_copy if path not in always]
        for paths, where in ((always, "this collection"), (only_in_copy, "only a copy by `npx skills`")):
            if paths:
                names = series((f"`{path}`" for path in paths), 3)
                found.append((views.skill(skill), f"uses {names} of its plugin, which {where} lacks."))
    return found


def _trigger_clashes(views: Views, skills: list[Skill]) -> list[tuple[str, list[SkillView]]]:
    """Finds clashes afresh, since a collection brings together skills that meet nowhere else."""
    claimed: dict[str, dict[str, str]] = defaultdict(dict)
    for skill in sorted(skills, key=lambda skill: skill.facts.priority):
        for trigger in skill.facts.triggers:
            claimed[trigger.casefold()].setdefault(skill.id, trigger)
    return [(next(iter(by.values())), views.skills(by)) for _, by in sorted(claimed.items()) if len(by) > 1]
