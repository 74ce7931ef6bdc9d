"""Where the published export has a skill, a plugin or a collection."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from catalog_gen.agents.commands import PluginAddress
from catalog_gen.analyse.export_plan import can_stand_alone
from catalog_gen.model.export import ExportedPlugin
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Routed
from catalog_gen.model.sources import Plugin


@dataclass(frozen=True)
class ExportRoutes:
    """There are routes only if `export` is set and the catalog's repository has a URL."""

    snapshot: Routed

    @cached_property
    def _plugins(self) -> dict[str, ExportedPlugin]:
        export = self.snapshot.export
        return {plugin.name: plugin for plugin in export.plugins} if export and export.url else {}

    @cached_property
    def _by_skill(self) -> dict[str, list[ExportedPlugin]]:
        by_skill = defaultdict(list)
        for plugin in sorted(self._plugins.values(), key=lambda plugin: plugin.kind == "collection"):
            for id in plugin.skills:
                by_skill[id].append(plugin)
        return by_skill

    @cached_property
    def _by_subject(self) -> dict[str, str]:
        return {each.subject: name for name, each in self._plugins.items() if each.kind in ("plugin", "picked")}

    def address(self, name: str) -> PluginAddress:
        export = self.snapshot.export
        assert export
        return PluginAddress(export.url, export.branch, name, export.name)

    def name_of(self, plugin: Plugin) -> str:
        return self._by_subject.get(plugin.id, "")

    def of_collection(self, collection: Collection) -> PluginAddress | None:
        has_any = any(can_stand_alone(self.snapshot, skill) for skill in self.snapshot.each(collection.skills))
        return self.address(collection.name) if has_any and collection.name in self._plugins else None

    def plugins_with(self, skill: Skill) -> list[str]:
        """Returns the plugins to offer for a skill. A collection is offered only where nothing else is approved."""
        snapshot, plugins = self.snapshot, self._by_skill.get(skill.id, ())
        if not plugins:
            return []
        is_only_way = snapshot.is_restricted(skill) or (snapshot.settings.export and snapshot.settings.export.only)
        offered = (each for each in plugins if each.kind != "collection" or is_only_way)
        return [each.name for each in offered if each.kind == "plugin" or can_stand_alone(snapshot, skill)]
