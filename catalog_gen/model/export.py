"""The one marketplace that `export` makes of a catalog."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import BundledFile

LOOKUP = "catalog-lookup"  # This names the export's own plugin, and its one skill.


class ExportedPlugin(Struct, frozen=True):
    name: str
    kind: Literal["collection", "plugin", "picked", "library"]  # A `picked` one has only some skills of a plugin.
    subject: str  # A collection's name, or the id of a plugin or a source.
    description: str
    skills: tuple[str, ...]


class Export(Struct, frozen=True):
    name: str
    plugins: tuple[ExportedPlugin, ...]
    findings: tuple[Finding, ...]
    url: str = ""  # The repository on whose branch the export is published.
    branch: str = ""


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where a part of an exported plugin came from."""

    repository: str
    paths: tuple[str, ...]
    url: str = ""
    commit: str = ""  # The last commit to change these paths, so that other commits leave the export as it is.


ExportedFiles = Mapping[str, bytes | BundledFile]  # The keys are paths. Bytes stand for a generated file.
