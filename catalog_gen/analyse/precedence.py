"""Decides which of the skills with one name wins, in the catalog's own order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from catalog_gen.agents.places import Places
from catalog_gen.analyse.variants import is_variant, library_variants
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Precedence
from catalog_gen.model.sources import Repository

_ALONE = Precedence()


@dataclass
class _Draft:
    shadowed_by: str = ""
    overrides: list[str] = field(default_factory=list)
    overridden_in: tuple[str, ...] = ()
    has_namesakes: bool = False
    variant_of: str = ""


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
            for skill, draft in _settle(namesakes, projects, places).items():
                precedence[skill.id] = Precedence(
                    draft.shadowed_by,
                    tuple(draft.overrides),
                    draft.overridden_in,
                    draft.has_namesakes,
                    draft.variant_of,
                )
    return precedence


def _settle(namesakes: list[Skill], projects: int, places: Places) -> dict[Skill, _Draft]:
    """Works out how the skills of one name relate to each other."""
    drafts = {skill: _Draft() for skill in namesakes}
    main_of = library_variants(namesakes)
    winners, local = _winners([skill for skill in namesakes if skill not in main_of], projects)
    project_winners = list(local.values())
    for skill in namesakes:
        _note_overrides(drafts, skill, winners[main_of.get(skill, skill)], project_winners)
    _note_variants(drafts, winners, places)
    for skill, main in main_of.items():
        drafts[skill].variant_of = drafts[main].variant_of or main.id
    _note_namesakes(drafts, winners, project_winners)
    return drafts


def _note_overrides(drafts: dict[Skill, _Draft], skill: Skill, winner: Skill, project_winners: list[Skill]) -> None:
    overriders = [] if skill.tier == "project" else project_winners
    if winner is skill:
        drafts[skill].overridden_in = tuple(other.id for other in overriders)
    else:
        drafts[skill].shadowed_by = winner.id
        loses_in_each_project = bool(overriders) and winner.tier == "project"
        if not loses_in_each_project:
            overriders = [winner]
    for stronger in overriders:
        drafts[stronger].overrides.append(skill.id)


def _note_variants(drafts: dict[Skill, _Draft], winners: dict[Skill, Skill], places: Places) -> None:
    """A repository's strongest skill is the main one of its variants, even if a copy elsewhere shadows them all."""
    strongest: dict[Repository, Skill] = {}
    for skill, winner in winners.items():
        first = strongest.setdefault(skill.repository, skill)
        main = winner if winner.repository == skill.repository else first
        if main is not skill and is_variant(skill, main, places):
            drafts[skill].variant_of = main.id


def _note_namesakes(drafts: dict[Skill, _Draft], winners: dict[Skill, Skill], project_winners: list[Skill]) -> None:
    """Marks the winners that share their name with another winner."""
    unbeaten = [skill for skill, winner in winners.items() if winner is skill]
    libraries = [skill for skill in unbeaten if skill.tier == "library"]
    in_plugins = [skill for skill in unbeaten if skill.tier == "plugin"]
    for skill in project_winners:
        drafts[skill].has_namesakes = len(project_winners) > 1
    for skill in libraries:
        drafts[skill].has_namesakes = len(libraries) + len(in_plugins) > 1
    for skill in in_plugins:  # A prefix keeps the skills of two plugins apart.
        drafts[skill].has_namesakes = bool(libraries)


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
    if winner.tier == "library" and winner.location.path.startswith("skills/") > loser.location.path.startswith(
        "skills/"
    ):
        return "it is the copy under skills/"
    return f"the tier and source are the same, and {winner.repository.show(winner.location.folder)} is read first"
