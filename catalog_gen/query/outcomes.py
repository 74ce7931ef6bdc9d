"""Works out what an agent does with a skill now, how to install it, and what the agent does afterwards.

Every page and command prints these outcomes, and none works them out again.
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
    now: Verdict | None  # It is None unless the skill is in an agent's folder or an enabled plugin.
    route: Literal["export", "marketplace", "copy", ""]  # It is empty if the skill is withheld, or loads by no route.
    after: Verdict  # This supposes an install into an empty project.
    command: InstallCommand | None = None  # Only a route through a plugin has one.

    @property
    def first(self) -> Verdict:
        """This is the verdict to show where there is room for only one."""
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
        """Returns the copy to install from this skill's page. For a primary copy, that is one in a plugin."""
        return skill if skill.plugins else self._shipped.get(skill, skill)

    def _of(self, skill: Skill, agent: str) -> Outcome:
        """Picks the first route after which the skill loads: the export, its marketplace, or a copy of its folder."""
        verdict, shipped = self.snapshot.verdicts[agent][skill.id], self.shipped_copy(skill)
        now = None if verdict.once_installed else verdict
        if skill.skipped:
            return Outcome(now, "", verdict.if_installed)
        if withheld := self.snapshot.withheld.get(skill.id):
            return Outcome(now, "", replace(verdict.if_installed, reason=withheld))
        for name in self.export.plugins_with(shipped):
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
        """Returns the command that installs the whole plugin, and the verdict on each of its skills afterwards."""
        name, members = self.export.name_of(plugin), self.snapshot.members[plugin.id]
        if name and (command := self._export_command(name, agent)):
            return command, [self.snapshot.exported[agent, name][id] for id in members]
        own = (id for id in members if self.snapshot.skills[id].plugin == plugin)
        verdicts = [self.snapshot.verdicts[agent][id].if_installed for id in own]
        return self._marketplace_command(plugin.id, agent), verdicts

    def of_collection(self, collection: Collection, agent: str) -> tuple[InstallCommand | None, list[Verdict]]:
        """Does the same for a collection. If the export has no command for it, its skills are copied."""
        snapshot = self.snapshot
        command = self._export_command(collection.name, agent) if self.export.of_collection(collection) else None
        verdicts = []
        for skill in snapshot.each(collection.skills):
            if not can_stand_alone(snapshot, skill):
                reason = f"`{skill.name}` is left out: {why_not_alone(snapshot, skill)}."
                verdicts.append(Verdict("not-scanned", reason))
            elif command:
                verdicts.append(snapshot.exported[agent, collection.name][skill.id])
            else:
                verdicts.append(_as_copy(snapshot.verdicts[agent][skill.id]))
        return command, verdicts

    def loads_now(self, skill: Skill, agent: str) -> Skill | None:
        """Returns the skill if the agent loads it now, or else a variant that it loads, such as a build for it."""
        copies = (skill, *self._variants.get(skill.id, ()))
        return next((copy for copy in copies if (now := self.of(copy, agent).now) and now.loads), None)

    @cached_property
    def _variants(self) -> dict[str, list[Skill]]:
        variants = defaultdict(list)
        for skill in self.snapshot.listed:
            if primary := self.snapshot.precedence[skill.id].variant_of:
                variants[primary].append(skill)
        return variants

    def missing(self, skill: Skill) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Returns the names of the agents that never load the skill, and of those that would once it is installed."""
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
