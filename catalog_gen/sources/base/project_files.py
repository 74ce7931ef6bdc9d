"""Names a project's own hooks, servers, commands and subagents that differ. They are compared, and never shown."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from catalog_gen.agents.project_files import is_project_file
from catalog_gen.model.review import Side
from catalog_gen.model.snapshot import Catalog
from catalog_gen.paths import join, relative
from catalog_gen.sources.base.shipped import Lister


def changed_project_files(
    old: Lister, new: Lister, edited: Mapping[str, Collection[str]]
) -> list[tuple[str, str, str]]:
    """Returns the repository key, path and shown name of each changed project file.

    `edited` has the paths that may differ in each work tree.
    """
    bases = {source.repository.key: source.repository for source in old.disk.sources}
    sources = defaultdict(list)
    for source in new.disk.sources:
        sources[source.repository].append(source)
    changed = []
    for now, its_sources in sources.items():
        then = bases.get(now.key)
        if not then or then.root == now.root:
            continue
        paths = edited[now.key] if now.key in edited else {*_files_in(then.root), *_files_in(now.root)}
        for path in filter(is_project_file, paths):
            is_same = old.committed(then, then.absolute(path)) == new.committed(now, now.absolute(path))
            if not is_same and not any(new.disk.privacy.is_excluded(source, path) for source in its_sources):
                name = now.show(path) if len(sources) == 1 else f"{now.prefix}: {now.show(path)}"
                changed.append((now.key, path, name))
    # Settings come before prompts, since a long list is cut short.
    return sorted(changed, key=lambda each: (each[1].endswith(".md"), each[2]))


def shipped_paths(catalog: Catalog, side: Side) -> Iterator[tuple[str, str]]:
    """Yields the repository key and path of each file that is reviewed with a skill or a plugin."""
    for skill in catalog.each(side.skills):
        yield from ((skill.repository.key, join(skill.location.folder, path)) for path in side.skills[skill.id])
    for id, contents in side.plugins.items():
        plugin = catalog.plugins[id]
        read = (path for path, file in contents.items() if file.is_read)
        yield from ((plugin.source.repository.key, join(plugin.path or "", path)) for path in read)


def _files_in(root: str) -> Iterator[str]:
    for folder, _, names in os.walk(root):
        yield from (relative(os.path.join(folder, name), root) for name in names)
