"""A place where an agent looks for skills."""

from typing import Literal, TypedDict, Unpack

from msgspec import Struct

from catalog_gen.model.sources import Tier

SHARED_FOLDER = ".agents/skills"  # most agents read it


class Root(Struct, frozen=True):
    kind: Literal["project", "home", "managed", "plugin"]
    path: str  # in the project or the home folder; for a plugin, its name
    label: str  # as settings and verdicts spell it
    own: bool = False  # the agent's own folder, so a skill there is meant for it
    depth: int | None = None  # where it is not the profile's
    nested: bool = False  # it also counts deeper in a repository, for the files there
    dot_folders: bool = False
    capabilities: bool = False  # capability.yaml is read here
    tier: Tier | None = None  # where a home folder's skills are not a person's own


class Traits(TypedDict, total=False):
    """The optional fields of a `Root`."""

    own: bool
    depth: int
    nested: bool
    dot_folders: bool
    capabilities: bool
    tier: Tier


MANAGED = Root("managed", "", "/managed")  # any source of the managed tier
ANY_PLUGIN = Root("plugin", "", "plugin")


def in_project(path: str, **traits: Unpack[Traits]) -> Root:
    return Root("project", path, path, **traits)


def in_home(path: str, **traits: Unpack[Traits]) -> Root:
    return Root("home", path, f"~/{path}", **traits)


def in_plugin(name: str) -> Root:
    return Root("plugin", name, f"plugin:{name}")


def read_root(typed: str) -> Root:
    """A root as a team's settings spell it."""
    if typed.startswith("~/"):
        return in_home(typed.removeprefix("~/"))
    if typed.startswith("plugin:"):
        return in_plugin(typed.removeprefix("plugin:"))
    return in_project(typed)
