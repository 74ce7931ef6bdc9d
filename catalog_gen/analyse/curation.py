"""Applies the `annotations` and `collections` settings to the catalog."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gen.analyse.picking import BundleOf, Picker, SettingProblem, is_exact, spelled
from catalog_gen.analyse.published import part_of
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.settings import Annotation, CollectionSettings, Pick, SettingKey
from catalog_gen.model.skills import Facts, Skill
from catalog_gen.model.snapshot import Catalog, Collection
from catalog_gen.text import one_line, printable, series, slug

_CHOOSE = "Add the one that you mean to the collection, as an item of its own."


class _Picked(NamedTuple):
    skill: Skill
    key: SettingKey
    is_incidental: bool  # It is not published, and only a pattern, a tag or a source picked it.
    is_by_name_alone: bool


class _Pickers:
    """Anyone may be able to create a repository, so the named sources are picked from as if there were no others."""

    def __init__(self, catalog: Catalog, bundle_of: BundleOf) -> None:
        self.named = Picker(part_of(catalog, discovered=False), bundle_of)
        self.discovered = Picker(part_of(catalog, discovered=True), bundle_of)
        has_any = any(skill.source.discovered for skill in catalog.listed)
        self._all = Picker(catalog, bundle_of) if has_any else self.named

    def of(self, skill: Skill) -> Picker:
        return self.discovered if skill.source.discovered else self.named

    def pick(self, item: str | Pick, key: SettingKey, subject: str) -> tuple[list[Skill], list[Skill]]:
        """Returns the skills that an item means in the named sources, and the discovered ones that it also matches."""
        is_known = self.named.knows(item)
        more = [] if is_known and is_exact(item) else self.discovered.matches(item)
        picked = self.named.pick(item, key, subject) if is_known or not more else []
        names = {skill.name for skill in picked}
        return picked, [skill for skill in more if skill.name not in names]

    def equivalents(self, skill: Skill) -> list[Skill]:
        """An annotation of a named skill applies to its discovered copies too, but never the reverse."""
        copies = (other for other in self._all.equivalents(skill) if other.source.discovered)
        return list(dict.fromkeys((*self.of(skill).equivalents(skill), *copies)))


def curated(catalog: Catalog, bundle_of: BundleOf, memo: Memo) -> tuple[Catalog, list[SettingProblem]]:
    pickers, settings = _Pickers(catalog, bundle_of), catalog.settings
    picker = pickers.named
    facts: dict[Skill, Facts] = {}
    namesakes = defaultdict(list)
    for skill in catalog.listed:
        namesakes[skill.qualified_name].append(skill)
    for number, annotation in enumerate(settings.annotations):
        for skill, replacement in _annotated(pickers, annotation, ("annotations", number)):
            meant = picker.published.preferred(namesakes[replacement.qualified_name]) if replacement else []
            is_shared = any(replacement and other.source.id != replacement.source.id for other in meant)
            facts[skill] = _with_annotation(facts.get(skill, skill.facts), annotation, replacement, is_shared)
            pickers.of(skill).add_tags(skill, annotation.tags)
    collections = {
        each.name: _collection(pickers, each, ("collections", number))
        for number, each in enumerate(settings.collections)
    }
    # The memo returns the same object each round, so the preview has nothing to do again for it.
    skills = {**catalog.skills, **{skill.id: memo(_with_facts, skill, new) for skill, new in facts.items()}}
    listed, active, shadowed = (
        tuple(skills[skill.id] for skill in group) for group in (catalog.listed, catalog.active, catalog.shadowed)
    )
    catalog = dataclasses.replace(catalog, skills=skills, listed=listed, active=active, shadowed=shadowed)
    collected: dict[str, tuple[str, ...]] = {}
    for name, collection in collections.items():
        collected |= {id: (*collected.get(id, ()), name) for id in collection.skills}
    return dataclasses.replace(catalog, collections=collections, collected=collected), picker.problems


def _annotated(pickers: _Pickers, annotation: Annotation, key: SettingKey) -> Iterator[tuple[Skill, Skill | None]]:
    """Yields each skill that an annotation applies to, with its replacement. No skill replaces itself."""
    problems, place = pickers.named.problems, (*key, "replacement")
    replacement = _replacement(pickers, annotation.replacement, place) if annotation.replacement else None
    spared = pickers.equivalents(replacement) if replacement else []
    is_unshipped = bool(replacement and replacement.source.discovered)
    for number, item in enumerate(annotation.skills):
        named, discovered = pickers.pick(item, (*key, "skills", number), "An annotation")
        picked = [*named, *discovered]
        equivalents = [other for skill in picked for other in pickers.equivalents(skill) if other not in spared]
        if picked and not equivalents:
            problem = f"`{picked[0].name}` is its own replacement."
            problems.append(SettingProblem(rules.UNKNOWN_SKILL, place, "An annotation", problem, "Name another skill."))
        if named and replacement and is_unshipped:
            problems.append(
                _not_shipped(rules.UNKNOWN_SKILL, place, "The replacement", replacement.name, [replacement])
            )
        # An exported skill names its replacement, so that must be of a named source too.
        yield from (
            (other, None if is_unshipped and not other.source.discovered else replacement) for other in equivalents
        )


def _replacement(pickers: _Pickers, item: str | Pick, key: SettingKey) -> Skill | None:
    discovered = [] if pickers.named.knows(item) else pickers.discovered.matches(item)
    if len(discovered) > 1:
        pickers.named.problems.append(_not_shipped(rules.UNKNOWN_SKILL, key, "The replacement", item, discovered))
        return None
    return next(iter(discovered or pickers.named.pick(item, key, "The replacement", only_one=True)), None)


def _not_shipped(
    rule: rules.Rule, key: SettingKey, subject: str, item: str | Pick, skills: list[Skill]
) -> SettingProblem:
    names = series((f"`{skill.name}` in {skill.repository.name}" for skill in skills), 5)
    problem = f"`{spelled(item)}` matches {names}. What only `org` finds is listed, and never shipped."
    return SettingProblem(rule, key, subject, problem, rules.NOT_SHIPPED.remedy)


def _with_annotation(facts: Facts, annotation: Annotation, replacement: Skill | None, is_shared: bool) -> Facts:
    """`is_shared` is whether the replacement's name could mean a skill of another source."""
    tags = tuple(dict.fromkeys((*facts.tags, *map(_clean, annotation.tags))))
    facts = replace(facts, tags=tags, owner=_clean(annotation.owner) or facts.owner)
    if not annotation.deprecated and not annotation.replacement:
        return facts
    facts = replace(facts, is_deprecated_by_annotation=True)
    reason = _clean(annotation.deprecated) if isinstance(annotation.deprecated, str) else ""
    if not replacement:
        return replace(facts, deprecated=reason or facts.deprecated or "This skill is deprecated.", replacement="")
    if reason[-1:].isalnum():
        reason += "."
    is_unclear = replacement.qualified_name == facts.name or is_shared
    where = f" from {replacement.source.name}" if is_unclear else ""
    advice = f"{reason} Use {replacement.qualified_name}{where} instead.".lstrip()
    return replace(facts, deprecated=advice, replacement=replacement.id)


