"""Decides whether an agent's scan reaches a skill, and through which root."""

import posixpath
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.roots import SHARED_FOLDER, Root
from catalog_gen.agents.state import AgentState
from catalog_gen.analyse.verdicts.plugins import PluginScanner
from catalog_gen.analyse.verdicts.routes import Obstacles, Route, in_own_folder
from catalog_gen.model.remedies import path_remedy
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Location, Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import below, join


class Scanner:
    def __init__(self, profile: Profile, catalog: Catalog, state: AgentState, places: Places) -> None:
        """A scanner keeps only the catalog's layout, so it stays valid while skills are edited."""
        self.profile, self.state, self.places = profile, state, places
        self.files = state.files
        self._obstacles = Obstacles(profile, catalog, state.files)
        self.plugins = PluginScanner(profile, catalog, state, self._obstacles)

    def scan(self, skill: Skill) -> list[Route] | Verdict:
        """Returns every route to a skill, or why there is none. An uninstalled skill is tried as if it were."""
        results = [result for location in skill.locations for result in self._in_roots(skill, location)]
        results += self.plugins.in_installed(skill)
        if reached := [result for result in results if isinstance(result, Route)]:
            return sorted(reached, key=lambda route: (route.rank, route.inner))
        if results:
            return next(result for result in results if isinstance(result, Verdict))
        in_agent_folder = self.places.is_agent_folder(skill.source, skill.location.path)
        if skill.tier == "managed" or (in_agent_folder and skill.tier in ("project", "global")):
            return self._elsewhere(skill)
        if misplaced := self._misplaced(skill):
            return misplaced
        result = self.if_installed(skill, self.plugins.switched_off)
        return result if isinstance(result, Verdict) else [result]

    def _misplaced(self, skill: Skill) -> Verdict | None:
        location, missed = skill.location, self.places.missed_by(skill)
        if not missed or location.file_name != SKILL_FILE:
            return None
        root = next((root for root in self.profile.roots if root.kind == "project" and root.path == missed[1]), None)
        if not root:
            return self._elsewhere(skill)
        top = join(*missed)
        reason = f"It is outside {skill.repository.show(top)}, which is where {self.profile.name} looks."
        fix = self._obstacles.moves.into(top, skill, location)
        return Verdict("not-scanned", reason, fix, "layout", location=location, root=root.label)

    def if_installed(self, skill: Skill, switched_off: Collection[tuple[str, str]] = ()) -> Route | Verdict:
        """Returns the route that installing gives: the skill's plugin if the agent takes it, or else a copy."""
        result = self.plugins.once_installed(skill, switched_off) or self.as_copy(skill)
        return replace(result, once_installed=True) if isinstance(result, Verdict) else result

    def is_as_if_installed(self, skill: Skill, scanned: list[Route] | Verdict) -> bool:
        """Returns whether `scan` has already given the answer of `if_installed`."""
        supposed = scanned.once_installed if isinstance(scanned, Verdict) else not scanned[0].installed
        return supposed and not self.plugins.is_switched_off(skill)

    def _in_roots(self, skill: Skill, location: Location) -> Iterator[Route | Verdict]:
        profile = self.profile
        in_project = self.places.split(location.folder) if location.tier == "project" else None
        for number, root in enumerate(profile.roots):
            if root.kind in ("home", "managed", "plugin"):
                top = self._top_outside_project(root, skill, location)
            elif in_project and in_project[1] == root.path:
                top = join(*in_project)
            else:
                continue
            if top is None or (inner := below(location.folder, top)) is None:
                continue
            rank = (min(number, profile.unranked_from or number), 0)
            route = Route(skill, location, root, inner, rank)
            if in_project and root.kind == "project":
                yield self._in_project(route, in_project[0])
            else:
                yield self._obstacles.miss(route) or _with_store_prefix(route)

    def _top_outside_project(self, root: Root, skill: Skill, location: Location) -> str | None:
        """Returns the folder of the skill's repository that this root stands for, if there is one."""
        source = location.source
        if root.kind == "home":
            is_personal = source.repository.kind == "home" or location.tier == "global"
            return root.path if is_personal and self._reads_home(source.repository, root) else None
        if root.kind == "plugin":
            return next((join(p.path or "", "skills") for p in skill.plugins if p.name == root.path), None)
        is_another_agents = source.repository.kind == "managed" and source.path != self.profile.managed_folder
        if location.tier != "managed" or is_another_agents:
            return None
        parts = self.places.split(location.folder)
        return join(*parts) if parts else source.path

    def _reads_home(self, repository: Repository, root: Root) -> bool:
        """Only the agent whose variable has moved a folder follows it, and that one leaves the usual folder."""
        is_moved = self.state.shown(self.profile.home_variable, root.label) != root.label
        return repository.kind != "home" or is_moved == bool(repository.usual_folder)

    def _in_project(self, route: Route, parent: str) -> Route | Verdict:
        profile, repository = self.profile, route.location.source.repository
        climb = below(repository.start, parent)
        nested = climb is None and route.root.nested and below(parent, repository.start) is not None
        if not nested and (climb is None or (climb and not profile.climbs)):
            reason = f"{profile.name} reads this folder only when it is started in {repository.show(parent)}."
            fix = self._obstacles.moves.into(join(repository.start, route.root.path), route.skill, route.location)
            return Verdict("not-scanned", reason, fix, "elsewhere")
        rank = (route.rank[0], len(climb.split("/")) if climb else 0)
        return self._obstacles.miss(route) or replace(
            route, rank=rank, project=repository, nested_in=parent if nested else ""
        )

    def as_copy(self, skill: Skill) -> Route | Verdict:
        profile = self.profile
        rank = (len(profile.roots), len(self.state.installs))
        capability_root = profile.capability_root if skill.location.file_name in CAPABILITY_FILES else None
        root = capability_root or self._usual_root(personal=False)
        note = f"It loads once copied to {root.label}."
        route = Route(skill, replace(skill.location, linked_file=False), root, "x", rank, installed=False, note=note)
        if skill.location.file_name != SKILL_FILE and (miss := self._obstacles.miss(route)):
            return miss
        return replace(route, inner=skill.location.folder_name)

    def by_installer(self, skill: Skill) -> Route | Verdict:
        """Returns the route to an installer's copy, whose folder is named after the skill."""
        route = self.as_copy(skill)
        return route if isinstance(route, Verdict) else in_own_folder(route)

    def _usual_root(self, personal: bool) -> Root:
        roots = [root for root in self.profile.roots if root.kind in ("project", "home") and not root.capabilities]
        fitting = [root for root in roots if (root.kind == "home") == personal] or roots or self.profile.roots
        return next((root for root in fitting if root.path == SHARED_FOLDER), fitting[0])

    def _elsewhere(self, skill: Skill) -> Verdict:
        location, places = skill.location, self.places
        found = places.split(location.folder)
        folder = places.home_folder(location.folder) or (found[1] if found else posixpath.dirname(location.folder))
        if skill.repository.usual_folder:
            place = skill.repository.show(folder)
        elif skill.tier == "managed":
            place = "these managed skills"
        else:
            place = f"~/{folder}" if skill.tier == "global" else folder
        # A library skill gets here only if it is misplaced in a project.
        root = self._usual_root(skill.tier not in ("project", "library"))
        target = f"{self.state.shown(self.profile.home_variable, root.label)}/{location.folder_name}"
        name = location.folder_name
        if location.file_name in CAPABILITY_FILES:
            fix = path_remedy(target, name, lambda path: f"Add a SKILL.md, and link its folder from `{path}`.")
        else:
            fix = path_remedy(target, name, lambda path: f"Link its folder from `{path}`.", "link")
        fix = fix.then(self._obstacles.moves.clash(skill, skill.name, name))
        occupant = skill.repository.absolute(join(root.path, location.folder_name))
        if occupant in self._obstacles.skill_folders and self.files.real(occupant) != skill.real_folder:
            advice = "To have one, delete either and link to the other in its place."
            fix = path_remedy(target, name, lambda path: f"`{path}` is another copy. {advice}")
        return Verdict("not-scanned", f"{self.profile.name} does not read {place}.", fix, "elsewhere")


def _with_store_prefix(route: Route) -> Route:
    """A skill in an agent's store of plugins goes by its plugin's prefix."""
    if route.location.source.plugins_only and route.skill.plugin and route.root.kind != "plugin":
        return replace(route, plugin=route.skill.plugins[0].name)
    return route
