"""The lock file, which pins each git source and fetched plugin to a commit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

from msgspec import Struct

from catalog_gen.errors import CatalogError
from catalog_gen.model.sources import Remote
from catalog_gen.text import printable

LOCK_FILE = "catalog-gen.lock"
NO_COMMIT = "0" * 40  # It stands for a repository that is still empty.
LockKey = tuple[str, str]  # A repository and a ref.


class Locked(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    repository: str  # It ignores the protocol and credentials. It has a port only to tell two servers apart.
    ref: str = ""  # It is spelt as in the settings or the marketplace.
    default_branch: str = ""  # Links need it if there is no `ref`, and upstream may rename it.
    commit: str

    @property
    def key(self) -> LockKey:
        return self.repository, self.ref

    @property
    def contradicts_ref(self) -> bool:
        """Returns whether the ref names another commit than the pinned one.

        A ref of digits alone may be a tag, such as a date.
        """
        return bool(re.fullmatch(r"(?!\d{1,14}$)[0-9a-f]{7,64}", self.ref)) and not self.commit.startswith(self.ref)

    def pin(self, remote: Remote) -> Remote:
        return replace(remote, ref=self.ref, commit=self.commit, default_branch=self.default_branch)


@dataclass(frozen=True)
class Wanted:
    """A git source or a fetched plugin that needs an entry in the lock."""

    name: str
    repository: str
    remote: Remote
    folder: str
    submodules: bool
    follow: bool
    marketplace: str = ""  # For a plugin, this is the name of the source that lists it.
    formerly: str = ""  # Its `repository` in a lock that was written before a namesake came or went.

    @property
    def key(self) -> LockKey:
        return self.repository, printable(self.remote.ref)


@dataclass(frozen=True)
class Lock:
    entries: tuple[Locked, ...] = ()
    # A review may be fixing this lock, so a source that it lacks, or that upstream has lost, is left out.
    tolerant: bool = False

    @cached_property
    def by_key(self) -> dict[LockKey, Locked]:
        return {entry.key: entry for entry in self.entries}

    def entry_of(self, wanted: Wanted) -> Locked | None:
        return self.by_key.get(wanted.key) or self.by_key.get((wanted.formerly, wanted.key[1]))

    def pin(self, wanted: Sequence[Wanted]) -> list[Remote | None]:
        """Returns the remote to fetch for each source, at its pinned commit.

        Only a source with `follow` gets the newest commit.
        """
        return [each.remote if each.follow else self._pinned(each) for each in wanted]

    def _pinned(self, wanted: Wanted) -> Remote | None:
        entry = self.entry_of(wanted)
        if entry and (self.tolerant or not entry.contradicts_ref):
            return entry.pin(wanted.remote)
        if self.tolerant:
            return None
        remedy = "Run `catalog-gen update`, read its review, and commit the lock."
        if entry:
            raise CatalogError(f"{LOCK_FILE} has {wanted.name} at {entry.commit}, but its ref is {entry.ref}. {remedy}")
        if other := next((each for each in self.entries if each.repository == wanted.repository), None):
            was, now = (f"`{ref}`" if ref else "the default branch" for ref in (other.ref, wanted.key[1]))
            raise CatalogError(f"{wanted.name} is to be read at {now}, but {LOCK_FILE} has it at {was}. {remedy}")
        raise CatalogError(f"{LOCK_FILE} has no commit for {wanted.name}. {remedy}")


# What needs attention comes first.
Outcome = Literal["unreachable", "lost", "moved", "added", "dropped", "follows", "kept", "current"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Move(Struct, frozen=True, kw_only=True):
    """What `update` did about one repository and ref."""

    name: str
    source: str = ""  # The NAME argument of `update` that makes this move. A plugin moves with its git marketplace.
    repository: str
    ref: str
    outcome: Outcome
    old: str = ""
    new: str = ""  # The commit that the lock has now.
    commits: int | None = None  # How many are in `new` and not in `old`. It is None if `old` cannot be fetched.
    commits_undone: int | None = None  # How many are in `old` and not in `new`.
    problem: str = ""
