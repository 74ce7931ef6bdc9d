"""The history of the skills, as read from git's log."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from catalog_gen.model.settings import Annotation

PastChangeKind = Literal["added", "changed", "renamed", "moved", "deprecated", "removed"]


class Former(Struct, frozen=True):
    """A path that a skill had before it was moved, renamed or deleted."""

    id: str  # that the skill had there
    name: str
    path: str  # of its file, from the top of the repository
    repository: str  # the key
    date: str  # on which it left, or was removed in the end
    now: str = ""  # the id that it has today; empty if it was removed


class PastChange(Struct, frozen=True):
    """What one commit did to one skill."""

    kind: PastChangeKind
    skill: str  # its id today, or its last one
    name: str
    commit: str
    time: int
    subject: str  # empty where it might tell of something that is not published
    was: str = ""  # the name before it was renamed, or the folder before it was moved
    parts: tuple[str, ...] = ()  # of its own file: `description`, `frontmatter`, `instructions`, `deprecation`
    files: tuple[str, ...] = ()
    id_then: str = ""  # its id at that commit, which no later move alters
    commit_url: str = ""  # empty where the host is not known


class SettingsEdit(Struct, frozen=True):
    """The annotations before and after one commit. None stands for a file that cannot be read."""

    commit: str
    time: int
    commit_url: str
    before: tuple[Annotation, ...] | None
    after: tuple[Annotation, ...] | None


class Version(Struct, frozen=True, cache_hash=True):
    """One committed state of a skill's files."""

    id: str  # from `version_of`
    date: str = ""  # on which it was committed; empty if that lies beyond the history that was read
    data: bytes = b""  # its own file, with any credential; empty if that was not read
    files: tuple[tuple[str, str], ...] = ()  # the path and blob id of each bundled file


class Past(Struct, frozen=True):
    """The history of the skills in one work tree, newest first."""

    former: tuple[Former, ...] = ()
    versions: Mapping[str, tuple[Version, ...]] = {}  # of removed skills too
    changes: tuple[PastChange, ...] = ()


def date_of(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()
