"""Decides which skills of one name in one repository are variants of one skill."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from catalog_gen.agents.places import Places
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Catalog


def library_variants(namesakes: Sequence[Skill]) -> dict[Skill, Skill]:
    """Maps each library skill that is a variant to its primary copy. The skills must be given strongest first."""
    by_repository = defaultdict(list)
    for skill in namesakes:
        if skill.tier == "library" or (skill.tier == "plugin" and skill.repository.kind != "home"):
            by_repository[skill.repository].append(skill)
    primaries = {}
    for skills in by_repository.values():
        shipped = [skill for skill in skills if skill.tier == "plugin"]
        described = {skill.facts.description: skill for skill in reversed(shipped)}
        earliest = (skill for skill in skills if skill.source == skills[0].source)
        primary = (
            shipped[0] if shipped else min(earliest, key=lambda skill: not skill.location.path.startswith("skills/"))
        )
        for skill in skills:
            if skill.tier == "library" and skill is not primary:
                primaries[skill] = described.get(skill.facts.description, primary)
    return primaries


def is_variant(loser: Skill, winner: Skill, places: Places) -> bool:
    """Returns whether a shadowed skill is a variant of the winner, and does not just share its name."""
    if loser.repository != winner.repository:
        return False
    if loser.source != winner.source and (loser.source.tier or winner.source.tier):
        return False
    path, other = loser.location.path, winner.location.path
    match winner.tier, loser.tier:
        case "project", "project":
            here, there = places.split(path), places.split(other)
            return bool(here and there and here[0] == there[0] and here[1] != there[1])
        case "global", "global":
            return places.home_folder(path) != places.home_folder(other)
        case "plugin", "plugin":
            return loser.location.folder.rpartition("/")[0] != winner.location.folder.rpartition("/")[0]
        case "project", "plugin":
            return any(plugin.path == "" for plugin in loser.plugins) or _are_described_alike(loser, winner)
    return (winner.tier, loser.tier) == ("project", "library")


def _are_described_alike(first: Skill, second: Skill) -> bool:
    one, other = (set(skill.facts.description.casefold().split()) for skill in (first, second))
    return 3 * len(one & other) >= 2 * len(one | other)


def identical_copies(catalog: Catalog, bundles: Mapping[str, Bundle]) -> dict[str, str]:
    """Maps each variant or repeated plugin skill to the first copy that has the same files."""
    first: dict[object, Skill] = {}
    first_shipped: dict[object, Skill] = {}
    same_as = {}
    for skill in sorted(catalog.listed, key=lambda skill: bool(catalog.precedence[skill.id].variant_of)):
        bundle = bundles[skill.id]
        if bundle.refused:  # Its files were not read, so they may differ.
            continue
        key = skill.repository, skill.name, bundle.digest, tuple(file.of_inner_skill for file in bundle.files)
        original = first.setdefault(key, skill)
        if not catalog.precedence[skill.id].variant_of:
            original = first_shipped.setdefault(key, skill) if skill.tier == "plugin" else skill
        if original is not skill:
            same_as[skill.id] = original.id
    return same_as
