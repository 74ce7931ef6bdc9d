"""The differences between two copies of a skill, by line and then by word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import Literal

from catalog_gen import limits
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled

_WORD = re.compile(r"[A-Za-z0-9_]+|\s+|.")
_MOST_WORDS = 1500


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "removed", "added", "gap"]
    parts: tuple[tuple[bool, str], ...] = ()  # whether the words changed, and the words


@dataclass(frozen=True)
class Diff:
    identical: bool
    lines: tuple[Line, ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # bundled files that differ, and how
    note: str = ""


def compare(snapshot: Bundled, old: Skill, new: Skill) -> Diff:
    if snapshot.are_identical(old, new):
        return Diff(identical=True)
    before, after = ({file.path: file.digest for file in snapshot.bundles[skill.id].files} for skill in (old, new))
    files = tuple(
        (path, "added" if path not in before else "removed" if path not in after else "changed")
        for path in sorted(before | after)
        if before.get(path) != after.get(path)
    )
    first, second = old.document.text.splitlines(), new.document.text.splitlines()
    if max(len(first), len(second)) > limits.DIFF_INPUT_LINES and first != second:
        return Diff(False, files=files, note=f"Files of over {limits.DIFF_INPUT_LINES:,} lines are not compared.")
    lines = tuple(islice(_lines(first, second), limits.DIFF_SHOWN_LINES + 1))
    cut = f"Only the first {limits.DIFF_SHOWN_LINES} lines are shown." if len(lines) > limits.DIFF_SHOWN_LINES else ""
    return Diff(False, lines[: limits.DIFF_SHOWN_LINES], files, cut)


def _lines(old: list[str], new: list[str]) -> Iterator[Line]:
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(2) if old != new else ()):
        if number:
            yield Line("gap")
        for change, old_start, old_end, new_start, new_end in group:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if change == "equal":
                yield from (Line("same", ((False, line),)) for line in removed)
                continue
            old_words, new_words = _by_word("\n".join(removed), "\n".join(added))
            yield from _split("removed", old_words) if removed else ()
            yield from _split("added", new_words) if added else ()


def _by_word(old: str, new: str) -> tuple[list[tuple[bool, str]], list[tuple[bool, str]]]:
    first, second = _WORD.findall(old), _WORD.findall(new)
    if max(len(first), len(second)) <= _MOST_WORDS:
        matcher = SequenceMatcher(None, first, second)
        # Marking words only helps where the two are alike.
        if matcher.ratio() > 0.3:
            changes = matcher.get_opcodes()
            return (
                _runs((change != "equal", "".join(first[start:end])) for change, start, end, _, _ in changes),
                _runs((change != "equal", "".join(second[start:end])) for change, _, _, start, end in changes),
            )
    return [(False, old)], [(False, new)]


def _runs(pieces: Iterable[tuple[bool, str]]) -> list[tuple[bool, str]]:
    """The space between two changed words is marked with them, so that a phrase reads as one change."""
    runs: list[tuple[bool, str]] = []
    for changed, text in pieces:
        if changed and len(runs) > 1 and runs[-1] == (False, " "):
            text = runs.pop(-2)[1] + runs.pop()[1] + text
        runs.append((changed, text))
    return runs


def _split(kind: Literal["removed", "added"], runs: list[tuple[bool, str]]) -> Iterator[Line]:
    parts: list[tuple[bool, str]] = []
    for changed, text in runs:
        for number, piece in enumerate(text.split("\n")):
            if number:
                yield Line(kind, tuple(parts))
                parts = []
            parts += [(changed, piece)] if piece else []
    yield Line(kind, tuple(parts))
