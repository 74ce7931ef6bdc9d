"""Recognises a copy of a skill, whatever a checkout or an installer has done to it."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator, Mapping

from catalog_gen.model.origins import TextPrint
from catalog_gen.model.skills import Bundle, BundledFile, Skill
from catalog_gen.model.texts import Value
from catalog_gen.model.versions import version_of
from catalog_gen.parse.frontmatter.document import unmasked
from catalog_gen.sources.bundle import content_of, digest_of

_NOT_COPIED = "metadata.json"  # `npx skills` leaves this out when it copies from a repository.
# Installers, editors and file managers leave these files behind.
LEFTOVERS = re.compile(
    r"(^|/)(\.?skills?-lock\.json|\.(open)?skills?\.json|\.?_meta\.json|\.clawd?hub/.*|__MACOSX/.*|\._[^/]*)$"
    r"|(\.pyc|\.sw[op]|~|:Zone\.Identifier)$"
)
_NOT_EXPORTED = re.compile(r"^\.[\w-]*plugin/|(^|/)\.gitattributes$")
PROVENANCE_KEY = re.compile(r"github-.*|local-path")  # `gh skill install` overwrites these keys.
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")


Fingerprints = frozenset[str]  # Every digest and version that the original of a copy may have had.


def copy_digest(skill: Skill, bundle: Bundle) -> str:
    """Returns a digest of the files that every copy of the skill has."""
    return digest_of(skill, _copied(bundle))


def _copied(bundle: Bundle) -> dict[str, str]:
    return {file.path: _unix_digest(file) for file in bundle.files if _is_copied(file.path)}


def _is_copied(path: str) -> bool:
    return path.rpartition("/")[2] != _NOT_COPIED and not LEFTOVERS.search(path)


def metadata_of(skill: Skill) -> dict[str, Value]:
    field = skill.document.fields.get("metadata")
    return field.value if field and isinstance(field.value, dict) else {}


def metadata_keys(skill: Skill) -> tuple[str, ...]:
    return tuple(sorted(key for key in metadata_of(skill) if not PROVENANCE_KEY.fullmatch(key)))


def content_digest(skill: Skill, bundle: Bundle, keys: Collection[str]) -> str:
    """Returns a digest that survives an installer's rewriting of the frontmatter. Of `metadata`, only `keys` count."""
    document = unmasked(skill.document)
    fields = {key: field.value for key, field in document.fields.items()}
    fields["metadata"] = {key: value for key, value in metadata_of(skill).items() if key in keys}
    return json_digest([_as_meant(fields), document.body.strip("\n"), _copied(bundle)])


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


def json_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _unix_digest(file: BundledFile) -> str:
    return hashlib.sha256(_unix(file.data)).hexdigest() if b"\r\n" in file.data else file.digest


def blob_ids(bundle: Bundle) -> dict[str, str]:
    """Returns the id that git gives each bundled file, with Unix line ends."""
    return {file.path: _blob_id("sha1", _unix(content_of(file))) for file in bundle.files}


def content_version(text: TextPrint, files: Mapping[str, str]) -> str:
    """Names a version by what every installer and the export keep of it. `files` are the bundled files' blob ids."""
    return version_of(kept_files(files) | {"": text.content})


def kept_files(files: Mapping[str, str]) -> dict[str, str]:
    """Returns the files that every installer and the export keep."""
    return {path: blob for path, blob in files.items() if _is_copied(path) and not _NOT_EXPORTED.search(path)}


def fingerprints(skill: Skill, bundle: Bundle, text: TextPrint) -> Fingerprints:
    found = set()
    whole = {file.path: content_of(file) for file in bundle.files}
    for files in _originals(whole | {skill.location.file_name: skill.document.data}):
        bundled = {path: hashlib.sha256(data).hexdigest() for path, data in files.items() if path in whole}
        found.add(digest_of(skill, bundled))
        for algorithm in ("sha1", "sha256"):  # A repository uses either.
            blobs = {path: _blob_id(algorithm, data) for path, data in files.items()}
            found.add(version_of(blobs))
            found.add(content_version(text, {path: blob for path, blob in blobs.items() if path in whole}))
    return frozenset(found)


def _originals(files: Mapping[str, bytes]) -> Iterator[Mapping[str, bytes]]:
    tidy = {path: data for path, data in files.items() if not LEFTOVERS.search(path)}
    for kept in (files, tidy) if len(tidy) < len(files) else (files,):
        yield kept
        for line_end in (b"\n", b"\r\n"):
            yield {path: data if b"\0" in data else _unix(data).replace(b"\n", line_end) for path, data in kept.items()}


def _unix(data: bytes) -> bytes:
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _blob_id(algorithm: str, data: bytes) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
