"""Finds the plugins that bring no skill, because their skills lie where the agent does not look."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator

from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.files import Files
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import SKILL_FILE, is_sample
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin
from catalog_gen.paths import inner_path, join, relative
from catalog_gen.text import series

_MISTAKEN_FOLDERS = ("skill/", "skills/", ".apm/skills/", ".claude-plugin/skills/")
_MOST_NAMED = 5


def empty_plugins(context: Context) -> Iterator[Finding]:
    snapshot, files = context.snapshot, context.files
    tops = {
        plugin.id: files.real(plugin.folder)
        for plugin in snapshot.plugins.values()
        if plugin.path is not None and not snapshot.members[plugin.id]
    }
    strays = _strays(snapshot, set(tops.values())) if tops else {}
    for plugin_id, top in tops.items():
        folders = strays.get(top, [])
        # A plugin of commands or servers may well have skills for its own developers beside it.
        if snapshot.components.get(plugin_id):
            folders = [folder for folder in folders if f"{folder.lower()}/".startswith(_MISTAKEN_FOLDERS)]
        if folders and not _has_skills_on_disk(snapshot.plugins[plugin_id], top, files):
            yield _finding(snapshot.plugins[plugin_id], folders)


def _has_skills_on_disk(plugin: Plugin, top: str, files: Files) -> bool:
    """If it has, the plugin is empty only because the settings leave its skills out."""
    named = [folder for declared in (*plugin.entries, *plugin.manifests) for folder in declared.skills]
    for inner in filter(None, map(inner_path, named or ["skills"])):
        folder = os.path.join(top, inner)
        if any(files.is_file(os.path.join(folder, name, SKILL_FILE)) for name in ("", *files.names(folder))):
            return True
    return False


def _strays(snapshot: Related, tops: set[str]) -> dict[str, list[str]]:
    """Maps each of these folders to the folders below it of skills that belong to no plugin."""
    found = defaultdict(list)
    for skill in snapshot.listed:
        if skill.plugins or is_sample(skill) or skill.location.file_name != SKILL_FILE:
            continue
        folder = skill.real_folder
        while folder != (parent := os.path.dirname(folder)):
            if parent in tops:
                found[parent].append(relative(skill.real_folder, parent))
                break
            folder = parent
    return found


def _finding(plugin: Plugin, folders: list[str]) -> Finding:
    parents = sorted({posixpath.dirname(folder) or folder for folder in folders})
    named = [f"`./{parent}`" for parent in parents[:_MOST_NAMED]]
    places = series([*named, "other folders"] if len(parents) > _MOST_NAMED else named)
    repository, file, _ = plugin.declared_at
    where = f"the entry for `{plugin.entry_name}` in `{repository.show(file)}`"
    if plugin.manifests:
        manifest = join(plugin.path or "", plugin.manifests[0].folder, "plugin.json")
        where = f"`{plugin.source.repository.show(manifest)}`"
    message = f"The plugin `{plugin.name}` brings no skill: nothing tells an agent to look in {places}."
    is_standard = any(each.standard for each in plugin.manifests)
    remedy = "Move the skills to `skills/`." if is_standard else f"Add {places} to `skills` in {where}."
    return rules.EMPTY_PLUGIN.of(plugin, message, remedy)
