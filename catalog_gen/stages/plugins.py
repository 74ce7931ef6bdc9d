"""Reads what plugins and marketplaces hold besides skills."""

from catalog_gen.agents.context_cost import cost_of_skill
from catalog_gen.analyse.plugin_files import borrowed_folders, plugin_files_used
from catalog_gen.memo import Memo
from catalog_gen.model.components import Component, PluginFolder
from catalog_gen.model.skills import Bundle
from catalog_gen.model.snapshot import Catalog
from catalog_gen.model.sources import Plugin
from catalog_gen.sources.plugins.components import ComponentReader
from catalog_gen.sources.plugins.folders import manifests_of, plugin_folders
from catalog_gen.sources.reader import Reader


def components_of(catalog: Catalog, plugin: Plugin, reader: ComponentReader) -> tuple[Component, ...]:
    skills = (
        Component(kind="skill", name=skill.name, path=skill.path, cost=cost_of_skill(skill), skill=skill.id)
        for skill in catalog.each(catalog.members[plugin.id])
    )
    return *skills, *(() if plugin.id in catalog.partial else reader.read(plugin))


def read_folders(catalog: Catalog, reader: Reader, memo: Memo) -> dict[str, PluginFolder]:
    disk, borrowed = reader.disk, {}
    for id in catalog.partial & catalog.plugins.keys():
        plugin, skills = catalog.plugins[id], catalog.each(catalog.members[id])
        used = [path for s in skills for path in memo(plugin_files_used, s, reader.bundle(s), disk)]
        borrowed[id] = borrowed_folders(used, plugin, disk)
    return plugin_folders(catalog, borrowed, disk, reader.folder)


def read_manifests(catalog: Catalog, reader: Reader) -> dict[str, Bundle]:
    """Reads the marketplaces' manifests. One that lists something that the catalog leaves out is not published."""
    return {
        id: Bundle((), "", ()) if id in catalog.partial else manifests_of(each, reader.disk, reader.folder)
        for id, each in catalog.marketplaces.items()
    }


def emptied_plugins(catalog: Catalog, reader: Reader, memo: Memo) -> set[str]:
    """Returns the ids of the plugins that install nothing, since their files are excluded or private."""
    components = ComponentReader(reader.disk, memo)
    skill_less = (
        plugin for id, plugin in catalog.plugins.items() if plugin.path is not None and not catalog.members[id]
    )
    empty = [plugin.id for plugin in skill_less if not components_of(catalog, plugin, components)]
    folders = read_folders(catalog, reader, memo) if empty else {}
    return {id for id in empty if folders[id].bundle.excluded}
