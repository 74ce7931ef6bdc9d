"""What `check --fix` would do to a skill's file."""

from typing import Protocol

from msgspec import Struct

from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import Flaw

DRAFT_FILE = ".catalog-gen-draft"  # beside a skill's file, until it takes that one's place


class Fix(Struct, frozen=True):
    """A change to one file: new content, a new name, or both."""

    file: str  # absolute, in a real folder
    root: str  # of the repository that it was reached from
    before: bytes = b""
    after: bytes = b""
    fixed: tuple[Flaw, ...] = ()
    renamed: bool = False  # to SKILL.md


class FixPlan(Struct, frozen=True):
    fixes: tuple[Fix, ...]
    left_alone: tuple[tuple[str, str], ...]  # each file that has a fix and must not get it, with the reason


class Permissions(Protocol):
    """Says whether `check --fix` may edit a skill file, and which misnamed files it may rename."""

    def content(self, skill: Skill) -> bool: ...

    def misnamed(self, skill: Skill) -> list[str]: ...
