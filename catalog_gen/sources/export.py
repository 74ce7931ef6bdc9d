"""Reads what an export needs besides the skills' own folders: whole plugins, licences and origins."""

import json
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.agents.plugin_places import LOADED_PATHS
from catalog_gen.model import rules
from catalog_gen.model.export import Origin
from catalog_gen.model.skills import CAPABILITY_FILES, LICENCE_NAME, SKILL_FILE, Bundle, BundledFile
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Plugin, Repository, Source
from catalog_gen.parse.audit.paths_used import paths_from_plugin, paths_upward
from catalog_gen.parse.decode import decode
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.parse.manifests.read import ManifestError, list_of, mapping_of, parse_manifest, text_of
from catalog_gen.paths import below, inner_path, is_within, join, path_and_parents, relative
from catalog_gen.sources.bundle import Folder, read_folder
from catalog_gen.sources.disk import PASSED_OVER, Disk
from catalog_gen.sources.file_system import FileSystem
from catalog_gen.sources.history.provenance import Histories
from catalog_gen.sources.plugins.named_files import VENDOR_FOLDER, paths_declared, paths_in_code, paths_of_package
from catalog_gen.sources.privacy.rules import FolderItem
from catalog_gen.sources.privacy.secrets import holds_secret
from catalog_gen.text import printable, series

_USUAL = (*LOADED_PATHS, "scripts", "lib", "templates", "references", "assets", "README.md")
_MARKETPLACES = tuple(f"{folder}/marketplace.json" for folder in MANIFEST_FOLDERS)
_DECLARING = re.compile(r'PLUGIN_ROOT|"(hooks|mcpServers|lspServers)"')


