"""Declared triggers, and the skills that claim each."""

from collections import defaultdict

from catalog_gen.analyse.candidates import Candidate
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.model.skills import Skill, by_priority
from catalog_gen.model.snapshot import Claim, Compared, Inspected
from catalog_gen.model.sources import Repository


def can_meet(first: Skill | Candidate, second: Skill | Candidate) -> bool:
    are_apart = first.tier == second.tier == "project" and first.repository != second.repository
    return _can_both_load(first, second) and not are_apart


def rows_can_meet(snapshot: Compared, first: Skill, second: Skill) -> bool:
    """Works like `can_meet`, but a project's skill also stands for its copies in other projects."""
    are_apart = first.tier == second.tier == "project" and not _homes(snapshot, first).keys() & _homes(snapshot, second)
    return _can_both_load(first, second) and not are_apart


def _can_both_load(first: Skill | Candidate, second: Skill | Candidate) -> bool:
    """Only a plugin's prefix lets an agent hold two of one name."""
    tiers = first.tier, second.tier
    return first.name != second.name or ("plugin" in tiers and "library" not in tiers)


def _homes(snapshot: Compared, skill: Skill) -> dict[Repository, None]:
    return dict.fromkeys(each.repository for each in (skill, *snapshot.copies_in_row(skill)))


def competing(snapshot: Inspected) -> list[Skill]:
    """Returns the skills that compete for requests, by priority and without copies.

    They are the active skills, and the shadowed ones that an agent still loads.
    """

    def still_loads(skill: Skill) -> bool:
        verdicts = (verdict for _, verdict in snapshot.verdicts_on(skill))
        return any(verdict.loads and (skill.tier == "plugin" or not verdict.once_installed) for verdict in verdicts)

    def is_repeat(skill: Skill) -> bool:
        return skill.id in snapshot.same_as and snapshot.shown_with(skill).tier == skill.tier

    skills = dict.fromkeys((*snapshot.unshadowed, *filter(still_loads, snapshot.shadowed)))
    return sorted((s for s in skills if not is_repeat(s) and not snapshot.is_copy(s)), key=by_priority)


def trigger_claims(snapshot: Inspected) -> dict[str, Claim]:
    """Returns the skills that declare each trigger, keyed by the trigger in lowercase."""
    claimed: dict[str, dict[Skill, str]] = defaultdict(dict)
    for skill in competing(snapshot):
        for trigger in skill.facts.triggers:
            claimed[trigger.casefold()].setdefault(skill, trigger)
    projects = len(projects_of(snapshot.listed))
    return {key: _claim(snapshot, next(iter(by.values())), list(by), projects) for key, by in sorted(claimed.items())}


def _claim(snapshot: Inspected, trigger: str, skills: list[Skill], projects: int) -> Claim:
    ids = tuple(skill.id for skill in skills)
    by_primary: dict[Skill, Skill] = {}  # A skill does not clash with its own variants.
    for skill in skills:
        by_primary.setdefault(snapshot.primary(skill), skill)
    # A priority settles nothing in a project where its skill does not load.
    shared = [skill for skill in by_primary.values() if skill.tier != "project"]
    own = defaultdict(list)
    for skill in by_primary.values():
        if skill.tier == "project":
            for repository in _homes(snapshot, skill):
                own[repository].append(skill)
    places = [sorted([*each, *shared], key=by_priority) for each in own.values()]
    if shared and (not own or len(own) < projects):
        places.append(shared)
    clashes = sorted(filter(None, map(_clash, places)), key=lambda clash: by_priority(clash[0]))
    tied = [clash for clash in clashes if clash[0].facts.priority == clash[1].facts.priority]
    ties = {clash[:2]: tuple(skill.id for skill in clash) for clash in reversed(tied)}
    clashing = tuple(skill.id for skill in clashes[0]) if clashes else ()
    return Claim(trigger, ids, clashing, tuple(reversed(ties.values())))


def _clash(skills: list[Skill]) -> tuple[Skill, ...]:
    """Returns the first of one project's skills that can load beside another, and those others."""
    for first in skills:
        if others := [other for other in skills if other is not first and _can_both_load(first, other)]:
            return first, *others
    return ()
