"""Reads the components that are a file each: commands, subagents, output styles, programs, workflows and modules."""

import hashlib
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.agents.context_cost import cost_of
from catalog_gen.model import flaws, rules
from catalog_gen.model.components import Component, ComponentKind, ContextCost
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.runs import Run
from catalog_gen.model.sources import Plugin
from catalog_gen.model.texts import Document
from catalog_gen.parse.audit.hidden import hidden_in
from catalog_gen.parse.audit.runs import document_runs
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.parse.frontmatter.facts import read_facts, tools_in
from catalog_gen.parse.manifests.components import digest_of
from catalog_gen.paths import below, is_within, join
from catalog_gen.sources.disk import PASSED_OVER, RefusedError
from catalog_gen.sources.plugins.declarations import DeclarationReader, Declared
from catalog_gen.sources.privacy.rules import Refusal
from catalog_gen.text import printable

PROMPTS: tuple[ComponentKind, ...] = ("command", "agent", "output-style")
_UNSHIPPED = (Refusal.EXCLUDED, Refusal.LINK_TO_EXCLUDED, Refusal.IGNORED)
_UNHIDE = "Remove them, or in code write them as escapes."
_NO_FIELDS: tuple[FlawKind, ...] = ("no-frontmatter", "empty-frontmatter")


@dataclass(frozen=True)
class Prompt:
    component: Component
    document: Document
    in_subfolder: bool = False


@dataclass
class ComponentFiles:
    reader: DeclarationReader
    plugin: Plugin

    def prompts_at(self, kind: ComponentKind, top: str) -> Iterator[Prompt]:
        for path, parts in self._walk(top, limits.FOLDER_DEPTH):
            if path.lower().endswith(".md"):
                name = printable(":".join(parts) or posixpath.basename(path))[: -len(".md")]
                name = name.removesuffix(".agent") if kind == "agent" else name
                for each in self._file(kind, path, name):
                    yield Prompt(each.component, each.document, in_subfolder=len(parts) > 1)

    def prompts_in(self, kind: ComponentKind, item: Declared) -> Iterator[Prompt]:
        """Reads the prompts in a manifest's object, which gives each one's `content` or `source` under its name."""
        for name, node in item.node.named():
            description = node.get("description").text
            for written in (node.get("description"), node.get("content")):
                if hidden := hidden_in(written.text):
                    self.reader.report(rules.HIDDEN_TEXT, item.source, item.path, hidden[0], written.line, _UNHIDE)
            found: list[Prompt] = []
            if content := node.get("content").text:
                inline = self._prompt(kind, content.encode(), name, item.path, description)
                component = replace(inline.component, path=node.path, line=node.line)
                found = [Prompt(item.placed(component), inline.document)]
            elif (path := self.reader.path(self.plugin, item.at(node.get("source")))) is not None:
                found = list(self._file(kind, path, name, description))
            for each in found:
                digest = digest_of(each.component.digest, node.value)
                yield Prompt(replace(each.component, digest=digest), each.document)

    def code_at(self, kind: ComponentKind, top: str) -> Iterator[Component]:
        """Yields the executables or workflows in a folder.

        Only its own files count, and not those of its subfolders.
        """
        for path, _ in self._walk(top, 1):
            if kind == "program" and path != top:
                yield from self._code(kind, path, posixpath.basename(path))
            elif kind == "workflow" and path.endswith(".js"):
                yield from self._code(kind, path, posixpath.basename(path).removesuffix(".js"))

    def modules_in(self, hooks: Declared) -> Iterator[Component]:
        """Yields the modules that a hooks file lists. Their paths are relative to that file's folder."""
        folder = below(posixpath.dirname(hooks.path), self.plugin.path or "") or ""
        for item in hooks.field("modules").each():
            if (path := self.reader.path(self.plugin, item, folder)) is not None:
                yield from self._code("module", path, posixpath.basename(path))

    def _code(self, kind: ComponentKind, path: str, name: str) -> Iterator[Component]:
        """A file that cannot be read would still run, so it is listed, unless it does not ship with the plugin."""
        source, digest = self.plugin.source, ""
        try:
            digest = hashlib.sha256(self.reader.disk.read(source, path, limits.BUNDLED_FILE_BYTES)).hexdigest()
        except OSError as error:
            if isinstance(error, RefusedError) and error.refusal in _UNSHIPPED:
                return
            remedy = "Commit it as an ordinary file, or add it to `exclude`."
            self.reader.broken(source, path, f"The file is not read: {error.strerror}.", remedy=remedy)
        yield Component(kind=kind, name=printable(name), path=source.repository.show(path), file=path, digest=digest)

    def _walk(self, top: str, depth: int) -> Iterator[tuple[str, tuple[str, ...]]]:
        disk, absolute = self.reader.disk, self.plugin.source.repository.absolute
        waiting: list[tuple[str, tuple[str, ...]]] = [(top, ())]
        seen = set()
        while waiting:
            path, parts = waiting.pop()
            if not disk.is_folder(absolute(path)):
                yield path, parts
            elif (real := disk.real(absolute(path))) not in seen and len(parts) < depth:
                seen.add(real)
                if not self._links_out(path, real):
                    names = (name for name in reversed(disk.names(absolute(path))) if name not in PASSED_OVER)
                    waiting += [(join(path, name), (*parts, name)) for name in names if not disk.has_token(name)]

    def _links_out(self, path: str, real: str) -> bool:
        """A folder linked from elsewhere is not listed, so that not even the names in it are published."""
        source, disk = self.plugin.source, self.reader.disk
        if links_out := not any(is_within(real, disk.real(top)) for top in (source.folder, source.repository.root)):
            self.reader.broken(source, path, "The folder is not read: it links out of the source.")
        return links_out

    def _file(self, kind: ComponentKind, path: str, name: str, description: str = "") -> Iterator[Prompt]:
        if (data := self.reader.content(self.plugin.source, path, limits.SKILL_FILE_BYTES)) is None:
            return
        prompt = self._prompt(kind, data, name, path, description)
        flaw = flaws.fatal_flaw(prompt.document)
        if flaw and flaw.kind not in _NO_FIELDS:
            self.reader.broken(self.plugin.source, path, flaws.sentence(flaw), flaw.line)
        yield prompt

    def _prompt(self, kind: ComponentKind, data: bytes, name: str, path: str, description: str) -> Prompt:
        document = self.reader.memo(parse_document, data)
        folders, colon, stem = name.rpartition(":")
        facts = read_facts(document, None, stem)
        name = name if kind == "command" else folders + colon + facts.name
        facts = replace(facts, description=description or facts.description)
        tools = document.fields.get("tools") if kind == "agent" else None
        cost = cost_of(kind, f"{self.plugin.name}:{name}", facts, document)
        component = Component(
            kind=kind,
            name=name,
            path=self.plugin.source.repository.show(path),
            file=path,
            description=facts.description,
            tools=tools_in(tools.value) if tools else (),
            cost=ContextCost(0, cost.invoked) if kind == "output-style" else cost,
            digest=hashlib.sha256(document.text.encode()).hexdigest(),
            when_invoked=self.reader.memo(_runs_in, data) if kind == "command" else (),
        )
        return Prompt(component, document)


def _runs_in(data: bytes) -> tuple[Run, ...]:
    return document_runs(parse_document(data)).items
