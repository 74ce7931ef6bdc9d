"""What an agent does with a skill."""

from typing import Literal

from msgspec import Struct

from catalog_gen.model.remedies import Remedy
from catalog_gen.model.sources import Location
from catalog_gen.model.texts import Flaw

Status = Literal["loaded", "ambiguous", "conditional", "shadowed", "rejected", "not-scanned"]
# `layout` is a skill that the scan of a folder misses, and `file` is one that is found and refused.
Cause = Literal["", "layout", "file", "plugin", "elsewhere", "disabled"]
LOADING: tuple[Status, ...] = ("loaded", "ambiguous", "conditional")


class Agent(Struct, frozen=True, cache_hash=True):
    id: str
    name: str
    basis: str  # How sure we are of its verdicts.
    own_roots: tuple[str, ...] = ()  # A skill in one of these is meant for this agent.


class Verdict(Struct, frozen=True, cache_hash=True):
    """What one agent does with one skill."""

    status: Status
    reason: str
    fix: Remedy = Remedy()
    cause: Cause = ""
    name: str = ""  # The name that the agent knows it by, with any plugin's prefix.
    aliases: tuple[str, ...] = ()
    invoke: str = ""
    offered: bool = True  # It is False if the skill loads, but is hidden from the model.
    once_installed: bool = False  # The skill is not installed, and this is what would happen if it were.
    winner: str = ""  # The id of the skill that shadows it.
    has_lost_name: bool = False  # It loads under its folder's name, and its `name` reaches another skill's folder.
    location: Location | None = None  # The path by which the agent reaches it.
    root: str = ""
    rank: tuple[int, ...] = ()
    flaw: Flaw | None = None
    problem: str = ""  # A clause that says what is wrong with a refused file.
    path_in_root: str = ""
    plugin: str = ""  # The id of the plugin that the verdict assumes is installed.
    premise: str = ""  # The sentence of `reason` that assumes a copy made by hand.
    in_empty_project: "Verdict | None" = None  # It is None if it would equal this verdict.
    as_copy: "Verdict | None" = None  # The verdict on an installer's copy of its folder, if that is not `if_installed`.
    listing: Literal["", "cut", "name-only"] = ""  # What the listing budget does to its description.

    @property
    def if_installed(self) -> "Verdict":
        """What happens once the skill is installed in an empty project: with its plugin, or else as a copy."""
        return self.in_empty_project or self

    @property
    def loads(self) -> bool:
        return self.status in LOADING

    @property
    def is_read(self) -> bool:
        """Returns whether the agent accepts the skill. A shadowed one may still win on another machine."""
        return self.loads or self.status == "shadowed"


def once_installed(status: str) -> str:
    """Words a status that installing would give, so that it does not read as the status now."""
    return f"{'loads' if status == 'loaded' else status} once installed"
