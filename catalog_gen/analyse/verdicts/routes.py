"""A route is a path by which an agent comes upon a skill, unless an obstacle stops its scan."""

import posixpath
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.profile import Profile
from catalog_gen.agents.roots import Root
from catalog_gen.analyse.verdicts.remedies import Moves
from catalog_gen.model.files import Files
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Location, Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import join
from catalog_gen.text import count, slug


class Route(Struct, frozen=True):
    """A path by which the agent comes upon a skill."""

    skill: Skill
    location: Location
    root: Root
    inner: str  # The skill's folder below the root.
    rank: tuple[int, ...]
    project: Repository | None = None  # It is None if the route applies in every project.
    nested_in: str = ""
    plugin: str = ""  # The plugin's prefix.
    plugin_folder: str = ""
    installed: bool = True
    note: str = ""
    plugin_id: str = ""  # The id of the plugin to install.


class _Obstacle(Struct, frozen=True):
    """Something that keeps a scan from reaching a skill."""

    reason: str
    fix: Remedy | None = None  # Without one, the advice is to move the skill into the root.
    cause: Literal["layout", "elsewhere"] = "layout"


class Obstacles:
    """Finds what keeps an agent's scan of a root from reaching a skill below it."""

    def __init__(self, profile: Profile, catalog: Catalog, files: Files) -> None:
        self.profile = profile
        self.skill_folders = {
            folder
            for skill in catalog.skills.values()
            for location in skill.locations
            if location.file_name == SKILL_FILE
            for folder in (skill.real_folder, location.source.repository.absolute(location.folder))
        }
        self.moves = Moves(files, self.skill_folders, catalog.listed)

    def miss(self, route: Route, depth: int | None = None, root_file: str = "") -> Verdict | None:
        """Says why a scan of the root passes this path over, if it does. The first obstacle is the reason."""
        location = route.location
        names = route.inner.split("/") if route.inner else []
        top = "/".join(location.folder.split("/")[: -len(names) or None])
        obstacle = (
            self._wrong_file_name(route)
            or self._wrong_place(location, top, names, root_file or self.profile.root_file)
            or self._too_deep(names, depth or route.root.depth or self.profile.depth)
            or self._skipped_folder(route, names)
            or self._skipped_link(location)
        )
        if obstacle is None:
            return None
        fix = obstacle.fix or self.moves.into(top, route.skill, location)
        return Verdict("not-scanned", obstacle.reason, fix, obstacle.cause, location=location, root=route.root.label)

    def _wrong_file_name(self, route: Route) -> _Obstacle | None:
        name, agent = route.location.file_name, self.profile.name
        if name in CAPABILITY_FILES:
            if route.root.capabilities:
                return None
            return _Obstacle(f"{agent} does not read capability.yaml.", Remedy("Add a SKILL.md."), "elsewhere")
        if name != SKILL_FILE:
            fix = Remedy("Rename it to `SKILL.md`.")
            return _Obstacle(f"The file is named {name}, which {agent} misses on Linux.", fix)
        return None

    def _wrong_place(self, location: Location, top: str, names: list[str], root_file: str) -> _Obstacle | None:
        """The skill may lie directly in the root, or inside another skill."""
        repository, agent = location.source.repository, self.profile.name
        if not names and root_file == "ignored":
            return _Obstacle(f"{agent} looks in the folders of {repository.show(top)}, not at a SKILL.md beside them.")
        if self.profile.inside_skills:
            return None
        outermost = 0 if root_file == "hides" else 1  # Level 0 is the root itself.
        for level in range(outermost, len(names)):
            outer = join(top, *names[:level])
            if repository.absolute(outer) in self.skill_folders:
                reason = f"It is inside the skill at {repository.show(outer)}, and {agent} does not look inside skills."
                if level:
                    return _Obstacle(reason)
                file = repository.show(join(top, SKILL_FILE))
                return _Obstacle(reason, Remedy(f"Move `{file}` into a folder of its own."))
        return None

    def _too_deep(self, names: list[str], depth: int) -> _Obstacle | None:
        if len(names) <= depth:
            return None
        agent = self.profile.name
        return _Obstacle(f"It is nested {len(names)} folders deep, and {agent} looks {count(depth, 'folder')} deep.")

    def _skipped_folder(self, route: Route, names: list[str]) -> _Obstacle | None:
        profile = self.profile
        reads_dot_folders = profile.dot_folders or route.root.dot_folders
        for name in names:
            if name.startswith(".") and not reads_dot_folders:
                return _Obstacle(f"{profile.name} passes over `{name}`, as its name begins with a dot.")
        for name in names:
            if name.lower() in profile.reserved and not route.plugin:
                fix = Remedy("Rename the folder.")
                return _Obstacle(f"{profile.name} never loads from a folder named `{name}`.", fix)
        return None

    def _skipped_link(self, location: Location) -> _Obstacle | None:
        if not location.linked_file or self.profile.linked_files:
            return None
        fix = Remedy("Link the skill's folder instead of the file.", "link")
        return _Obstacle(f"{self.profile.name} skips a SKILL.md that is a link.", fix)


def in_own_folder(route: Route) -> Route:
    name = slug(route.skill.name) or route.skill.id
    path = join(posixpath.dirname(route.location.folder), name, route.location.file_name)
    return replace(route, location=replace(route.location, path=path), inner=name)
