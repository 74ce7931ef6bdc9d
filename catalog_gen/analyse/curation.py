"""What the catalog's owner says of the skills: `annotations` and `collections`."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen.analyse.picking import BundleOf, Picker, Problem, is_exact
from catalog_gen.memo import Memo
from catalog_gen.model import rules
from catalog_gen.model.settings import Annotation, CollectionSettings, SettingKey
from catalog_gen.model.skills import Facts, Skill
from catalog_gen.model.snapshot import Catalog, Collection
from catalog_gen.text import one_line, printable, slug

_CHOOSE = "Add the one that you mean to the collection, as an item of its own."


def curated(catalog: Catalog, bundle_of: BundleOf, memo: Memo) -> tuple[Catalog, list[Problem]]:
    picker, settings = Picker(catalog, bundle_of), catalog.settings
    facts: dict[Skill, Facts] = {}
    namesakes = defaultdict(list)
    for skill in catalog.listed:
        namesakes[skill.qualified_name].append(skill)
    for number, annotation in enumerate(settings.annotations):
        for skill, replacement in _annotated(picker, annotation, ("annotations", number)):
            meant = picker.published.preferred(namesakes[replacement.qualified_name]) if replacement else []
            is_shared = any(replacement and other.source.id != replacement.source.id for other in meant)
            facts[skill] = _with_annotation(facts.get(skill, skill.facts), annotation, replacement, is_shared)
            picker.add_tags(skill, annotation.tags)
    collections = {
        each.name: _collection(picker, each, ("collections", number))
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


def _annotated(picker: Picker, annotation: Annotation, key: SettingKey) -> Iterator[tuple[Skill, Skill | None]]:
    """Each skill that it applies to, with the replacement. That is never deprecated in favour of itself."""
    replacement = None
    if annotation.replacement:
        found = picker.pick(annotation.replacement, (*key, "replacement"), "The replacement", only_one=True)
        replacement = found[0] if found else None
    spared = picker.forms(replacement) if replacement else []
    for number, item in enumerate(annotation.skills):
        picked = picker.pick(item, (*key, "skills", number), "An annotation")
        forms = [form for skill in picked for form in picker.forms(skill) if form not in spared]
        if picked and not forms:
            message = f"An annotation: `{picked[0].name}` is its own replacement."
            picker.problems.append(Problem(rules.UNKNOWN_SKILL, (*key, "replacement"), message, "Name another skill."))
        yield from ((form, replacement) for form in forms)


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


def _collection(picker: Picker, settings: CollectionSettings, key: SettingKey) -> Collection:
    subject = f"Collection `{settings.name}`"
    members: dict[str, Skill] = {}  # by the folder that it is installed in
    left_out: dict[str, str] = {}
    told = len(picker.problems)
    picked = [
        (skill, number)
        for number, item in enumerate(settings.skills)
        for skill in picker.pick(item, (*key, "skills", number), subject)
    ]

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
                problem = Problem(rules.AMBIGUOUS_SKILL, place, message, _CHOOSE)
            else:
                problem = Problem(rules.COLLECTION_CLASH, place, f"{message} The second is left out.")
            picker.problems.append(problem)
    held = set(members.values())
    ids = tuple(dict.fromkeys(skill.id for skill, _ in picked if skill in held))
    unmatched = (p.message for p in picker.problems[told:] if p.rule is not rules.COLLECTION_CLASH)
    reasons = tuple(_clean(message.removeprefix(f"{subject}: ")) for message in unmatched)
    bare = tuple(skill.id for skill, number in picked if skill in held and settings.skills[number] == skill.name)
    return Collection(settings.name, _clean(settings.description), ids, tuple(left_out.items()), reasons, bare)
