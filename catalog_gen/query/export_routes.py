"""Where the published export has a skill, a plugin or a collection."""

from dataclasses import dataclass
from functools import cached_property

from catalog_gen.agents.commands import PluginAddress
from catalog_gen.analyse.export_plan import can_stand_alone
from catalog_gen.model.settings import ExportSettings
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Collection, Snapshot
from catalog_gen.model.sources import Plugin
from catalog_gen.model.verdict import Verdict


@dataclass(frozen=True)
class ExportRoutes:
    """Each answer is None unless `export` is set, and the catalog's repository has a URL."""

    snapshot: Snapshot

    @cached_property
    def _addresses(self) -> dict[tuple[str, str], PluginAddress]:
        export = self.snapshot.export
        if not export or not export.url:
            return {}
        return {
            (p.kind, p.subject): PluginAddress(export.url, export.branch, p.name, export.name) for p in export.plugins
        }

    def of_plugin(self, plugin: Plugin) -> PluginAddress | None:
        return self._addresses.get(("plugin", plugin.id)) or self._addresses.get(("picked", plugin.id))

    def of_collection(self, collection: Collection) -> PluginAddress | None:
        has_any = any(can_stand_alone(self.snapshot, skill) for skill in self.snapshot.each(collection.skills))
        return self._addresses.get(("collection", collection.name)) if has_any else None

    def of_skill(self, skill: Skill, installed: Verdict) -> PluginAddress | None:
        """The plugin that an agent's verdict is about, its source's library, or else a collection that has it."""
        if address := self._with_its_own(skill, installed):
            return address
        is_only_way = self.snapshot.is_held(skill) or (self.snapshot.settings.export or ExportSettings()).only
        names = (
            self.snapshot.collected.get(skill.id, ()) if is_only_way and can_stand_alone(self.snapshot, skill) else ()
        )
        return next(filter(None, (self._addresses.get(("collection", name)) for name in names)), None)

    def _with_its_own(self, skill: Skill, installed: Verdict) -> PluginAddress | None:
        if installed.plugin:
            return self.of_plugin(self.snapshot.plugins[installed.plugin])
        address = self._addresses.get(("library", skill.source.id))
        if not address or skill.tier != "library" or self.snapshot.precedence[skill.id].shadowed_by:
            return None
        return address if can_stand_alone(self.snapshot, skill) else None
