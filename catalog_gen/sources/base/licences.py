"""Lists the licence files that an export carries, for a review to compare."""

from catalog_gen.model.export import Export
from catalog_gen.model.review import Licences
from catalog_gen.model.snapshot import Catalog
from catalog_gen.paths import join
from catalog_gen.sources.export import ExportReader
from catalog_gen.text import printable


def licences_of(snapshot: Catalog, export: Export, reader: ExportReader) -> Licences:
    """Returns the licence files above each exported plugin. They ship with it, but are in no reviewed folder."""
    found: dict[str, dict[str, bytes]] = {}
    for exported in export.plugins:
        parts = [(skill.source, skill.real_folder) for skill in snapshot.each(exported.skills)]
        if plugin := snapshot.plugins.get(exported.subject) if exported.kind == "plugin" else None:
            parts = [(plugin.source, reader.folder(plugin))]
        found[exported.name] = {
            # A checkout may have converted the line ends.
            printable(join(source.repository.name, path)): data.replace(b"\r\n", b"\n")
            for source, folder in parts
            for path, data in reader.licences_above(source, folder)
        }
    return found
