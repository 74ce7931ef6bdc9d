"""The parts of its plugin that a skill names, and that are not there once it is installed apart."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from catalog_gen.memo import Memo
from catalog_gen.model.components import Component
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.decode import decode

PICKED = ""  # This stands for the exported plugin that has only the included skills of a plugin.
_NOUNS = {"skill": "skill", "agent": "subagent", "command": "command", "workflow": "workflow"}
_WORD = re.compile(r"(?<![\w:./@-])(/?)([\w-]++(?::[\w-]++)*+)(?![/(*]|\.\w)")

_Parts = Mapping[str, Mapping[str, str]]  # A name and then a kind lead to the name that the component declares.


def lost_names(
    snapshot: Bundled, components_of: Callable[[Plugin], Iterable[Component]], memo: Memo
) -> dict[str, dict[str, tuple[str, ...]]]:
    """Finds what a skill names but loses when it is installed apart from its plugin.

    The keys are a skill's id, then a collection's name or PICKED. Each value is a phrase, such as "the subagent
    `kit:scan`".
    """
    groups = [(name, each.skills) for name, each in snapshot.collections.items()]
    groups += [(PICKED, snapshot.members[id]) for id in snapshot.plugins if id in snapshot.partial]
    parts: dict[str, _Parts] = {}
    found: dict[str, dict[str, tuple[str, ...]]] = {}
    for key, ids in groups:
        # A skill that comes along is there under another prefix. A namesake from elsewhere has only the bare name.
        present = {skill.name for skill in snapshot.each(ids)}
        present |= {f"{plugin.name}:{skill.name}" for skill in snapshot.each(ids) for plugin in skill.plugins}
        for skill in snapshot.each(ids):
            lost: list[str] = []
            for plugin in skill.plugins:
                if plugin.id not in parts:
                    parts[plugin.id] = _parts(snapshot, plugin, components_of(plugin))
                words = memo(_names_in, skill, snapshot.bundles[skill.id])
                lost += _lost(skill, words, plugin, parts[plugin.id], present)
            if lost:
                found.setdefault(skill.id, {})[key] = tuple(dict.fromkeys(lost))
    return found


def _parts(snapshot: Bundled, plugin: Plugin, components: Iterable[Component]) -> _Parts:
    parts: dict[str, dict[str, str]] = {}
    left = (skill for each in snapshot.not_included.values() for skill in each.skills)
    for skill in (*snapshot.each(snapshot.members[plugin.id]), *(s for s in left if plugin in s.plugins)):
        for name in (skill.name.removeprefix(f"{plugin.name}:"), skill.location.folder_name):
            parts.setdefault(name, {})["skill"] = skill.name
    for component in components:
        if component.kind in _NOUNS and component.kind != "skill":
            parts.setdefault(component.name, {})[component.kind] = component.name
    return parts


def _names_in(skill: Skill, bundle: Bundle) -> tuple[tuple[str, frozenset[str]], ...]:
    """Returns each word that may be a name, with its possible kinds. Code blocks count, as calls are written there."""
    names: dict[str, frozenset[str]] = {}
    for text in (skill.document.text, *(decode(file.data)[0] for file in bundle.files if file.is_text)):
        for line in text.split("\n"):
            spoken_of = {kind for kind in _NOUNS if kind in line.lower()}
            for found in _WORD.finditer(line):
                if kinds := _kinds(found, line, spoken_of):
                    names[found[2]] = names.get(found[2], frozenset()) | kinds
    return tuple(names.items())


def _kinds(found: re.Match[str], line: str, spoken_of: set[str]) -> set[str]:
    """A word such as `review` is a name only if it is marked as one and its line says of what."""
    slash, name = found.groups()
    is_quoted = line[found.start() - 1 : found.start()] in ("`", '"', "'", "*")
    if ":" in name or (is_quoted and "-" in name):
        return set(_NOUNS)
    if slash:
        return {"skill", "command", "workflow"}
    is_value = line[max(found.start() - 8, 0) : found.start()].rstrip().endswith(("agent:", "_type:", "_type="))
    return spoken_of if is_quoted or is_value or "-" in name else set()


def _lost(
    skill: Skill, words: Iterable[tuple[str, frozenset[str]]], plugin: Plugin, parts: _Parts, present: set[str]
) -> Iterator[str]:
    for word, kinds in words:
        name = word.removeprefix(f"{plugin.name}:").removeprefix(f"{plugin.entry_name}:")
        meant = {kind: target for kind, target in parts.get(name, {}).items() if kind in kinds}
        prefix = "" if word == name else f"{plugin.name}:"
        if "skill" in meant and (meant["skill"] == skill.name or prefix + meant["skill"] in present):
            continue
        if meant:
            yield f"the {_NOUNS[next(iter(meant))]} `{word}`"
