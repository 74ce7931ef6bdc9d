"""Finds where skills and plugins can be installed from, and each agent's verdicts on the export."""

import os
from collections.abc import Container

from msgspec.structs import replace

from catalog_gen.model.export import Export
from catalog_gen.model.snapshot import Catalog, Judged, Routed, fields_of
from catalog_gen.model.sources import Repository, WorkTree
from catalog_gen.sources.export import ExportReader
from catalog_gen.sources.history.provenance import Histories
from catalog_gen.stages.judges import Judges


def route(judged: Judged, export: Export | None, histories: Histories, judges: Judges, among: Container[str]) -> Routed:
    """Adds the install routes. An exported plugin is judged only if one of its skills is `among` these ids."""
    plugins = export.plugins if export else ()
    wanted = [plugin for plugin in plugins if not plugin.skills or any(id in among for id in plugin.skills)]
    agents = [agent for agent in judged.verdicts if judges.profiles[agent].plugin_commands]
    return Routed(
        **fields_of(Judged, judged),
        work_trees=_work_trees(judged, histories),
        export=export,
        exported={(agent, each.name): judges.in_export(judged, agent, each) for agent in agents for each in wanted},
    )


def offered_export(plan: Export, base: str, reader: ExportReader) -> Export:
    """Returns the export as the site offers it: at the address of `base`'s repository.

    Plugins that `export` would refuse are left out.
    """
    own = Repository(".", "", os.path.realpath(base))
    kept = (p for p in plan.plugins if p.kind != "plugin" or not reader.refusal(reader.catalog.plugins[p.subject]))
    return replace(plan, url=reader.histories.work_tree(own, "").url, plugins=tuple(kept))


def _work_trees(catalog: Catalog, histories: Histories) -> dict[str, WorkTree]:
    places = [(source.id, source.repository, source.path) for source in catalog.sources.values()]
    places += [(each.id, each.source.repository, each.path) for each in catalog.marketplaces.values()]
    places += [(id, p.source.repository, p.path) for id, p in catalog.plugins.items() if p.path is not None]
    return {id: histories.work_tree(repository, path) for id, repository, path in places}
