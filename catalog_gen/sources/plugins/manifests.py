"""Reads the marketplaces and plugins that a walk came across."""

import json
import os
import posixpath
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from msgspec import structs

from catalog_gen import limits
from catalog_gen.agents.plugin_scan import STANDARD_HOST, name_if_standard
from catalog_gen.agents.reserved_names import OFFICIAL_MARKETPLACES
from catalog_gen.git_urls import web_url
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.sources import Declaration, Marketplace, Plugin, Repository, Source
from catalog_gen.model.texts import Span
from catalog_gen.parse.manifests.plugins import (
    MANIFEST_FOLDERS,
    PluginSource,
    declaration,
    meant_source,
    plugin_source_of,
    with_login,
)
from catalog_gen.parse.manifests.read import Manifest, ManifestError, list_of, mapping_of, parse_manifest, text_of
from catalog_gen.parse.text_links import link_problem, link_target
from catalog_gen.paths import inner_path, is_within, join, relative
from catalog_gen.sources.disk import Disk, RefusedError
from catalog_gen.sources.git.program import ask_git
from catalog_gen.sources.plugins.components import ComponentReader
from catalog_gen.sources.plugins.top_manifest import is_agents_manifest
from catalog_gen.sources.privacy.rules import Refusal
from catalog_gen.text import printable, stable_id


@dataclass
class MarketplaceEntry:
    """An entry is one plugin of a marketplace, however many of its manifests list it."""

    marketplace: Marketplace
    name: str
    origin: PluginSource
    path: str | None  # Only a local plugin has one.
    data: dict[str, Any]
    file: str
    line: int
    declarations: list[Declaration]

    @property
    def place(self) -> tuple[Repository, str, int]:
        return self.marketplace.source.repository, self.file, self.line


