"""Declared triggers, and the skills that claim each."""

from collections import defaultdict

from catalog_gen.analyse.contenders import Contender
from catalog_gen.analyse.precedence import projects_of
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Claim, Judged


def can_meet(first: Skill | Contender, second: Skill | Contender) -> bool:
    tiers = first.tier, second.tier
    if first.name == second.name and ("library" in tiers or "plugin" not in tiers):
        return False  # Only a plugin's prefix lets an agent hold two of one name.
    return tiers != ("project", "project") or first.repository == second.repository


def competing(snapshot: Judged) -> list[Skill]:
    """By priority: the active skills, and the shadowed ones that an agent still loads. A repeat adds nothing."""

    def still_loads(skill: Skill) -> bool:
        verdicts = (verdict for _, verdict in snapshot.verdicts_on(skill))
        return any(verdict.loads and (skill.tier == "plugin" or not verdict.once_installed) for verdict in verdicts)

    def is_repeat(skill: Skill) -> bool:
        return skill.id in snapshot.same_as and snapshot.shown_with(skill).tier == skill.tier

    skills = (*snapshot.active, *filter(still_loads, snapshot.shadowed))
    return sorted((s for s in skills if not is_repeat(s)), key=_by_priority)


def trigger_claims(snapshot: Judged) -> dict[str, Claim]:
    """By the trigger in lowercase."""
    claimed: dict[str, dict[Skill, str]] = defaultdict(dict)
    for skill in competing(snapshot):
        for trigger in skill.facts.triggers:
            claimed[trigger.casefold()].setdefault(skill, trigger)
    projects = len(projects_of(snapshot.listed))
    return {key: _claim(snapshot, next(iter(by.values())), list(by), projects) for key, by in sorted(claimed.items())}


def _claim(snapshot: Judged, trigger: str, skills: list[Skill], projects: int) -> Claim:
    ids = tuple(skill.id for skill in skills)
    forms: dict[Skill, Skill] = {}  # A skill does not clash with its own variants.
    for skill in skills:
        forms.setdefault(snapshot.lead(skill), skill)
    # A priority settles nothing in a project where its skill does not load.
    shared = [skill for skill in forms.values() if skill.tier != "project"]
    own = defaultdict(list)
    for skill in forms.values():
        if skill.tier == "project":
            own[skill.repository].append(skill)
    places = [sorted([*each, *shared], key=_by_priority) for each in own.values()]
    if shared and (not own or len(own) < projects):
        places.append(shared)
    clashes = sorted(filter(None, map(_clash, places)), key=lambda clash: _by_priority(clash[0]))
    tied = [clash for clash in clashes if clash[0].facts.priority == clash[1].facts.priority]
    ties = {clash[:2]: tuple(skill.id for skill in clash) for clash in reversed(tied)}
    rivals = tuple(skill.id for skill in clashes[0]) if clashes else ()
    return Claim(trigger, ids, rivals, tuple(reversed(ties.values())))


def _clash(skills: list[Skill]) -> tuple[Skill, ...]:
    """The first that can meet another, and those that it can meet."""
    for first in skills:
        if others := [other for other in skills if other is not first and can_meet(first, other)]:
            return first, *others
    return ()


def _by_priority(skill: Skill) -> tuple[float, str]:
    return skill.facts.priority, skill.name
