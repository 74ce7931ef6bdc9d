"""A collection's page, and the cards that lead to it."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.context_cost import cost_in_listing
from catalog_gen.agents.profiles import PLUGIN_AGENT, PROFILES
from catalog_gen.analyse.export_plan import can_stand_alone, why_not_alone
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection
from catalog_gen.query.install.brought import lacking_files
from catalog_gen.query.install.copy_commands import is_served
from catalog_gen.render.formats import to_json
from catalog_gen.render.pages.runs import runs_view
from catalog_gen.render.pages.views import Context, SkillView, Views
from catalog_gen.text import count, series, shorten


class CollectionCard(Struct, frozen=True):
    name: str
    url: str
    holds: str
    description: str


def collection_cards(views: Views) -> list[CollectionCard]:
    return [
        CollectionCard(name, views.link(each).url, count(len(each.skills), "skill"), shorten(each.description, 200))
        for name, each in views.snapshot.collections.items()
    ]


def collection_page(views: Views, collection: Collection) -> Context:
    snapshot = views.snapshot
    skills = snapshot.each(collection.skills)
    # They are installed without the plugins that they came in, so without those prefixes.
    offer = PROFILES[PLUGIN_AGENT].settings_to_offer
    cost = cost_in_listing(replace(skill, plugins=()) for skill in skills)
    runs = [(skill, runs_view(views, skill)) for skill in skills]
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
        "lost": [
            (views.skill(skill), series(names))
            for skill in skills
            if (names := snapshot.lost_names.get(skill.id, {}).get(collection.name))
        ],
        "offer": to_json(offer(exported)).strip() if exported and offer else "",
        # Installed from here, a shadowed copy does not meet the one that shadows it.
        "rows": [
            replace(views.row(skill), winner="", not_now=(), refused=tuple(a for a in after if not after[a][at].loads))
            for at, skill in enumerate(skills)
        ],
        "deprecated": [views.skill(skill) for skill in skills if skill.facts.deprecated],
        "running": [(views.skill(skill), view) for skill, view in runs if view.rows],
        "name_clashes": [views.skills(pair) for pair in collection.left_out],
        "trigger_clashes": _trigger_clashes(views, skills),
        "overlaps": [(views.skills((pair.first, pair.second)), pair.shared) for pair in overlaps],
        "sources": [views.link(source) for source in dict.fromkeys(skill.source for skill in skills)],
        "works_in": [(agent, sum(verdict.loads for verdict in verdicts)) for agent, verdicts in after.items()],
        "listing_size": cost.size,
        "listing_budget": cost.room,
        "dropped": views.skills(skill.id for skill in cost.dropped),
    }


def _left_out(views: Views, collection: Collection) -> list[str]:
    snapshot, reasons = views.snapshot, list(collection.unmatched)
    for lost, kept in map(snapshot.each, collection.left_out):
        reasons.append(f"`{lost.qualified_name}` from {lost.source.name}: `{kept.qualified_name}` has its name.")
    for skill in snapshot.each(collection.skills):
        if not can_stand_alone(snapshot, skill):
            reasons.append(f"`{skill.qualified_name}` cannot be installed alone: {why_not_alone(snapshot, skill)}.")
    return reasons


def _gaps(views: Views, skills: list[Skill], served: set[Skill]) -> list[str]:
    gaps = []
    if refused := [skill for skill in skills if skill not in served]:
        names = series(f"`{skill.name}`" for skill in refused)
        where = " from this site" if all(map(views.installs.exported.takes, refused)) else ""
        gaps.append(f"`npx skills` cannot install {names}{where}. Each skill's findings say why.")
    return gaps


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
    """Not the catalog's own clashes: a collection brings together skills that meet nowhere else."""
    claimed: dict[str, dict[str, str]] = defaultdict(dict)
    for skill in sorted(skills, key=lambda skill: skill.facts.priority):
        for trigger in skill.facts.triggers:
            claimed[trigger.casefold()].setdefault(skill.id, trigger)
    return [(next(iter(by.values())), views.skills(by)) for _, by in sorted(claimed.items()) if len(by) > 1]
