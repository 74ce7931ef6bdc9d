"""The folders that agents read, and the tier that a place gives a skill."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from catalog_gen.agents.profile import Profile
from catalog_gen.agents.roots import SHARED_FOLDER
from catalog_gen.model.skills import Skill, is_sample
from catalog_gen.model.sources import Source, Tier
from catalog_gen.paths import below

_FIRST = (".claude/skills", SHARED_FOLDER)  # These rank first in the catalog's own order.


@dataclass(frozen=True)
class Places:
    project: tuple[str, ...]  # The strongest comes first.
    home: tuple[str, ...]
    # These are under the home folder too.
    plugin_stores: tuple[str, ...]
    plugin_homes: tuple[str, ...]
    built_in: tuple[str, ...]
    libraries: tuple[str, ...]

    @classmethod
    def of(cls, profiles: Collection[Profile]) -> "Places":
        roots = [root for profile in profiles for root in profile.roots]
        project = [root.path for root in roots if root.kind == "project"]
        stores = tuple(dict.fromkeys(profile.plugin_store for profile in profiles if profile.plugin_store))
        home = [*(root.path for root in roots if root.kind == "home"), *stores]
        # A folder inside another is searched with it.
        home = [folder for folder in home if not any(below(folder, other) for other in home)]
        return cls(
            tuple(dict.fromkeys([*_FIRST, *project])),
            tuple(dict.fromkeys([*_FIRST, *home])),
            plugin_stores=stores,
            plugin_homes=(*stores, *(profile.plugin_home for profile in profiles if profile.plugin_home)),
            built_in=tuple(root.path for root in roots if root.tier == "builtin"),
            libraries=tuple(root.path for root in roots if root.tier == "library"),
        )

    @cached_property
    def _project_folder(self) -> re.Pattern[str]:
        return re.compile(rf"(?:^|/)({'|'.join(map(re.escape, self.project))})(?=/|$)")

    @cached_property
    def _approaches(self) -> tuple[str, ...]:
        parts = [folder.split("/") for folder in self.project]
        return tuple({"/" + "/".join(names[:end]) for names in parts for end in range(1, len(names))})

    def split(self, path: str) -> tuple[str, str] | None:
        """Splits a path in an agent's folder into the part above that folder, and the agent's folder."""
        found = self._project_folder.search(path)
        return (path[: found.start()], found[1]) if found else None

    def home_folder(self, path: str) -> str | None:
        return next((folder for folder in self.home if below(path, folder) is not None), None)

    def is_agent_folder(self, source: Source, path: str) -> bool:
        return bool(self.home_folder(path) if source.repository.kind == "home" else self.split(path))

    def leads_to_agent_folder(self, path: str) -> bool:
        return f"/{path}".endswith(self._approaches)

    def missed_folder(self, path: str) -> tuple[str, str] | None:
        """Works like `split` for a skill that just misses an agent's folder, such as `.claude/skill/x`.

        Deeper down lie worktrees and plugins, so there only a slip in the name `skills` counts.
        """
        names = path.split("/")
        for at, name in enumerate(names):
            folder, inner = f"{name}/skills", names[at + 1 :]
            if folder in self.project and (len(inner) <= 2 or inner[0].lower() in ("skill", "skills")):
                return "/".join(names[:at]), folder
        return None

    def missed_by(self, skill: Skill) -> tuple[str, str] | None:
        """Nobody publishes a library from inside an agent's own folder: such a skill was meant to load there."""
        location, source = skill.location, skill.source
        if not (missed := self.missed_folder(location.folder)):
            return None
        is_loose = skill.tier == "library" and not (source.tier or source.plugins_only or is_sample(skill))
        return missed if is_loose and not self.is_agent_folder(source, location.path) else None

    def tier(self, source: Source, path: str) -> Tier:
        """Returns a path's tier before plugins are known. A `library` skill that a plugin lists becomes `plugin`."""
        if source.tier:
            return source.tier
        if source.plugins_only:
            return "library"
        if source.repository.kind != "home":
            return "project" if self.split(path) else "library"
        if any(below(path, folder) for folder in self.built_in):
            return "builtin"
        shared = any(below(path, folder) for folder in (*self.plugin_stores, *self.libraries))
        return "global" if self.home_folder(path) and not shared else "library"

    def rank(self, path: str, tier: Tier) -> tuple[int, int]:
        """Ranks a path within its tier and source: first by its depth in the repository, then by agent folder."""
        if tier == "project" and (found := self.split(path)):
            return len(found[0].split("/")) if found[0] else 0, self.project.index(found[1])
        folder = self.home_folder(path) if tier == "global" else None
        return 0, self.home.index(folder) if folder else len(self.home)
