"""Finds what a plugin needs from outside its folder. An install copies only that folder."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.files import Files
from catalog_gen.model.findings import Finding
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Plugin
from catalog_gen.model.texts import Mention, Outline, Span
from catalog_gen.parse.audit.paths_used import paths_from_plugin, paths_upward
from catalog_gen.parse.decode import decode
from catalog_gen.paths import join
from catalog_gen.text import series

# An agent is not sent to these, and does its work without them.
_FOR_PEOPLE = re.compile(r"(^|/)(readme|changelog|contributing|licen[cs]e|notice|security)\b[^/]*$", re.I)
_SKILL_FOLDER = re.compile(r"^(\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})/")


def outside_plugins(context: Context) -> Iterator[Finding]:
    snapshot, files = context.snapshot, context.files
    for id, folder in snapshot.folders.items():
        plugin = snapshot.plugins[id]
        # A plugin that is the whole repository has nothing outside it.
        if not plugin.path or not plugin.marketplace or plugin.source.install:
            continue
        outside = _Outside(plugin, files)
        yield from _of_skills(snapshot, plugin, outside)
        prompts = {each.file for each in snapshot.components[id] if each.kind in ("command", "agent")}
        for file in folder.bundle.files:
            if (path := join(plugin.path, file.path)) in prompts:
                yield from outside.in_text(path, decode(file.shown)[0], snapshot.outlines[id].get(file.path))
        yield from _of_commands(snapshot, plugin, outside)


def without_lesser_notes(found: list[Finding]) -> list[Finding]:
    """A link that leaves its plugin has left its skill too, which needs no second finding."""
    reported = {(each.repository, each.file, each.span) for each in found if each.rule == rules.OUTSIDE_PLUGIN.name}
    note = rules.UNPUBLISHED_LINK.name
    return [each for each in found if each.rule != note or (each.repository, each.file, each.span) not in reported]


class _Outside:
    def __init__(self, plugin: Plugin, files: Files) -> None:
        self._plugin, self._files = plugin, files
        self.top, self.repository = plugin.path or "", plugin.source.repository

    def place(self, start: str, path: str) -> str:
        """Returns where a path leads in the repository, if that is outside the plugin and is no folder above it."""
        place = posixpath.normpath(posixpath.join(start, path))
        is_inside = f"{place}/".startswith(f"{self.top}/")
        is_above = place == "." or f"{self.top}/".startswith(f"{place}/")
        return "" if is_inside or is_above or f"{place}/".startswith(("../", "/")) else place

    def exists(self, place: str) -> bool:
        return bool(place) and self._files.exists(self.repository.absolute(place))

    def in_text(self, file: str, text: str, outline: Outline | None, skill_folder: str = "") -> Iterator[Finding]:
        """Yields one finding for the file, at its first path that leaves the plugin."""
        if ".." not in text or _FOR_PEOPLE.search(file):
            return
        lost: dict[str, Span] = {}
        for mention in _paths_in(text, outline):
            path, start = mention.text, posixpath.dirname(file)
            if rooted := paths_from_plugin(path):
                path, start = rooted[0], self.top
            elif _SKILL_FOLDER.match(path):
                path, start = _SKILL_FOLDER.sub("", path), skill_folder or start
            place = self.place(start, path)
            is_own = bool(skill_folder) and f"{place}/".startswith(f"{skill_folder}/")
            if not is_own and self.exists(place) and not _FOR_PEOPLE.search(place):
                lost.setdefault(place, mention.span)
        if lost:
            yield rules.OUTSIDE_PLUGIN.at(
                self.repository, file, self.message("It uses", lost), next(iter(lost.values()))
            )

    def message(self, opening: str, places: Iterable[str]) -> str:
        named = series([f"`{place}`" for place in places], 3)
        return f"{opening} {named}, outside the plugin `{self._plugin.name}`. An install copies only `{self.top}`."


def _paths_in(text: str, outline: Outline | None) -> Iterator[Mention]:
    """Yields the links, and the paths in prose or code that climb to another folder."""
    for link in outline.links if outline else ():
        yield Mention(unquote(link.text.partition("#")[0].partition("?")[0]), link.span)
    for number, line in enumerate(text.split("\n"), 1):
        if ".." not in line:
            continue
        rooted = paths_from_plugin(line)
        yield from (Mention(f"$PLUGIN_ROOT/{path}", Span(number)) for path in rooted)
        if not rooted:
            start = "{baseDir}/" if "CLAUDE_SKILL_DIR" in line or "{baseDir}" in line else ""
            yield from (Mention(start + path, Span(number)) for path in paths_upward(line))


def _of_skills(snapshot: Related, plugin: Plugin, outside: _Outside) -> Iterator[Finding]:
    for skill in snapshot.each(snapshot.members[plugin.id]):
        own = (each for each in skill.locations if each.source.repository == outside.repository)
        location = next((each for each in own if each.path.startswith(f"{outside.top}/")), None)
        if not location:
            continue
        outlines, folder = snapshot.outlines[skill.id], location.folder
        found = list(outside.in_text(location.path, skill.document.text, outlines[""], folder))
        for file in snapshot.bundles[skill.id].files:
            if file.is_markdown and not file.of_inner_skill:
                found += outside.in_text(
                    join(folder, file.path), decode(file.shown)[0], outlines.get(file.path), folder
                )
        yield from (replace(finding, skill=skill.id) for finding in found)


def _of_commands(snapshot: Related, plugin: Plugin, outside: _Outside) -> Iterator[Finding]:
    """Checks the commands of hooks, servers and the like."""
    for component in snapshot.components[plugin.id]:
        command = f"{component.runs} {component.helper}"
        places = [outside.place(outside.top, path) for path in paths_from_plugin(command)]
        if not places:
            guesses = (outside.place(outside.top, path) for path in paths_upward(command))
            places = list(filter(outside.exists, guesses))
        if any(places):
            opening = f"The {component.kind.replace('-', ' ').replace('mcp', 'MCP')} `{component.name}` needs"
            message = outside.message(opening, dict.fromkeys(filter(None, places)))
            repository = plugin.declared_at[0] if component.in_entry else outside.repository
            finding = rules.OUTSIDE_PLUGIN.at(repository, component.file, message, Span(component.line))
            yield replace(finding, consequence="load", plugin=plugin.name)
