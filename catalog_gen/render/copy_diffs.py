"""What an outdated copy is missing, and what a team changed in an edited one."""

from functools import cache
from typing import NamedTuple

import yaml

from catalog_gen.analyse.origins.fingerprints import PROVENANCE_KEY, blob_ids, kept_files
from catalog_gen.model.history import Version
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.parse.decode import decode
from catalog_gen.parse.frontmatter.document import parse_document
from catalog_gen.render.diff import Diff, Files, compare_texts


class _Side(NamedTuple):
    data: bytes  # the skill's own file, masked
    files: Files


def compared_with(snapshot: Snapshot, copy: Skill) -> Skill | None:
    """Returns the skill to compare a copy with: its original, or else the commonest of similar skills.

    Copies of a removed skill have neither.
    """
    origin = snapshot.origins.get(copy.id)
    return snapshot.skills.get(origin.id if origin and origin.original else snapshot.copy_of.get(copy.id, ""))


class CopyDiffs:
    """Copies that are the same get the same object, which is worked out once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._sides: dict[str, _Side] = {}  # by a bundle's digest
        self._compare = cache(compare_texts)
        self._text = cache(_text)

    def of(self, copy: Skill) -> Diff | None:
        """Returns a copy's diff, or None where there is nothing to compare it with, or no need to."""
        snapshot, origin = self._snapshot, self._snapshot.origins.get(copy.id)
        original = compared_with(snapshot, copy)
        version = origin.version if origin and origin.version and origin.version.id in snapshot.version_texts else None
        if origin and origin.status == "current":
            return None
        if origin and origin.status == "outdated" and original:
            # The version's text has none of the rewriting that an installer did to the copy.
            old, new = self._side(copy), self._side(original)
            old = old._replace(data=snapshot.version_texts[version.id]) if version else old
        elif origin and origin.status == "edited" and version:
            old, new = self._earlier(version, original), self._side(copy)
        elif original:
            old, new = self._side(original), self._side(copy)
        else:
            return None
        record = snapshot.install_records.get(copy.id)
        is_rewritten = bool(record and record.installer == "gh" and not (origin and origin.status == "outdated"))
        return self._compare(
            self._text(old.data, is_rewritten), self._text(new.data, is_rewritten), old.files, new.files
        )

    def _side(self, skill: Skill) -> _Side:
        bundle = self._snapshot.bundles[skill.id]
        if bundle.digest not in self._sides:
            blobs = kept_files(blob_ids(bundle))
            kept = (file for file in bundle.files if file.path in blobs)
            files = tuple((f.path, blobs[f.path], f.shown if f.is_text else None) for f in kept)
            self._sides[bundle.digest] = _Side(skill.document.shown, files)
        return self._sides[bundle.digest]

    def _earlier(self, version: Version, original: Skill | None) -> _Side:
        """An earlier version has only those bundled files that have not changed since."""
        today = {blob: data for _, blob, data in self._side(original).files} if original else {}
        files = tuple((path, blob, today.get(blob)) for path, blob in kept_files(dict(version.files)).items())
        return _Side(self._snapshot.version_texts[version.id], files)


def _text(data: bytes, is_rewritten: bool) -> str:
    """`gh skill` writes the frontmatter anew, so then both sides are spelled one way, without what it adds."""
    if not is_rewritten:
        return decode(data)[0]
    document = parse_document(data)
    fields = {key: field.value for key, field in document.fields.items()}
    if isinstance(metadata := fields.get("metadata"), dict):
        fields["metadata"] = {key: value for key, value in metadata.items() if not PROVENANCE_KEY.fullmatch(key)}
    header = yaml.safe_dump({key: value for key, value in fields.items() if value}, allow_unicode=True, width=10_000)
    return f"---\n{header}---\n" + document.body.strip("\n")
