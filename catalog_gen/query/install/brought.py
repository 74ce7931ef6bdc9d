"""Which of a plugin's files an install brings."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.sources import Plugin
from catalog_gen.paths import below, join


class PluginFile(NamedTuple):
    path: str  # It starts from the plugin's folder.
    size: int
    skill: str = ""  # This is the id of the skill that the file belongs to.
    digest: str = ""  # Only a file that belongs to no skill has one.


def files_in(snapshot: Snapshot, plugin: Plugin) -> Iterator[PluginFile]:
    """Yields a plugin's files, without the skills of other plugins, whose own pages list them."""
    folder = snapshot.folders[plugin.id]
    yield from (PluginFile(file.path, file.size, digest=file.digest) for file in folder.bundle.files)
    for path, id in folder.skills:
        skill = snapshot.skills[id]
        if plugin in skill.plugins or not skill.plugins:
            yield PluginFile(join(path, skill.location.file_name), len(skill.document.data), id)
            yield from (PluginFile(join(path, file.path), file.size, id) for file in snapshot.bundles[id].files)


def is_brought(snapshot: Snapshot, file: PluginFile, skills: Container[str], exported: str = "") -> bool:
    """Whether installing these skills brings the file, as copies or as the exported plugin of that name."""
    if file.skill:
        return file.skill in skills
    return snapshot.export_digests.get(exported, {}).get(file.path) == file.digest


def lacking_files(snapshot: Snapshot, skill: Skill, skills: Container[str], exported: str = "") -> list[str]:
    """Returns the plugin's files that the skill uses and such an install lacks.

    A path that the plugin lacks too is only an example.
    """
    used = snapshot.plugin_files[skill.id]
    if not used or not skill.plugin:
        return []
    files = (file for file in files_in(snapshot, skill.plugin) if file.skill != skill.id)
    absent = [file.path for file in files if not is_brought(snapshot, file, skills, exported)]
    return [path for path in used if any(below(each, path) is not None for each in absent)]


def not_exported(snapshot: Snapshot, plugin: Plugin, name: str) -> set[str]:
    """Returns the paths of the plugin's files that the exported plugin of that name lacks."""
    files = files_in(snapshot, plugin)
    if plugin.id in snapshot.partial:
        return {file.path for file in files if not is_brought(snapshot, file, snapshot.members[plugin.id], name)}
    return {file.path for file in files}.difference(snapshot.export_digests.get(name, ()))