@dataclass
class PluginReader:
    disk: Disk
    marketplaces: list[Marketplace] = field(default_factory=list)
    plugins: list[Plugin] = field(default_factory=list)
    remote_entries: list[MarketplaceEntry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    _manifests: dict[str, Manifest | None] = field(default_factory=dict)
    _marketplace_folders: set[str] = field(default_factory=set)
    _plugin_folders: set[str] = field(default_factory=set)
    _displaced: dict[tuple[Repository, str | None], str] = field(default_factory=dict)

    def read_marketplaces(self, source: Source, tops: Iterable[str]) -> None:
        for top in dict.fromkeys([*([source.path] if source.manifest else []), *tops]):
            real = self.disk.real(source.repository.absolute(top))
            if real not in self._marketplace_folders:
                self._marketplace_folders.add(real)
                self._read_marketplace(source, top)

    def read_unlisted(self, source: Source, tops: Iterable[str]) -> None:
        """Adds the plugins that have a manifest and are in no marketplace."""
        for top in tops:
            real = self.disk.real(source.repository.absolute(top))
            if real not in self._plugin_folders and self._own_manifests(source, top):
                self.add_plugin(source, top)

    def _read_marketplace(self, source: Source, top: str) -> None:
        files = {folder: join(top, folder, "marketplace.json") for folder in MANIFEST_FOLDERS}
        if source.manifest and top == source.path and source.manifest not in files.values():
            files = {"": source.manifest}
        manifests = {folder: found for folder, file in files.items() if (found := self._load(source, file))}
        if not manifests:
            return
        # Copilot prefers a file at the top. Other programs use that name too, so it counts only beside another.
        at_top = None if "" in files else self._load(source, join(top, "marketplace.json"), report=False)
        if at_top and isinstance(at_top.data.get("plugins"), list):
            files[""], manifests[""] = join(top, "marketplace.json"), at_top
        marketplace = self._marketplace(source, top, files, manifests)
        self.marketplaces.append(marketplace)
        entries = self._merged_entries(marketplace, files, manifests)
        sharing = Counter(entry.path for entry in entries)
        for entry in entries:
            if entry.path is None:
                self.remote_entries.append(entry)
            else:
                self.add_plugin(source, entry.path, entry, shared=sharing[entry.path] > 1)

    def _marketplace(
        self, source: Source, top: str, files: dict[str, str], manifests: dict[str, Manifest]
    ) -> Marketplace:
        """The first manifest describes the marketplace. `files` and `manifests` are keyed by their folder."""
        data = next(iter(manifests.values())).data
        name = text_of(data.get("name")) or printable(posixpath.basename(top)) or source.name
        description = text_of(data.get("description") or mapping_of(data.get("metadata")).get("description"))
        identity = stable_id(name, source.repository.key, top)
        owner, email = text_of(data.get("owner")), text_of(mapping_of(data.get("owner")).get("email"))
        origin = _origin(source.repository, top) if name.lower() in OFFICIAL_MARKETPLACES else ""
        marketplace = Marketplace(identity, name, description, owner, source, top, (*manifests,), email, origin)
        present = (folder for folder, file in files.items() if self.disk.exists(source.repository.absolute(file)))
        claude_data = manifests[".claude-plugin"].data if ".claude-plugin" in manifests else {}
        return structs.replace(
            marketplace,
            unusable=tuple(folder for folder in present if folder not in manifests),
            entry_names=tuple(text_of(mapping_of(each).get("name")) for each in list_of(claude_data.get("plugins"))),
            renames=tuple((old, text_of(new)) for old, new in mapping_of(claude_data.get("renames")).items()),
        )

    def _merged_entries(
        self, marketplace: Marketplace, files: dict[str, str], manifests: dict[str, Manifest]
    ) -> list[MarketplaceEntry]:
        """A plugin that several agents' manifests list gets one entry."""
        entries: dict[str, MarketplaceEntry] = {}
        for folder, manifest in manifests.items():
            earlier: dict[str | None, deque[MarketplaceEntry]] = defaultdict(deque)
            for entry in entries.values():
                earlier[entry.path].append(entry)
            for entry in self._entries(marketplace, folder, files[folder], manifest):
                _merge(entries, earlier[entry.path], entry)
        return list(entries.values())

    def _entries(
        self, marketplace: Marketplace, folder: str, file: str, manifest: Manifest
    ) -> Iterable[MarketplaceEntry]:
        repository = marketplace.source.repository
        listed = manifest.data.get("plugins")
        if not isinstance(listed, list):
            message, remedy = "The marketplace has no `plugins` list.", 'Add `"plugins": [...]`.'
            self.findings.append(rules.INVALID_MANIFEST.at(repository, file, message, remedy=remedy))
            return
        plugin_root = text_of(mapping_of(manifest.data.get("metadata")).get("pluginRoot"))
        own_name = text_of(manifest.data.get("name"))
        firsts: dict[str, tuple[int, dict[str, Any]]] = {}
        for number, data in enumerate(map(mapping_of, listed), 1):
            name, origin = text_of(data.get("name")), plugin_source_of(data.get("source"))
            if origin and manifest.unmasked:
                origin = with_login(origin, mapping_of(manifest.unmasked["plugins"][number - 1]).get("source"))
            line = manifest.line_of(name)
            if not name or not origin:
                message = (
                    f"Plugin `{name}` has no usable `source`." if name else f"Plugin {number} has no usable `name`."
                )
                remedy = "Give every entry of `plugins` a `name` and a `source`."
                self.findings.append(rules.INVALID_MANIFEST.at(repository, file, message, Span(line), remedy))
                continue
            first_number, first = firsts.setdefault(name, (number, data))
            if first_number != number:
                if any(first.get(key) != data.get(key) for key in ("source", "skills")):
                    message = f"Entries {first_number} and {number} are both `{name}`. Only the first can be installed."
                    self.findings.append(rules.DUPLICATE_PLUGIN.at(repository, file, message, Span(line)))
                    if origin.local is not None and folder == ".claude-plugin":
                        self._displaced[repository, self._local_folder(marketplace, origin.local, plugin_root)] = name
                continue
            path = None
            if origin.local is not None:
                path = self._local_folder(marketplace, origin.local, plugin_root)
                if path is None:
                    message, remedy = _missing_source(name, origin.local, repository.show(file))
                    self.findings.append(rules.MISSING_PLUGIN_PATH.at(repository, file, message, Span(line), remedy))
                    continue
            elif isinstance(typed := data["source"], str):
                # The entry stays, since the catalog can still fetch the plugin and export it.
                message = f"Plugin `{name}` cannot be installed: its `source` is a bare URL, and must be an object."
                remedy = f'In `{repository.show(file)}`, write `"source": {json.dumps(meant_source(typed))}`.'
                finding = rules.AGENT_REJECTS.at(repository, file, message, Span(line), remedy)
                self.findings.append(structs.replace(finding, plugin=name))
            yield MarketplaceEntry(
                marketplace,
                name,
                origin,
                path,
                data,
                file,
                line,
                [structs.replace(declaration(folder, data, origin.local or "", plugin_root), marketplace=own_name)],
            )

    def _local_folder(self, marketplace: Marketplace, typed: str, plugin_root: str) -> str | None:
        """Claude Code puts `pluginRoot` before bare names only, `npx skills` before `./` paths only."""
        repository = marketplace.source.repository
        top = self.disk.real(repository.absolute(marketplace.path))
        candidates = [typed, posixpath.join(plugin_root, typed)]
        for path in map(inner_path, candidates if typed.startswith(".") else reversed(candidates)):
            real = self.disk.real(os.path.join(top, path or ""))
            if path is not None and self.disk.is_folder(real) and is_within(real, top):
                return join(marketplace.path, relative(real, top))
        return None

    def add_plugin(
        self, source: Source, path: str | None, entry: MarketplaceEntry | None = None, shared: bool = False
    ) -> Plugin:
        """`shared` says that other entries have the same folder, so the manifest there names none of them."""
        own = {} if path is None else self._own_manifests(source, path)
        manifests = tuple(_own_declaration(folder, manifest.data) for folder, manifest in own.items())
        descriptions = _by_precedence(source, own, entry, shared)

        def first(key: str) -> str:
            return next(filter(None, (text_of(data.get(key)) for data in descriptions)), "")

        fallback = source.install.plugin if source.install else posixpath.basename(path or "") or source.name
        name = first("name") or printable(fallback)
        place = (entry.marketplace.id, entry.name) if entry else ()
        own_file = join(path or "", *(join(folder, "plugin.json") for folder in list(own)[:1]))
        plugin = Plugin(
            id=stable_id(name, source.repository.key, path or "", *place),
            name=name,
            source=source,
            path=path,
            declared_at=entry.place if entry else (source.repository, own_file, 1),
            marketplace=entry.marketplace if entry else None,
            description=first("description"),
            version=first("version"),
            author=first("author"),
            external=entry.origin.label if entry else "",
            external_address=entry.origin.address if entry else ("", "", ""),
            entries=tuple(entry.declarations) if entry else (),
            manifests=manifests,
            displaced_by="" if entry else self._displaced.get((source.repository, path), ""),
        )
        plugin = structs.replace(plugin, start_hook=self._components.has_start_hook(plugin))
        self.plugins.append(plugin)
        if path is not None:
            self._plugin_folders.add(self.disk.real(source.repository.absolute(path)))
            self._check_skill_paths(plugin, path, entry, own)
        return plugin

    def _check_skill_paths(
        self, plugin: Plugin, path: str, entry: MarketplaceEntry | None, own: dict[str, Manifest]
    ) -> None:
        repository = plugin.source.repository
        for declared in (*plugin.entries[:1], *plugin.manifests):
            for typed in declared.skills:
                inner = inner_path(typed)
                # Generated manifests name the usual folder whether or not the plugin has skills.
                if inner == "skills" or (
                    inner is not None and self.disk.is_folder(repository.absolute(join(path, inner)))
                ):
                    continue
                if entry and declared is plugin.entries[0]:
                    place = entry.place
                else:
                    place = repository, join(path, declared.folder, "plugin.json"), own[declared.folder].line_of(typed)
                where = f"Under `skills` in `{place[0].show(place[1])}`"
                if inner is not None and self.disk.is_file(repository.absolute(join(path, inner))):
                    message = f"Plugin `{plugin.name}` lists a file{_quoted(typed)} where a skill's folder belongs."
                    remedy = f"{where}, write `./{posixpath.dirname(inner)}` in its place."
                else:
                    message = f"Plugin `{plugin.name}` lists a skill folder{_quoted(typed)} that is not in the plugin."
                    remedy = f"{where}, correct the path. It starts with `./` and stays inside the plugin."
                finding = rules.MISSING_PLUGIN_PATH.at(place[0], place[1], message, Span(place[2]), remedy)
                self.findings.append(structs.replace(finding, plugin=plugin.name))

    def _own_manifests(self, source: Source, path: str) -> dict[str, Manifest]:
        loaded = ((folder, self._load(source, join(path, folder, "plugin.json"))) for folder in MANIFEST_FOLDERS)
        found = {folder: manifest for folder, manifest in loaded if manifest}
        top = self._top_manifest(source, path)
        return found | {"": top} if top else found

    def _top_manifest(self, source: Source, path: str) -> Manifest | None:
        """Another program's plugin.json is skipped silently, even if it is broken."""

        def has(name: str) -> bool:
            return self.disk.exists(source.repository.absolute(join(path, name)))

        if not has("plugin.json"):
            return None
        file = join(path, "plugin.json")
        try:
            data = self.disk.read(source, file, limits.MANIFEST_BYTES)
            is_ours = is_agents_manifest(parse_manifest(data).data, has)
        except OSError:
            return None
        except ManifestError:
            is_ours = STANDARD_HOST.encode() in data
        return self._load(source, file) if is_ours else None

    @cached_property
    def _components(self) -> ComponentReader:
        """The findings of this reader are dropped, since all components are read and reported later."""
        return ComponentReader(self.disk, Memo())

    def _parse(self, file: str, data: bytes) -> Manifest:
        masked = self.disk.masked(file, data).data
        return replace(parse_manifest(masked), unmasked=parse_manifest(data).data) if masked else parse_manifest(data)

    def _load(self, source: Source, file: str, report: bool = True) -> Manifest | None:
        """A manifest that several links lead to is reported once."""
        repository = source.repository
        if not self.disk.exists(repository.absolute(file)):
            return None
        real, found = self.disk.real(repository.absolute(file)), []
        try:
            data = self.disk.read(source, file, limits.MANIFEST_BYTES)
            if real not in self._manifests:
                self._manifests[real] = None
                manifest = self._manifests[real] = self._parse(file, data)
                found = [rules.MANIFEST_SYNTAX.at(repository, file, manifest.oddity)] if manifest.oddity else []
            self.findings += found if report else []
            return self._manifests[real]
        except RefusedError as error:
            if error.refusal not in (Refusal.EXCLUDED, Refusal.LINK_TO_EXCLUDED):
                rule = rules.OUTSIDE_SYMLINK if error.refusal is Refusal.OUTSIDE else rules.PRIVATE_FILE
                message, remedy = f"The manifest is not read: {error.strerror}.", "Commit it as an ordinary file."
                found = [rule.at(repository, file, message, remedy=remedy)]
        except OSError as error:
            found = [rules.INVALID_MANIFEST.at(repository, file, f"The manifest cannot be read: {error.strerror}.")]
        except ManifestError as error:
            found = [rules.INVALID_MANIFEST.at(repository, file, str(error), Span(error.line))]
            if target := link_target(data, ".json"):
                found = [rules.LINK_AS_TEXT.at(repository, file, link_problem(target))]
        self.findings += found if report else []
        return None


def _own_declaration(folder: str, data: dict[str, Any]) -> Declaration:
    declared = declaration(folder, data)
    if not folder and name_if_standard(data):
        return structs.replace(declared, skills=(), lists_skills=False, standard=True)
    return declared


def _merge(entries: dict[str, MarketplaceEntry], same_folder: deque[MarketplaceEntry], entry: MarketplaceEntry) -> None:
    """Adds an entry, or merges it with one of the same name, or with one that an earlier manifest has in its folder."""
    folder = entry.declarations[0].folder
    known = entries.get(entry.name)
    if not known and entry.path is not None and not entry.declarations[0].skills:
        while same_folder and same_folder[0].declarations[-1].folder == folder:
            same_folder.popleft()
        known = same_folder[0] if same_folder else None
    if not known:
        entries[entry.name] = entry
        return
    known.declarations += entry.declarations
    if known.path is None and entry.path is not None:
        known.path, known.origin = entry.path, entry.origin


def _missing_source(name: str, typed: str, file: str) -> tuple[str, str]:
    """Returns the message and the remedy for a `source` that names no folder."""
    if meant := meant_source(typed):
        message = f"The `source` of plugin `{name}` is a shorthand (`{typed}`). A remote source must be an object."
        return message, f'In `{file}`, write `"source": {json.dumps(meant)}`.'
    message = f"The folder of plugin `{name}`{_quoted(typed)} is not in the marketplace."
    remedy = f"Correct its `source` in `{file}`. The path starts with `./` and stays inside the marketplace."
    if not typed.startswith((".", "/")):
        remedy += ' For another repository, write an object such as `{"source": "github", "repo": "OWNER/NAME"}`.'
    return message, remedy


def _origin(repository: Repository, top: str) -> str:
    checkout = repository.checkout
    return web_url(checkout.url if checkout else ask_git("config", "remote.origin.url", cwd=repository.absolute(top)))


def _quoted(path: str) -> str:
    """An absolute path is never published."""
    return "" if os.path.isabs(path) else f" (`{path}`)"


def _by_precedence(
    source: Source, own: dict[str, Manifest], entry: MarketplaceEntry | None, shared: bool
) -> list[dict[str, Any]]:
    """Returns what describes a plugin. The first that has a field gives its value."""
    descriptions = [manifest.data for folder, manifest in own.items() if folder]
    descriptions.insert(0 if shared else len(descriptions), entry.data if entry else {})
    if "" in own:
        # The name is part of the id, so a plugin that is one without this manifest is not renamed by it.
        is_known = len(own) > 1 or source.plugins_only or source.tier == "plugin"
        descriptions.append(own[""].data | {"name": ""} if is_known else own[""].data)
    return descriptions
