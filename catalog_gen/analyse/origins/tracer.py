"""Decides which original a skill is a copy of, and whether it is current, outdated or edited."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gen.analyse.origins.fingerprints import Fingerprints, blob_ids, content_digest, fingerprints, metadata_of
from catalog_gen.git_urls import repository_name, web_url
from catalog_gen.model.origins import CopyOrigin, InstallRecord, Original, Sketch
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.parse.records import Records
from catalog_gen.parse.text_prints import SKETCH_SIZE, share_in_common, word_pairs

MOSTLY_THE_SAME = 0.4  # This is a share of word pairs. Unrelated skills of one name share about a tenth.
_TODAY = -1


class _Equal(NamedTuple):
    """An original, and the version of it that a copy equals."""

    is_rewritten: bool  # It equals the version only apart from its name and what installers change.
    position: int  # An index into the original's `versions`, or _TODAY.
    original: Original


class Tracer:
    def __init__(self, originals: Iterable[Original], records: Records) -> None:
        """Of originals with the same evidence, the first is chosen."""
        self._records = records
        self._named: dict[str, list[Original]] = defaultdict(list)
        self._equal: dict[str, list[_Equal]] = defaultdict(list)  # The keys are the digests of every version.
        self._order: dict[Original, int] = {}
        self._word_pairs = cache(word_pairs)
        self._traced: dict[tuple[str, InstallRecord | None], CopyOrigin | None] = {}
        for original in originals:
            self._order[original] = len(self._order)
            for name in (original.name, *original.former_names):
                self._named[name].append(original)
            for digest in original.digests:
                self._equal[digest].append(_Equal(False, _TODAY, original))
            for position, version in enumerate(original.versions):
                self._equal[version.id].append(_Equal(False, position, original))
            for position, digest in enumerate(original.content_versions, _TODAY):
                self._equal[digest].append(_Equal(True, position, original))

    def origin(self, skill: Skill, bundle: Bundle, record: InstallRecord | None) -> CopyOrigin | None:
        """Traces a skill to its original. Returns None for a skill that is not a copy."""
        key = f"{skill.name}\0{bundle.digest}", record
        if key not in self._traced:  # Most copies of a skill are the same.
            origin = self._trace(skill, bundle, record)
            self._traced[key] = origin and replace(origin, record=record)
        return self._traced[key]

    def _trace(self, skill: Skill, bundle: Bundle, record: InstallRecord | None) -> CopyOrigin | None:
        text = self._records.text_print(skill.document.data)

        def preference(original: Original) -> tuple[bool, ...]:
            return not _is_recorded(original, record), bool(original.removed_on), original.name != skill.name

        if equal := self._equals(skill, bundle, fingerprints(skill, bundle, text), text.sketch):
            best = min(equal, key=lambda each: (preference(each.original), each[:2], self._order[each.original]))
            return _origin(best.original, best.position, is_edited=False)
        names = dict.fromkeys((skill.name, record.name if record else skill.name))
        namesakes = [original for name in names for original in self._named.get(name, ())]
        shares = {original: _share(original, skill, text.sketch) for original in namesakes}
        likely = [each for each in namesakes if _is_recorded(each, record) or shares[each] >= MOSTLY_THE_SAME]
        if likely:
            original = min(likely, key=lambda each: (preference(each)[:2], -shares[each]))
            return _origin(original, self._edited_from(original, skill, bundle), is_edited=True)
        return CopyOrigin("unknown") if record and record.repository else None

    def _equals(self, skill: Skill, bundle: Bundle, prints: Fingerprints, sketch: Sketch) -> list[_Equal]:
        namesakes = self._named.get(skill.name, [])
        found = [each for digest in prints for each in self._equal.get(digest, ())]
        if len(sketch) < SKETCH_SIZE:  # Stubs from one template differ only by their names.
            found = [each for each in found if each.original in namesakes]
        return found + [_Equal(True, _TODAY, each) for each in namesakes if _only_adds_metadata(skill, bundle, each)]

    def _edited_from(self, original: Original, skill: Skill, bundle: Bundle) -> int:
        """Returns the position of the version most like the copy, by its text and then by its other files."""
        pairs, files = word_pairs(skill.document.data), blob_ids(bundle).items()

        def distance(position: int) -> tuple[int, int]:
            version = original.versions[position]
            return len(pairs ^ self._word_pairs(version.data)), len(files ^ set(version.files))

        known = [position for position, version in enumerate(original.versions) if version.data]
        position = min(known, key=distance, default=_TODAY)
        is_todays = original.content_versions[position + 1 : position + 2] == original.content_versions[:1]
        return _TODAY if is_todays else position


def _origin(original: Original, position: int, is_edited: bool) -> CopyOrigin:
    version, behind = None, 0
    if position != _TODAY:
        version, behind = original.versions[position], max(position, 1)
    # An index of an earlier release has only the name of a removed skill, so edits cannot be told.
    if original.removed_on and not (is_edited and original.versions):
        return CopyOrigin("removed", original, None, version)
    if is_edited:
        return CopyOrigin("edited", original, None, version, behind)
    return CopyOrigin("outdated" if version else "current", original, None, version, behind)


def _is_recorded(original: Original, record: InstallRecord | None) -> bool:
    """A repository on this machine has no owner in its name."""
    if not record or not record.repository:
        return False
    if web_url(original.url):
        return repository_name(original.url).lower() == record.repository.lower()
    return record.repository.lower().rpartition("/")[2] == original.repository.lower().rpartition("/")[2]


def _share(original: Original, skill: Skill, sketch: Sketch) -> float:
    if original.sketches:
        return max(share_in_common(sketch, each) for each in original.sketches)
    # All that an index of an earlier release has of a removed skill is its name.
    return float(bool(original.removed_on) or original.description == skill.facts.description)


def _only_adds_metadata(skill: Skill, bundle: Bundle, original: Original) -> bool:
    is_marked = bool(metadata_of(skill).keys() - set(original.metadata_keys))
    return is_marked and content_digest(skill, bundle, original.metadata_keys) == original.content_digest
