"""An index cut down to one collection, for an orchestrator."""

import posixpath
from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from catalog_gen.errors import CatalogError
from catalog_gen.model.index import FindingEntry, Index
from catalog_gen.paths import folders_above
from catalog_gen.text import one_line, suggest


def require_collection(name: str, known: Collection[str]) -> None:
    if name not in known:
        remedy = suggest(name, list(map(one_line, known))) if known else "Add one under `collections` in its settings."
        raise CatalogError(f"The catalog has no collection `{one_line(name)}`. {remedy}")


def only_collection(
    index: Index, name: str, files: Mapping[str, tuple[str | None, str]], is_agents_view: bool
) -> Index:
    """`files` maps each skill's id to its repository and path, since an agent's view does not list them all."""
    collections = {each.name: each for each in index.collections}
    require_collection(name, collections)
    members = {id: files[id] for id in collections[name].skills if id in files}
    paths = set(members.values())
    index = replace(
        index,
        skills=tuple(entry for entry in index.skills if entry.id in members),
        shadowed=tuple(entry for entry in index.shadowed if entry.id in members),
        skipped=tuple(each for each in index.skipped if (each.repository, each.path) in paths),
        findings=tuple(_findings_beside(paths, index)),
        plugins=(),
        collections=(collections[name],),
        removed=(),
        exported=tuple(each for each in index.exported if each.name == name),
    )
    return index if is_agents_view else _unshadowed(index)


def _findings_beside(paths: set[tuple[str | None, str]], index: Index) -> Iterator[FindingEntry]:
    folders = {(repository, posixpath.dirname(path)) for repository, path in paths}
    for finding in index.findings:
        if any((finding.repository, folder) in folders for folder in folders_above(finding.path)):
            yield finding


def _unshadowed(index: Index) -> Index:
    """The collection chose each of its members, so none is shadowed."""
    skills = (replace(entry, shadowed_by=None) for entry in (*index.skills, *index.shadowed))
    return replace(index, skills=tuple(sorted(skills, key=lambda e: (e.priority, e.name))), shadowed=(), skipped=())
