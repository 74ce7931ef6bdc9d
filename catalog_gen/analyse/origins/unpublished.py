"""Groups the skills that several repositories copy from each other, and that have no original in the catalog."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from catalog_gen.analyse.origins.tracer import MOSTLY_THE_SAME
from catalog_gen.model.origins import Sketch
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.parse.records import Records
from catalog_gen.parse.text_prints import share_in_common

_CANDIDATES = 5


def alike_skills(skills: Sequence[Skill], bundles: Mapping[str, Bundle], records: Records) -> list[list[Skill]]:
    """Groups similar skills across repositories.

    Each group begins with its commonest version, from a named source if one has it.
    """
    named = defaultdict(list)
    for skill in skills:
        named[skill.name].append(skill)
    shared = (each for each in named.values() if _spans_repositories(each))
    return [group for each in shared for group in _groups(each, bundles, records) if _spans_repositories(group)]


def _spans_repositories(skills: list[Skill]) -> bool:
    return any(skill.repository != skills[0].repository for skill in skills)


def _groups(namesakes: list[Skill], bundles: Mapping[str, Bundle], records: Records) -> list[list[Skill]]:
    versions = Counter((skill.source.discovered, bundles[skill.id].digest) for skill in namesakes)

    def order(skill: Skill) -> tuple[bool, int]:
        return skill.source.discovered, -versions[skill.source.discovered, bundles[skill.id].digest]

    groups: list[tuple[Sketch, list[Skill]]] = []
    groups_with: dict[int, list[int]] = defaultdict(list)  # Each hash leads to the groups whose first text has it.
    for skill in sorted(namesakes, key=order):
        sketch = records.text_print(skill.document.data).sketch
        nearest = Counter(number for value in sketch for number in groups_with[value]).most_common(_CANDIDATES)
        alike = (groups[at][1] for at, _ in nearest if share_in_common(sketch, groups[at][0]) >= MOSTLY_THE_SAME)
        if group := next(alike, None):
            group.append(skill)
            continue
        for value in sketch:
            groups_with[value].append(len(groups))
        groups.append((sketch, [skill]))
    return [group for _, group in groups]
