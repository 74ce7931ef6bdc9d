"""Whether an agent's scan reaches a skill, and through which root."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.places import Places
from catalog_gen.agents.plugin_scan import (
    PluginRules,
    PluginScan,
    dotted,
    install_failure,
    list_to_extend,
    scan_plugin,
    with_entrys_skills,
)
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.profiles import PLUGIN_AGENT
from catalog_gen.agents.roots import ANY_PLUGIN, SHARED_FOLDER, Root
from catalog_gen.agents.state import AgentState
from catalog_gen.analyse.verdicts.remedies import Moves
from catalog_gen.model.files import Files
from catalog_gen.model.remedies import Remedy, naming
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Declaration, Install, Location, Plugin, Repository
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import below, is_within, join, relative
from catalog_gen.text import count, series, slug


class Route(Struct, frozen=True):
    """A path by which the agent comes upon a skill."""

    skill: Skill
    location: Location
    root: Root
    inner: str  # the skill's folder below the root
    rank: tuple[int, ...]
    project: Repository | None = None  # None where it applies in every project
    nested_in: str = ""
    plugin: str = ""  # the prefix
    plugin_folder: str = ""
    installed: bool = True
    note: str = ""
    plugin_id: str = ""  # of the plugin to install


class _Obstacle(Struct, frozen=True):
    """Something that keeps a scan from reaching a skill."""

    reason: str
    fix: Remedy | None = None  # Without one, the advice is to move the skill into the root.
    cause: Literal["layout", "elsewhere"] = "layout"


class Scanner:
    def __init__(self, profile: Profile, catalog: Catalog, state: AgentState, places: Places) -> None:
        """It keeps only the catalog's layout, so it serves while skills are edited."""
        self.profile, self.state, self.places = profile, state, places
        self.files = state.files
        self._skill_folders = {
            folder
            for skill in catalog.skills.values()
            for location in skill.locations
            if location.file_name == SKILL_FILE
            for folder in (skill.real_folder, location.source.repository.absolute(location.folder))
        }
        self._moves = Moves(self.files, self._skill_folders, catalog.listed)
        self._installed: dict[str, list[tuple[int, Install, PluginScan]]] = defaultdict(list)
        self._switched_off: set[tuple[str, str]] = set()
        # Where the installed copy is, for a plugin whose marketplace offers another version.
        self._installed_apart: dict[tuple[str, str], str] = {
            (install.plugin, install.marketplace): plugin.source.repository.show(plugin.source.path)
            for plugin in catalog.plugins.values()
            if (install := plugin.source.install) and install.agent == profile.id and install.enabled
        }
        self._scans: dict[Plugin, PluginScan | None] = {}
        self._exported_scans: dict[tuple[Plugin, str], PluginScan] = {}
        self._note_installs(catalog)

    def _note_installs(self, catalog: Catalog) -> None:
        rules = self.profile.plugins
        local = [plugin for plugin in catalog.plugins.values() if plugin.path is not None]
        for number, install in enumerate(self.state.installs):
            if not rules or install.agent != self.profile.id:
                continue
            key, folder = (install.plugin, install.marketplace), install.folder
            if not install.enabled:
                self._switched_off.add(key)
                continue
            if not any(self.files.real(_folder_of(plugin)) == folder for plugin in local):
                # The catalog shows the marketplace's copy in place of the installed one.
                folder = next((_folder_of(plugin) for plugin in local if _key_of(plugin) == key), folder)
            scan = scan_plugin(self.files, rules, folder, install.plugin, install.entry)
            if install.lacks:
                failure = f"it depends on `{install.lacks}`, which does not load"
                scan = PluginScan(scan.prefix, failure=failure, fix="Install and enable that plugin.")
            self._installed[folder].append((number, install, scan))

    def scan(self, skill: Skill) -> list[Route] | Verdict:
        """Every way in, or why there is none. A skill that is not installed is tried as if it were."""
        results = [result for location in skill.locations for result in self._in_roots(skill, location)]
        results += self._in_installed_plugins(skill) if self._installed else ()
        if reached := [result for result in results if isinstance(result, Route)]:
            return sorted(reached, key=lambda route: (route.rank, route.inner))
        if results:
            return next(result for result in results if isinstance(result, Verdict))
        in_agent_folder = self.places.is_agent_folder(skill.source, skill.location.path)
        if skill.tier == "managed" or (in_agent_folder and skill.tier in ("project", "global")):
            return self._elsewhere(skill)
        if misplaced := self._misplaced(skill):
            return misplaced
        result = self.if_installed(skill, self._switched_off)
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
        fix = self._moves.into(top, skill, location)
        return Verdict("not-scanned", reason, fix, "layout", location=location, root=root.label)

    def if_installed(self, skill: Skill, switched_off: Collection[tuple[str, str]] = ()) -> Route | Verdict:
        """The way in that installing gives: its plugin if the agent takes that, or else a copy of its folder."""
        result = self._once_installed(skill, switched_off)
        return replace(result, once_installed=True) if isinstance(result, Verdict) else result

    def is_as_if_installed(self, skill: Skill, scanned: list[Route] | Verdict) -> bool:
        """Whether `scan` has already given the answer of `if_installed`."""
        supposed = scanned.once_installed if isinstance(scanned, Verdict) else not scanned[0].installed
        return supposed and not any(_key_of(plugin) in self._switched_off for plugin in skill.plugins)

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
                yield self._miss(route) or _with_store_prefix(route)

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
            fix = self._moves.into(join(repository.start, route.root.path), route.skill, route.location)
            return Verdict("not-scanned", reason, fix, "elsewhere")
        rank = (route.rank[0], len(climb.split("/")) if climb else 0)
        return self._miss(route) or replace(route, rank=rank, project=repository, nested_in=parent if nested else "")

    def _miss(self, route: Route, depth: int | None = None, root_file: str = "") -> Verdict | None:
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
        fix = obstacle.fix or self._moves.into(top, route.skill, location)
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
            if repository.absolute(outer) in self._skill_folders:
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

    def _in_installed_plugins(self, skill: Skill) -> Iterator[Route | Verdict]:
        for location in skill.locations:
            typed = location.source.repository.absolute(location.folder)
            for start in dict.fromkeys((typed, self.files.real(typed))):
                folder = start
                while folder != (parent := os.path.dirname(folder)):
                    for number, install, scan in self._installed.get(folder, ()):
                        route = Route(
                            skill, location, ANY_PLUGIN, "", (len(self.profile.roots), number), plugin=scan.prefix
                        )
                        note = f"The plugin {join(install.plugin, install.marketplace).replace('/', '@')} is enabled."
                        result = self._in_plugin(replace(route, plugin_folder=folder, note=note), start, scan)
                        if isinstance(result, Route) or any(plugin.name == scan.prefix for plugin in skill.plugins):
                            yield result
                    folder = parent

    def _in_plugin(self, route: Route, folder: str, scan: PluginScan, has_links: bool = True) -> Route | Verdict:
        agent, rules = self.profile.name, self.profile.plugins
        assert rules
        if scan.failure:
            return Verdict("rejected", f"{agent} refuses the plugin: {scan.failure}.", Remedy(scan.fix), "plugin")
        if has_links and not (route.installed or rules.keeps_links) and _is_linked(self.files, route, folder):
            reason = f"It is reached by a link, and {agent} leaves links out when it installs a plugin."
            return Verdict("not-scanned", reason, Remedy("Put the files themselves in the plugin."), "layout")
        misses = []
        for top in scan.folders:
            inner = below(relative(folder, route.plugin_folder), top)
            if inner is not None:
                found = replace(route, inner=inner)
                root_file = "hides" if rules.root_skill else ""
                if not (miss := self._miss(found, 1 if scan.shallow else None, root_file)):
                    return found
                misses.append(miss)
        if misses:
            return misses[0]
        scanned = series(f"`./{top}`" for top in dict.fromkeys(scan.folders)) or "no folder"
        reason = f"In this plugin {agent} scans {scanned} only."
        return Verdict("not-scanned", reason, self._way_into_plugin(route, folder, scan), "layout")

    def _way_into_plugin(self, route: Route, folder: str, scan: PluginScan) -> Remedy:
        rules, repository = self.profile.plugins, route.location.source.repository
        assert rules
        inner, plugin = relative(folder, route.plugin_folder), relative(route.plugin_folder, repository.root)
        if said := list_to_extend(self.files, rules, route.plugin_folder, scan, inner):
            if said is scan.entry:
                holder = f"the marketplace's entry for `{said.name}`"
            else:
                holder = f"`{repository.show(join(plugin, said.folder, 'plugin.json'))}`"
            name = route.location.folder_name
            return naming(f"./{inner}", name, lambda path: f"Add `{path}` to `skills` in {holder}.", "list")
        tops = (join(plugin, top) for top in scan.folders)
        top = next((top for top in tops if repository.absolute(top) not in self._skill_folders), join(plugin, "skills"))
        return self._moves.into(top, route.skill, route.location).then("Correct any `skills` list that names it.")

    def _once_installed(self, skill: Skill, switched_off: Collection[tuple[str, str]]) -> Route | Verdict:
        profile, misses = self.profile, []
        rank = (len(profile.roots), len(self.state.installs))
        for plugin in skill.plugins:
            if not (scan := self._scan_of(plugin)):
                continue
            off = _key_of(plugin) in switched_off
            note = "The plugin is installed but switched off; it loads once enabled." if off else ""
            if not plugin.source.install and (other := self._installed_apart.get(_key_of(plugin))):
                note = f"{profile.name} has another version installed, in {other}. This one would replace it."
            for location in skill.locations:
                folder = location.source.repository.absolute(location.folder)
                if is_within(folder, _folder_of(plugin)):
                    route = Route(
                        skill, location, ANY_PLUGIN, "", rank, None, "", scan.prefix, _folder_of(plugin), False
                    )
                    note = note or f"It loads once the plugin {plugin.entry_name} is installed."
                    result = self._in_plugin(replace(route, note=note, plugin_id=plugin.id), folder, scan)
                    if isinstance(result, Route):
                        return result
                    misses.append(result)
        if misses:
            return misses[0]
        return self.as_copy(skill)

    def as_copy(self, skill: Skill) -> Route | Verdict:
        profile = self.profile
        rank = (len(profile.roots), len(self.state.installs))
        capability_root = profile.capability_root if skill.location.file_name in CAPABILITY_FILES else None
        root = capability_root or self._usual_root(personal=False)
        note = f"It loads once copied to {root.label}."
        route = Route(skill, replace(skill.location, linked_file=False), root, "x", rank, installed=False, note=note)
        if skill.location.file_name != SKILL_FILE and (miss := self._miss(route)):
            return miss
        return replace(route, inner=skill.location.folder_name)

    def by_installer(self, skill: Skill) -> Route | Verdict:
        """A copy, in a folder that is named after the skill."""
        route = self.as_copy(skill)
        return route if isinstance(route, Verdict) else _in_own_folder(route)

    def gathered(self, skill: Skill, name: str, note: str) -> Route:
        """In a plugin that the export makes of single skills."""
        route = Route(skill, skill.location, ANY_PLUGIN, "", (len(self.profile.roots),), installed=False)
        return replace(_in_own_folder(route), plugin=name, note=note)

    def exported(self, skill: Skill, plugin: Plugin, name: str, note: str) -> Route | Verdict:
        """In the export's copy of a whole plugin, which has that name, no links and no marketplace of its own."""
        rules, top = self.profile.plugins, _folder_of(plugin)
        assert rules
        if (plugin, name) not in self._exported_scans:
            manifests = (each for folder in rules.manifests for each in plugin.manifests if each.folder == folder)
            own = next(manifests, None) or next(iter(plugin.manifests), Declaration("", name))
            if not own.folder:
                own = replace(own, skills=dotted(own.skills))
            of_entry = plugin.entries[0].skills if plugin.entries else ()
            skills = with_entrys_skills(own.skills, of_entry, self.files.is_folder(os.path.join(top, "skills")))
            written = Declaration(".claude-plugin", name, tuple(skills) or own.skills, bool(skills) or own.lists_skills)
            self._exported_scans[plugin, name] = scan_plugin(self.files, rules, top, name, None, written)
        inside = (at for at in skill.locations if is_within(at.source.repository.absolute(at.folder), top))
        location = next(inside, skill.location)
        route = Route(skill, location, ANY_PLUGIN, "", (len(self.profile.roots),), None, "", name, top, False, note)
        folder = location.source.repository.absolute(location.folder)
        return self._in_plugin(route, folder, self._exported_scans[plugin, name], has_links=False)

    def _scan_of(self, plugin: Plugin) -> PluginScan | None:
        """None if the agent cannot take the plugin as one, so that its skills would be copied singly."""
        rules, disk = self.profile.plugins, self.files
        if plugin not in self._scans:
            self._scans[plugin] = None
            if rules and rules.marketplaces:
                entry = plugin.entry_for(rules.marketplaces)
                folder, marketplace = _folder_of(plugin), plugin.marketplace
                local = marketplace and marketplace.source is plugin.source
                found_at = below(plugin.path or "", marketplace.path) if marketplace and local else None
                if entry and marketplace:
                    file = join(marketplace.path, entry.folder, "marketplace.json")
                    listing = self.state.listing(rules, marketplace.source.repository.absolute(file))
                    failure = install_failure(disk, listing, marketplace, folder, entry, found_at)
                    self._scans[plugin] = failure or scan_plugin(disk, rules, folder, entry.name, entry)
                elif plugin.displaced_by:
                    # Only Claude Code was seen to keep the first entry. The others are judged on a copy of the skill.
                    if self.profile.id == PLUGIN_AGENT:
                        why = f"it installs the marketplace's earlier entry named `{plugin.displaced_by}` instead"
                        fix = "Give its entry and its plugin.json another `name`."
                        self._scans[plugin] = PluginScan(plugin.name, failure=why, fix=fix)
                elif not plugin.entries and _takes_unlisted(rules, plugin):
                    self._scans[plugin] = scan_plugin(disk, rules, folder, plugin.name, None)
        return self._scans[plugin]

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
        root = self._usual_root(skill.tier not in ("project", "library"))  # A library's is misplaced in a project.
        target = f"{self.state.shown(self.profile.home_variable, root.label)}/{location.folder_name}"
        name = location.folder_name
        if location.file_name in CAPABILITY_FILES:
            fix = naming(target, name, lambda path: f"Add a SKILL.md, and link its folder from `{path}`.")
        else:
            fix = naming(target, name, lambda path: f"Link its folder from `{path}`.", "link")
        fix = fix.then(self._moves.clash(skill, skill.name, name))
        occupant = skill.repository.absolute(join(root.path, location.folder_name))
        if occupant in self._skill_folders and self.files.real(occupant) != skill.real_folder:
            advice = "To have one, delete either and link to the other in its place."
            fix = naming(target, name, lambda path: f"`{path}` is another copy. {advice}")
        return Verdict("not-scanned", f"{self.profile.name} does not read {place}.", fix, "elsewhere")