@dataclass
class ExportReader:
    catalog: Catalog
    disk: Disk
    histories: Histories
    secrets: Sequence[str]
    # A preview would take any new file at the top of the repository for a change of the sources.
    _unwatched: FileSystem = field(default_factory=FileSystem)
    _plugins: dict[str, Bundle] = field(default_factory=dict)
    _entries: dict[tuple[Source, str], dict[str, dict[str, Any]]] = field(default_factory=dict)

    def folder(self, plugin: Plugin) -> str:
        return self.disk.real(plugin.source.repository.absolute(plugin.path or ""))

    def plugin(self, plugin: Plugin) -> Bundle:
        if plugin.id not in self._plugins:
            is_at_top = not plugin.path or bool(plugin.marketplace and plugin.marketplace.path == plugin.path)
            others = self._others(plugin, is_at_top)
            read = self._from_top(plugin, others) if is_at_top else self._read(plugin, lambda path: path not in others)
            self._plugins[plugin.id] = self._with_scripts(plugin, read, others - set(_MARKETPLACES))
        return self._plugins[plugin.id]

    def _with_scripts(self, plugin: Plugin, bundle: Bundle, others: set[str]) -> Bundle:
        """Adds the files that its hooks and servers name outside its own folders, and those that these name in turn."""
        if not others or bundle.refused:
            return bundle
        top, files, findings = self.folder(plugin), {file.path: file for file in bundle.files}, list(bundle.findings)
        named = {*paths_declared(self.entry(plugin)), *(path for file in bundle.files for path in _declared_by(file))}
        seen: set[str] = set()
        while paths := {path for path in map(inner_path, named) if path} - seen:
            seen |= paths
            # A manifest may list another's whole folder, and that is no script.
            foreign = {path for path in paths - others if not others.isdisjoint(path_and_parents(path))}
            if foreign:
                more = self._read(plugin, _imports_filter(foreign, self._with_neighbours(top, foreign)))
                if more.refused:
                    return more
                files |= {file.path: file for file in more.files}
                findings += more.findings
            scripts = (files[path] for path in paths if path in files and not files[path].is_markdown)
            named = {path for script in scripts for path in _named_by(script)}
        return replace(bundle, files=tuple(files[path] for path in sorted(files)), findings=tuple(findings))

    def _read(self, plugin: Plugin, wanted: Callable[[str], bool]) -> Bundle:
        folder = Folder(plugin.source, plugin.path or "", self.folder(plugin), wanted=wanted)
        return read_folder(folder, self.disk, self.secrets, {})[0]

    def _skills_in(self, plugin: Plugin) -> Iterator[tuple[str, tuple[Plugin, ...], bool]]:
        """Yields each skill's folder, the plugins that list it, and whether it is inside another skill."""
        for skill in self.catalog.skills.values():
            for place in skill.locations:
                if place.source.repository == plugin.source.repository:
                    folder = below(place.folder, plugin.path or "")
                    if folder is not None:
                        yield folder, skill.plugins, bool(place.outer_skills)

    def _others(self, plugin: Plugin, is_at_top: bool) -> set[str]:
        """Returns the paths in the plugin's folder that belong to something else."""
        neighbours = (p for p in self.catalog.plugins.values() if p.source.repository == plugin.source.repository)
        others = {below(other.path, plugin.path or "") for other in neighbours if other.path}
        own: set[str] = set()
        for folder, plugins, is_inner in self._skills_in(plugin):
            if plugin in plugins:
                own.update(path_and_parents(folder))
            elif not is_inner and (plugins or is_at_top):
                others.add(folder)
        others |= {below(path, plugin.path or "") for path in self._not_included(plugin.source.repository)}
        return {*filter(None, others - own), *_MARKETPLACES}

    def _not_included(self, repository: Repository) -> Iterator[str]:
        """Yields the folders of the skills and plugins that `include` leaves out."""
        for each in self.catalog.not_included.values():
            places = (place for skill in each.skills for place in skill.locations)
            yield from (place.folder for place in places if place.source.repository == repository)
            yield from (other.path for other in each.plugins if other.path and other.source.repository == repository)

    def _from_top(self, plugin: Plugin, others: set[str]) -> Bundle:
        """The repository may hold anything. This takes a plugin's usual parts, and whatever those name."""
        top, named = self.folder(plugin), set(_USUAL)
        members = {folder for folder, plugins, _ in self._skills_in(plugin) if plugin in plugins}
        named |= members | set(filter(LICENCE_NAME.fullmatch, self.disk.names(top)))
        named |= self._with_neighbours(top, paths_declared(self.entry(plugin)))
        readers = [_named_by]
        if plugin.has_top_manifest:
            readers.append(_started_by)
            vendors = filter(VENDOR_FOLDER.fullmatch, self.disk.names(top))
            named |= {name for name in vendors if self.disk.is_folder(os.path.join(top, name))}

        def wanted(path: str) -> bool:
            return path not in others and (path in parents or not named.isdisjoint(path_and_parents(path)))

        while True:
            parents = {step for path in named for step in path_and_parents(path)}
            bundle = self._read(plugin, wanted)
            paths = {path for file in bundle.files for read in readers for path in read(file)}
            more = self._with_neighbours(top, paths)
            if more <= named:
                break
            named |= more
        left = [
            f"`{name}`"
            for name in self.disk.names(top)
            if not wanted(name)
            and not name.startswith(".")
            and name not in (*PASSED_OVER, *others)
            and self._may_name(plugin, name)
        ]
        if not left:
            return bundle
        note = rules.EXPORT_TRIMMED.at(*plugin.declared_at[:2], f"`{plugin.name}` is exported without {series(left)}.")
        return replace(bundle, findings=(*bundle.findings, note))

    def _may_name(self, plugin: Plugin, name: str) -> bool:
        top = self.folder(plugin)
        place = os.path.join(top, name)
        entry = FolderItem(plugin.source, join(plugin.path or "", name), place, place, self.disk.is_folder(place))
        return not self.disk.has_token(name) and not self.disk.privacy.refusal(entry, [top])

    def _with_neighbours(self, top: str, paths: Iterable[str]) -> set[str]:
        """A script may import what lies beside it."""
        inner = {path for path in map(inner_path, paths) if path and self.disk.exists(os.path.join(top, path))}
        return {
            path if self.disk.is_folder(os.path.join(top, path)) else posixpath.dirname(path) or path for path in inner
        }

    def entry(self, plugin: Plugin) -> dict[str, Any]:
        """Returns the plugin's marketplace entry, without its `source`."""
        if not plugin.marketplace:
            return {}
        place = plugin.marketplace.source, plugin.declared_at[1]
        if place not in self._entries:
            listed = list_of(parse_manifest(self.disk.read(*place, limits.MANIFEST_BYTES)).data.get("plugins"))
            self._entries[place] = {text_of(entry.get("name")): entry for entry in map(mapping_of, reversed(listed))}
        return {key: value for key, value in self._entries[place].get(plugin.entry_name, {}).items() if key != "source"}

    def refusal(self, plugin: Plugin) -> str:
        """Returns the reason why the plugin cannot be exported, or "" if it can be."""
        if self.plugin(plugin).refused:
            return "its files are over a limit"
        if holds_secret("", json.dumps(self.entry(plugin)).encode(), self.secrets):
            return "its marketplace entry holds a key or a token"
        return ""

    def top(self, source: Source, folder: str) -> str:
        return self.histories.work_tree(source.repository, relative(folder, source.repository.root)).top

    def licences_above(self, source: Source, folder: str) -> Iterator[tuple[str, bytes]]:
        """Yields the licence files above a folder, each with its path from the top of the work tree."""
        top = self.top(source, folder)
        while folder != top and is_within(folder, top):
            folder = os.path.dirname(folder)
            for name in filter(LICENCE_NAME.fullmatch, self._unwatched.names(folder)):
                with suppress(OSError):  # It is private, or a folder.
                    file = os.path.join(folder, name)
                    data = self.disk.read_in(source, top, file, limits.SHOWN_FILE_BYTES)
                    if not holds_secret(name, data, self.secrets):
                        yield printable(relative(file, top)), data

    def origins(self, places: Iterable[tuple[Source, str]]) -> list[Origin]:
        """Returns the origins of these real paths, one for each work tree."""
        groups = defaultdict(set)
        for source, path in places:
            groups[source.repository, self.top(source, path)].add(path)
        return [self.histories.origin(repository, paths) for (repository, _), paths in groups.items()]


