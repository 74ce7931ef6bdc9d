"""For each agent, the install command that will really work for a skill or a plugin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from catalog_gen.agents.installer import NAME_BY_ROOT
from catalog_gen.agents.profile import Profile
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Traced
from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import Urls
from catalog_gen.model.verdict import Verdict
from catalog_gen.query.install.copy_commands import CopyCommands
from catalog_gen.query.install.plugin_commands import InstallCommand
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.text import count

_NO_LOGIN = "It works if this site needs no login."


@dataclass(frozen=True)
class InstallTab:
    agent_id: str
    agent: str
    command: InstallCommand | None
    status: str = ""  # of the skill, once that command has run
    reason: str = ""
    invoke: str = ""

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


@dataclass(frozen=True)
class Installs:
    snapshot: Traced
    outcomes: Outcomes
    urls: Urls

    @cached_property
    def _copies(self) -> CopyCommands:
        return CopyCommands(self.snapshot, self.urls)

    @cached_property
    def _profiles(self) -> list[Profile]:
        return [self.outcomes.profiles[agent.id] for agent in self.snapshot.agents]

    def of_skill(self, skill: Skill) -> InstallPanel:
        if withheld := self.snapshot.withheld.get(skill.id):
            return self._withheld(withheld)
        shipped = self.outcomes.shipped_copy(skill)
        repository = InstallCommand("From its repository", self._copies.from_repository(shipped))
        copies = [each for each in (repository, self._from_site(self._copies.from_site(shipped))) if each.text]
        tabs, displaced = [], []
        for profile in self._profiles:
            outcome = self.outcomes.of(skill, profile.id)
            command, after = outcome.command, outcome.after
            if outcome.route == "copy":
                if own := self._copies.agents_own(profile, shipped):
                    command = InstallCommand(profile.name, own)
                else:
                    command = _for_agent(profile, copies[0]) if copies else None
            if outcome.route == "export" and (upstream := self.outcomes.from_marketplace(shipped, profile.id)):
                displaced.append(replace(upstream, label=f"{profile.name}, from its repository"))
            tabs.append(InstallTab(profile.id, profile.name, command, after.status, after.reason, after.invoke))
        return InstallPanel(tabs, [*displaced, *copies])

    def of_plugin(self, plugin: Plugin) -> InstallPanel:
        if withheld := self.snapshot.withheld.get(plugin.id):
            return self._withheld(withheld)
        tabs = []
        for profile in self._profiles:
            command, verdicts = self.outcomes.of_plugin(plugin, profile.id)
            if refusal := next((verdict for verdict in verdicts if verdict.cause == "plugin"), None):
                tabs.append(InstallTab(profile.id, profile.name, None, refusal.status, refusal.reason))
            elif command:
                tabs.append(InstallTab(profile.id, profile.name, command, reason=_shortfall(verdicts)))
            else:
                reason = f"{profile.name} has no command for this plugin. See each skill's page."
                tabs.append(InstallTab(profile.id, profile.name, None, reason=reason))
        return InstallPanel(tabs, [])

    def of_collection(self, collection: Collection, folder: str) -> InstallPanel:
        """`folder` is where `Archives.index_files` publishes its skills; empty if it publishes none."""
        copy, tabs = self._from_site(self._copies.from_site_folder(folder)) if folder else None, []
        for profile in self._profiles:
            command, verdicts = self.outcomes.of_collection(collection, profile.id)
            command = command or (copy and _for_agent(profile, copy))
            reason = (
                _shortfall(verdicts) if command else f"{profile.name} has no command for these. See each skill's page."
            )
            tabs.append(InstallTab(profile.id, profile.name, command, reason=reason))
        return InstallPanel(tabs, [copy] if copy else [])

    def _withheld(self, reason: str) -> InstallPanel:
        return InstallPanel([InstallTab(each.id, each.name, None, reason=reason) for each in self._profiles], [])

    def _from_site(self, text: str) -> InstallCommand:
        return InstallCommand("From this site", text, _NO_LOGIN, needs_site_url=not self.urls.site_url)


def _shortfall(verdicts: Sequence[Verdict]) -> str:
    """The catches of installing several skills at once."""
    failing, said = [verdict for verdict in verdicts if not verdict.loads], []
    if failing:
        loading = f"{len(verdicts) - len(failing):,} of {count(len(verdicts), 'skill')}"
        said.append(f"This loads {loading}. {failing[0].reason} Each skill's page says what works for it.")
    bare = [verdict for verdict in verdicts if verdict.loads and verdict.listing == "name-only"]
    if named := sum(verdict.offered for verdict in bare):
        said.append(f"With the agent's default settings, its model gets no description for {count(named, 'skill')}.")
    if unlisted := len(bare) - named:
        said.append(f"There is no room in its model's list for {count(unlisted, 'skill')}.")
    return " ".join(said)


def _for_agent(profile: Profile, copy: InstallCommand) -> InstallCommand | None:
    known = (name for label, name in NAME_BY_ROOT.items() for root in profile.roots if root.label == label)
    name = profile.installer_name or next(known, "")
    return replace(copy, text=f"{copy.text} --agent {name}") if name else None
