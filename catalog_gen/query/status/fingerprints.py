"""Recognises a copy of a skill, whatever a checkout or an installer has done to it."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from catalog_gen.model.export import LOOKUP
from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.texts import Value
from catalog_gen.model.versions import version_of
from catalog_gen.parse.frontmatter.document import unmasked
from catalog_gen.sources.bundle import content_of, digest_of

_NOT_COPIED = "metadata.json"  # by `npx skills`, from a repository
# What installers, editors and file managers leave, besides what no bundle holds.
_LITTER = re.compile(
    r"(^|/)(\.?skills?-lock\.json|\.(open)?skills?\.json|\.?_meta\.json|\.clawd?hub/.*|__MACOSX/.*|\._[^/]*)$"
    r"|(\.pyc|\.sw[op]|~|:Zone\.Identifier)$"
)
# What an agent adds to an installed plugin, and what says only where the export came from or is published.
_BESIDE_PLUGIN = re.compile(
    r"(^|/)(\.git/|node_modules/|__pycache__/|\.DS_Store$|\.gitattributes$)"
    r"|^(\.in_use|\.orphaned_at|licenses/|PROVENANCE\.json$|\.codex-plugin/(?!plugin\.json$).)"
    rf"|^skills/{LOOKUP}/SKILL\.md$"
)
_PROVENANCE_KEY = re.compile(r"github-.*|local-path")  # `gh skill install` overwrites these
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")


class Fingerprints(NamedTuple):
    digests: frozenset[str]
    versions: frozenset[str]


def copy_digest(skill: Skill, bundle: Bundle) -> str:
    """The digest of what any copy has in common with it."""
    return digest_of(skill, _copied(bundle))


def _copied(bundle: Bundle) -> dict[str, str]:
    files = (file for file in bundle.files if file.name != _NOT_COPIED and not _LITTER.search(file.path))
    return {file.path: _unix_digest(file) for file in files}


def metadata_of(skill: Skill) -> dict[str, Value]:
    field = skill.document.fields.get("metadata")
    return field.value if field and isinstance(field.value, dict) else {}


def metadata_keys(skill: Skill) -> tuple[str, ...]:
    return tuple(sorted(key for key in metadata_of(skill) if not _PROVENANCE_KEY.fullmatch(key)))


def content_digest(skill: Skill, bundle: Bundle, keys: Collection[str]) -> str:
    """Survives an installer that writes the frontmatter anew. Of `metadata`, only these keys count."""
    document = unmasked(skill.document)
    fields = {key: field.value for key, field in document.fields.items()}
    fields["metadata"] = {key: value for key, value in metadata_of(skill).items() if key in keys}
    return _digest([_as_meant(fields), document.body.strip("\n"), _copied(bundle)])


def _as_meant(value: Value) -> object:
    """A YAML library respells `1.10`, `True`, a date and an empty value."""
    if isinstance(value, dict):
        return {key: _as_meant(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_meant, value))
    if _NUMBER.fullmatch(value):
        return float(value)
    respelled = {"true": True, "false": False, "null": "", "~": ""}
    return respelled.get(value.lower(), value.strip().removesuffix("T00:00:00Z"))


def is_plugins_own(path: str) -> bool:
    """Whether it counts in comparing an installed plugin with the export. A folder's path ends in a slash."""
    return not _BESIDE_PLUGIN.search(path) and not _LITTER.search(path)


def plugin_digest(digests: Mapping[str, str]) -> str:
    return _digest({path: digest for path, digest in digests.items() if is_plugins_own(path)})


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _unix_digest(file: BundledFile) -> str:
    return hashlib.sha256(_unix(file.data)).hexdigest() if b"\r\n" in file.data else file.digest


def fingerprints(skill: Skill, bundle: Bundle) -> Fingerprints:
    """Every digest and version that the original of this copy may have had."""
    digests, versions = set(), set()
    whole = {file.path: content_of(file) for file in bundle.files}
    for files in _originals(whole | {skill.location.file_name: skill.document.data}):
        bundled = {path: hashlib.sha256(data).hexdigest() for path, data in files.items() if path in whole}
        digests.add(digest_of(skill, bundled))
        for algorithm in ("sha1", "sha256"):  # A repository uses either.
            versions.add(version_of({path: _blob_id(algorithm, data) for path, data in files.items()}))
    return Fingerprints(frozenset(digests), frozenset(versions))


def _originals(files: Mapping[str, bytes]) -> Iterator[Mapping[str, bytes]]:
    tidy = {path: data for path, data in files.items() if not _LITTER.search(path)}
    for kept in (files, tidy) if len(tidy) < len(files) else (files,):
        yield kept
        for line_end in (b"\n", b"\r\n"):
            yield {path: data if b"\0" in data else _unix(data).replace(b"\n", line_end) for path, data in kept.items()}


def _unix(data: bytes) -> bytes:
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _blob_id(algorithm: str, data: bytes) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
