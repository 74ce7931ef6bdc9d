"""For each agent, the install command that will really work for a skill or a plugin."""

from dataclasses import dataclass, replace
from functools import cached_property

from catalog_gen.agents.commands import PluginAddress, is_argument
from catalog_gen.agents.installer import NAME_BY_ROOT
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.profiles import PLUGIN_AGENT, profiles_for
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import Urls
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import relative
from catalog_gen.query.copy_commands import CopyCommands
from catalog_gen.query.export_routes import ExportRoutes

_NO_LOGIN = "It works if this site needs no login."


@dataclass(frozen=True)
class InstallCommand:
    label: str
    text: str
    note: str = ""
    needs_site_url: bool = False  # the browser fills it in


@dataclass(frozen=True)
class InstallTab:
    agent_id: str
    agent: str
    command: InstallCommand | None
    status: str = ""  # of the skill, once that command has run
    reason: str = ""

    @property
    def label(self) -> tuple[str, str]:
        """The agent's name, split before the part that a phone can do without."""
        short = self.agent.removesuffix(" CLI")
        return short, self.agent[len(short) :]


@dataclass(frozen=True)
class InstallPanel:
    tabs: list[InstallTab]
    others: list[InstallCommand]  # not the first choice of any one agent

    @property
    def commands(self) -> list[InstallCommand]:
        return [*(tab.command for tab in self.tabs if tab.command), *self.others]

    @property
    def distinct(self) -> list[InstallCommand]:
        """Without those that only add `--agent` to one of `others`."""
        shared = {command.label for command in self.others}
        return [*(tab.command for tab in self.tabs if tab.command and tab.command.label not in shared), *self.others]


def plugin_command(profile: Profile, address: PluginAddress) -> InstallCommand | None:
    """None if the agent takes no plugins, or not this one."""
    forms = profile.plugin_commands
    if not forms or not (lines := forms.lines(address)):
        return None
    note = "Keep the clone: updates come from it." if forms.needs_clone(address) else ""
    return InstallCommand(profile.name, "\n".join(lines), note)


