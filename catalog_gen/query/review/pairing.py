"""Pairs each skill and plugin of the base with what it became in the working tree."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from catalog_gen.model.review import Comparison
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Bundled
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.likeness import Likeness, find_renames, lines_of

T = TypeVar("T")


def pair_off(old: Iterable[T], new: Iterable[T], keys: Sequence[Callable[[T], Hashable]]) -> list[tuple[T, T]]:
    """Pairs by each key in turn, among those that are left. A key of None pairs with nothing."""
    olds, news, pairs = dict(enumerate(old)), dict(enumerate(new)), []
    for key in keys:
        waiting = defaultdict(list)
        for number, item in reversed(olds.items()):
            waiting[key(item)].append(number)
        waiting.pop(None, None)
        for number, item in list(news.items()):
            if candidates := waiting.get(key(item)):
                pairs.append((olds.pop(candidates.pop()), news.pop(number)))
    return pairs


class Pairing:
    def __init__(self, comparison: Comparison) -> None:
        before, after = comparison.before, comparison.after
        self.skills = _skills(before, after)  # It is keyed by the old id.
        self.old_skills = {new.id: before.skills[old] for old, new in self.skills.items()}  # It is keyed by the new id.
        self.plugins = _plugins(before, after)  # It is keyed by the old id.


def _skills(before: Bundled, after: Bundled) -> dict[str, Skill]:
    pairs = {id: after.skills[id] for id in before.skills if id in after.skills}
    gone = [skill for skill in before.skills.values() if skill.id not in pairs]
    arrived = [skill for skill in after.skills.values() if skill.id not in pairs]
    for key in sorted({skill.repository.key for skill in gone} & {skill.repository.key for skill in arrived}):
        olds = {skill.location.path: skill for skill in gone if skill.repository.key == key}
        news = {skill.location.path: skill for skill in arrived if skill.repository.key == key}
        pairs |= _renamed(before, olds, after, news, key)
    return pairs


def _renamed(
    before: Bundled, gone: Mapping[str, Skill], after: Bundled, arrived: Mapping[str, Skill], repository: str
) -> dict[str, Skill]:
    names_by_line = defaultdict(set)
    for skill in before.skills.values():
        if skill.repository.key == repository:
            for line in _lines(skill):
                names_by_line[line].add(skill.name)
    olds = {path: _likeness(before, skill) for path, skill in gone.items()}
    news = {path: _likeness(after, skill) for path, skill in arrived.items()}
    renames = find_renames(olds, news, lambda _, line: len(names_by_line[line]) > 1)
    return {gone[old].id: arrived[new] for old, new in renames.new_paths.items()}


def _likeness(snapshot: Bundled, skill: Skill) -> Likeness:
    digests = [file.digest for file in snapshot.bundles[skill.id].files]
    return Likeness(skill.document.text, skill.name, _lines(skill), digests)


def _lines(skill: Skill) -> list[str]:
    return lines_of(skill.facts.description, skill.document.body)


def _plugins(before: Bundled, after: Bundled) -> Mapping[str, Plugin]:
    keys: list[Callable[[Plugin], Hashable]] = [
        lambda p: p.id,
        lambda p: (p.source.repository.key, p.name, p.path),
        lambda p: (p.source.repository.key, p.name),
        lambda p: (p.marketplace.id, p.entry_name) if p.marketplace else None,
        lambda p: (p.source.repository.key, p.path, p.external, p.description),
    ]
    return {old.id: new for old, new in pair_off(before.plugins.values(), after.plugins.values(), keys)}
