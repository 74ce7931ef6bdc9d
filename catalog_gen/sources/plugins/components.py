"""Finds all that a plugin declares, and the agents that would load each. Components are read, never run."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gen.agents.plugin_parts import Key, Layout, PartRules, Place
from catalog_gen.agents.plugin_places import PLACES, PLUGIN_RULES
from catalog_gen.agents.plugin_scan import PluginRules, name_if_standard
from catalog_gen.memo import Memo
from catalog_gen.model.components import Component, ComponentKind
from catalog_gen.model.findings import Finding
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.manifests.components import (
    Hook,
    InvalidComponent,
    digest_of,
    hooks_in,
    monitors_in,
    servers_in,
    status_lines_in,
)
from catalog_gen.parse.manifests.read import mapping_of
from catalog_gen.paths import join
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.plugins.component_files import PROMPTS, ComponentFiles, Prompt
from catalog_gen.sources.plugins.declarations import DeclarationReader, Declared

_SERVERS = ("mcp-server", "lsp-server")
_BUNDLES = (".mcpb", ".dxt")

_Item = str | Declared  # An item is a path in the repository, or a value in a manifest.
_Found = Component | Hook | Prompt


class ComponentReader:
    """Reads plugins' components. It caches what it reads, so make a new one when the disk changes."""

    def __init__(self, disk: Disk, memo: Memo) -> None:
        self._reader = DeclarationReader(disk, memo)

    @property
    def findings(self) -> list[Finding]:
        return list(self._reader.findings)

    def read(self, plugin: Plugin) -> list[Component]:
        """Reads a plugin's components other than skills.

        One that was not fetched has only what its entry spells out.
        """
        parts = _Parts(self._reader, plugin)
        return [component for kind in PLACES for component in parts.of_kind(kind)]

    def has_start_hook(self, plugin: Plugin) -> bool:
        hooks = _Parts(self._reader, plugin).of_kind("hook")
        return any(hook.agents and hook.name.lower() == "sessionstart" for hook in hooks)


@dataclass(frozen=True)
class _View:
    """A view is a plugin as one agent sees it."""

    rules: PartRules
    layout: Layout
    manifests: list[Declared]  # The strongest comes first.
    entry: list[Declared]  # There is at most one.

    def manifests_for(self, key: Key) -> list[Declared]:
        own = self.manifests[:1]
        return {"manifest": own, "manifests": self.manifests, "entry": self.entry, "either": own or self.entry}[key.of]

    def takes(self, found: _Found) -> bool:
        if isinstance(found, Hook):
            return not found.is_stray and self.rules.runs_hook(found)
        if not isinstance(found, Prompt):
            return True
        if found.in_subfolder and not self.rules.subfolders:
            return False
        takes = self.rules.takes_command if found.component.kind == "command" else None
        return not takes or takes(found.document)


