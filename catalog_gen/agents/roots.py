"""A place where an agent looks for skills."""

from typing import Literal, TypedDict, Unpack

from msgspec import Struct

from catalog_gen.model.sources import Tier

SHARED_FOLDER = ".agents/skills"  # Most agents read this folder.


class Root(Struct, frozen=True):
    kind: Literal["project", "home", "managed", "plugin"]
    path: str  # It is relative to the project or the home folder. For a plugin, it is the plugin's name.
    label: str  # The spelling in settings and verdicts.
    own: bool = False  # It is the agent's own folder, so a skill there is meant for that agent.
    depth: int | None = None  # It overrides the profile's depth.
    nested: bool = False  # The agent also reads it deeper in a repository, for the files there.
    dot_folders: bool = False
    capabilities: bool = False  # The agent reads capability.yaml here.
    tier: Tier | None = None  # It is set for a home folder whose skills are not the person's own.


class Traits(TypedDict, total=False):
    """The optional fields of a `Root`."""

    own: bool
    depth: int
    nested: bool
    dot_folders: bool
    capabilities: bool
    tier: Tier


MANAGED = Root("managed", "", "/managed")  # It stands for any source of the managed tier.
ANY_PLUGIN = Root("plugin", "", "plugin")


def in_project(path: str, **traits: Unpack[Traits]) -> Root:
    return Root("project", path, path, **traits)


def in_home(path: str, **traits: Unpack[Traits]) -> Root:
    return Root("home", path, f"~/{path}", **traits)


def in_plugin(name: str) -> Root:
    return Root("plugin", name, f"plugin:{name}")


def read_root(typed: str) -> Root:
    """Parses a root as a team's settings spell it."""
    if typed.startswith("~/"):
        return in_home(typed.removeprefix("~/"))
    if typed.startswith("plugin:"):
        return in_plugin(typed.removeprefix("plugin:"))
    return in_project(typed)
