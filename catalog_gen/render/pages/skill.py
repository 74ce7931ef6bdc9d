"""A skill's page."""

from itertools import islice
from urllib.parse import quote

from catalog_gen.model.skills import Skill
from catalog_gen.model.urls import ROOT
from catalog_gen.query.install.brought import lacking_files
from catalog_gen.render.owners import shown_owner
from catalog_gen.render.pages.components import also_brought, skill_cost
from catalog_gen.render.pages.copies import copies_of
from catalog_gen.render.pages.files import FileView, body_of, file_tree, source_of
from catalog_gen.render.pages.namesakes import namesakes_of
from catalog_gen.render.pages.news import skill_history
from catalog_gen.render.pages.requests import requests_of
from catalog_gen.render.pages.runs import runs_view
from catalog_gen.render.pages.use import use_view
from catalog_gen.render.pages.views import Context, Link, SkillView, Views
from catalog_gen.text import count, series, shorten

_MOST_PATHS, _MOST_CLASHES = 10, 8


def skill_page(views: Views, skill: Skill) -> Context:
    snapshot, facts, plugin = views.snapshot, skill.facts, skill.plugin
    derived_triggers, files = snapshot.derived_triggers[skill.id], snapshot.bundles[skill.id].files
    verdicts = views.verdicts(skill)
    parameters = ("Inputs", facts.inputs), ("Outputs", facts.outputs)
    return {
        **body_of(views, skill, None),
        **source_of(views, skill),
        **copies_of(views, skill),
        **namesakes_of(views, skill),
        **_sidebar(views, skill),
        **_licence(views, skill),
        **requests_of(views, skill),
        "skill": views.skill(skill),
        "facts": facts,
        "runs": runs_view(views, skill),
        "crumbs": views.crumbs(plugin.marketplace, plugin) if plugin else views.crumbs(skill.source),
        "commands": views.installs.of_skill(skill),
        "archive": ROOT + views.urls.archive(skill) if views.archives.has_zip(skill) else "",
        "archive_name": skill.id.rpartition("-")[0],
        "brought": also_brought(views, views.outcomes.shipped_copy(skill)),
        "gaps": _gaps(views, skill) + _lost_names(views, skill),
        "parameters": [(title, items) for title, items in parameters if items],
        "verdicts": verdicts,
        "by_variant": [a.name for a in snapshot.agents if views.outcomes.loads_now(skill, a.id) not in (None, skill)],
        "is_in_place": any(verdict.after for verdict in verdicts),
        "needs": _needs(views, skill),
        "triggers": [(trigger, _clashing(views, skill, trigger)) for trigger in facts.triggers],
        "derived_triggers": [derived for derived in derived_triggers if derived.kind != "exclusion"],
        "exclusions": [derived.text for derived in derived_triggers if derived.kind == "exclusion"],
        "tree": _zip_tree(views, skill) if files else [],
        "file_count": len(files) + 1,
        "history": skill_history(views, skill),
        "findings": views.findings(skill),
    }


def _needs(views: Views, skill: Skill) -> list[tuple[str, list[str]]]:
    """Returns each agent with the features that the skill uses and only that agent has."""
    profiles = views.outcomes.profiles.values()
    named = ((profile.name, profile.own_features(skill)) for profile in profiles if profile.own_features)
    return [(agent, features) for agent, features in named if features]


def _zip_tree(views: Views, skill: Skill) -> list[tuple[str, list[FileView]]]:
    """Lists the zip's files. Those of a nested skill link to that skill's pages, if it has any."""
    folders, urls = dict(file_tree(views, skill, views.shown_files(skill))), views.urls
    for file in views.snapshot.bundles[skill.id].files:
        if file.of_inner_skill:
            target, url = views.links.follow(skill, None, quote(file.path, errors="replace")), ""
            if target.skill and target.file:
                url = urls.href(urls.file(views.snapshot.shown_with(target.skill), target.file.path))
            elif target.skill:
                url = urls.href(urls.skill(target.skill))
            folders.setdefault(file.folder, []).append(FileView(file.name, url, file.size))
    return sorted(folders.items())


