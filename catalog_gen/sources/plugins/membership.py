"""Finds the plugins that a skill belongs to."""

import os
import posixpath
from collections import defaultdict

from catalog_gen.agents.places import Places
from catalog_gen.model.sources import Location, Plugin, Source
from catalog_gen.paths import below, inner_path, join, relative
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.plugins.manifests import PluginReader


def listed_folders(disk: Disk, plugin: Plugin, typed: tuple[str, ...]) -> list[str]:
    """Returns the folders of a `skills` list that exist, relative to the plugin."""
    paths = (path for path in map(inner_path, typed) if path is not None)
    return [path for path in paths if disk.is_folder(plugin.source.repository.absolute(join(plugin.path or "", path)))]


def shares_marketplace_root(plugin: Plugin) -> bool:
    marketplace = plugin.marketplace
    return marketplace is not None and marketplace.source is plugin.source and marketplace.path == plugin.path


def skill_folders(disk: Disk, plugin: Plugin) -> list[str]:
    """`skills` lists add to `skills/`, except in an entry for the marketplace's own folder, where they replace it."""
    in_entries = listed_folders(disk, plugin, tuple(path for entry in plugin.entries for path in entry.skills))
    if in_entries and shares_marketplace_root(plugin):
        return in_entries
    in_manifests = listed_folders(
        disk, plugin, tuple(path for manifest in plugin.manifests for path in manifest.skills)
    )
    return ["skills", *in_entries, *in_manifests]


def _lists_all(plugin: Plugin) -> bool:
    return any(
        inner_path(path) == "skills" for declared in (*plugin.entries, *plugin.manifests) for path in declared.skills
    )


class Membership:
    """Matches skills to plugins at any depth. Whether an agent would reach a skill is for its verdict to say."""

    def __init__(self, reader: PluginReader, places: Places) -> None:
        self.reader, self.places = reader, places
        self.order: dict[Plugin, int] = {}
        self.holding: dict[str, list[Plugin]] = defaultdict(list)  # These list the skills anywhere below a folder.
        self.rooted: dict[str, list[Plugin]] = defaultdict(list)  # These list a skill in the folder itself.
        self.shallow: dict[str, list[Plugin]] = defaultdict(list)  # These list the skills directly below a folder.
        self._known: set[tuple[Source, str]] = set()
        for plugin in reader.plugins:
            self._register(plugin)

    def _register(self, plugin: Plugin) -> None:
        if plugin.path is None:
            return
        self.order.setdefault(plugin, len(self.order))
        self._known.add((plugin.source, plugin.path))
        folders = skill_folders(self.reader.disk, plugin)
        # A list that picks from skills/ leaves the rest out, except its children, which Claude Code loads anyway.
        if folders[0] == "skills" and any(below(folder, "skills") for folder in folders) and not _lists_all(plugin):
            self.shallow[plugin.source.repository.absolute(join(plugin.path, "skills"))].append(plugin)
            deep = folders[1:]
        else:
            deep = folders
        for folder in deep:
            self.holding[plugin.source.repository.absolute(join(plugin.path, folder))].append(plugin)
        if "skills" in folders:
            self.rooted[plugin.source.repository.absolute(plugin.path)].append(plugin)

    def plugins_at(self, location: Location) -> list[Plugin]:
        found = self._plugins_listing(location)
        source = location.source
        among_plugins = source.plugins_only or source.tier == "plugin"
        if not found and among_plugins and not location.sample and (path := self._implied_plugin(location)):
            self._register(self.reader.add_plugin(source, path[0]))
            self.holding[source.repository.absolute(path[1])].append(self.reader.plugins[-1])
            found = self._plugins_listing(location)
        return found

    def lists_sample(self, location: Location) -> bool:
        """A plugin has to point into the folder of samples: one that only lies above it does not list them."""
        repository, folder = location.source.repository, location.folder
        if repository.absolute(folder) in self.rooted:
            return True
        while below(folder, location.sample) is not None:
            if repository.absolute(folder) in self.holding:
                return True
            folder = posixpath.dirname(folder)
        return False

    def _plugins_listing(self, location: Location) -> list[Plugin]:
        if not self.holding:
            return []
        start = folder = location.source.repository.absolute(location.folder)
        found = [*self.rooted.get(folder, ()), *self.shallow.get(os.path.dirname(folder), ())]
        while folder != (parent := os.path.dirname(folder)):
            # `"skills": "./"` does not sweep up the repository's own .claude/skills.
            if folder in self.holding and not self.places.split(relative(start, folder)):
                found += self.holding[folder]
            folder = parent
        return sorted(set(found), key=self.order.__getitem__)

    def _implied_plugin(self, location: Location) -> tuple[str, str] | None:
        """Among plugins, one with no manifest is the folder above `skills/`. Returns it and its skills' folder."""
        source = location.source
        if source.install or (source.plugins_only and source.repository.kind == "git"):
            return None
        names, depth = location.folder.split("/"), source.path.count("/")
        start = depth if source.tier else depth + 2
        if "skills" in names[start:]:
            path = "/".join(names[: names.index("skills", start)])
            known = (source, path) in self._known
            if source.tier or not (known or posixpath.basename(path).startswith(".")):
                return path, join(path, "skills")
        return (source.path, source.path) if source.tier else None
