"""What `check --fix` would do to a skill's file."""

from typing import Protocol

from msgspec import Struct

from catalog_gen.model.skills import Skill
from catalog_gen.model.texts import Flaw

DRAFT_FILE = ".catalog-gen-draft"  # It is written beside a skill's file, and then replaces it.


class Fix(Struct, frozen=True):
    """A change to one file: new content, a new name, or both."""

    file: str  # It is absolute, and its folder is no link.
    root: str  # The root of the repository that the file was reached from.
    before: bytes = b""
    after: bytes = b""
    fixed: tuple[Flaw, ...] = ()
    renamed: bool = False  # The file is renamed to SKILL.md.


class FixPlan(Struct, frozen=True):
    fixes: tuple[Fix, ...]
    left_alone: tuple[tuple[str, str], ...]  # Each fixable file that must not be edited, with the reason.


class Permissions(Protocol):
    """Says whether `check --fix` may edit a skill file, and which misnamed files it may rename."""

    def content(self, skill: Skill) -> bool: ...

    def misnamed(self, skill: Skill) -> list[str]: ...
