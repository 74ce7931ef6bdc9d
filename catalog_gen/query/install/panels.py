"""For each agent, the install command that will really work for a skill or a plugin."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from catalog_gen.agents.installer import NAME_BY_ROOT
from catalog_gen.agents.profile import FROM_DOCUMENTATION, Profile
from catalog_gen.agents.profiles import TAB_ONLY_AGENTS
from catalog_gen.analyse.installer import installer_refusal
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Traced
from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import Urls
from catalog_gen.model.verdict import Verdict
from catalog_gen.query.install.copy_commands import SITE_PLACEHOLDER, CopyCommands
from catalog_gen.query.install.export_copies import ExportCopies
from catalog_gen.query.install.plugin_commands import InstallCommand
from catalog_gen.query.outcomes import Outcomes
from catalog_gen.text import count, series, slug

_NO_LOGIN = "It works if this site needs no login."


@dataclass(frozen=True)
class InstallTab:
    agent_id: str
    agent: str
    command: InstallCommand | None
    status: str = ""  # This is the skill's status once the command has run.
    reason: str = ""
    invoke: str = ""

    @property
    def label(self) -> tuple[str, str]:
        """Splits the agent's name before the part that a phone can do without."""
        short = self.agent.removesuffix(" CLI")
        return short, self.agent[len(short) :]


@dataclass(frozen=True)
class InstallPanel:
    tabs: list[InstallTab]
    others: list[InstallCommand]  # These are no single agent's first choice.

    @property
    def commands(self) -> list[InstallCommand]:
        return [*(tab.command for tab in self.tabs if tab.command), *self.others]

    @property
    def distinct(self) -> list[InstallCommand]:
        """Returns the commands, without those that only add `--agent` to one of `others`."""
        shared = {command.label for command in self.others}
        return [*(tab.command for tab in self.tabs if tab.command and tab.command.label not in shared), *self.others]


@dataclass(frozen=True)
class Committing:
    """These commands give a repository its own copy of a collection, which is all that a cloud agent sees."""

    add: InstallCommand
    check: InstallCommand


@dataclass(frozen=True)
class Installs:
    snapshot: Traced
    outcomes: Outcomes
    urls: Urls

    @cached_property
    def _copies(self) -> CopyCommands:
        return CopyCommands(self.snapshot, self.urls)

    @cached_property
    def exported(self) -> ExportCopies:
        return ExportCopies(self.snapshot)

    @cached_property
    def _profiles(self) -> list[Profile]:
        return [self.outcomes.profiles[agent.id] for agent in self.snapshot.agents]

    @cached_property
    def _unjudged(self) -> list[Profile]:
        """These agents have a tab and no verdicts."""
        ids = TAB_ONLY_AGENTS if self.snapshot.settings.agents is None else ()
        judged = {agent.id for agent in self.snapshot.agents}
        return [self.outcomes.profiles[id] for id in ids if id not in judged]

    def of_skill(self, skill: Skill) -> InstallPanel:
        if withheld := self.snapshot.withheld.get(skill.id):
            return self._withheld(withheld)
        shipped = self.outcomes.shipped_copy(skill)
        exported = _from_export(self.exported.of_skill(shipped))
        repository = InstallCommand("From its repository", self._copies.from_repository(shipped))
        site = self._from_site(self._copies.from_site(shipped), [shipped])
        copies = [each for each in (exported, repository, site) if each.text]
        tabs, displaced = [], []
        for profile in self._profiles:
            outcome = self.outcomes.of(skill, profile.id)
            command, after, reason = outcome.command, outcome.after, outcome.after.reason
            if outcome.route == "copy":
                if not exported.text and (own := self._copies.agents_own(profile, shipped)):
                    command = InstallCommand(profile.name, own)
                else:
                    command = _for_agent(profile, copies[0]) if copies else None
            if after.loads and not command:
                reason = f"{reason} {self._why_no_command(profile, shipped)}".strip()
            if outcome.route == "export" and (upstream := self.outcomes.from_marketplace(shipped, profile.id)):
                displaced.append(replace(upstream, label=f"{profile.name}, from its repository"))
            tabs.append(_tab(profile, command, reason, after.status, after.invoke))
        for profile in self._unjudged:
            if skipped := _reserved_name_note(profile, [shipped]):
                tabs.append(_tab(profile, None, skipped))
            else:
                command = _for_agent(profile, copies[0]) if copies else None
                tabs.append(_tab(profile, command, "" if command else self._why_no_command(profile, shipped)))
        return InstallPanel(tabs, [*displaced, *copies])

    def _why_no_command(self, profile: Profile, skill: Skill) -> str:
        if refusal := installer_refusal(skill, self.snapshot.bundles[skill.id]):
            return f"There is no command, since `npx skills` cannot install it: {refusal.problem}. {refusal.remedy}"
        if not _installer_name(profile):
            return f"There is no command, since `npx skills` does not know {profile.name}. Copy the skill's folder."
        return "There is no command, since neither a repository nor this site offers it."

    def of_plugin(self, plugin: Plugin) -> InstallPanel:
        if withheld := self.snapshot.withheld.get(plugin.id):
            return self._withheld(withheld)
        tabs, name = [], self.outcomes.export.name_of(plugin)
        copy = _from_export(self.exported.of_plugin(plugin, name) if name else "")
        for profile in self._profiles:
            command, verdicts = self.outcomes.of_plugin(plugin, profile.id)
            if copy.text and not command:
                tabs.append(self._copy_tab(profile, plugin, copy))
            elif refusal := next((verdict for verdict in verdicts if verdict.cause == "plugin"), None):
                tabs.append(_tab(profile, None, refusal.reason, refusal.status))
            elif command:
                tabs.append(_tab(profile, command, _caveats(verdicts)))
            else:
                tabs.append(_tab(profile, None, _no_command(profile, "this plugin")))
        tabs += [self._copy_tab(profile, plugin, copy) for profile in self._unjudged]
        return InstallPanel(tabs, [])

    def _copy_tab(self, profile: Profile, plugin: Plugin, copy: InstallCommand) -> InstallTab:
        """Makes the tab of an agent that cannot install the plugin, but can take its skills."""
        if not copy.text or not (command := _for_agent(profile, copy)):
            return _tab(profile, None, _no_command(profile, "this plugin"))
        members = self.snapshot.each(self.snapshot.members[plugin.id])
        skills = list(filter(self.exported.takes, members))
        notes = ["It copies the skills, and nothing else of the plugin."]
        if refused := [f"`{skill.name}`" for skill in members if not self.exported.takes(skill)]:
            notes.append(f"`npx skills` cannot install {series(refused, 5)}.")
        if profile in self._unjudged:
            notes.append(_reserved_name_note(profile, skills))
        else:
            verdicts = (self.snapshot.verdicts[profile.id][skill.id] for skill in skills)
            notes.append(_caveats([verdict.as_copy or verdict.if_installed for verdict in verdicts]))
        return _tab(profile, command, " ".join(notes).strip())

    def of_collection(self, collection: Collection, folder: str) -> InstallPanel:
        """`folder` is where `Archives.index_files` publishes its skills; empty if it publishes none."""
        copies, tabs = self._collection_copies(collection, folder), []
        for profile in (*self._profiles, *self._unjudged):
            if profile in self._unjudged:
                command, caveats = None, _reserved_name_note(profile, self.snapshot.each(collection.skills))
            else:
                command, verdicts = self.outcomes.of_collection(collection, profile.id)
                caveats = _caveats(verdicts)
            command = command or (_for_agent(profile, copies[0]) if copies else None)
            tabs.append(_tab(profile, command, caveats if command else _no_command(profile, "these")))
        return InstallPanel(tabs, copies)

    def to_commit(self, collection: Collection, folder: str) -> Committing | None:
        copies = self._collection_copies(collection, folder)
        if not copies:
            return None
        add = replace(copies[0], text=f"{copies[0].text} --agent {' '.join(NAME_BY_ROOT.values())} -y")
        site = self.urls.site_url.rstrip("/") or SITE_PLACEHOLDER
        check = shlex.join(["catalog-gen", "status", "--catalog", site, "--fail-on", "outdated,removed"])
        return Committing(add, InstallCommand("Check", check, needs_site_url=not self.urls.site_url))

    def _collection_copies(self, collection: Collection, folder: str) -> list[InstallCommand]:
        exported = self.exported.of_collection(collection) if self.outcomes.export.of_collection(collection) else ""
        served = self._copies.from_site_folder(folder) if folder else ""
        copies = _from_export(exported), self._from_site(served, self.snapshot.each(collection.skills))
        return [each for each in copies if each.text]

    def _withheld(self, reason: str) -> InstallPanel:
        return InstallPanel([_tab(each, None, reason) for each in (*self._profiles, *self._unjudged)], [])

    def _from_site(self, text: str, skills: Sequence[Skill]) -> InstallCommand:
        files = (file for skill in skills for file in self.snapshot.bundles[skill.id].files)
        note = _NO_LOGIN
        if scripts := sum(file.executable for file in files):
            note += f" It loses executable bits, so run chmod +x on {count(scripts, 'script')} afterwards."
        return InstallCommand("From this site", text, note, needs_site_url=not self.urls.site_url)


