"""Fetches remote repositories into the cache.

Each URL has a bare repository, changed only under a lock, and a folder per commit. A build reads only its commit's
folder, which no other build will change.
"""

import contextlib
import hashlib
import os
import re
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace

from catalog_gen.cache import UNUSED_SECONDS, cache_folder
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_local, redact, repository_name
from catalog_gen.model.lock import LOCK_FILE
from catalog_gen.model.sources import Checkout, Remote, Submodule
from catalog_gen.progress import track
from catalog_gen.sources.git.bare import LostCommitError, Server
from catalog_gen.sources.git.checkouts import CachedRemote, whole_part
from catalog_gen.sources.git.program import (
    GitError,
    exiting_in_order,
)
from catalog_gen.sources.git.snapshots import Contents, Snapshot, delete, discard

_PARALLEL_FETCHES = 8
_HOME_NAME = re.compile(r"[0-9a-f]{24}")


@dataclass(eq=False)
class Fetcher:
    """Fetches each remote once in its life, so `serve` keeps one across rebuilds."""

    offline: bool = False
    timeout: float = 30
    checkouts: dict[Remote, Checkout] = field(default_factory=dict)
    failures: dict[Remote, str] = field(default_factory=dict)
    lost: set[Remote] = field(default_factory=set)  # These failed because the remote no longer has the locked commit.
    _assembled: dict[Checkout, str] = field(default_factory=dict)
    _stop: threading.Event = field(default_factory=threading.Event)

    def fetch(self, remotes: Iterable[Remote], required: bool = True) -> dict[Remote, Checkout]:
        """Fetches the remotes.

        One that fails raises CatalogError if it is `required`, and is otherwise noted in `failures`.
        """

        def attempt(remote: Remote) -> None:
            try:
                self.checkouts[remote] = self._checkout(remote)
            except CatalogError as error:
                if required:
                    raise
                self.failures[remote] = str(error)

        known = set(self.checkouts)
        if not required:
            known.update(self.failures)
        if wanted := [remote for remote in dict.fromkeys(remotes) if remote not in known]:
            self._stop.clear()
            is_quiet = self.offline or all(map(_has_locked_commit, wanted))
            pool = ThreadPoolExecutor(_PARALLEL_FETCHES)
            with exiting_in_order():
                try:
                    fetched = map(_wait_for, [pool.submit(attempt, remote) for remote in wanted])
                    label = f"Fetching git sources ({len(wanted):,})"
                    list(fetched if is_quiet else track(fetched, len(wanted), label))
                finally:
                    self._stop.set()
                    pool.shutdown(cancel_futures=True)
        return self.checkouts

    def assemble(self, remote: Remote, submodules: Sequence[Submodule]) -> Checkout:
        """Returns a checkout in a new folder with the fetched submodules in place. Outer submodules come first."""
        checkout = replace(self.checkouts[remote], submodules=tuple(submodules))
        inner = [(each.path, each.checkout.git_dir, each.checkout.commit) for each in submodules if each.checkout]
        if inner and checkout not in self._assembled:
            try:
                with self._locked(remote, threading.Event()):
                    self._assembled[checkout] = CachedRemote(_home(remote), remote).assembled(checkout.commit, inner)
            except GitError as error:
                raise CatalogError(f"The submodules of {remote.label} cannot be unpacked: {error}.") from None
        return replace(checkout, folder=self._assembled.get(checkout, checkout.folder))

    def unpack(self, top: str, parts: Sequence[tuple[str, str, str]], left_out: Collection[str]) -> str:
        """Returns a folder that holds a commit of the work tree at `top`, without the files that are `left_out`.

        `parts` are its path, repository and commit, then those of its submodules. Raises GitError.
        """
        remote = Remote(top)
        identity = [(path, commit) for path, _, commit in parts], sorted(left_out)
        snapshot = Snapshot(_home(remote), repository_name(top).rpartition("/")[2], identity)
        with self._locked(remote, threading.Event()):
            _tidy(_home(remote))
            snapshot.open(lambda: ([whole_part(*parts[0], left_out), *(whole_part(*p) for p in parts[1:])], Contents()))
        return snapshot.folder

    def prune(self) -> None:
        """Removes the repositories that no run has used for a while."""
        used = {_home(remote) for remote in self.checkouts}
        for home in Path(cache_folder("git")).glob("*"):
            with contextlib.suppress(OSError):  # A lock that another run holds raises this too.
                if _HOME_NAME.fullmatch(home.name) and home not in used and _is_unused(home):
                    _remove_unused(home)

    @contextlib.contextmanager
    def _locked(self, remote: Remote, stop: threading.Event) -> Iterator[None]:
        lock = FileLock(_home(remote) / "lock")
        try:
            while not lock.is_locked:
                if stop.is_set():
                    raise CancelledError
                _home(remote).mkdir(mode=0o700, parents=True, exist_ok=True)
                with contextlib.suppress(Timeout):
                    lock.acquire(timeout=0.1)
            (_home(remote) / ".catalog-gen").touch()  # A cache inside a source is then not searched for skills.
            yield
        except OSError as error:
            raise CatalogError(
                f"{remote.label} cannot be cached: {error.strerror}. Set CATALOG_GEN_CACHE to a writable folder."
            ) from None
        finally:
            lock.release()

    def _checkout(self, remote: Remote) -> Checkout:
        if remote.url.startswith("-") or re.search(r"^[-+]|[\s:*?\[\\^~]", remote.ref):
            raise CatalogError(f"{remote.label} is not a git URL and ref. Give a branch, a tag or a commit.")
        with self._locked(remote, self._stop):
            _tidy(_home(remote))
            return self._refresh(CachedRemote(_home(remote), remote))

    def _refresh(self, cached: CachedRemote) -> Checkout:
        remote, failure = cached.remote, ""
        if cached.bare.is_damaged:
            discard(cached.bare.path)
        if remote.commit:
            with contextlib.suppress(GitError):
                return cached.as_locked()
        if not self.offline:
            try:
                return cached.updated(Server(remote, self.timeout, self._stop))
            except LostCommitError:
                self.lost.add(remote)
                raise CatalogError(
                    f"{remote.label} no longer has the commit {remote.commit} that {LOCK_FILE} holds. "
                    "Run `catalog-gen update`, read its review, and commit the lock."
                ) from None
            except GitError as error:
                # Git's words about a remote on disk name absolute paths.
                failure = re.sub(r"'?(file://)?/[^\s']+'?", "it", str(error)) if is_local(remote.url) else str(error)
        try:
            return cached.as_cached(failure)
        except GitError:
            if self.offline:
                raise CatalogError(f"{remote.label} is not in the cache. Run once without `offline`.") from None
            raise CatalogError(
                f"{remote.label} cannot be fetched, and no copy is cached: {failure}. "
                "Check the URL, the ref and your git credentials."
            ) from None


