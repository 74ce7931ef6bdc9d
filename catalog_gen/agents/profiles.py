"""Lists the built-in agents, and makes a team's own profiles. docs/agents.md says how sure we are of each agent."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from catalog_gen.agents import (
    claude_code,
    codebolt,
    codex,
    copilot,
    cursor,
    gemini_cli,
    opencode,
    registry,
    superpowers,
)
from catalog_gen.agents.profile import Profile
from catalog_gen.agents.roots import Root, read_root
from catalog_gen.agents.state import AgentState
from catalog_gen.model.files import Files
from catalog_gen.model.settings import Settings
from catalog_gen.model.sources import Repository, Source

_BUILT_IN = (
    claude_code.PROFILE,
    codex.PROFILE,
    gemini_cli.PROFILE,
    opencode.PROFILE,
    copilot.PROFILE,
    cursor.PROFILE,
    codebolt.PROFILE,
    superpowers.PROFILE,
    registry.PROFILE,
)
PROFILES = {profile.id: profile for profile in _BUILT_IN}
DEFAULT_AGENTS = ("claude-code", "codex", "gemini-cli", "opencode", "copilot")
TAB_ONLY_AGENTS = ("cursor",)  # By default, these get an install command but no verdicts.
PLUGIN_AGENT = claude_code.PROFILE.id  # Plugins are assumed to be meant for this agent.
MANAGED_FOLDERS = tuple((profile.managed_in, profile.managed_folder) for profile in _BUILT_IN if profile.managed_folder)
HOME_VARIABLES = dict(profile.home_variable for profile in _BUILT_IN if profile.home_variable)


def profiles_for(settings: Settings) -> dict[str, Profile]:
    """Returns the built-in profiles and the team's own."""
    profiles = dict(PROFILES)
    plain = Profile("", "", "", (), rejects=registry.PROFILE.rejects)
    for own in settings.profiles:
        given: dict[str, Any] = {key: getattr(own, key) for key in ("depth", "identity", "clash", "invoke")}
        base = PROFILES.get(own.extends, plain)
        labels = [root.rstrip("/") for root in own.roots] if own.roots else [root.label for root in base.roots]
        profiles[own.id] = replace(
            base,
            id=own.id,
            name=own.name or own.id,
            basis="from this site's configuration",
            roots=tuple(_team_root(label, base, own.id) for label in labels),
            plugin_commands=None,
            settings_to_offer=None,
            own_features=None,
            skill_command=None,
            installer_name="",
            use_event=None,
            managed_folder="",
            home_variable=None,
            listing_limits=None,
            installs=None,
            switch=None,
            enabled_in=None,
            plugins_only=None,
            **{key: value for key, value in given.items() if value},
        )
    return profiles


def _team_root(label: str, base: Profile, agent: str) -> Root:
    """The settings give only a root's path. The rest comes from the extended profile, and from the agent's id."""
    root = next((root for root in base.roots if root.label == label), None) or read_root(label)
    capabilities = any(other.capabilities and other.path.partition("/")[0] in root.path for other in base.roots)
    return structs.replace(root, own=f".{agent.partition('-')[0]}/" in label, capabilities=capabilities)


def known_agents(settings: Settings) -> list[str]:
    return [*PROFILES, *(profile.id for profile in settings.profiles)]


def shown_agents(settings: Settings) -> tuple[str, ...]:
    chosen = (*DEFAULT_AGENTS, *(p.id for p in settings.profiles)) if settings.agents is None else settings.agents
    return tuple(dict.fromkeys(chosen))


def project_of(sources: Sequence[Source]) -> Repository | None:
    """Installs belong to one project: the folder that the command runs in, or the only one named."""
    repositories = list(dict.fromkeys(s.repository for s in sources if s.repository.kind in ("local", "git")))
    return next((r for r in repositories if r.key == "." or len(repositories) == 1), None)


def read_state(home: str | None, moved: Mapping[str, str], sources: Sequence[Source], files: Files) -> AgentState:
    state, here = AgentState(home, files, moved), project_of(sources)
    project = here.absolute(here.start) if here else None
    for _, profile in sorted(PROFILES.items()):
        found = profile.installs(state, project) if profile.installs else ()
        state.installs += [install for install in found if files.is_folder(install.folder)]
    return state
