"""For one skill and one agent: what happens now, the install route that we offer, and what happens after it.

Every page and command prints these, and none works them out again.
"""

from collections import defaultdict
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from catalog_gen.agents.profiles import profiles_for
from catalog_gen.analyse.export_plan import can_stand_alone, why_not_alone
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Routed
from catalog_gen.model.sources import Plugin
from catalog_gen.model.verdict import Verdict
from catalog_gen.query.install.export_routes import ExportRoutes
from catalog_gen.query.install.plugin_commands import InstallCommand, marketplace_command, plugin_command


class Outcome(Struct, frozen=True):
    now: Verdict | None  # None unless the skill lies in an agent's folder, or in a plugin that this agent has enabled
    route: Literal["export", "marketplace", "copy", ""]  # empty if it is withheld, or no way of installing it loads
    after: Verdict  # in an empty project
    command: InstallCommand | None = None  # of a route by a plugin

    @property
    def first(self) -> Verdict:
        """The answer where there is room for only one."""
        return self.now or self.after


class Outcomes:
    def __init__(self, snapshot: Routed) -> None:
        self.snapshot, self.profiles = snapshot, profiles_for(snapshot.settings)
        self.export = ExportRoutes(snapshot)
        self.of = cache(self._of)
        self._marketplace_command = cache(self._command_for)
        self._export_command = cache(self._export_command_for)

    @cached_property
    def _shipped(self) -> dict[Skill, Skill]:
        offered = (skill for skill in self.snapshot.listed if skill.id not in self.snapshot.withheld)
        in_plugins = [skill for skill in offered if skill.plugins]
        return {self.snapshot.primary(skill): skill for skill in reversed(in_plugins)}

    def shipped_copy(self, skill: Skill) -> Skill:
        """The one to install from this skill's page: for a row, the form that a plugin ships."""
        return skill if skill.plugins else self._shipped.get(skill, skill)

    def _of(self, skill: Skill, agent: str) -> Outcome:
        """The first route after which it loads: the export, its own marketplace, then a copy of its folder."""
        verdict, shipped = self.snapshot.verdicts[agent][skill.id], self.shipped_copy(skill)
        now = None if verdict.once_installed else verdict
        if skill.skipped:
            return Outcome(now, "", verdict.if_installed)
        if withheld := self.snapshot.withheld.get(skill.id):
            return Outcome(now, "", replace(verdict.if_installed, reason=withheld))
        for name in self.export.holding(shipped):
            command = self._export_command(name, agent)
            if command and (after := self.snapshot.exported[agent, name][shipped.id]).loads:
                return Outcome(now, "export", after, command)
        own = self.snapshot.verdicts[agent][shipped.id]
        if command := self.from_marketplace(shipped, agent):
            return Outcome(now, "marketplace", own.if_installed, command)
        copied = _as_copy(own)
        if copied.loads and not own.if_installed.loads:
            reason = f"{own.if_installed.reason} A copy of the skill alone does load, so install that. {copied.reason}"
            copied = replace(copied, reason=reason)
        return Outcome(now, "copy" if copied.loads else "", copied)

    def from_marketplace(self, skill: Skill, agent: str) -> InstallCommand | None:
        """Returns the command for the plugin that the verdict is about.

        Of several plugins, an earlier one may not bring the skill.
        """
        installed = self.snapshot.verdicts[agent][skill.id].if_installed
        return self._marketplace_command(installed.plugin, agent) if installed.loads and installed.plugin else None

    def of_plugin(self, plugin: Plugin, agent: str) -> tuple[InstallCommand | None, list[Verdict]]:
        """The command that installs it whole, and what then becomes of each of its skills."""
        name, members = self.export.name_of(plugin), self.snapshot.members[plugin.id]
        if name and (command := self._export_command(name, agent)):
            return command, [self.snapshot.exported[agent, name][id] for id in members]
        own = (id for id in members if self.snapshot.skills[id].plugin == plugin)
        return self._marketplace_command(plugin.id, agent), [
            self.snapshot.verdicts[agent][id].if_installed for id in own
        ]

    def of_collection(self, collection: Collection, agent: str) -> tuple[InstallCommand | None, list[Verdict]]:
        """Likewise. Without a command of the export, its skills are copied."""
        snapshot = self.snapshot
        command = self._export_command(collection.name, agent) if self.export.of_collection(collection) else None
        verdicts = []
        for skill in snapshot.each(collection.skills):
            if not can_stand_alone(snapshot, skill):
                verdicts.append(
                    Verdict("not-scanned", f"`{skill.name}` is left out: {why_not_alone(snapshot, skill)}.")
                )
            elif command:
                verdicts.append(snapshot.exported[agent, collection.name][skill.id])
            else:
                verdicts.append(_as_copy(snapshot.verdicts[agent][skill.id]))
        return command, verdicts

    def loads_now(self, skill: Skill, agent: str) -> Skill | None:
        """The skill itself, or the variant that its row stands for too, such as a build for this agent."""
        forms = (skill, *self._variants.get(skill.id, ()))
        return next((form for form in forms if (now := self.of(form, agent).now) and now.loads), None)

    @cached_property
    def _variants(self) -> dict[str, list[Skill]]:
        variants = defaultdict(list)
        for skill in self.snapshot.listed:
            if primary := self.snapshot.precedence[skill.id].variant_of:
                variants[primary].append(skill)
        return variants

    def missing(self, skill: Skill) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The names of the agents that never load it, and of those that do not now but would once it is installed."""
        outcomes = [
            (agent.name, self.of(skill, agent.id))
            for agent in self.snapshot.agents
            if not self.loads_now(skill, agent.id)
        ]
        failing = [(name, outcome.after.loads) for name, outcome in outcomes if not outcome.first.loads]
        return tuple(name for name, later in failing if not later), tuple(name for name, later in failing if later)

    def _command_for(self, plugin: str, agent: str) -> InstallCommand | None:
        if plugin in self.snapshot.withheld:
            return None
        return marketplace_command(self.snapshot, self.profiles[agent], self.snapshot.plugins[plugin])

    def _export_command_for(self, name: str, agent: str) -> InstallCommand | None:
        return plugin_command(self.profiles[agent], self.export.address(name))


def _as_copy(verdict: Verdict) -> Verdict:
    """The installer chooses the folder."""
    copied = verdict.as_copy or verdict.if_installed
    if not copied.premise:
        return copied
    return replace(copied, reason=copied.reason.replace(copied.premise, "It loads once this copy is installed."))
