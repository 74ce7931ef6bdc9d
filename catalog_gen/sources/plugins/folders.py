"""Accounts for every file in a plugin's folder, and reads a marketplace's manifests."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from catalog_gen.model.components import PluginFolder
from catalog_gen.model.skills import Bundle
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Marketplace, Plugin, Repository
from catalog_gen.paths import below, join, path_and_parents
from catalog_gen.sources.bundle import Folder
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.submodules import overlap
from catalog_gen.sources.privacy.rules import FolderItem, Refusal

Read = Callable[[Folder], Bundle]
_Place = tuple[Repository, str]


@dataclass(frozen=True)
class _AllBut:
    """Accepts all paths but these. Two with the same paths are equal, so a preview can reuse a folder it has read."""

    paths: frozenset[str]

    def __call__(self, path: str) -> bool:
        return path not in self.paths and "" not in self.paths


@dataclass(frozen=True)
class _Only:
    paths: tuple[str, ...]
    apart: _AllBut = _AllBut(frozenset())

    def __call__(self, path: str) -> bool:
        return self.apart(path) and any(overlap(each, path) for each in self.paths)


def is_private_plugin(disk: Disk, plugin: Plugin) -> bool:
    """A marketplace may list a folder that is excluded, or that git ignores."""
    if not plugin.path or not plugin.marketplace or plugin.path == plugin.source.path:
        return False
    place = plugin.source.repository.absolute(plugin.path)
    entry = FolderItem(plugin.source, plugin.path, place, place, is_folder=True)
    try:
        return disk.privacy.refusal(entry, [disk.real(plugin.source.folder)]) in (Refusal.EXCLUDED, Refusal.IGNORED)
    except OSError:  # The walk has reported that git cannot say.
        return True


def plugin_folders(
    catalog: Catalog, borrowed: Mapping[str, tuple[str, ...]], disk: Disk, read: Read
) -> dict[str, PluginFolder]:
    """Reads each plugin's folder. A plugin in `borrowed` ships only its included skills and those folders."""
    plugins = [
        (each, (each.source.repository, each.path)) for each in catalog.plugins.values() if each.path is not None
    ]
    first_plugins = {place: plugin for plugin, place in reversed(plugins)}
    skills_in = _by_ancestor(_skill_places(catalog) if plugins else ())
    plugins_in = _by_ancestor((place, each.id) for place, each in first_plugins.items())
    not_included, folders = _by_ancestor(places_not_included(catalog)), {}
    sharing = defaultdict(list)
    for plugin, place in plugins:
        sharing[place].append(plugin.id)
    for place, first in first_plugins.items():
        repository, path = place
        skills = tuple(sorted(skills_in[place]))
        others = tuple(sorted(each for each in plugins_in[place] if each[0]))
        left = [each for each in not_included[place] if each[0]]
        apart = _AllBut(frozenset(folder for folder, _ in (*skills, *others, *left)))
        wanted: Callable[[str], bool] = apart
        if all(id in borrowed for id in sharing[place]):
            wanted = _Only(tuple(folder for id in sharing[place] for folder in borrowed[id]), apart)
        bundle = read(Folder(first.source, path, disk.real(repository.absolute(path)), wanted=wanted))
        folders[place] = PluginFolder(bundle, skills, others, first.id)
    return {plugin.id: folders[place] for plugin, place in plugins}


def _skill_places(catalog: Catalog) -> Iterator[tuple[_Place, str]]:
    for skill in catalog.listed:
        for at in skill.locations:
            # Beside a SKILL.md that is only a link lie files that the skill's bundle lacks.
            if not at.linked_file or at is skill.location:
                yield (at.source.repository, at.folder), skill.id


def places_not_included(catalog: Catalog) -> Iterator[tuple[_Place, str]]:
    for left in catalog.not_included.values():
        yield from (((at.source.repository, at.folder), skill.id) for skill in left.skills for at in skill.locations)
        yield from (((each.source.repository, each.path), each.id) for each in left.plugins if each.path)


def _by_ancestor(placed: Iterable[tuple[_Place, str]]) -> dict[_Place, list[tuple[str, str]]]:
    """Maps each folder to the ids at or below it, each with its path from that folder."""
    ids_by_folder = defaultdict(list)
    for (repository, path), id in placed:
        for above in path_and_parents(path):
            ids_by_folder[repository, above].append((path[len(above) :].lstrip("/"), id))
    return ids_by_folder


def manifests_of(marketplace: Marketplace, disk: Disk, read: Read) -> Bundle:
    source, top = marketplace.source, marketplace.path
    files = tuple(
        join(folder, "marketplace.json") if folder else below(source.manifest, top) or ""
        for folder in marketplace.manifests
    )
    return read(Folder(source, top, disk.real(source.repository.absolute(top)), wanted=_Only(files)))
