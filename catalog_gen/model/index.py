"""The index: the public types, and the source of its JSON Schema. Fields may be added; none is renamed or removed."""

from typing import Any, Literal

from msgspec import Struct

from catalog_gen.model.components import ComponentKind
from catalog_gen.model.findings import Severity
from catalog_gen.model.origins import CopyStatus
from catalog_gen.model.runs import RunKind
from catalog_gen.model.sources import Tier
from catalog_gen.model.verdict import Status


class _Record(Struct, frozen=True, kw_only=True, omit_defaults=True):
    pass


class AgentVerdict(_Record, frozen=True, kw_only=True):
    """What one agent does with a skill. With `once_installed`, what it would do.

    `status` is for someone who works in its repository, `if_installed` for someone who installs it in an empty project.
    """

    status: Status
    reason: str
    fix: str | None = None
    invoke: str | None = None
    once_installed: bool = False
    if_installed: Status | None = None


class Parameter(_Record, frozen=True, kw_only=True):
    """An input or output of a Codebolt capability."""

    name: str
    type: str | None = None
    description: str | None = None
    required: bool = False
    default: str | None = None


class RunEntry(_Record, frozen=True, kw_only=True):
    """Something that a skill runs or pre-approves. `path` is inside the skill's folder."""

    kind: RunKind
    text: str
    path: str
    line: int


class RequestEntry(_Record, frozen=True, kw_only=True):
    """An example request from a skill's `evals/`, which should or should not reach it."""

    text: str
    should_trigger: bool


class OriginEntry(_Record, frozen=True, kw_only=True):
    """The skill that this one is a copy of. All but `status` are the original's own fields, where they are known."""

    status: CopyStatus
    repository: str | None = None
    name: str | None = None
    id: str | None = None


class SkillEntry(_Record, frozen=True, kw_only=True):
    """One skill. `source` is its tier, `path` is relative to its repository and `url` to the site's root."""

    name: str
    description: str
    triggers: tuple[str, ...]
    priority: int
    path: str
    source: Tier
    id: str
    qualified_name: str
    url: str
    overrides: tuple[str, ...]
    raw_url: str | None = None
    status: Status | None = None
    score: float | None = None
    matched: tuple[str, ...] = ()
    shadowed_by: str | None = None
    variant: bool = False
    overridden_in: tuple[str, ...] = ()
    copies: tuple[str, ...] = ()
    origin: OriginEntry | None = None
    other_paths: tuple[str, ...] = ()
    plugin: str | None = None
    plugins: tuple[str, ...] = ()
    marketplace: str | None = None
    version: str | None = None
    author: str | None = None
    owner: str | None = None
    license: str | None = None
    deprecated: str | None = None
    replacement: str | None = None
    tags: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()
    allowed_tools: tuple[str, ...] = ()
    runs: tuple[RunEntry, ...] = ()
    hosts: tuple[str, ...] = ()
    argument_hint: str | None = None
    when_to_use: str | None = None
    metadata: dict[str, Any] = {}
    derived_triggers: tuple[str, ...] = ()
    not_for: tuple[str, ...] = ()
    requests: tuple[RequestEntry, ...] = ()
    inputs: tuple[Parameter, ...] = ()
    outputs: tuple[Parameter, ...] = ()
    repository: str | None = None
    repository_url: str | None = None
    commit: str | None = None
    view_url: str | None = None
    edit_url: str | None = None
    last_change: str | None = None
    digest: str | None = None
    copy_digest: str | None = None
    content_digest: str | None = None
    metadata_keys: tuple[str, ...] = ()
    manual_only: bool = False
    uses: int | None = None
    uses_shared: bool = False
    context_tokens: int | None = None
    install: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    content_versions: tuple[str, ...] = ()
    sketches: tuple[str, ...] = ()
    agents: dict[str, AgentVerdict] = {}


class SkippedEntry(_Record, frozen=True, kw_only=True):
    """A skill file that is not listed, and why."""

    path: str
    reason: str
    line: int = 0
    repository: str | None = None


class FindingEntry(_Record, frozen=True, kw_only=True):
    """Something that `catalog-gen check` reports."""

    rule: str
    severity: Severity
    path: str
    line: int
    message: str
    remedy: str | None = None
    repository: str | None = None


class ComponentEntry(_Record, frozen=True, kw_only=True):
    """Something that a plugin brings. A hook's `name` is its event; `path` is the file that defines it."""

    kind: ComponentKind
    name: str
    path: str


class PluginEntry(_Record, frozen=True, kw_only=True):
    """One plugin. `url` is relative to the site's root."""

    name: str
    url: str
    components: tuple[ComponentEntry, ...]


class CollectionEntry(_Record, frozen=True, kw_only=True):
    """A named set of skills. `skills` holds their ids, and `url` is relative to the site's root."""

    name: str
    description: str
    url: str
    skills: tuple[str, ...]


class RemovedEntry(_Record, frozen=True, kw_only=True):
    """A name that no published skill has any longer, when its last skill was removed, and how to know its copies."""

    name: str
    date: str
    repository: str | None = None
    repository_url: str | None = None
    versions: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()
    content_versions: tuple[str, ...] = ()
    sketches: tuple[str, ...] = ()


class ExportedEntry(_Record, frozen=True, kw_only=True):
    """A plugin of the catalog's export. `skills` holds ids, and `digest` is of its files."""

    name: str
    marketplace: str
    digest: str
    skills: tuple[str, ...] = ()
    retired: bool = False


class Index(_Record, frozen=True, kw_only=True):
    """A catalog of agent skills. `skills` holds the winners, by priority and then name."""

    schema_version: Literal[1]
    skills: tuple[SkillEntry, ...]
    shadowed: tuple[SkillEntry, ...]
    skipped: tuple[SkippedEntry, ...]
    findings: tuple[FindingEntry, ...]
    plugins: tuple[PluginEntry, ...] = ()
    collections: tuple[CollectionEntry, ...] = ()
    removed: tuple[RemovedEntry, ...] = ()
    exported: tuple[ExportedEntry, ...] = ()
