"""What the catalog's owner says of the skills: `annotations` and `collections`."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator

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
        """What it means in the named sources, and the discovered skills that it asks for besides."""
        is_known = self.named.knows(item)
        more = [] if is_known and is_exact(item) else self.discovered.matches(item)
        picked = self.named.pick(item, key, subject) if is_known or not more else []
        names = {skill.name for skill in picked}
        return picked, [skill for skill in more if skill.name not in names]

    def equivalents(self, skill: Skill) -> list[Skill]:
        """What is said of a named skill is said of its discovered copies too, and never the reverse."""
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
    """Each skill that it applies to, with the replacement. That is never deprecated in favour of itself."""
    problems, place = pickers.named.problems, (*key, "replacement")
    replacement = _replacement(pickers, annotation.replacement, place) if annotation.replacement else None
    spared = pickers.equivalents(replacement) if replacement else []
    is_unshipped = bool(replacement and replacement.source.discovered)
    for number, item in enumerate(annotation.skills):
        named, discovered = pickers.pick(item, (*key, "skills", number), "An annotation")
        picked = [*named, *discovered]
        equivalents = [other for skill in picked for other in pickers.equivalents(skill) if other not in spared]
        if picked and not equivalents:
            message = f"An annotation: `{picked[0].name}` is its own replacement."
            problems.append(SettingProblem(rules.UNKNOWN_SKILL, place, message, "Name another skill."))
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
    message = f"{subject}: `{spelled(item)}` matches {names}. What only `org` finds is listed, and never shipped."
    return SettingProblem(rule, key, message, rules.NOT_SHIPPED.remedy)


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
    members: dict[str, Skill] = {}  # by the folder that it is installed in
    left_out: dict[str, str] = {}
    told = len(picker.problems)
    picked: list[tuple[Skill, int]] = []
    for number, item in enumerate(settings.skills):
        place = *key, "skills", number
        named, discovered = pickers.pick(item, place, subject)
        picked += [(skill, number) for skill in named]
        if discovered:
            rule = rules.NOT_SHIPPED if named else rules.UNKNOWN_SKILL
            picker.problems.append(_not_shipped(rule, place, subject, item, discovered))

    def is_swept_in(skill: Skill, number: int) -> bool:
        """Any project can add such a skill, so it never takes the folder of one that was named or is published."""
        return skill not in picker.published and not is_exact(settings.skills[number])

    swept_in = set()
    for skill, number in sorted(picked, key=lambda pair: is_swept_in(*pair)):
        folder = slug(skill.name) if skill.name.isascii() else skill.name
        if folder not in members and is_swept_in(skill, number):
            swept_in.add((folder, number))
        first = members.setdefault(folder, skill)
        if first is not skill and skill.id not in left_out and not picker.are_alike(first, skill):
            left_out[skill.id] = first.id
            place = *key, "skills", number
            kept, lost = picker.spelling(first), picker.spelling(skill)
            message = f"{subject}: `{kept}` and `{lost}` would both be installed as `{first.name}`."
            if (folder, number) in swept_in:  # Nothing in the settings says which of the two is meant.
                problem = SettingProblem(rules.AMBIGUOUS_SKILL, place, message, _CHOOSE)
            else:
                problem = SettingProblem(rules.COLLECTION_CLASH, place, f"{message} The second is left out.")
            picker.problems.append(problem)
    held = set(members.values())
    ids = tuple(dict.fromkeys(skill.id for skill, _ in picked if skill in held))
    unmatched = (p.message for p in picker.problems[told:] if p.rule is not rules.COLLECTION_CLASH)
    reasons = tuple(_clean(message.removeprefix(f"{subject}: ")) for message in unmatched)
    bare = tuple(skill.id for skill, number in picked if skill in held and settings.skills[number] == skill.name)
    return Collection(settings.name, _clean(settings.description), ids, tuple(left_out.items()), reasons, bare)
