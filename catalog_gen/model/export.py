"""The one marketplace that `export` makes of a catalog."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import BundledFile

LOOKUP = "catalog-lookup"  # our own plugin, and its one skill


class ExportedPlugin(Struct, frozen=True):
    name: str
    kind: Literal["collection", "plugin", "picked", "library"]  # `picked`: some of a plugin's skills, and no more of it
    subject: str  # a collection's name, or the id of a plugin or a source
    description: str
    skills: tuple[str, ...]


class Export(Struct, frozen=True):
    name: str
    plugins: tuple[ExportedPlugin, ...]
    findings: tuple[Finding, ...]
    url: str = ""  # of the repository whose branch it is published on
    branch: str = ""


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a part of an exported plugin came from."""

    repository: str
    paths: tuple[str, ...]
    url: str = ""
    commit: str = ""  # the last to change those paths, so that other work there leaves the export as it is


ExportedFiles = Mapping[str, bytes | BundledFile]  # by path; bytes are what we wrote ourselves
