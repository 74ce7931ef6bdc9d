"""Finds who owns a file, by the rules that its host documents for CODEOWNERS."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from catalog_gen.sources.owners.gitea import GiteaOwners

_PLACES = {
    "github": (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"),
    "gitlab": ("CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"),
    "gitea": ("CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS", ".forgejo/CODEOWNERS"),
    "bitbucket": (".bitbucket/CODEOWNERS", "CODEOWNERS", ".github/CODEOWNERS", "docs/CODEOWNERS"),
}
_ANY_PLACE = tuple(dict.fromkeys(place for places in _PLACES.values() for place in places))
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[[^\]]*\])?(.*)")
_ENTRY = re.compile(r"((?:\\.|\S)+)(.*)")
_OWNER = re.compile(r"[\w.+'-]*@@?\w[\w./:-]*")
_SELECTION = re.compile(r":(?:all|random|least_busy)(?:\(\d+\))?$")  # This says how Bitbucket picks reviewers.
_TOKEN = re.compile(r"\\(.)|(\*|\?|\[[!^]?[^\]]{1,256}\])|(.)")


@dataclass(frozen=True)
class _Rule:
    line: int
    owners: tuple[str, ...]
    section: int = 0
    excludes: bool = False


@dataclass(eq=False)
class _Node:
    """Patterns are a tree of their path segments, so that a file is tried only against those that could match it."""

    repeats: bool = False  # The node stands for `**`.
    rules: dict[tuple[int, bool], _Rule] = field(default_factory=dict)
    names: dict[str, _Node] = field(default_factory=dict)
    globs: dict[str, _Node] = field(default_factory=dict)
    # Each glob is filed under a piece of text that a name must contain to match it.
    globs_by_text: dict[str, list[str]] = field(default_factory=dict)
    text_lengths: set[int] = field(default_factory=set)
    any_depth: _Node | None = None

    def grow(self, segment: str) -> _Node:
        if segment == "**":
            self.any_depth = self.any_depth or (None if self.repeats else _Node(repeats=True))
            return self.any_depth or self
        glob, texts = _read_segment(segment)
        if len(texts) == 1:
            return self.names.setdefault(texts[0], _Node())
        if glob not in self.globs:
            self.globs[glob] = _Node()
            rarest = min(filter(None, texts), key=lambda text: len(self.globs_by_text.get(text, ())), default="")
            self.globs_by_text.setdefault(rarest, []).append(glob)
            self.text_lengths.add(len(rarest))
        return self.globs[glob]

    def step(self, name: str) -> Iterator[_Node]:
        if self.repeats:
            yield self
        if name in self.names:
            yield self.names[name]
        for text in {name[at : at + size] for size in self.text_lengths for at in range(len(name) - size + 1)}:
            yield from (
                self.globs[glob] for glob in self.globs_by_text.get(text, ()) if fnmatch.fnmatchcase(name, glob)
            )


def _read_segment(segment: str) -> tuple[str, list[str]]:
    """Returns the segment as `fnmatch` spells it, and the plain text between its wildcards."""
    glob: list[str] = []
    texts: list[list[str]] = [[]]
    for escaped, wildcard, plain in _TOKEN.findall(segment):
        if wildcard:
            glob.append(re.sub(r"^\[\^", "[!", wildcard))
            texts.append([])
        else:
            character = escaped or plain
            glob.append(f"[{character}]" if character in "*?[" else character)
            texts[-1].append(character)
    return "".join(glob), list(map("".join, texts))


class CodeOwners:
    def __init__(self, entries: Iterable[tuple[list[str], _Rule]] = ()) -> None:
        self._root = _Node()
        for segments, rule in entries:
            node = self._root
            for segment in segments:
                node = node.grow(segment)
            node.rules[rule.section, rule.excludes] = rule

    def owner(self, path: str) -> str:
        """The last match in each section counts, unless the section excludes the file."""
        nodes = {self._root}
        for name in path.split("/"):
            nodes |= {node.any_depth for node in nodes if node.any_depth}
            nodes = {child for node in nodes for child in node.step(name)}
        matches = sorted((rule for node in nodes for rule in node.rules.values()), key=lambda r: (r.section, r.line))
        excluded = {rule.section for rule in matches if rule.excludes}
        last = {rule.section: rule for rule in matches if rule.section not in excluded}
        return ", ".join(dict.fromkeys(owner for rule in last.values() for owner in rule.owners))


Owners = CodeOwners | GiteaOwners


def read_codeowners(read: Callable[[str], str], host: str) -> Owners:
    """`read` gives the text at a path from the top of the repository, or raises OSError."""
    for place in _PLACES.get(host, _ANY_PLACE):
        try:
            return _parse(read(place), place, host)
        except OSError:
            continue
    return CodeOwners()


def _parse(text: str, place: str, host: str) -> Owners:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if host == "gitea" or place.startswith((".gitea/", ".forgejo/")):
        return GiteaOwners(lines)
    is_gitlab = host == "gitlab" if host in _PLACES else _looks_like_gitlab(lines, place)
    return CodeOwners(_gitlab_entries(lines) if is_gitlab else _github_entries(lines))


def _looks_like_gitlab(lines: list[str], place: str) -> bool:
    headings = filter(None, map(_SECTION.match, lines))
    excludes = not place.startswith(".github/") and any(line.startswith("!") for line in lines)
    return place.startswith(".gitlab/") or excludes or any(not heading[2][:1].strip() for heading in headings)


def _split(line: str) -> tuple[str, str]:
    entry = _ENTRY.match(line)
    assert entry
    return entry[1], entry[2]


def _segments(pattern: str) -> list[str]:
    return [segment for segment in pattern.split("/") if segment]


def _github_entries(lines: list[str]) -> Iterator[tuple[list[str], _Rule]]:
    """Reads patterns as in .gitignore, but without `!`, `\\#` and sets. `docs/*` does not reach into subfolders."""
    for number, line in enumerate(lines):
        pattern, rest = _split(line)
        owners = tuple(_SELECTION.sub("", word) for word in rest.partition("#")[0].split())
        if pattern.startswith(("!", "\\#")) or not all(map(_OWNER.fullmatch, owners)):
            continue
        segments = _segments(re.sub(r"\\.|(\[)", lambda found: r"\[" if found[1] else found[0], pattern))
        if not segments:
            continue
        if "/" not in pattern.rstrip("/"):
            segments.insert(0, "**")
        rule = _Rule(number, owners)
        if not pattern.endswith("/") and segments[-1] != "**":
            yield segments, rule
        if not pattern.endswith("/*"):
            yield [*segments, "**", "*"], rule


def _gitlab_entries(lines: list[str]) -> Iterator[tuple[list[str], _Rule]]:
    """A path without a leading `/` matches at any depth, and only one with a trailing `/` is a folder."""
    sections = {"": 0}
    section, defaults = 0, _owners_in("")
    for number, line in enumerate(lines):
        if heading := _SECTION.match(line):
            section, defaults = sections.setdefault(heading[1].lower(), len(sections)), _owners_in(heading[2])
        elif not line.startswith(("[", "^[")):
            pattern, rest = _split(line)
            excludes, pattern = pattern.startswith("!"), pattern.removeprefix("!")
            segments = _segments(pattern if pattern.startswith("/") else f"**/{pattern}")
            if pattern.endswith("/"):
                segments += ["**", "*"]
            elif segments[-1] == "**":  # It spans folders only before a `/`.
                segments[-1] = "*"
            if pattern:
                yield segments, _Rule(number, _owners_in(rest) or defaults, section, excludes)


def _owners_in(text: str) -> tuple[str, ...]:
    """GitLab passes over other words, and has no comments at the end of a line."""
    return tuple(filter(_OWNER.fullmatch, re.split(r"[\s,#]+", text)))
