"""Finds the plugins that install and bring no skill, because their skills lie where the agent does not look."""

from collections.abc import Iterator

from catalog_gen.model import rules
from catalog_gen.model.files import Files
from catalog_gen.model.findings import Finding
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.texts import Span
from catalog_gen.paths import join

_MISTAKEN_FOLDERS = ("skill", ".apm/skills")


def empty_plugins(snapshot: Snapshot, files: Files) -> Iterator[Finding]:
    for plugin in snapshot.plugins.values():
        if plugin.path is None or snapshot.members[plugin.id]:
            continue
        for folder in _MISTAKEN_FOLDERS:
            if files.is_folder(plugin.source.repository.absolute(join(plugin.path, folder))):
                repository, file, line = plugin.declared_at
                message = f"The plugin `{plugin.name}` installs and brings no skill: they are in `{folder}`."
                yield rules.EMPTY_PLUGIN.at(repository, file, message, Span(line))