def _wait_for(fetch: Future[None]) -> None:
    """Waits in short steps, since a signal just before a wait, or to another thread, does not end that wait."""
    while not fetch.done():
        wait([fetch], timeout=0.1)
    fetch.result()


def _has_locked_commit(remote: Remote) -> bool:
    return bool(remote.commit) and CachedRemote(_home(remote), remote).bare.has_commit(remote.commit)


def _is_old(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - UNUSED_SECONDS


def _is_unused(home: Path) -> bool:
    return all(map(_is_old, list(home.glob("commit-*")) or [home]))


def _remove_unused(home: Path) -> None:
    with FileLock(home / "lock", timeout=0):
        if not all(map(_is_old, home.glob("commit-*"))):  # Another run used it in the meantime.
            return
        discard(home / "repository.git")
        _tidy(home)
    for name in (".catalog-gen", "lock"):
        (home / name).unlink(missing_ok=True)
    home.rmdir()


def _tidy(home: Path) -> None:
    """Clears what a killed run left behind, and commits that no run has used for a while."""
    for leftover in home.glob("*.tmp"):
        delete(leftover)
    for lock in (*home.glob("repository.git/*.lock"), *home.glob("repository.git/refs/**/*.lock")):
        with contextlib.suppress(OSError):
            lock.unlink()
    for snapshot in home.glob("commit-*"):
        if _is_old(snapshot):
            discard(snapshot)


def _home(remote: Remote) -> Path:
    return Path(cache_folder("git", hashlib.sha256(os.fsencode(f"partial {redact(remote.url)}")).hexdigest()[:24]))
