"""Decides which of the skills with one name wins, in the catalog's own order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.analyse.variants import is_variant, library_variants
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Precedence
from catalog_gen.model.sources import Repository

_ALONE = Precedence()


def projects_of(skills: Iterable[Skill]) -> list[Repository]:
    return list(dict.fromkeys(project for skill in skills for project in skill.projects))


def precedence_of(skills: Sequence[Skill], places: Places) -> dict[str, Precedence]:
    """The skills must be given strongest first."""
    precedence = {skill.id: _ALONE for skill in skills}
    projects = len(projects_of(skills))
    by_name = defaultdict(list)
    for skill in skills:
        by_name[skill.name].append(skill)
    for namesakes in by_name.values():
        if len(namesakes) > 1:
            precedence |= _settle(namesakes, projects, places)
    return precedence


def _settle(namesakes: list[Skill], projects: int, places: Places) -> dict[str, Precedence]:
    """Works out how the skills of one name relate to each other."""
    primary_of = library_variants(namesakes)
    winners, local = _winners([skill for skill in namesakes if skill not in primary_of], projects)
    variant_of = _variants(winners, places)
    variant_of |= {skill: variant_of.get(primary, primary.id) for skill, primary in primary_of.items()}
    sharing = _sharing_winners(winners, list(local.values()))
    overrides, settled = defaultdict(list), {}
    for skill in namesakes:
        winner = winners[primary_of.get(skill, skill)]
        stronger = [] if skill.tier == "project" else [each.id for each in local.values()]
        shadowed_by, overridden_in = ("", tuple(stronger)) if winner is skill else (winner.id, ())
        loses_in_each_project = bool(stronger) and winner.tier == "project"
        for id in [winner.id] if shadowed_by and not loses_in_each_project else stronger:
            overrides[id].append(skill.id)
        settled[skill.id] = Precedence(shadowed_by, (), overridden_in, skill in sharing, variant_of.get(skill, ""))
    return {id: replace(each, overrides=tuple(overrides[id])) for id, each in settled.items()}


def _variants(winners: dict[Skill, Skill], places: Places) -> dict[Skill, str]:
    """A repository's strongest skill is the primary of its variants, even if a copy elsewhere shadows them all."""
    strongest: dict[Repository, Skill] = {}
    variant_of = {}
    for skill, winner in winners.items():
        first = strongest.setdefault(skill.repository, skill)
        primary = winner if winner.repository == skill.repository else first
        if primary is not skill and is_variant(skill, primary, places):
            variant_of[skill] = primary.id
    return variant_of


def _sharing_winners(winners: dict[Skill, Skill], in_projects: list[Skill]) -> set[Skill]:
    """Returns the winners that share their name with another winner. A prefix keeps two plugins' skills apart."""
    published = [skill for skill, winner in winners.items() if winner is skill and skill.tier in ("library", "plugin")]
    groups = in_projects, published if any(skill.tier == "library" for skill in published) else []
    return {skill for group in groups if len(group) > 1 for skill in group}


def _winners(namesakes: list[Skill], projects: int) -> tuple[dict[Skill, Skill], dict[Repository, Skill]]:
    """Maps each skill to the copy that wins over it, which may be itself, and each project to its own winner."""
    shared: Skill | None = None  # The strongest skill that applies in every project.
    local: dict[Repository, Skill] = {}
    published: dict[object, Skill] = {}
    winners = {}
    for skill in namesakes:
        if skill.tier == "project":
            winners[skill] = shared or local.setdefault(skill.repository, skill)
        elif local and len(local) == projects:
            winners[skill] = next(iter(local.values()))
        elif skill.tier in ("library", "plugin"):
            winners[skill] = shared or published.setdefault(skill.plugin if skill.tier == "plugin" else skill, skill)
        else:
            winners[skill] = shared = shared or next(iter(published.values()), skill)
    return winners, local


def winning_rule(winner: Skill, loser: Skill) -> str:
    if (winner.tier, loser.tier) == ("plugin", "library"):
        return "it is the copy that a plugin ships"
    if winner.tier != loser.tier:
        return f"the {winner.tier} tier is stronger than the {loser.tier} tier"
    if winner.source is not loser.source:
        return f"the tier is the same, and {winner.source.name} is the earlier source"
    winner_is_usual, loser_is_usual = (each.location.path.startswith("skills/") for each in (winner, loser))
    if winner.tier == "library" and winner_is_usual and not loser_is_usual:
        return "it is the copy under skills/"
    return f"the tier and source are the same, and {winner.repository.show(winner.location.folder)} is read first"
