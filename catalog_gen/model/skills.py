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
    metadata: str = "{}"  # what the index has no field for; as JSON, so that it can be hashed
    replacement: str = ""  # the id of the skill that an annotation names; `deprecated` says so in words
    is_deprecated_by_annotation: bool = False  # so its own file does not say what `deprecated` does


class Skill(Struct, frozen=True, cache_hash=True):
    """One real skill file. Skipped ones are kept too, since an agent may load what the catalog does not list."""

    id: str
    facts: Facts
    document: Document  # SKILL.md, or capability.yaml where that stands alone
    locations: tuple[Location, ...]  # strongest first
    real_file: str
    real_folder: str
    plugins: tuple[Plugin, ...] = ()
    capability: Document | None = None
    skipped: str = ""  # the reason
    ignored: bool = False  # by git, in an agent's folder that no root names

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


def prefixed(plugin: str, name: str) -> str:
    return name if name.startswith(f"{plugin}:") else f"{plugin}:{name}"


class BundledFile(Struct, frozen=True, cache_hash=True):
    path: str  # inside the skill's folder
    real: str
    size: int
    digest: str
    is_text: bool
    executable: bool
    of_inner_skill: bool  # installed with this skill, but shown with its own
    data: bytes = b""  # of a text file; other files may be large, and are read again to be published
    masked: bytes = b""  # what is shown in its place, if it holds a credential
    head: bytes = b""  # the first bytes of a file that is not text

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

    path: str  # inside the skill's or plugin's folder; empty for all of it
    place: str  # absolute, with its last part unresolved
    reason: str  # a clause; empty for one that is excluded, and so is never named


class Bundle(Struct, frozen=True, cache_hash=True):
    """The files of a skill's or a plugin's folder: those that may be published, and an account of the rest."""

    files: tuple[BundledFile, ...]  # without the skill's own file
    digest: str  # equal for skills whose files are all the same
    findings: tuple[Finding, ...]
    refused: bool = False
    left_out: tuple[str, ...] = ()
    excluded: int = 0  # these are counted, and never named
    unread: tuple[Unread, ...] = ()  # without what git ignores, which does not ship
    links: tuple[tuple[str, str], ...] = ()  # the path of each, and its target as written, which is never shown
    with_credentials: tuple[str, ...] = ()  # the paths of the files that hold one, the skill's own too

    @property
    def has_zip(self) -> bool:
        """A zip has the source's own bytes, so a skill with a credential gets none."""
        return not self.refused and not self.with_credentials


class Licence(Struct, frozen=True):
    """The licence file that applies to a skill."""

    path: str  # inside the skill's folder, or else from the top of its work tree
    kind: str  # as its title gives it; empty if that does not tell
    real: str = ""  # of one above the skill's folder
    view_url: str = ""


def is_sample(skill: Skill) -> bool:
    return all(location.sample for location in skill.locations)
