"""Which skills a person may mean by a name."""

import difflib
from collections import defaultdict
from collections.abc import Iterable

from catalog_gen.analyse.published import PublishedSkills
from catalog_gen.model.skills import Skill, prefixed
from catalog_gen.model.snapshot import Bundled


class ByName:
    def __init__(self, snapshot: Bundled) -> None:
        self._snapshot, self.published = snapshot, PublishedSkills(snapshot)
        self._named: dict[str, list[Skill]] = defaultdict(list)
        # A discovered skill does not stand in for a published one while that is broken.
        broken = self.published.skipped_names
        self.skills = [skill for skill in snapshot.listed if not (skill.source.discovered and skill.name in broken)]
        for skill in self.skills:
            for name in {skill.name, *(prefixed(plugin.name, skill.name) for plugin in skill.plugins)}:
                self._named[name].append(skill)

    def choices(self, skills: Iterable[Skill]) -> list[Skill]:
        """Returns one skill for all its variants and identical copies.

        Shadowed skills come last. Where some are published, the others are left out: a copy never stands in for its
        original.
        """
        found: dict[object, Skill] = {}
        for primary in sorted(map(self._primary, self.published.preferred(list(skills))), key=self.is_shadowed):
            bundle = self._snapshot.bundles[primary.id]
            found.setdefault(primary.id if bundle.refused else (primary.name, bundle.digest), primary)
        return list(found.values())

    def is_shadowed(self, skill: Skill) -> bool:
        return bool(self.published.precedence.get(skill.id, self._snapshot.precedence[skill.id]).shadowed_by)

    def _primary(self, skill: Skill) -> Skill:
        if skill in self.published:
            return self._snapshot.skills[self.published.precedence[skill.id].variant_of or skill.id]
        return self._snapshot.skills[self._snapshot.precedence[skill.id].variant_of or skill.id]

    def meant(self, name: str) -> list[Skill]:
        """Returns the skills that a name, `plugin:name` or an id means. A shadowed copy does not make it ambiguous."""
        snapshot = self._snapshot
        if (skill := snapshot.skills.get(name)) and not skill.skipped:
            return [skill]
        named = self._named.get(name, [])
        found = self.choices(named)
        found = [skill for skill in found if not self.is_shadowed(skill)] or found
        # `plugin:name` asks for the plugin's own copy, which may be a variant of another skill.
        copies = {self._primary(skill): skill for skill in reversed(named)}
        return [primary if primary.name == name or primary in named else copies[primary] for primary in found]

    def unique_name(self, skill: Skill) -> str:
        return next(name for name in (skill.name, skill.qualified_name, skill.id) if self.meant(name) == [skill])

    def nearest(self, name: str) -> list[str]:
        return difflib.get_close_matches(name.lower(), sorted(self._named), 3, 0.5)