def _with_store_prefix(route: Route) -> Route:
    """A skill in an agent's store of plugins goes by its plugin's prefix."""
    if route.location.source.plugins_only and route.skill.plugin and route.root.kind != "plugin":
        return replace(route, plugin=route.skill.plugins[0].name)
    return route


def _in_own_folder(route: Route) -> Route:
    name = slug(route.skill.name) or route.skill.id
    path = join(posixpath.dirname(route.location.folder), name, route.location.file_name)
    return replace(route, location=replace(route.location, path=path), inner=name)


def _takes_unlisted(rules: PluginRules, plugin: Plugin) -> bool:
    if plugin.has_top_manifest and "" in rules.manifests:
        return True
    return all(each.folder in rules.manifests for each in plugin.manifests[:1])


def _folder_of(plugin: Plugin) -> str:
    return plugin.source.repository.absolute(plugin.path or "")


def _is_linked(files: Files, route: Route, folder: str) -> bool:
    inner = os.path.relpath(folder, route.plugin_folder)
    unlinked = os.path.normpath(os.path.join(files.real(route.plugin_folder), inner, route.location.file_name))
    return unlinked != route.skill.real_file


def _key_of(plugin: Plugin) -> tuple[str, str]:
    if install := plugin.source.install:
        return install.plugin, install.marketplace
    return plugin.entry_name, plugin.marketplace.name if plugin.marketplace else ""


def has_command(files: Files, route: Route, name: str) -> bool:
    return bool(route.plugin_folder) and files.is_file(os.path.join(route.plugin_folder, "commands", f"{name}.md"))
