"""The terms in which an agent's file says how it finds, parses and ranks skills."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from catalog_gen import limits
from catalog_gen.agents.commands import PluginAddress, PluginCommands
from catalog_gen.agents.dialects import Dialect
from catalog_gen.agents.listing import ListingLimits
from catalog_gen.agents.plugin_scan import PluginRules
from catalog_gen.agents.roots import Root
from catalog_gen.agents.state import AgentState, Switch
from catalog_gen.agents.telemetry import UseEvent
from catalog_gen.model.files import Files
from catalog_gen.model.flaw_kinds import FlawKind
from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Install

ANY_DEPTH = limits.FOLDER_DEPTH

FROM_DOCUMENTATION = "from documentation"  # the basis of a profile whose agent was never run

Restriction = Literal["paths", "user-only", "model-only"]  # how frontmatter can limit when a skill is used


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    basis: str
    roots: tuple[Root, ...]  # strongest first
    depth: int = 1
    unranked_from: int | None = None  # the order of the roots from this one on is not known
    climbs: bool = True  # reads the folders above the one it starts in
    inside_skills: bool = False
    root_file: Literal["ignored", "loads", "hides"] = "ignored"  # a SKILL.md in the root itself
    dot_folders: bool = False  # in every root
    reserved: tuple[str, ...] = ()
    linked_files: bool = True
    capability_root: Root | None = None  # where a capability is installed, if it reads capability.yaml
    identity: Literal["name", "folder", "path"] = "name"
    unsafe_in_name: str = ""  # each becomes a hyphen
    manifest_prefix: tuple[str, ...] = ()  # a manifest in one of these, above the real folder, renames any skill
    dialect: Dialect | None = None  # how it parses frontmatter; without one, as generously as the catalog
    rejects: frozenset[FlawKind] = frozenset()  # kinds of flaw in what it has parsed
    excused_if_user_only: frozenset[FlawKind] = frozenset()
    needs_frontmatter: bool = True  # if not, frontmatter that it cannot parse is discarded and the body loads
    max_bytes: int | None = None
    # `first`: the strongest root wins, and a tie has no known winner. `ordered`: a tie goes by path.
    # `all`: every copy loads. `race`: any one survives. `unknown`: not documented.
    clash: Literal["first", "ordered", "all", "race", "unknown"] = "first"
    forcing: Mapping[str, tuple[Root, ...]] = field(default_factory=dict)  # prefixes that choose among the roots
    honours: tuple[Restriction, ...] = ()
    plugins: PluginRules | None = None
    invoke: str = "/{name}"
    model_invoke: str = ""
    # The skills that load, but are not offered to the model unless they have a description.
    hides_undescribed: Literal["none", "in-plugins", "all"] = "none"
    hides_from_model: Callable[[Files, Skill], bool] | None = None  # by something other than frontmatter
    excludes: Callable[[Files, Skill], str] | None = None  # why a file beside the skill keeps it from this agent
    commands: frozenset[str] = frozenset()  # its own, which a skill of the same name replaces
    bundled_skills: frozenset[str] = frozenset()  # likewise
    plugin_store: str = ""  # under the home folder: where it keeps plugins that a catalog lists by default
    plugin_home: str = ""  # under the home folder: all that is in it belongs to plugins
    # The rest is one program's commands, and its state on a machine, which a team's profile does not inherit.
    plugin_commands: PluginCommands | None = None
    settings_to_offer: Callable[[PluginAddress], dict[str, object]] | None = None  # to whoever opens a repository
    own_features: Callable[[Skill], list[str]] | None = None  # those that a skill names, and no other agent has
    skill_command: Callable[[str, str, str], str] | None = None  # given a git URL, a ref or "", and the skill's folder
    installer_name: str = ""  # for `npx skills add --agent`
    use_event: UseEvent | None = None
    managed_in: str = "/etc"
    managed_folder: str = ""  # under that
    home_variable: tuple[str, str] | None = None  # an environment variable, and the folder under ~ that it moves
    listing_limits: Callable[[AgentState, str | None], ListingLimits] | None = None  # given the project's folder
    shares_listing: bool = False  # descriptions share the room that names leave; a name that does not fit is left out
    update: str = ""  # the command that updates an installed {plugin} of a {marketplace}
    installs: Callable[[AgentState, str | None], Iterator[Install]] | None = None  # given the project's folder
    enabled_in: Callable[[AgentState, str | None], Mapping[str, str]] | None = None  # see `AgentState.enabled_in`
    plugins_only: Callable[[AgentState], Switch | None] | None = None  # a policy against project and personal skills
    # Given the project's folder, the skill's name (then, in a plugin, its prefixed name), and its real file.
    switch: Callable[[AgentState, str | None, Sequence[str], str], Switch | None] | None = None

    # mypy would accept a misspelt word on the left of `in`, but not as the argument of one of these.
    def refuses(self, kind: FlawKind) -> bool:
        return kind in self.rejects

    def obeys(self, restriction: Restriction) -> bool:
        return restriction in self.honours


NO_DESCRIPTION: frozenset[FlawKind] = frozenset({"no-description", "empty-description", "null-description"})
NOT_TEXT: frozenset[FlawKind] = frozenset(
    {"name-not-text", "name-collection", "null-description", "description-not-text", "description-collection"}
)
