"""Knows a skill again under another name or path. The review and the history both go by this one rule."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_ALIKE = 0.5  # the share that two skills must have in common, as for git's renames


class Likeness(NamedTuple):
    content: Hashable  # equal where the skills' own files are
    name: str
    lines: Sequence[str]  # none if the file cannot be read
    files: Iterable[Hashable]  # a digest of each


class Renames(NamedTuple):
    new_paths: dict[str, str]  # by the old path
    is_complete: bool  # whether the skills that are left are known to be unrelated


ByPath = Mapping[str, Likeness]
OthersSay = Callable[[str, str], bool]  # whether a skill that was beside the one at a path has a line too


def lines_of(description: str, instructions: str) -> list[str]:
    return [" ".join(description.split()), *filter(None, map(str.strip, instructions.splitlines()))]


def find_renames(gone: ByPath, come: ByPath, others_say: OthersSay, most_pairs: float = math.inf) -> Renames:
    """Pairs removed skills with added ones.

    Each method has its turn, the surest first, among the skills that are left.
    """
    olds, news, new_paths = dict(gone), dict(come), {}

    def take(pairs: Iterable[tuple[str, str]]) -> None:
        for old, new in list(pairs):
            new_paths[old] = new
            del olds[old], news[new]

    take(_same(olds, news, _content_and_folder))
    take(_same(olds, news, lambda _, skill: skill.content))
    take(_only_namesakes(olds, news))
    take(_same(olds, news, _text))
    if not olds or not news:
        return Renames(new_paths, True)
    if len(olds) * len(news) > most_pairs:
        return Renames(new_paths, False)
    are_all_read = all(skill.lines for skill in (*olds.values(), *news.values()))
    take(_alike(_readable(olds), _readable(news), others_say))
    return Renames(new_paths, are_all_read)


def _content_and_folder(path: str, skill: Likeness) -> Hashable:
    return skill.content, posixpath.basename(posixpath.dirname(path))


def _text(_: str, skill: Likeness) -> Hashable:
    has_instructions = len(skill.lines) > 1
    return tuple(skill.lines) if has_instructions else None


def _readable(skills: ByPath) -> ByPath:
    return {path: skill for path, skill in skills.items() if skill.lines}


def _grouped(skills: ByPath, key: Callable[[str, Likeness], Hashable]) -> dict[Hashable, list[str]]:
    paths = defaultdict(list)
    for path in sorted(skills):
        paths[key(path, skills[path])].append(path)
    return paths


def _same(gone: ByPath, come: ByPath, key: Callable[[str, Likeness], Hashable]) -> Iterator[tuple[str, str]]:
    """Equal skills pair in the order of their paths. A key of None pairs with nothing."""
    news = _grouped(come, key)
    for value, olds in _grouped(gone, key).items():
        if value is not None:
            yield from zip(olds, news[value], strict=False)


def _only_namesakes(gone: ByPath, come: ByPath) -> Iterator[tuple[str, str]]:
    """A name that several skills have does not tell which is which."""
    news = _grouped(come, lambda _, skill: skill.name)
    for name, olds in _grouped(gone, lambda _, skill: skill.name).items():
        if len(olds) == len(news[name]) == 1:
            yield olds[0], news[name][0]


def _alike(gone: ByPath, come: ByPath, others_say: OthersSay) -> Iterator[tuple[str, str]]:
    """The most alike first, and of those the nearest."""
    template = _template_lines(gone, others_say)
    old_marks = {path: _marks(skill, template) for path, skill in gone.items()}
    holders = defaultdict(list)
    for old, marks in old_marks.items():
        for mark in marks:
            holders[mark].append(old)
    scored = []
    for new, skill in come.items():
        marks = _marks(skill, template)
        for old, shared in Counter(old for mark in marks for old in holders.get(mark, ())).items():
            share = 2 * shared / (len(marks) + len(old_marks[old]))
            if share >= _ALIKE:
                nearness = len(posixpath.commonprefix([old, new]))
                scored.append((-share, -nearness, old, new))
    paired_olds, paired_news = set(), set()
    for *_, old, new in sorted(scored):
        if old not in paired_olds and new not in paired_news:
            paired_olds.add(old)
            paired_news.add(new)
            yield old, new


def _template_lines(gone: ByPath, others_say: OthersSay) -> set[str]:
    """What several skills say comes from a template, and tells none from another."""
    names = defaultdict(set)
    for skill in gone.values():
        for line in skill.lines:
            names[line].add(skill.name)
    said = ((path, line) for path, skill in gone.items() for line in skill.lines)
    return {line for path, line in said if len(names[line]) > 1 or others_say(path, line)}


def _marks(skill: Likeness, template: set[str]) -> set[Hashable]:
    words = " ".join(line for line in skill.lines if line not in template).casefold().split()
    return {*pairwise(words), *skill.files}