@dataclass(frozen=True)
class Installs:
    snapshot: Snapshot
    urls: Urls

    @cached_property
    def _copies(self) -> CopyCommands:
        return CopyCommands(self.snapshot, self.urls)

    @cached_property
    def _profiles(self) -> list[Profile]:
        profiles = profiles_for(self.snapshot.settings)
        return [profiles[agent.id] for agent in self.snapshot.agents]

    @cached_property
    def _shipped(self) -> dict[Skill, Skill]:
        in_plugins = [skill for skill in self.snapshot.listed if skill.plugins]
        return {self.snapshot.lead(skill): skill for skill in reversed(in_plugins)}

    def shipped_copy(self, skill: Skill) -> Skill:
        """The one to install from this skill's page: for a row, the form that a plugin ships."""
        return skill if skill.plugins else self._shipped.get(skill, skill)

    @cached_property
    def export(self) -> ExportRoutes:
        return ExportRoutes(self.snapshot)

    def of_skill(self, skill: Skill) -> InstallPanel:
        """The export comes before the skill's own routes."""
        repository = InstallCommand("From its repository", self._copies.from_repository(skill))
        copies = [each for each in (repository, self._from_site(self._copies.from_site(skill))) if each.text]
        tabs, displaced = [], []
        for profile in self._profiles:
            verdict = self.snapshot.verdicts[profile.id][skill.id]
            tab = self._own_route(profile, skill, verdict, copies)
            preferred = self.export.of_skill(skill, verdict.if_installed)
            if preferred and verdict.if_installed.loads and (command := plugin_command(profile, preferred)):
                if tab.command and tab.command.label == profile.name:
                    displaced.append(replace(tab.command, label=f"{profile.name}, from its repository"))
                reason = f"It loads once the plugin {preferred.plugin} is installed."
                if preferred.plugin in self.snapshot.collections:
                    reason += " That brings the whole collection."
                elif skill.tier == "library" and not verdict.if_installed.plugin:
                    reason += f" That brings every library skill of {skill.source.name}."
                tab = InstallTab(profile.id, profile.name, command, verdict.if_installed.status, reason)
            tabs.append(tab)
        return InstallPanel(tabs, [*displaced, *copies])

    def of_plugin(self, plugin: Plugin) -> InstallPanel:
        snapshot, tabs, preferred = self.snapshot, [], self.export.of_plugin(plugin)
        first = next((s for s in snapshot.each(snapshot.members[plugin.id]) if s.plugin == plugin), None)
        for profile in self._profiles:
            verdict = snapshot.verdicts[profile.id][first.id].if_installed if first else None
            if verdict and verdict.cause == "plugin" and not (preferred and plugin.id in snapshot.partial):
                tabs.append(InstallTab(profile.id, profile.name, None, verdict.status, verdict.reason))
                continue
            command = (preferred and plugin_command(profile, preferred)) or self._from_marketplace(profile, plugin)
            reason = "" if command else f"{profile.name} has no command for this plugin. See each skill's page."
            tabs.append(InstallTab(profile.id, profile.name, command, reason=reason))
        return InstallPanel(tabs, [])

    def of_set(self, folder: str, preferred: PluginAddress | None = None) -> InstallPanel:
        """For the skills that `Archives.index_files` publishes under that folder, and a plugin that holds them.

        `folder` is empty if it publishes none.
        """
        copy, tabs = self._from_site(self._copies.from_site_folder(folder)) if folder else None, []
        for profile in self._profiles:
            command = (preferred and plugin_command(profile, preferred)) or (copy and _for_agent(profile, copy))
            reason = "" if command else f"{profile.name} has no command for these. See each skill's page."
            tabs.append(InstallTab(profile.id, profile.name, command, reason=reason))
        return InstallPanel(tabs, [copy] if copy else [])

    def _from_site(self, text: str) -> InstallCommand:
        return InstallCommand("From this site", text, _NO_LOGIN, needs_site_url=not self.urls.site_url)

    def _own_route(self, profile: Profile, skill: Skill, verdict: Verdict, copies: list[InstallCommand]) -> InstallTab:
        """Its plugin where that brings it, or else a copy where that loads."""
        installed, copied = verdict.if_installed, verdict.as_copy or verdict.if_installed
        # The plugin that the verdict is about: of several, an earlier one may not bring the skill.
        plugin = self.snapshot.plugins.get(installed.plugin) if installed.loads else None
        if plugin and (command := self._from_marketplace(profile, plugin)):
            return InstallTab(profile.id, profile.name, command, installed.status, installed.reason)
        if not copied.loads:
            return InstallTab(profile.id, profile.name, None, copied.status, copied.reason)
        own = self._copies.agents_own(profile, skill)
        command = InstallCommand(profile.name, own) if own else _for_agent(profile, copies[0]) if copies else None
        reason = copied.reason
        if not installed.loads:
            reason = f"{installed.reason} A copy of the skill alone does load, so install that."
        elif command and copied.status == "loaded" and not copied.flaw:
            reason = "It loads once this copy is installed."  # The installer chooses the folder.
        return InstallTab(profile.id, profile.name, command, copied.status, reason)

    def _from_marketplace(self, profile: Profile, plugin: Plugin) -> InstallCommand | None:
        marketplace, folders = plugin.marketplace, profile.plugins.marketplaces if profile.plugins else ()
        entry = next((entry for folder in folders for entry in plugin.entries if entry.folder == folder), None)
        if self.snapshot.is_held(plugin):
            return None
        if not marketplace or not entry or not profile.plugin_commands or not is_argument(entry.name):
            return None
        repository, tree = marketplace.source.repository, self.snapshot.work_trees[marketplace.id]
        inner = relative(repository.absolute(marketplace.path), tree.top)
        address = PluginAddress(tree.url, tree.pin, entry.name, entry.marketplace or marketplace.name, inner)
        if tree.url and not tree.is_submodule and not (inner and repository.kind == "home"):
            return plugin_command(profile, address)
        if repository.kind == "home":  # It has been added already.
            is_its_store = profile.id == PLUGIN_AGENT
            return InstallCommand(profile.name, profile.plugin_commands.install(address)) if is_its_store else None
        command = plugin_command(
            profile, replace(address, url="", folder=marketplace.path if tree.is_submodule else inner)
        )
        return command and replace(command, note=f"Run it in a clone of {repository.name}.")


def _for_agent(profile: Profile, copy: InstallCommand) -> InstallCommand | None:
    known = (name for label, name in NAME_BY_ROOT.items() for root in profile.roots if root.label == label)
    name = profile.installer_name or next(known, "")
    return replace(copy, text=f"{copy.text} --agent {name}") if name else None
