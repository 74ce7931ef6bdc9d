"""The history of the skills, as read from git's log."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from catalog_gen.model.settings import Annotation

PastChangeKind = Literal["added", "changed", "renamed", "moved", "deprecated", "removed"]


class Former(Struct, frozen=True):
    """A path that a skill had before it was moved, renamed or deleted."""

    id: str  # The id that the skill had at that path.
    name: str
    path: str  # The skill file's path, from the top of the repository.
    repository: str  # The repository's key.
    date: str  # The day on which the skill left that path, or was finally removed.
    now: str = ""  # The skill's id today. It is empty if the skill was removed.


class PastChange(Struct, frozen=True):
    """What one commit did to one skill."""

    kind: PastChangeKind
    skill: str  # The skill's id today, or its last id.
    name: str
    commit: str
    time: int
    subject: str  # It is empty if it might reveal something that is not published.
    was: str = ""  # The name before a rename, or the folder before a move.
    # What changed in SKILL.md: `description`, `frontmatter`, `instructions` or `deprecation`.
    parts: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    id_then: str = ""  # The skill's id at that commit, which no later move alters.
    commit_url: str = ""  # It is empty if the git host is not known.


class SettingsEdit(Struct, frozen=True):
    """The annotations before and after one commit. None stands for a file that cannot be read."""

    commit: str
    time: int
    commit_url: str
    before: tuple[Annotation, ...] | None
    after: tuple[Annotation, ...] | None


class Version(Struct, frozen=True, cache_hash=True):
    """One committed state of a skill's files."""

    id: str  # `version_of` makes it.
    date: str = ""  # The day of its commit. It is empty if that is older than the history that was read.
    data: bytes = b""  # The skill file, unmasked. It is empty if the file was not read.
    files: tuple[tuple[str, str], ...] = ()  # The path and blob id of each bundled file.


class Past(Struct, frozen=True):
    """The history of the skills in one work tree, newest first."""

    former: tuple[Former, ...] = ()
    versions: Mapping[str, tuple[Version, ...]] = {}  # Removed skills have versions too.
    changes: tuple[PastChange, ...] = ()


def date_of(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()
