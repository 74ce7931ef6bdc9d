"""What an agent does with a skill."""

from typing import Literal

from msgspec import Struct

from catalog_gen.model.remedies import Remedy
from catalog_gen.model.sources import Location
from catalog_gen.model.texts import Flaw

Status = Literal["loaded", "ambiguous", "conditional", "shadowed", "rejected", "not-scanned"]
# `layout`: in a folder that the agent reads, where it does not look. `file`: found and refused.
Cause = Literal["", "layout", "file", "plugin", "elsewhere", "disabled"]
LOADING: tuple[Status, ...] = ("loaded", "ambiguous", "conditional")


class Agent(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    basis: str  # how sure we are of its verdicts
    own_roots: tuple[str, ...] = ()  # a skill in one of these is meant for it


class Verdict(Struct, frozen=True, cache_hash=True):
    """What one agent does with one skill."""

    status: Status
    reason: str
    fix: Remedy = Remedy()
    cause: Cause = ""
    name: str = ""  # as the agent knows it, with any plugin's prefix
    aliases: tuple[str, ...] = ()
    invoke: str = ""
    offered: bool = True  # False if it loads, and the model is not told of it
    once_installed: bool = False  # the skill is not installed; this is what would happen if it were
    winner: str = ""  # the id of the skill that shadows it
    has_lost_name: bool = False  # it loads under its folder's name, and its `name` reaches another skill's folder
    location: Location | None = None  # the path by which the agent reaches it
    root: str = ""
    rank: tuple[int, ...] = ()
    flaw: Flaw | None = None
    problem: str = ""  # what is wrong with a file that it refuses, as a clause
    path_in_root: str = ""
    plugin: str = ""  # the id of the plugin whose installing it supposes
    premise: str = ""  # the sentence of `reason` that supposes a copy made by hand
    in_empty_project: "Verdict | None" = None  # None where that is this verdict
    as_copy: "Verdict | None" = None  # for an installer's copy of its folder, where that is not `if_installed`

    @property
    def if_installed(self) -> "Verdict":
        """What happens once the skill is installed in an empty project: with its plugin, or else as a copy."""
        return self.in_empty_project or self

    listing: Literal["", "cut", "name-only"] = ""  # what the listing budget does to its description

    @property
    def loads(self) -> bool:
        return self.status in LOADING


def once_installed(status: str) -> str:
    """Words a status that installing would give, so that it does not read as the status now."""
    return f"{'loads' if status == 'loaded' else status} once installed"
