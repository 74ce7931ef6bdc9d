"""Decides whether an agent reaches a skill through a plugin, now or once that is installed."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

from msgspec.structs import replace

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
from catalog_gen.agents.roots import ANY_PLUGIN
from catalog_gen.agents.state import AgentState
from catalog_gen.analyse.verdicts.routes import Obstacles, Route, in_own_folder
from catalog_gen.model.files import Files
from catalog_gen.model.remedies import Remedy, path_remedy
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Declaration, Install, Plugin
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import below, is_within, join, relative
from catalog_gen.text import series


class PluginScanner:
    def __init__(self, profile: Profile, catalog: Catalog, state: AgentState, obstacles: Obstacles) -> None:
        self.profile, self.state, self.files, self._obstacles = profile, state, state.files, obstacles
        self._installed: dict[str, list[tuple[int, Install, PluginScan]]] = defaultdict(list)
        self.switched_off: set[tuple[str, str]] = set()
        # These are the folders of installed plugins whose marketplace offers another version.
        self._installed_apart: dict[tuple[str, str], str] = {
            (install.plugin, install.marketplace): plugin.source.repository.show(plugin.source.path)
            for plugin in catalog.plugins.values()
            if (install := plugin.source.install) and install.agent == profile.id and install.enabled
        }
        self._scans, self._exported_scans = cache(self._scan_of), cache(self._exported_scan_of)
        self._note_installs(catalog)

    def is_switched_off(self, skill: Skill) -> bool:
        return any(_key_of(plugin) in self.switched_off for plugin in skill.plugins)

    def _note_installs(self, catalog: Catalog) -> None:
        rules = self.profile.plugins
        local = [plugin for plugin in catalog.plugins.values() if plugin.path is not None]
        for number, install in enumerate(self.state.installs):
            if not rules or install.agent != self.profile.id:
                continue
            key, folder = (install.plugin, install.marketplace), install.folder
            if not install.enabled:
                self.switched_off.add(key)
                continue
            if not any(self.files.real(plugin.folder) == folder for plugin in local):
                # The catalog shows the marketplace's copy in place of the installed one.
                folder = next((plugin.folder for plugin in local if _key_of(plugin) == key), folder)
            scan = scan_plugin(self.files, rules, folder, install.plugin, install.entry)
            if install.lacks:
                failure = f"it depends on `{install.lacks}`, which does not load"
                scan = PluginScan(scan.prefix, failure=failure, fix="Install and enable that plugin.")
            self._installed[folder].append((number, install, scan))

    def in_installed(self, skill: Skill) -> Iterator[Route | Verdict]:
        for location in skill.locations if self._installed else ():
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
                if not (miss := self._obstacles.miss(found, 1 if scan.shallow else None, root_file)):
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
        if declared := list_to_extend(self.files, rules, route.plugin_folder, scan, inner):
            if declared is scan.entry:
                where = f"the marketplace's entry for `{declared.name}`"
            else:
                where = f"`{repository.show(join(plugin, declared.folder, 'plugin.json'))}`"
            name = route.location.folder_name
            return path_remedy(f"./{inner}", name, lambda path: f"Add `{path}` to `skills` in {where}.", "list")
        tops = (join(plugin, top) for top in scan.folders)
        top = next(
            (top for top in tops if repository.absolute(top) not in self._obstacles.skill_folders),
            join(plugin, "skills"),
        )
        return self._obstacles.moves.into(top, route.skill, route.location).then(
            "Correct any `skills` list that names it."
        )

    def once_installed(self, skill: Skill, switched_off: Collection[tuple[str, str]]) -> Route | Verdict | None:
        """Returns None if the agent can install none of the skill's plugins."""
        profile, misses = self.profile, []
        rank = (len(profile.roots), len(self.state.installs))
        for plugin in skill.plugins:
            if not (scan := self._scans(plugin)):
                continue
            off = _key_of(plugin) in switched_off
            note = "The plugin is installed but switched off; it loads once enabled." if off else ""
            if not plugin.source.install and (other := self._installed_apart.get(_key_of(plugin))):
                note = f"{profile.name} has another version installed, in {other}. This one would replace it."
            for location in skill.locations:
                folder = location.source.repository.absolute(location.folder)
                if is_within(folder, plugin.folder):
                    route = Route(skill, location, ANY_PLUGIN, "", rank, None, "", scan.prefix, plugin.folder, False)
                    note = note or f"It loads once the plugin {plugin.entry_name} is installed."
                    result = self._in_plugin(replace(route, note=note, plugin_id=plugin.id), folder, scan)
                    if isinstance(result, Route):
                        return result
                    misses.append(result)
        return misses[0] if misses else None

    def _scan_of(self, plugin: Plugin) -> PluginScan | None:
        """Returns None if the agent cannot install the plugin, so that its skills would be copied one by one."""
        rules, marketplace, folder = self.profile.plugins, plugin.marketplace, plugin.folder
        if not rules or not rules.marketplaces:
            return None
        if marketplace and (entry := plugin.entry_for(rules.marketplaces)):
            found_at = below(plugin.path or "", marketplace.path) if marketplace.source is plugin.source else None
            file = join(marketplace.path, entry.folder, "marketplace.json")
            listing = self.state.listing(rules, marketplace.source.repository.absolute(file))
            failure = install_failure(self.files, listing, marketplace, folder, entry, found_at)
            return failure or scan_plugin(self.files, rules, folder, entry.name, entry)
        # Only Claude Code was seen to keep the first entry. The others are judged on a copy of the skill.
        if plugin.displaced_by and self.profile.id == PLUGIN_AGENT:
            why = f"it installs the marketplace's earlier entry named `{plugin.displaced_by}` instead"
            return PluginScan(plugin.name, failure=why, fix="Give its entry and its plugin.json another `name`.")
        if plugin.displaced_by or plugin.entries or not _takes_unlisted(rules, plugin):
            return None
        return scan_plugin(self.files, rules, folder, plugin.name, None)

    def gathered(self, skill: Skill, name: str, note: str) -> Route:
        """Returns a skill's route in a plugin that the export makes of single skills."""
        route = Route(skill, skill.location, ANY_PLUGIN, "", (len(self.profile.roots),), installed=False)
        return replace(in_own_folder(route), plugin=name, note=note)

    def exported(self, skill: Skill, plugin: Plugin, name: str, note: str) -> Route | Verdict:
        """Scans the export's copy of a whole plugin, which has that name, no links and no marketplace of its own."""
        top = plugin.folder
        inside = (at for at in skill.locations if is_within(at.source.repository.absolute(at.folder), top))
        location = next(inside, skill.location)
        route = Route(skill, location, ANY_PLUGIN, "", (len(self.profile.roots),), None, "", name, top, False, note)
        folder = location.source.repository.absolute(location.folder)
        return self._in_plugin(route, folder, self._exported_scans(plugin, name), has_links=False)

    def _exported_scan_of(self, plugin: Plugin, name: str) -> PluginScan:
        rules, top = self.profile.plugins, plugin.folder
        assert rules
        manifests = (each for folder in rules.manifests for each in plugin.manifests if each.folder == folder)
        own = next(manifests, None) or next(iter(plugin.manifests), Declaration("", name))
        if not own.folder:
            own = replace(own, skills=dotted(own.skills))
        of_entry = plugin.entries[0].skills if plugin.entries else ()
        skills = with_entrys_skills(own.skills, of_entry, self.files.is_folder(os.path.join(top, "skills")))
        written = Declaration(".claude-plugin", name, tuple(skills) or own.skills, bool(skills) or own.lists_skills)
        return scan_plugin(self.files, rules, top, name, None, written)


def _takes_unlisted(rules: PluginRules, plugin: Plugin) -> bool:
    if plugin.has_top_manifest and "" in rules.manifests:
        return True
    return all(each.folder in rules.manifests for each in plugin.manifests[:1])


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