def _clashing(views: Views, skill: Skill, trigger: str) -> list[SkillView]:
    claim = views.snapshot.claims.get(trigger.casefold())
    own = skill.id, views.snapshot.primary(skill).id
    groups = (claim.competing, *claim.ties) if claim else ()
    met = dict.fromkeys(other for group in groups if any(id in group for id in own) for other in group)
    return views.skills(islice((other for other in met if other not in own), _MOST_CLASHES))


def _sidebar(views: Views, skill: Skill) -> Context:
    snapshot, facts = views.snapshot, skill.facts
    provenance, references = snapshot.provenance[skill.id], snapshot.references[skill.id]
    has_hooks = any(run.kind == "hook" for run in snapshot.runs[skill.id].items)  # The Runs panel shows them in full.
    details = [
        ("Commit", provenance.commit[:10]),
        ("Last change", provenance.last_change),
        ("Author", facts.author),
        ("Context", skill_cost(skill)),
        ("License", facts.license),
        ("Priority", "" if facts.priority == 100 else str(facts.priority)),
        ("Type", facts.capability_type),
        ("Tags", ", ".join(facts.tags)),
        ("Arguments", facts.argument_hint),
        ("For files", ", ".join(facts.paths)),
        ("When to use", facts.when_to_use),
        *((key, shorten(value, 400)) for key, value in facts.other if key != "hooks" or not has_hooks),
    ]

    def link(other: Skill) -> Link:
        return Link(other.name if other.plugin == skill.plugin else other.qualified_name, views.skill(other).url)

    related = ("Uses", references.uses), ("Used by", references.used_by)
    actions = Link("View source", provenance.view_url), Link("Edit", provenance.edit_url)
    return {
        "plugins": list(map(views.link, skill.plugins)),
        "collections": [views.link(snapshot.collections[name]) for name in views.collections_of(skill)],
        "source": views.link(skill.source),
        "paths": [location.shown for location in skill.locations[:_MOST_PATHS]],
        "repository": Link(provenance.web_url.partition("://")[2], provenance.web_url) if provenance.web_url else None,
        "owner": shown_owner(skill, provenance),
        "use": use_view(views, skill),
        "details": details,
        "actions": [action for action in actions if action.url],
        "related": [(title, list(map(link, snapshot.each(ids)))) for title, ids in related if ids],
    }


def _licence(views: Views, skill: Skill) -> Context:
    """Links to the licence file's page on this site if it has one, and otherwise to its repository."""
    snapshot, urls = views.snapshot, views.urls
    if not (licence := snapshot.licences.get(skill.id)):
        return {"licence": None}
    url = licence.view_url if licence.real else urls.href(urls.file(snapshot.shown_with(skill), licence.path))
    for folder in (snapshot.folders[plugin.id] for plugin in skill.plugins if plugin.id in snapshot.folders):
        if file := next((file for file in folder.bundle.files if file.real == licence.real), None):
            url = urls.href(urls.file(snapshot.plugins[folder.shown_with], file.path))
    return {"licence": Link(licence.path, url), "licence_kind": licence.kind}


def _lost_names(views: Views, skill: Skill) -> list[str]:
    return [
        f"It names {series(names)}, which {f'the collection `{place}`' if place else 'the included part of its plugin'}"
        " does not have."
        for place, names in views.snapshot.lost_names.get(skill.id, {}).items()
    ]


def _gaps(views: Views, skill: Skill) -> list[str]:
    """Says what the zip lacks."""
    bundle, gaps = views.snapshot.bundles[skill.id], []
    if bundle.refused:
        return ["There is no zip: the skill's files are over the limit, and were left out."]
    if bundle.with_credentials:
        files = series((f"`{path}`" for path in bundle.with_credentials), 3)
        return [f"This site offers no zip of it, because of a credential or local path in {files}."]
    absent = views.missing_submodules(skill.repository, skill.location.folder)
    lacking = [f"`{path}`" for path in sorted([*bundle.left_out, *absent])]
    if bundle.excluded:
        lacking.insert(0, f"{count(bundle.excluded, 'path')} that this catalog excludes")
    if lacking:
        gaps.append(f"Left out of the zip: {series(lacking, 5)}.")
    if used := [f"`{path}`" for path in lacking_files(views.snapshot, skill, ())]:
        gaps.append(f"It uses its plugin's files outside its own folder, which the zip lacks: {series(used, 3)}.")
        gaps[-1] += " Install the whole plugin."
    return gaps
