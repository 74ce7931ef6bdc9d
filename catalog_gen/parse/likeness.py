"""Recognises a skill that was renamed or moved. The review and the history both use this one rule."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_ALIKE = 0.5  # Two skills must have this share in common, as for git's renames.


class Likeness(NamedTuple):
    content: Hashable  # It is equal for skills whose own files are equal.
    name: str
    lines: Sequence[str]  # There are none if the file cannot be read.
    files: Iterable[Hashable]  # Each bundled file has a digest here.


class Renames(NamedTuple):
    new_paths: dict[str, str]  # The key is the old path.
    is_complete: bool  # If it is true, the unpaired skills are known to be unrelated.


ByPath = Mapping[str, Likeness]
IsSharedLine = Callable[[str, str], bool]  # It tells whether a neighbour of the skill at this path has this line too.


def lines_of(description: str, instructions: str) -> list[str]:
    return [" ".join(description.split()), *filter(None, map(str.strip, instructions.splitlines()))]


def find_renames(removed: ByPath, added: ByPath, is_shared_line: IsSharedLine, most_pairs: float = math.inf) -> Renames:
    """Pairs removed skills with added ones.

    Each method has its turn, the surest first, among the skills that are left.
    """
    olds, news, new_paths = dict(removed), dict(added), {}

    def take(pairs: Iterable[tuple[str, str]]) -> None:
        for old, new in list(pairs):
            new_paths[old] = new
            del olds[old], news[new]

    take(_same(olds, news, _content_and_folder))
    take(_same(olds, news, lambda _, skill: skill.content))
    take(_same_unique_name(olds, news))
    take(_same(olds, news, _text))
    if not olds or not news:
        return Renames(new_paths, True)
    if len(olds) * len(news) > most_pairs:
        return Renames(new_paths, False)
    are_all_read = all(skill.lines for skill in (*olds.values(), *news.values()))
    take(_alike(_readable(olds), _readable(news), is_shared_line))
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


def _same(removed: ByPath, added: ByPath, key: Callable[[str, Likeness], Hashable]) -> Iterator[tuple[str, str]]:
    """Equal skills pair in the order of their paths. A key of None pairs with nothing."""
    news = _grouped(added, key)
    for value, olds in _grouped(removed, key).items():
        if value is not None:
            yield from zip(olds, news[value], strict=False)


def _same_unique_name(removed: ByPath, added: ByPath) -> Iterator[tuple[str, str]]:
    """A name that several skills have does not tell which is which."""
    news = _grouped(added, lambda _, skill: skill.name)
    for name, olds in _grouped(removed, lambda _, skill: skill.name).items():
        if len(olds) == len(news[name]) == 1:
            yield olds[0], news[name][0]


def _alike(removed: ByPath, added: ByPath, is_shared_line: IsSharedLine) -> Iterator[tuple[str, str]]:
    """Pairs the most alike skills first, and among equals those with the nearest paths."""
    template = _template_lines(removed, is_shared_line)
    old_features = {path: _features(skill, template) for path, skill in removed.items()}
    olds_by_feature = defaultdict(list)
    for old, features in old_features.items():
        for feature in features:
            olds_by_feature[feature].append(old)
    scored = []
    for new, skill in added.items():
        features = _features(skill, template)
        for old, shared in Counter(old for feature in features for old in olds_by_feature.get(feature, ())).items():
            share = 2 * shared / (len(features) + len(old_features[old]))
            if share >= _ALIKE:
                nearness = len(posixpath.commonprefix([old, new]))
                scored.append((-share, -nearness, old, new))
    paired_olds, paired_news = set(), set()
    for *_, old, new in sorted(scored):
        if old not in paired_olds and new not in paired_news:
            paired_olds.add(old)
            paired_news.add(new)
            yield old, new


def _template_lines(removed: ByPath, is_shared_line: IsSharedLine) -> set[str]:
    """Returns the lines that several skills share. They come from a template, so they identify no skill."""
    names = defaultdict(set)
    for skill in removed.values():
        for line in skill.lines:
            names[line].add(skill.name)
    pairs = ((path, line) for path, skill in removed.items() for line in skill.lines)
    return {line for path, line in pairs if len(names[line]) > 1 or is_shared_line(path, line)}


def _features(skill: Likeness, template: set[str]) -> set[Hashable]:
    words = " ".join(line for line in skill.lines if line not in template).casefold().split()
    return {*pairwise(words), *skill.files}
