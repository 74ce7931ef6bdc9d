"""The plugin's settings. `config/` reads and validates them."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from catalog_gen.model.findings import Finding, Severity
from catalog_gen.model.sources import Tier

Level = Literal["error", "warning", "info", "off"]
FailLevel = Literal["error", "warning", "info", "never"]
Identity = Literal["name", "folder"]
Clash = Literal["first", "all", "race"]
HostKind = Literal["github", "gitlab", "bitbucket", "gitea", "azure"]
SettingKey = tuple[str | int, ...]  # An example is ("collections", 0, "skills", 2).


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Pick(_Strict, frozen=True):
    """Selects the skills that match every field that is given. A plain string is short for `name`."""

    name: str = ""  # It may also be `plugin:name`, an id or a pattern.
    source: str = ""
    tag: str = ""


class SourceSettings(_Strict, frozen=True):
    path: str = ""
    git: str = ""
    ref: str = ""
    org: str = ""
    repositories: tuple[str, ...] | None = None
    topic: str = ""
    name: str = ""
    tier: Tier | None = None
    owner: str = ""
    repository: bool = False
    view_url: str = ""
    edit_url: str = ""
    fetch_plugins: bool | tuple[str, ...] = False
    submodules: bool = False
    former_urls: tuple[str, ...] = ()
    include: tuple[str | Pick, ...] | None = None
    follow: bool = False
    third_party: bool = False


class HostSettings(_Strict, frozen=True):
    """The settings for one git host. A plain string is short for `kind`."""

    kind: HostKind | None = None
    url: str = ""  # The host's web address, if that is not its SSH name.


class ProfileSettings(_Strict, frozen=True):
    id: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9-]*$")]
    name: str = ""
    extends: str = ""
    roots: tuple[str, ...] | None = None
    depth: Annotated[int, Meta(ge=1)] | None = None
    identity: Identity | None = None
    clash: Clash | None = None
    invoke: str | None = None


class PathRules(_Strict, frozen=True):
    paths: tuple[str, ...]
    rules: dict[str, Level]


class CollectionSettings(_Strict, frozen=True):
    name: str
    skills: tuple[str | Pick, ...]
    description: str = ""


class Annotation(_Strict, frozen=True):
    skills: tuple[str | Pick, ...]
    tags: tuple[str, ...] = ()
    owner: str = ""
    deprecated: bool | str = False
    replacement: str | Pick = ""


class ExportSettings(_Strict, frozen=True):
    name: str = "skill-catalog"
    branch: str = "marketplace"
    only: Literal["collections"] | None = None
    retired: tuple[str, ...] = ()


class Settings(_Strict, frozen=True):
    roots: tuple[SourceSettings, ...] | None = None
    marketplaces: tuple[SourceSettings, ...] | None = None
    exclude: tuple[str, ...] = ()
    offline: bool = False
    git_timeout: Annotated[float, Meta(gt=0)] = 30
    git_hosts: dict[str, HostSettings] = {}
    agents: tuple[str, ...] | None = None
    profiles: tuple[ProfileSettings, ...] = ()
    rules: dict[str, Level] = {}
    path_rules: tuple[PathRules, ...] = ()
    require: tuple[str, ...] = ()
    allowed_values: dict[str, tuple[str, ...]] = {}
    fail_on: FailLevel = "error"
    dismissed_overlaps: tuple[tuple[str, str], ...] = ()
    collections: tuple[CollectionSettings, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    export: ExportSettings | None = None
    public: bool = False
    usage: str = ""
    index_file: str = ""
    intro: str = ""
    templates_dir: str = ""
    remote_images: bool = False
    history: bool = True
    engine: Literal["mkdocs", "zensical"] = "mkdocs"

    @property
    def uses_defaults(self) -> bool:
        return self.roots is None and self.marketplaces is None

    @property
    def sources(self) -> tuple[SourceSettings, ...]:
        return *(self.roots or ()), *(self.marketplaces or ())

    def source_at(self, key: SettingKey) -> SourceSettings:
        listed = self.roots if key[0] == "roots" else self.marketplaces
        return (listed or ())[int(key[1])]

    @property
    def forbids_any(self) -> bool:
        return any("error" in levels.values() for levels in (self.rules, *(each.rules for each in self.path_rules)))

    def forbids(self, finding: Finding) -> bool:
        """Returns whether the settings make this finding an error, so that whatever has it is not published."""
        levels = [self.rules.get(finding.rule)]
        levels += [each.rules.get(finding.rule, each.rules.get("all")) for each in self.path_rules]
        return finding.severity == "error" and "error" in levels

    def fails(self, severity: Severity) -> bool:
        order = get_args(FailLevel)
        return self.fail_on != "never" and order.index(severity) <= order.index(self.fail_on)
