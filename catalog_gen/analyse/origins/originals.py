"""Describes each original by what its copies can be recognised by."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from catalog_gen.analyse.origins.fingerprints import (
    blob_ids,
    content_digest,
    content_version,
    copy_digest,
    metadata_keys,
)
from catalog_gen.model.history import Former, Version
from catalog_gen.model.index import RemovedEntry, SkillEntry
from catalog_gen.model.origins import Original, Sketch, TextPrint
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.parse.records import Records
from catalog_gen.parse.text_prints import share_in_common, sketch_from_text

INSTALLED_TIERS = ("managed", "project", "global")
_MUCH_ALIKE = 0.8  # A version this like another needs no sketch of its own.


def original_here(records: Records, skill: Skill, bundle: Bundle, versions: tuple[Version, ...], url: str) -> Original:
    today = records.text_print(skill.document.data)
    prints = [records.text_print(version.data) if version.data else None for version in versions]
    keys = metadata_keys(skill)
    return Original(
        name=skill.name,
        id=skill.id,
        repository=skill.repository.name,
        url=url,
        former_names=_former_names(skill.name, prints),
        digests=(bundle.digest, copy_digest(skill, bundle)),
        content_digest=content_digest(skill, bundle, keys),
        metadata_keys=keys,
        versions=versions,
        content_versions=(content_version(today, blob_ids(bundle)), *_content_versions(versions, prints)),
        sketches=_sketches([today, *prints]),
    )


def removed_original(
    records: Records, former: Former, versions: tuple[Version, ...], repository: str, url: str
) -> Original:
    prints = [records.text_print(version.data) if version.data else None for version in versions]
    return Original(
        name=former.name,
        repository=repository,
        url=url,
        removed_on=former.date,
        former_names=_former_names(former.name, prints),
        versions=versions,
        content_versions=("", *_content_versions(versions, prints)),
        sketches=_sketches(prints),
    )


def original_elsewhere(entry: SkillEntry | RemovedEntry) -> Original:
    """Makes an original from an entry of a published catalog."""
    original = Original(
        name=entry.name,
        repository=entry.repository or "",
        url=entry.repository_url or "",
        former_names=entry.former_names,
        versions=tuple(map(Version, entry.versions)),
        content_versions=entry.content_versions,
        sketches=tuple(map(sketch_from_text, entry.sketches)),
    )
    if isinstance(entry, RemovedEntry):
        return replace(original, removed_on=entry.date)
    return replace(
        original,
        id=entry.id,
        description="" if entry.sketches else entry.description,  # An earlier release's index has no sketches.
        digests=tuple(filter(None, (entry.digest, entry.copy_digest))),
        content_digest=entry.content_digest or "",
        metadata_keys=entry.metadata_keys,
    )


def originals_elsewhere(entries: Iterable[SkillEntry], removed: Iterable[RemovedEntry]) -> list[Original]:
    """In the index of an earlier release, only its tier shows that a skill is an original."""
    published = (e for e in entries if e.content_versions or (e.source not in INSTALLED_TIERS and not e.origin))
    return [*map(original_elsewhere, published), *map(original_elsewhere, removed)]


def _former_names(name: str, prints: Iterable[TextPrint | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.name for each in prints if each and each.name not in ("", name)))


def _content_versions(versions: Sequence[Version], prints: Sequence[TextPrint | None]) -> Iterator[str]:
    for version, text in zip(versions, prints, strict=True):
        yield content_version(text, dict(version.files)) if text else ""


def _sketches(prints: Iterable[TextPrint | None]) -> tuple[Sketch, ...]:
    kept: list[Sketch] = []
    for each in filter(None, prints):
        if all(share_in_common(each.sketch, other) < _MUCH_ALIKE for other in kept):
            kept.append(each.sketch)
    return tuple(kept)
