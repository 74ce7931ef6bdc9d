"""The skills that are published for others, or set by policy.

Neither a project's own skill nor a discovered repository has a say in which those are.
"""

import dataclasses
import re
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.agents.profiles import profiles_for
from catalog_gen.analyse.precedence import precedence_of
from catalog_gen.model.skills import Skill, by_priority, is_sample
from catalog_gen.model.snapshot import Catalog, Precedence
from catalog_gen.model.sources import TIERS

# Installers write to many more agents' folders than the catalog has profiles for, such as `.windsurf/skills`.
AGENT_FOLDER = re.compile(r"(^|/)\.[^/]+/skills/")
_Stage = TypeVar("_Stage", bound=Catalog)


class PublishedSkills:
    """The published skills, ranked among themselves. In the catalog's own order, a project's copy would win."""

    def __init__(self, catalog: Catalog) -> None:
        self._places, self._catalog = _places_of(catalog), catalog

    @cached_property
    def _named(self) -> list[Skill]:
        skills = self._catalog.skills.values()
        return [skill for skill in skills if not skill.source.discovered and self.is_offered(skill)]

    @cached_property
    def _skills(self) -> dict[str, Skill]:
        return {skill.id: skill for skill in self._named if not skill.skipped}

    @cached_property
    def skipped_names(self) -> set[str]:
        """The names of published skills that are broken. No copy takes these over meanwhile."""
        return {skill.name for skill in self._named if skill.skipped and not is_sample(skill)}

    @cached_property
    def precedence(self) -> dict[str, Precedence]:
        ranked = sorted(map(_as_published, self._skills.values()), key=lambda skill: TIERS.index(skill.tier))
        return precedence_of(ranked, self._places)

    def __contains__(self, skill: Skill) -> bool:
        return skill.id in self._skills

    @property
    def active(self) -> list[Skill]:
        """The published skills by priority, without those that another published skill shadows."""
        skills = (skill for skill in self._skills.values() if not self.precedence[skill.id].shadowed_by)
        return sorted(skills, key=by_priority)

    def preferred(self, skills: list[Skill]) -> list[Skill]:
        """Keeps the published skills among these, or else those of named sources, or else all."""
        best = min(map(self.rank, skills), default=0)
        return [skill for skill in skills if self.rank(skill) == best]

    def rank(self, skill: Skill) -> int:
        """Ranks skills that share a name. The lowest has the best claim to it."""
        if skill.source.discovered:
            return 2 if self.is_offered(skill) else 3
        return 0 if skill in self else 1

    def is_offered(self, skill: Skill) -> bool:
        """Returns whether its repository means the skill for others. In a named source, that publishes it."""
        if skill.plugins or skill.tier == "managed":
            return True
        if skill.tier != "library" or self._places.missed_by(skill):
            return False
        source = skill.source
        if source.tier or source.plugins_only or source.repository.kind == "home":
            return True
        return not AGENT_FOLDER.search(skill.location.path.removeprefix(source.path))


def part_of(catalog: _Stage, discovered: bool) -> _Stage:
    """Narrows the catalog to the discovered sources or to the named ones, ranked as if there were no others."""
    skills = {id: skill for id, skill in catalog.skills.items() if skill.source.discovered == discovered}
    if len(skills) == len(catalog.skills):
        return catalog
    listed = tuple(skill for skill in catalog.listed if skill.id in skills)
    precedence = precedence_of(listed, _places_of(catalog))
    ordered = sorted(listed, key=by_priority)
    return dataclasses.replace(
        catalog,
        skills=skills,
        listed=listed,
        precedence=precedence,
        active=tuple(skill for skill in ordered if not precedence[skill.id].shadowed_by),
        shadowed=tuple(skill for skill in ordered if precedence[skill.id].shadowed_by),
        skipped=tuple(skill for skill in catalog.skipped if skill.id in skills),
    )


def _places_of(catalog: Catalog) -> Places:
    return Places.of(profiles_for(catalog.settings).values())


def _as_published(skill: Skill) -> Skill:
    """A plugin may list the skills in an agent's folder. Those rank as any other plugin's do."""
    if skill.tier not in ("project", "global"):
        return skill
    return replace(skill, locations=(replace(skill.location, tier="plugin"),))
