"""Finds where a skill can go so that an agent sees it, without taking another skill's place."""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import count

from catalog_gen.model.files import Files
from catalog_gen.model.remedies import Remedy, path_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Location, Repository
from catalog_gen.paths import below, join


class Moves:
    def __init__(self, files: Files, skill_folders: Collection[str], skills: Collection[Skill]) -> None:
        self._files, self._folders, self._skills = files, skill_folders, skills

    @cached_property
    def _namesakes(self) -> dict[tuple[str, Repository | None], list[Skill]]:
        """Indexes skills by name and by folder name, each with the project that it is limited to, or None."""
        named = defaultdict(list)
        for skill in self._skills:
            for name in {skill.name, skill.location.folder_name}:
                named[name, _only_in(skill)].append(skill)
        return named

    @cached_property
    def _scopes(self) -> list[Repository | None]:
        return list(dict.fromkeys(map(_only_in, self._skills)))

    def clash(self, skill: Skill, *names: str) -> Remedy:
        """Returns a warning to add to a remedy that would make the skill clash with another of its name."""
        scopes = [project, None] if (project := _only_in(skill)) else self._scopes
        others = (other for name in names for scope in scopes for other in self._namesakes.get((name, scope), ()))
        namesake = next(
            (other for other in others if other.real_file != skill.real_file and _may_meet(skill, other)), None
        )
        if not namesake:
            return Remedy()
        folder = skill.location.folder_name
        return path_remedy(
            namesake.path, folder, lambda path: f"It may then clash with `{path}`: rename one of the two."
        )

    @cached_property
    def _by_name(self) -> list[tuple[str, str]]:
        return sorted((os.path.basename(folder).lstrip("."), folder) for folder in self._folders)

    def _is_wanted_twice(self, name: str, top: str, own: str) -> bool:
        """Returns whether another skill below `top` would be sent to the same place."""
        start = bisect_left(self._by_name, (name, top + os.sep))
        nearest = self._by_name[start : start + 2]
        return any(other == name and folder != own and folder.startswith(top + os.sep) for other, folder in nearest)

    def _is_link(self, folder: str) -> bool:
        parent, name = os.path.split(folder)
        return self._files.real(folder) != os.path.join(self._files.real(parent), name)

    def into(self, top: str, skill: Skill, location: Location) -> Remedy:
        """Returns the remedy of moving a skill to a free folder in `top`, which is relative to its repository."""
        repository, inner = location.source.repository, below(location.folder, top)
        wanted = name = skill.name if inner == "" else location.folder_name.lstrip(".")

        def is_taken(name: str) -> bool:
            return self._files.exists(repository.absolute(join(top, name)))

        if is_taken(name) or self._is_wanted_twice(
            name, repository.absolute(top), repository.absolute(location.folder)
        ):
            parts = (inner or posixpath.basename(location.folder) or name).split("/")
            longer = "-".join(part.lstrip(".") for part in parts)
            names = (f"{longer}-{number}" if number > 1 else longer for number in count(1))
            name = next(each for each in names if each != wanted and not is_taken(each))
        step = f"Move `{location.file_name}` and its files into" if inner == "" else "Move it to"
        if inner != "" and self._is_link(repository.absolute(location.folder)):  # Moving a relative link breaks it.
            step = "Delete this link, and link the same folder from"
        renaming = f", and change its `name` to `{name}`" if name != wanted else ""
        clash = self.clash(skill, name, name if renaming else skill.name)
        target = repository.show(join(top, name))
        return path_remedy(target, location.folder_name, lambda path: f"{step} `{path}`{renaming}.", "move").then(clash)


def _only_in(skill: Skill) -> Repository | None:
    return skill.repository if skill.tier == "project" and not skill.plugins else None


def _may_meet(skill: Skill, other: Skill) -> bool:
    if skill.plugins or other.plugins:
        return skill.plugin == other.plugin
    tiers = {skill.tier, other.tier}
    return "library" not in tiers and (tiers != {"project"} or skill.repository == other.repository)


def in_one_plan(fixes: Iterable[Remedy]) -> list[Remedy]:
    """Merges several agents' remedies for one skill into steps of which none undoes another.

    A skill can move to one place only. It moves first, and a step that names its old place is left out.
    """
    steps = list(dict.fromkeys(fixes))
    moves = [step for step in steps if step.kind == "move"]
    if not moves:
        return steps
    return [moves[0], *(step for step in steps if step.kind not in ("move", "list"))]
