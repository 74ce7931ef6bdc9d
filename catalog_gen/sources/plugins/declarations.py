"""Reads the files that declare a plugin's components, and reports those that cannot be read."""

from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.components import Component
from catalog_gen.model.findings import Finding
from catalog_gen.model.rules import Rule
from catalog_gen.model.sources import Plugin, Source
from catalog_gen.model.texts import Span
from catalog_gen.parse.manifests.components import Node
from catalog_gen.parse.manifests.plugins import MANIFEST_FOLDERS
from catalog_gen.parse.manifests.read import Manifest, ManifestError, parse_json, text_of
from catalog_gen.paths import inner_path, join
from catalog_gen.sources.disk import Disk, RefusedError
from catalog_gen.sources.privacy.rules import Refusal


@dataclass(frozen=True)
class Declared:
    """This is JSON in a file of its own, or written inline in a manifest."""

    source: Source
    path: str
    node: Node
    in_entry: bool = False

    def at(self, node: Node) -> "Declared":
        return Declared(self.source, self.path, node, self.in_entry)

    def field(self, name: str) -> "Declared":
        node = self.node
        for key in name.split("/"):
            node = node.get(key)
        return self.at(node)

    def each(self) -> list["Declared"]:
        return list(map(self.at, self.node.each()))

    def placed(self, component: Component) -> Component:
        return replace(component, file=self.path, in_entry=self.in_entry)


class DeclarationReader:
    def __init__(self, disk: Disk, memo: Memo) -> None:
        self.findings: dict[Finding, None] = {}  # Several agents may come to the same fault.
        self.disk, self.memo = disk, memo
        self._entries: dict[tuple[Source, str], dict[str, Declared]] = {}

    def manifests(self, plugin: Plugin) -> dict[str, Declared]:
        """Returns a plugin's manifests by folder.

        Faults in the usual folders' manifests were reported when the plugin was found.
        """
        found = {}
        for folder in () if plugin.path is None else (*MANIFEST_FOLDERS, ""):
            path = join(plugin.path or "", folder, "plugin.json")
            if self.exists(plugin, path) and (file := self.json(plugin.source, path, folder not in MANIFEST_FOLDERS)):
                found[folder] = file
        return found

    def entries(self, plugin: Plugin) -> dict[str, Declared]:
        """Returns a plugin's marketplace entries, keyed by the folder of the marketplace's manifest."""
        found, marketplace = dict[str, Declared](), plugin.marketplace
        if not marketplace:
            return found
        for declared in plugin.entries:
            is_first = declared is plugin.entries[0]
            path = plugin.declared_at[1] if is_first else join(marketplace.path, declared.folder, "marketplace.json")
            if entry := self._entries_in(marketplace.source, path).get(declared.name):
                found.setdefault(declared.folder, entry)
        return found

    def _entries_in(self, source: Source, path: str) -> dict[str, Declared]:
        if (source, path) not in self._entries:
            file = self.json(source, path, report=False)
            nodes = reversed(file.node.get("plugins").each() if file else [])  # The first entry of a name counts.
            self._entries[source, path] = {text_of(node.value): Declared(source, path, node, True) for node in nodes}
        return self._entries[source, path]

    def exists(self, plugin: Plugin, path: str) -> bool:
        return self.disk.exists(plugin.source.repository.absolute(path))

    def path(self, plugin: Plugin, item: Declared, folder: str = "") -> str | None:
        """Returns the repository path of what an item names, relative to a folder of the plugin."""
        if plugin.path is None:
            return None
        typed = item.node.value
        inner = inner_path(typed if typed.startswith("/") else join(folder, typed)) if isinstance(typed, str) else None
        if inner is not None and self.exists(plugin, join(plugin.path, inner)):
            return join(plugin.path, inner)
        # Generated manifests name the usual folders whether or not the plugin has them.
        if inner not in ("commands", "agents"):
            what = f"`{inner}`, which is not in the plugin" if inner else "something that is no path in the plugin"
            message, remedy = f"Plugin `{plugin.name}` lists {what}.", "Give a path in the plugin, starting with `./`."
            self.broken(item.source, item.path, message, item.node.line, remedy)
        return None

    def json(self, source: Source, path: str, report: bool = True) -> Declared | None:
        if (data := self.content(source, path, limits.MANIFEST_BYTES, report)) is None:
            return None
        try:
            manifest: Manifest = self.memo(parse_json, data)
        except ManifestError as error:
            if report:
                self.broken(source, path, str(error), error.line)
            return None
        if report and manifest.is_loose:
            self.report(rules.MANIFEST_SYNTAX, source, path, manifest.oddity)
        return Declared(source, path, Node(manifest, source.repository.show(path), manifest.value))

    def content(self, source: Source, path: str, limit: int, report: bool = True) -> bytes | None:
        try:
            return self.disk.shown(path, self.disk.read(source, path, limit))
        except OSError as error:
            excluded = isinstance(error, RefusedError) and error.refusal in (Refusal.EXCLUDED, Refusal.LINK_TO_EXCLUDED)
            if report and not excluded:
                remedy = "Commit it as an ordinary file, or add it to `exclude`."
                self.broken(source, path, f"The file is not read: {error.strerror}.", remedy=remedy)
            return None

    def broken(self, source: Source, path: str, message: str, line: int = 1, remedy: str = "") -> None:
        self.report(rules.BROKEN_COMPONENT, source, path, message, line, remedy)

    def report(self, rule: Rule, source: Source, path: str, message: str, line: int = 1, remedy: str = "") -> None:
        self.findings[rule.at(source.repository, path, message, Span(line), remedy)] = None
