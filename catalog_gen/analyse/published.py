"""The skills that are published for others, or set by policy. No project's own skill has a say in which those are."""

import re

from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.agents.profiles import profiles_for
from catalog_gen.analyse.precedence import precedence_of
from catalog_gen.model.skills import Skill, is_sample
from catalog_gen.model.snapshot import Catalog, Precedence
from catalog_gen.model.sources import TIERS

# Installers write to many more agents' folders than the catalog has profiles for, such as `.windsurf/skills`.
_AGENT_FOLDER = re.compile(r"(^|/)\.[^/]+/skills/")


class PublishedSkills:
    """The catalog's order says what an agent would use, so there a project's copy wins. Here it is left out."""

    def __init__(self, catalog: Catalog) -> None:
        places = Places.of(profiles_for(catalog.settings).values())
        self._skills = [skill for skill in catalog.listed if _is_published(skill, places)]
        broken = (skill for skill in catalog.skipped if not is_sample(skill) and _is_published(skill, places))
        self.skipped_names = {skill.name for skill in broken}  # No copy takes these over meanwhile.
        ranked = sorted(map(_as_published, self._skills), key=lambda skill: TIERS.index(skill.tier))
        self.precedence: dict[str, Precedence] = precedence_of(ranked, places)

    def __contains__(self, skill: Skill) -> bool:
        return skill.id in self.precedence

    @property
    def active(self) -> list[Skill]:
        """By priority, without those that another published skill shadows."""
        skills = (skill for skill in self._skills if not self.precedence[skill.id].shadowed_by)
        return sorted(skills, key=lambda skill: (skill.facts.priority, skill.name))

    def preferred(self, skills: list[Skill]) -> list[Skill]:
        """The published ones among these, if there are any."""
        return [skill for skill in skills if skill in self] or skills


def _as_published(skill: Skill) -> Skill:
    """A plugin may list the skills in an agent's folder. Those rank as any other plugin's do."""
    if skill.tier not in ("project", "global"):
        return skill
    return replace(skill, locations=(replace(skill.location, tier="plugin"),))


def _is_published(skill: Skill, places: Places) -> bool:
    if skill.plugins or skill.tier == "managed":
        return True
    if skill.tier != "library" or places.missed_by(skill):
        return False
    source = skill.source
    if source.tier or source.plugins_only or source.repository.kind == "home":
        return True
    return not _AGENT_FOLDER.search(skill.location.path.removeprefix(source.path))