class _Parts:
    def __init__(self, reader: DeclarationReader, plugin: Plugin) -> None:
        self._reader, self._plugin, self._files = reader, plugin, ComponentFiles(reader, plugin)
        self._manifests, self._entries = reader.manifests(plugin), reader.entries(plugin)
        self._views = {id: self._view(rules, rules.parts) for id, rules in PLUGIN_RULES.items() if rules.parts}
        self._read: dict[tuple[ComponentKind, str], list[_Found]] = {}

    def _view(self, rules: PluginRules, parts: PartRules) -> _View:
        manifests = [self._manifests[folder] for folder in rules.manifests if folder in self._manifests]
        # A marketplace file in a place of its own has no folder, and is the one that any agent is given.
        entry = [self._entries[folder] for folder in (*rules.marketplaces, "") if folder in self._entries][:1]
        top = self._manifests.get("")
        if parts.standard and top and name_if_standard(mapping_of(top.node.value)):
            return _View(parts, parts.standard, [top], entry)
        layout = parts.usual if manifests else parts.without_manifest or parts.usual
        return _View(parts, layout, manifests, entry)

    def of_kind(self, kind: ComponentKind) -> list[Component]:
        agents: dict[Component, list[str]] = {_component(each): [] for each in self._found(kind, self._anywhere(kind))}
        for id, view in self._views.items() if agents else ():
            for component in dict.fromkeys(self._loaded(kind, view)):
                agents[component].append(id)
        # A file that a manifest lists is also come across in its folder, perhaps by another name.
        loaded = {component.file for component, ids in agents.items() if ids and kind in PROMPTS}
        return [replace(each, agents=tuple(ids)) for each, ids in agents.items() if ids or each.file not in loaded]

    def _anywhere(self, kind: ComponentKind) -> list[_Item]:
        """Returns the items in any agent's folders, and under any agent's keys in every manifest and entry."""
        paths = [place for place in PLACES[kind] if isinstance(place, str)]
        keys = [place for place in PLACES[kind] if isinstance(place, Key)]
        found = [self._items(path, []) for path in paths]
        for manifest in (*self._manifests.values(), *self._entries.values()):
            found += [self._items(key, [manifest]) for key in keys]
        return [item for items in found for item in items or ()]

    def _loaded(self, kind: ComponentKind, view: _View) -> Iterable[Component]:
        loaded: list[Component] = []
        for chain in view.layout.get(kind, ()):
            for place in chain:
                items = self._items(place, view.manifests_for(place) if isinstance(place, Key) else [])
                if items is None:
                    continue
                found = self._found(kind, items)
                self._check_hooks(found)
                added = [_component(each) for each in found if view.takes(each)]
                replaced = {each.name for each in added} if isinstance(place, Key) and place.overrides else set()
                loaded = [*(each for each in loaded if each.name not in replaced), *added]
                break
        return {each.name: each for each in loaded}.values() if kind in _SERVERS else loaded

    def _check_hooks(self, found: Sequence[_Found]) -> None:
        marketplace = self._plugin.marketplace
        hooks = [each for each in found if isinstance(each, Hook)]
        accepted = {hook.component.digest for hook in hooks if any(view.takes(hook) for view in self._views.values())}
        for each in (hook.component for hook in hooks if hook.component.digest not in accepted):
            source = marketplace.source if each.in_entry and marketplace else self._plugin.source
            remedy = 'Check the event, and write `{"hooks": {"Event": [{"hooks": [{"type": "command", ...}]}]}}`.'
            self._reader.broken(source, each.file, f"No agent takes this `{each.name}` hook.", each.line, remedy)

    def _items(self, place: Place, manifests: Sequence[Declared]) -> Sequence[_Item] | None:
        """Returns the items at a place, or None if it does not exist. The first manifest that has a key gives it."""
        if isinstance(place, str):
            path = join(self._plugin.path or "", place)
            return [path] if self._plugin.path is not None and self._reader.exists(self._plugin, path) else None
        for manifest in manifests:
            field = manifest.field(place.name)
            if field.node.value in ([], {}):
                return []
            if items := [item for item in field.each() if _shape(item, field) in place.forms]:
                return items
        return None

    def _found(self, kind: ComponentKind, items: Iterable[_Item]) -> list[_Found]:
        found: list[_Found] = []
        seen = set()  # A file that is named twice counts once.
        for item in items:
            if isinstance(item, str):
                path: str | None = item
            elif isinstance(item.node.value, dict):
                found += self._written_in(kind, item)
                continue
            elif kind in _SERVERS and item.node.text.partition("?")[0].endswith(_BUNDLES):
                found.append(_bundle(kind, item))
                continue
            else:
                path = self._reader.path(self._plugin, item)
            if path is not None and path not in seen:
                seen.add(path)
                if (kind, path) not in self._read:
                    self._read[kind, path] = list(self._at(kind, path))
                found += self._read[kind, path]
        return found

    def _at(self, kind: ComponentKind, path: str) -> Iterable[_Found]:
        if kind in PROMPTS:
            return self._files.prompts_at(kind, path)
        if kind in ("program", "workflow"):
            return self._files.code_at(kind, path)
        file = self._reader.json(self._plugin.source, path)
        return self._written_in(kind, file) if file else ()

    def _written_in(self, kind: ComponentKind, item: Declared) -> Iterable[_Found]:
        if kind in PROMPTS:
            return self._files.prompts_in(kind, item)
        if kind == "module":
            return self._files.modules_in(item)
        if kind == "hook":
            return self._valid(item, hooks_in(item.node))
        if kind == "monitor":
            return self._valid(item, monitors_in(item.node))
        if kind == "status-line":
            return self._valid(item, status_lines_in(item.node))
        if kind in _SERVERS:
            return self._valid(item, servers_in(item.node, kind))
        return self._valid(
            item, [InvalidComponent(item.node.line, f"A {kind} is given by its path, not as an object.")]
        )

    def _valid(self, item: Declared, found: Iterable[Component | Hook | InvalidComponent]) -> Iterator[_Found]:
        for each in found:
            if isinstance(each, InvalidComponent):
                self._reader.broken(item.source, item.path, each.message, each.line)
            elif isinstance(each, Hook):
                yield replace(each, component=item.placed(each.component))
            else:
                yield item.placed(each)


def _component(found: _Found) -> Component:
    return found if isinstance(found, Component) else found.component


def _shape(item: Declared, field: Declared) -> str:
    value = item.node.value
    shape = "path" if not isinstance(value, dict) else "wrapped" if field.node.keys[-1] in value else "object"
    return f"[{shape}]" if isinstance(field.node.value, list) else shape


def _bundle(kind: ComponentKind, item: Declared) -> Component:
    """A packed server is named, and not opened."""
    node = item.node
    place = node.text
    name = posixpath.basename(place.partition("?")[0]).rpartition(".")[0]
    digest = digest_of(node.value)
    return item.placed(
        Component(kind=kind, name=name, path=node.path, line=node.line, runs=place, type="bundle", digest=digest)
    )
