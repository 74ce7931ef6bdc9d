"""A skill, and the files of its folder."""

import re

from msgspec import Struct

from catalog_gen.model.findings import Finding
from catalog_gen.model.sources import Location, Plugin, Repository, Source, Tier
from catalog_gen.model.texts import Document

SKILL_FILE = "SKILL.md"
CAPABILITY_FILES = ("capability.yaml", "capability.yml")
SKILL_FILE_NAMES = ("skill.md", *CAPABILITY_FILES)  # Compare a name with these in lower case.
LICENCE_NAME = re.compile(r"((un)?licen[cs]e|copying|notice)([-_.](?!(py|js|ts|sh|go|rs|rb|json)$)[\w.-]+)?", re.I)


class Parameter(Struct, frozen=True, cache_hash=True):
    name: str
    type: str = ""
    description: str = ""
    required: bool = False
    default: str = ""


class Facts(Struct, frozen=True, cache_hash=True):
    """The frontmatter that the catalog understands."""

    name: str
    description: str = ""
    when_to_use: str = ""
    triggers: tuple[str, ...] = ()
    priority: int = 100
    version: str = ""
    author: str = ""
    owner: str = ""
    license: str = ""
    tags: tuple[str, ...] = ()
    allowed_tools: tuple[str, ...] = ()
    argument_hint: str = ""
    paths: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    deprecated: str = ""
    user_only: bool = False
    model_only: bool = False
    internal: bool = False
    capability_type: str = ""
    inputs: tuple[Parameter, ...] = ()
    outputs: tuple[Parameter, ...] = ()
    other: tuple[tuple[str, str], ...] = ()
    metadata: str = "{}"  # The keys that the index has no field for. They are kept as JSON, which can be hashed.
    replacement: str = ""  # The id of the skill that an annotation names instead. `deprecated` says so in words.
    is_deprecated_by_annotation: bool = False  # If so, `deprecated` does not come from the skill's own file.


class Skill(Struct, frozen=True, cache_hash=True):
    """One real skill file. Skipped ones are kept too, since an agent may load what the catalog does not list."""

    id: str
    facts: Facts
    document: Document  # It is SKILL.md, or capability.yaml where that stands alone.
    locations: tuple[Location, ...]  # The strongest comes first.
    real_file: str
    real_folder: str
    plugins: tuple[Plugin, ...] = ()
    capability: Document | None = None
    skipped: str = ""  # Why the catalog does not list it.
    ignored: bool = False  # Git ignores it, and it is in an agent's folder that no root names.

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def location(self) -> Location:
        return self.locations[0]

    @property
    def tier(self) -> Tier:
        return self.locations[0].tier

    @property
    def source(self) -> Source:
        return self.locations[0].source

    @property
    def repository(self) -> Repository:
        return self.locations[0].source.repository

    @property
    def projects(self) -> list[Repository]:
        """The projects that have this skill in an agent's folder, which may only link to a published skill."""
        return [location.source.repository for location in self.locations if location.tier == "project"]

    @property
    def path(self) -> str:
        return self.locations[0].shown

    @property
    def plugin(self) -> Plugin | None:
        return self.plugins[0] if self.plugins else None

    @property
    def qualified_name(self) -> str:
        if self.tier != "plugin" or not self.plugins:
            return self.name
        return prefixed(self.plugins[0].name, self.name)


def by_priority(skill: Skill) -> tuple[int, str]:
    return skill.facts.priority, skill.name


def prefixed(plugin: str, name: str) -> str:
    return name if name.startswith(f"{plugin}:") else f"{plugin}:{name}"


class BundledFile(Struct, frozen=True, cache_hash=True):
    path: str  # It is relative to the skill's folder.
    real: str
    size: int
    digest: str
    is_text: bool
    executable: bool
    of_inner_skill: bool  # It is installed with this skill, but shown with the inner skill.
    data: bytes = b""  # Only a text file has it. Other files may be large, and are read again to be published.
    masked: bytes = b""  # What is shown in the file's place, if it holds a credential.
    head: bytes = b""  # The first bytes of a file that is not text.

    @property
    def shown(self) -> bytes:
        return self.masked or self.data

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_markdown(self) -> bool:
        return self.is_text and self.path.lower().endswith((".md", ".markdown", ".mdx"))


class Unread(Struct, frozen=True, cache_hash=True):
    """A file or a whole folder that an install from the repository brings, and that the catalog does not publish."""

    path: str  # It is relative to the skill's or plugin's folder, and empty for the whole folder.
    place: str  # The absolute path, with its last part unresolved.
    reason: str  # It is a clause, or empty for an excluded path, which is never named.


class Bundle(Struct, frozen=True, cache_hash=True):
    """The files of a skill's or a plugin's folder: those that may be published, and an account of the rest."""

    files: tuple[BundledFile, ...]  # The skill file itself is not among them.
    digest: str  # It is equal for skills whose files are all the same.
    findings: tuple[Finding, ...]
    refused: bool = False
    left_out: tuple[str, ...] = ()
    excluded: int = 0  # Excluded files are counted, and never named.
    unread: tuple[Unread, ...] = ()  # What git ignores does not ship, so it is not among these.
    links: tuple[tuple[str, str], ...] = ()  # Each link's path, and its target as written, which is never shown.
    with_credentials: tuple[str, ...] = ()  # The paths of the files that hold one, the skill file included.

    @property
    def has_zip(self) -> bool:
        """A zip has the source's own bytes, so a skill with a credential gets none."""
        return not self.refused and not self.with_credentials


class Licence(Struct, frozen=True):
    """The licence file that applies to a skill."""

    path: str  # It is relative to the skill's folder, or else to the top of its work tree.
    kind: str  # It comes from the file's title, and is empty if that does not tell.
    real: str = ""  # Only a licence above the skill's folder has it.
    view_url: str = ""


def is_sample(skill: Skill) -> bool:
    return all(location.sample for location in skill.locations)
