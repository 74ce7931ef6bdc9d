"""Decides which plugins the export has, and what they are called."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from catalog_gen.agents.reserved_names import is_reserved_plugin
from catalog_gen.analyse.published import PublishedSkills
from catalog_gen.model import rules
from catalog_gen.model.export import LOOKUP, Export, ExportedPlugin
from catalog_gen.model.findings import Finding
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.settings import ExportSettings
from catalog_gen.model.skills import SKILL_FILE, Skill
from catalog_gen.model.snapshot import Bundled, Catalog
from catalog_gen.model.sources import THIS_REPOSITORY, Repository, from_elsewhere
from catalog_gen.paths import below, folder_for
from catalog_gen.text import slug, stable_id


def can_stand_alone(snapshot: Bundled, skill: Skill) -> bool:
    return skill.location.file_name.lower() == SKILL_FILE.lower() and not snapshot.bundles[skill.id].refused


def why_not_alone(snapshot: Bundled, skill: Skill) -> str:
    return "its files are over a limit" if snapshot.bundles[skill.id].refused else f"it has no {SKILL_FILE}"


def plugin_folder(name: str) -> str:
    return f"plugins/{folder_for(name)}"


def skill_folders(snapshot: Bundled, exported: ExportedPlugin) -> dict[str, str]:
    """Maps the id of each skill that can be copied to its folder in the exported plugin."""
    folders: dict[str, str] = {}
    taken = set()
    for skill in snapshot.each(exported.skills):
        if not can_stand_alone(snapshot, skill):
            continue
        if exported.kind == "plugin":
            top = snapshot.plugins[exported.subject].path or ""
            inner = (below(place.folder, top) for place in skill.locations)
            if (folder := next((each for each in inner if each is not None), None)) is not None:
                folders[skill.id] = folder
            continue
        name = folder_for(slug(skill.name) or skill.id)
        if name in taken:
            name = stable_id(slug(skill.name, 50), skill.id)
        taken.add(name)
        folders[skill.id] = f"skills/{name}"
    return folders


def plan_export(snapshot: Bundled, emptied: Container[str]) -> Export:
    """The plugins whose ids are in `emptied` are left out, unless they bring others as their dependencies."""
    settings = snapshot.settings.export or ExportSettings()
    others = [] if settings.only else [*_whole_plugins(snapshot, emptied), *_libraries(snapshot, settings.name)]
    plugins, findings = _named(snapshot, others)
    for absent in snapshot.plugins.values():
        if absent.path is None and not settings.only and not absent.source.discovered:
            message = f"Plugin `{absent.name}` is not exported, since it was not fetched."
            remedy = "Name it in `fetch_plugins` of its marketplace's source."
            findings.append(
                rules.EXPORT_INCOMPLETE.at(*absent.declared_at[:2], message, remedy=Remedy(remedy, "settings"))
            )
    shipped = (plugin for name, plugin in plugins.items() if name not in settings.retired)
    return Export(settings.name, tuple(shipped), tuple(findings), "", settings.branch)


def retired(catalog: Catalog) -> dict[str, str]:
    """Maps the ids of retired plugins, and of the skills that only they have, to the reason for withholding them."""
    settings = catalog.settings.export
    if not settings or not settings.retired:
        return {}
    plugins = _named(catalog, [*_whole_plugins(catalog, ()), *_libraries(catalog, settings.name)])[0]
    gone = [plugin for name, plugin in plugins.items() if name in settings.retired]
    kept = {id for name, plugin in plugins.items() if name not in settings.retired for id in plugin.skills}
    skills = {id for plugin in gone for id in plugin.skills} - kept
    ids = skills | {plugin.subject for plugin in gone if plugin.kind != "library"}
    return dict.fromkeys(sorted(ids), "It is retired, and is no longer offered.")


def _named(
    snapshot: Catalog, others: Iterable[tuple[ExportedPlugin, Repository, str]]
) -> tuple[dict[str, ExportedPlugin], list[Finding]]:
    """Names the collections and then the other plugins. The first to want a name gets it, and the rest are renamed."""
    plugins = {
        name: ExportedPlugin(name, "collection", name, each.description or f"The {name} collection.", each.skills)
        for name, each in snapshot.collections.items()
    }
    findings = []
    for plugin, repository, file in others:
        if is_reserved_plugin(plugin.name):
            name = slug(f"team-{plugin.name}")
            message = f"It is exported as `{name}`, since Claude Code reserves the name `{plugin.name}`."
            findings.append(rules.EXPORT_RENAMED.at(repository, file, message, remedy="Rename it, if it is yours."))
            plugin = replace(plugin, name=name)
        if plugin.name in plugins or plugin.name == LOOKUP:
            name = stable_id(slug(plugin.name, 50), plugin.kind, plugin.subject)
            message = f"It is exported as `{name}`, since another plugin of the export is `{plugin.name}`."
            findings.append(rules.EXPORT_RENAMED.at(repository, file, message))
            plugin = replace(plugin, name=name)
        plugins[plugin.name] = plugin
    return plugins, findings


def _whole_plugins(snapshot: Catalog, emptied: Container[str]) -> Iterator[tuple[ExportedPlugin, Repository, str]]:
    for plugin in snapshot.plugins.values():
        if plugin.source.discovered:
            continue
        is_personal = snapshot.settings.uses_defaults and (
            plugin.source.repository.kind == "home" or plugin.source.install
        )
        brings_others = any(declared.dependencies for declared in (*plugin.entries, *plugin.manifests))
        if plugin.path is not None and not is_personal and (brings_others or plugin.id not in emptied):
            description = plugin.description or f"The {plugin.name} plugin."
            name = slug(plugin.name) or plugin.id
            kind: Literal["picked", "plugin"] = "picked" if plugin.id in snapshot.partial else "plugin"
            exported = ExportedPlugin(name, kind, plugin.id, description, snapshot.members[plugin.id])
            yield exported, *plugin.declared_at[:2]


def _libraries(snapshot: Catalog, marketplace: str) -> Iterator[tuple[ExportedPlugin, Repository, str]]:
    skills = defaultdict(list)
    for skill in PublishedSkills(snapshot).active:
        if skill.tier == "library":
            skills[skill.source.id].append(skill.id)
    for source in snapshot.sources.values():
        if source.id in skills:
            # Where the plugin is installed, "this repository" would be the user's own.
            name = slug(source.name.replace(THIS_REPOSITORY, marketplace), 57) or "library"
            name = name if "skills" in name.split("-") else f"{name}-skills"
            description = f"The library skills of {from_elsewhere(source.name)}."
            exported = ExportedPlugin(name, "library", source.id, description, tuple(skills[source.id]))
            yield exported, source.repository, source.path