def _imports_filter(named: set[str], folders: set[str]) -> Callable[[str], bool]:
    """Accepts what these scripts may import. Instructions stay behind, so that no other skill comes with them."""
    parents = {step for folder in folders for step in path_and_parents(folder)}

    def wanted(path: str) -> bool:
        name = posixpath.basename(path).lower()
        if name.endswith(".md") or name in CAPABILITY_FILES:
            is_loaded = name == SKILL_FILE.lower() and path.startswith("skills/")
            return path in named and not is_loaded
        return path in parents or not folders.isdisjoint(path_and_parents(path))

    return wanted


def _declared_by(file: BundledFile) -> Iterator[str]:
    """Yields the paths that a file's hooks and servers name."""
    if file.name.endswith(".json"):
        with suppress(ManifestError):
            yield from paths_declared(parse_manifest(file.data).data, runs_at_top=file.path == "mcp.json")
    elif file.is_markdown and b"PLUGIN_ROOT" in file.data and (hooks := parse_document(file.data).fields.get("hooks")):
        yield from paths_declared(hooks.value)


def _named_by(file: BundledFile) -> Iterator[str]:
    text = decode(file.data)[0]
    if file.path != "README.md":  # The README describes the whole repository.
        yield from paths_from_plugin(text)
        yield from (posixpath.join(file.folder, path) for path in paths_upward(text))
    may_declare = file.name == "plugin.json" or file.path in LOADED_PATHS or _DECLARING.search(text)
    if may_declare:
        yield from _declared_by(file)


def _started_by(file: BundledFile) -> Iterator[str]:
    """Yields the paths at the plugin's top that its code needs. A skill's scripts run in the user's project."""
    if file.path == "package.json":
        with suppress(ManifestError):
            yield from paths_of_package(parse_manifest(file.data).data)
    elif not file.path.startswith("skills/"):
        yield from paths_in_code(file.path, decode(file.data)[0])
