"""An index cut down to one collection, for an orchestrator."""

import posixpath
from collections.abc import Collection

from msgspec.structs import replace

from catalog_gen.errors import CatalogError
from catalog_gen.model.index import Index
from catalog_gen.text import one_line, suggest


def require_collection(name: str, known: Collection[str]) -> None:
    if name not in known:
        remedy = suggest(name, list(map(one_line, known))) if known else "Add one under `collections` in its settings."
        raise CatalogError(f"The catalog has no collection `{one_line(name)}`. {remedy}")


def only_collection(whole: Index, name: str, seen: Index | None = None) -> Index:
    """`seen` is the same index as one agent sees it. Without it no member is shadowed: the collection chose each."""
    collections = {each.name: each for each in whole.collections}
    require_collection(name, collections)
    ids = set(collections[name].skills)
    members = [entry for entry in (*whole.skills, *whole.shadowed) if entry.id in ids]
    files = {(entry.repository, entry.path) for entry in members}
    folders = {(repository, posixpath.dirname(path)) for repository, path in files}
    if seen:
        skills = [entry for entry in seen.skills if entry.id in ids]
    else:
        skills = sorted((replace(e, shadowed_by=None) for e in members), key=lambda e: (e.priority, e.name))
    return replace(
        whole,
        skills=tuple(skills),
        shadowed=tuple(entry for entry in seen.shadowed if entry.id in ids) if seen else (),
        skipped=tuple(each for each in seen.skipped if (each.repository, each.path) in files) if seen else (),
        findings=tuple(
            finding
            for finding in whole.findings
            if any((finding.repository, folder) in folders for folder in _folders_above(finding.path))
        ),
        plugins=(),
        collections=(collections[name],),
        removed=(),
        exported=tuple(each for each in whole.exported if each.name == name),
    )


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts))]