def _tab(
    profile: Profile, command: InstallCommand | None, reason: str, status: str = "", invoke: str = ""
) -> InstallTab:
    if command and profile.basis == FROM_DOCUMENTATION:
        reason = f"{reason} This comes from {profile.name}'s documentation, and was not tried in it.".strip()
    return InstallTab(profile.id, profile.name, command, status, reason, invoke)


def _from_export(text: str) -> InstallCommand:
    return InstallCommand("From the exported branch", text, "It uses your git credentials.")


def _no_command(profile: Profile, what: str) -> str:
    return f"{profile.name} has no command for {what}. See each skill's page."


def _reserved_name_note(profile: Profile, skills: Sequence[Skill]) -> str:
    """The installer names each folder after its skill."""
    names = [f"`{name}`" for skill in skills if (name := slug(skill.name)) in profile.reserved]
    return f"By its documentation and source, {profile.name} skips a folder named {series(names)}." if names else ""


def _caveats(verdicts: Sequence[Verdict]) -> str:
    """Says what will not work after installing several skills at once."""
    failing, notes = [verdict for verdict in verdicts if not verdict.loads], []
    if failing:
        loading = f"{len(verdicts) - len(failing):,} of {count(len(verdicts), 'skill')}"
        notes.append(f"This loads {loading}. {failing[0].reason} Each skill's page says what works for it.")
    bare = [verdict for verdict in verdicts if verdict.loads and verdict.listing == "name-only"]
    if named := sum(verdict.offered for verdict in bare):
        notes.append(f"With the agent's default settings, its model gets no description for {count(named, 'skill')}.")
    if unlisted := len(bare) - named:
        notes.append(f"There is no room in its model's list for {count(unlisted, 'skill')}.")
    return " ".join(notes)


def _installer_name(profile: Profile) -> str:
    known = (name for label, name in NAME_BY_ROOT.items() for root in profile.roots if root.label == label)
    return profile.installer_name or next(known, "")


def _for_agent(profile: Profile, copy: InstallCommand) -> InstallCommand | None:
    name = _installer_name(profile)
    return replace(copy, text=f"{copy.text} --agent {name}") if name else None