def _with_facts(skill: Skill, facts: Facts) -> Skill:
    return replace(skill, facts=facts)


def _clean(text: str) -> str:
    return one_line(printable(text))


def _collection(pickers: _Pickers, settings: CollectionSettings, key: SettingKey) -> Collection:
    picker, subject = pickers.named, f"Collection `{settings.name}`"
    earlier = len(picker.problems)
    picked: list[_Picked] = []
    for number, item in enumerate(settings.skills):
        place = *key, "skills", number
        named, discovered = pickers.pick(item, place, subject)
        picked += [_Picked(s, place, s not in picker.published and not is_exact(item), item == s.name) for s in named]
        if discovered:
            rule = rules.NOT_SHIPPED if named else rules.UNKNOWN_SKILL
            picker.problems.append(_not_shipped(rule, place, subject, item, discovered))
    members, left_out = _one_for_each_folder(picker, picked, subject)
    kept = [each for each in picked if each.skill in members]
    return Collection(
        name=settings.name,
        description=_clean(settings.description),
        skills=tuple(dict.fromkeys(each.skill.id for each in kept)),
        left_out=tuple(left_out.items()),
        unmatched=tuple(_clean(p.problem) for p in picker.problems[earlier:] if p.rule is not rules.COLLECTION_CLASH),
        by_name_alone=tuple(each.skill.id for each in kept if each.is_by_name_alone),
    )


def _one_for_each_folder(picker: Picker, picked: list[_Picked], subject: str) -> tuple[set[Skill], dict[str, str]]:
    """Returns the skills that get a folder, and maps the id of each other skill to the one that took its folder."""
    by_folder: dict[str, _Picked] = {}
    left_out: dict[str, str] = {}
    # Any project can add an incidental skill, so it never takes the folder of one that was named or is published.
    for each in sorted(picked, key=lambda each: each.is_incidental):
        skill = each.skill
        first = by_folder.setdefault(slug(skill.name) if skill.name.isascii() else skill.name, each)
        if first.skill is skill or skill.id in left_out or picker.are_alike(first.skill, skill):
            continue
        left_out[skill.id] = first.skill.id
        kept, lost = picker.spelling(first.skill), picker.spelling(skill)
        problem = f"`{kept}` and `{lost}` would both be installed as `{first.skill.name}`."
        if first.is_incidental and first.key == each.key:  # Nothing in the settings says which of the two is meant.
            picker.problems.append(SettingProblem(rules.AMBIGUOUS_SKILL, each.key, subject, problem, _CHOOSE))
        else:
            problem += " The second is left out."
            picker.problems.append(SettingProblem(rules.COLLECTION_CLASH, each.key, subject, problem))
    return {each.skill for each in by_folder.values()}, left_out
