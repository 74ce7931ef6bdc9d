"""The differences between two copies of a skill, by line and then by word."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import Literal

from catalog_gen import limits
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.parse.decode import decode

_WORD = re.compile(r"[A-Za-z0-9_]+|\s+|.")
_MOST_WORDS = 1500

Files = tuple[tuple[str, str, bytes | None], ...]  # Each file has a path, a digest and perhaps its masked text.


@dataclass(frozen=True)
class Line:
    kind: Literal["same", "removed", "added", "gap"]
    parts: tuple[tuple[bool, str], ...] = ()  # Each run of words comes with whether it changed.


@dataclass(frozen=True)
class Diff:
    identical: bool
    lines: tuple[Line, ...] = ()
    files: tuple[tuple[str, str], ...] = ()  # Each pair is a bundled file and how it differs.
    note: str = ""

    @cached_property
    def key(self) -> str:
        """Diffs that look the same have the same key."""
        return hashlib.sha256(ascii(self).encode()).hexdigest()[:10]


def compare(snapshot: Bundled, old: Skill, new: Skill) -> Diff:
    if snapshot.are_identical(old, new):
        return Diff(identical=True)
    before, after = (tuple((f.path, f.digest, None) for f in snapshot.bundles[each.id].files) for each in (old, new))
    return replace(compare_texts(old.document.text, new.document.text, before, after), identical=False)


def compare_texts(old: str, new: str, old_files: Files, new_files: Files) -> Diff:
    """Compares two skill files, and then each bundled file whose text is given on both sides."""
    before, after = ({path: (digest, data) for path, digest, data in files} for files in (old_files, new_files))
    files, texts = [], [("", old, new)]
    for path in sorted(before | after):
        if path not in before or path not in after:
            files.append((path, "added" if path in after else "removed"))
        elif before[path][0] != after[path][0]:
            files.append((path, "changed"))
            first, second = before[path][1], after[path][1]
            if first is not None and second is not None:
                texts.append((path, decode(first)[0], decode(second)[0]))
    lines: list[Line] = []
    note = ""
    for path, *pair in texts:
        removed, added = (text.splitlines() for text in pair)
        if removed == added:
            continue
        if max(len(removed), len(added)) > limits.DIFF_INPUT_LINES:
            note = f"Files of over {limits.DIFF_INPUT_LINES:,} lines are not compared."
            continue
        lines += [Line("gap", ((False, path),))] if path else []
        lines += islice(_lines(removed, added), limits.DIFF_SHOWN_LINES + 1)
        if len(lines) > limits.DIFF_SHOWN_LINES:
            note = f"Only the first {limits.DIFF_SHOWN_LINES} lines are shown."
            break
    return Diff(not (lines or files or note), tuple(lines[: limits.DIFF_SHOWN_LINES]), tuple(files), note)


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
