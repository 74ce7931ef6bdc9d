"""A profile says how one agent finds, parses and ranks skills."""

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

FROM_DOCUMENTATION = "from documentation"  # This is the basis of a profile whose agent was never run.

Restriction = Literal["paths", "user-only", "model-only"]  # Frontmatter can limit a skill's use in these ways.


@dataclass(frozen=True)
class Profile:
    id: str
    name: str
    basis: str
    roots: tuple[Root, ...]  # The strongest comes first.
    depth: int = 1
    unranked_from: int | None = None  # The order of the roots from this one on is not known.
    climbs: bool = True  # The agent reads the folders above the one that it starts in.
    inside_skills: bool = False
    root_file: Literal["ignored", "loads", "hides"] = "ignored"  # What a SKILL.md in the root itself does.
    dot_folders: bool = False  # The agent reads hidden folders in every root.
    reserved: tuple[str, ...] = ()
    linked_files: bool = True
    capability_root: Root | None = None  # Where a capability is installed, if the agent reads capability.yaml.
    identity: Literal["name", "folder", "path"] = "name"
    unsafe_in_name: str = ""  # Each of these characters becomes a hyphen.
    manifest_prefix: tuple[str, ...] = ()  # A manifest in one of these, above a skill's real folder, gives it a prefix.
    dialect: Dialect | None = None  # Without one, the agent parses frontmatter as generously as the catalog.
    rejects: frozenset[FlawKind] = frozenset()  # These flaws make the agent drop a skill that it has parsed.
    excused_if_user_only: frozenset[FlawKind] = frozenset()
    needs_frontmatter: bool = True  # If not, the agent ignores frontmatter that it cannot parse, and loads the body.
    max_bytes: int | None = None
    # `first`: the strongest root wins, and a tie has no known winner. `ordered`: a tie goes by path.
    # `all`: every copy loads. `race`: any one survives. `unknown`: not documented.
    clash: Literal["first", "ordered", "all", "race", "unknown"] = "first"
    # Each of these name prefixes chooses among the roots.
    forcing: Mapping[str, tuple[Root, ...]] = field(default_factory=dict)
    honours: tuple[Restriction, ...] = ()
    plugins: PluginRules | None = None
    invoke: str = "/{name}"
    model_invoke: str = ""
    # The skills that load, but are not offered to the model unless they have a description.
    hides_undescribed: Literal["none", "in-plugins", "all"] = "none"
    hides_from_model: Callable[[Files, Skill], bool] | None = None  # It looks at other things than the frontmatter.
    # It says why a file beside the skill keeps it from this agent.
    excludes: Callable[[Files, Skill], str] | None = None
    commands: frozenset[str] = frozenset()  # A skill replaces the built-in command of its name.
    bundled_skills: frozenset[str] = frozenset()  # A skill replaces the built-in skill of its name.
    plugin_store: str = ""  # The catalog lists the plugins in this folder of the home folder by default.
    plugin_home: str = ""  # Everything in this folder of the home folder belongs to plugins.
    # The rest is one program's commands, and its state on a machine, which a team's profile does not inherit.
    plugin_commands: PluginCommands | None = None
    # They offer a plugin in a repository.
    settings_to_offer: Callable[[PluginAddress], dict[str, object]] | None = None
    own_features: Callable[[Skill], list[str]] | None = None  # It lists what a skill uses that no other agent has.
    # It takes a git URL, a ref or "", and the skill's folder.
    skill_command: Callable[[str, str, str], str] | None = None
    installer_name: str = ""  # The agent's name for `npx skills add --agent`.
    use_event: UseEvent | None = None
    managed_in: str = "/etc"
    managed_folder: str = ""  # It is relative to `managed_in`.
    home_variable: tuple[str, str] | None = None  # An environment variable, and the folder under ~ that it moves.
    listing_limits: Callable[[AgentState, str | None], ListingLimits] | None = None  # It takes the project's folder.
    # Descriptions share the room that names leave, and a name that does not fit is left out.
    shares_listing: bool = False
    update: str = ""  # The command that updates an installed {plugin} of a {marketplace}.
    installs: Callable[[AgentState, str | None], Iterator[Install]] | None = None  # It takes the project's folder.
    enabled_in: Callable[[AgentState, str | None], Mapping[str, str]] | None = None  # See `AgentState.enabled_in`.
    # It finds a policy that bars project and personal skills.
    plugins_only: Callable[[AgentState], Switch | None] | None = None
    # It takes the project's folder, the skill's name (then, in a plugin, its prefixed name), and its real file.
    switch: Callable[[AgentState, str | None, Sequence[str], str], Switch | None] | None = None

    # mypy would accept a misspelt word on the left of `in`, but not as the argument of one of these.
    def refuses(self, kind: FlawKind) -> bool:
        return kind in self.rejects

    def obeys(self, restriction: Restriction) -> bool:
        return restriction in self.honours


NO_FRONTMATTER: frozenset[FlawKind] = frozenset({"no-frontmatter", "unclosed-frontmatter", "empty-frontmatter"})
NO_DESCRIPTION: frozenset[FlawKind] = frozenset({"no-description", "empty-description", "null-description"})
NOT_TEXT: frozenset[FlawKind] = frozenset(
    {"name-not-text", "name-collection", "null-description", "description-not-text", "description-collection"}
)
