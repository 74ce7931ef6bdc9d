"""Fetches remote repositories into the cache.

Each URL has a bare repository, changed only under a lock, and a folder per commit, renamed into
place when whole. A build reads only its commit's folder, which no other build will change.
"""

import contextlib
import hashlib
import os
import re
import shutil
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
from catalog_gen.git_urls import is_local, redact, repository_name, shareable
from catalog_gen.model.lock import LOCK_FILE
from catalog_gen.model.sources import Checkout, Remote, Submodule
from catalog_gen.progress import track
from catalog_gen.sources.git.program import (
    GitError,
    GitTimeoutError,
    ask_git,
    exiting_in_order,
    git,
    git_bytes,
    git_remote,
)

_PARALLEL_FETCHES = 8
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_HOME_NAME = re.compile(r"[0-9a-f]{24}")
# Published bytes must be the committed ones, whatever this machine's settings.
_VERBATIM = b"* -text -filter -ident -working-tree-encoding\n"


class _LostCommitError(GitError):
    """The remote answered, and does not have it."""


@dataclass
class Fetcher:
    """Fetches each remote once in its life, so `serve` keeps one across rebuilds."""

    offline: bool = False
    patience: float = 30
    checkouts: dict[Remote, Checkout] = field(default_factory=dict)
    failures: dict[Remote, str] = field(default_factory=dict)
    lost: set[Remote] = field(default_factory=set)  # of the failures, those whose locked commit upstream lacks
    _assembled: dict[Checkout, str] = field(default_factory=dict)
    _stop: threading.Event = field(default_factory=threading.Event)

    def fetch(self, remotes: Iterable[Remote], required: bool = True) -> dict[Remote, Checkout]:
        """One that cannot be had raises CatalogError if it is `required`, and is else noted in `failures`."""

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
                    list(fetched if is_quiet else track(fetched, len(wanted), "Fetching git sources"))
                finally:
                    self._stop.set()
                    pool.shutdown(cancel_futures=True)
        return self.checkouts

    def assemble(self, remote: Remote, submodules: Sequence[Submodule]) -> Checkout:
        """The remote's checkout with the fetched submodules in place, in a folder of its own. Outer ones come first."""
        checkout = replace(self.checkouts[remote], submodules=tuple(submodules))
        inner = [(each.path, each.checkout.git_dir, each.checkout.commit) for each in submodules if each.checkout]
        if inner and checkout not in self._assembled:
            try:
                with self._locked(remote, threading.Event()):
                    self._assembled[checkout] = _snapshot(remote, [("", checkout.git_dir, checkout.commit), *inner])
            except GitError as error:
                raise CatalogError(f"The submodules of {remote.label} cannot be unpacked: {error}.") from None
        return replace(checkout, folder=self._assembled.get(checkout, checkout.folder))

    def unpack(self, top: str, parts: Sequence[tuple[str, str, str]], left_out: Collection[str]) -> str:
        """The folder that holds commits of the work tree at `top`, given as for `_snapshot`. Raises GitError."""
        remote = Remote(top)
        with self._locked(remote, threading.Event()):
            _tidy(_home(remote))
            return _snapshot(remote, parts, left_out)

    def prune(self) -> None:
        """Removes the repositories that no run has used for a while."""
        used = {_home(remote) for remote in self.checkouts}
        for home in Path(cache_folder("git")).glob("*"):
            with contextlib.suppress(OSError):  # which a lock that is held raises too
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
            (_home(remote) / ".catalog-gen").touch()  # so that a cache inside a source is not searched for skills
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
            return self._refresh(_home(remote), remote)

    def _refresh(self, home: Path, remote: Remote) -> Checkout:
        bare, failure = home / "repository.git", ""
        if remote.commit:
            with contextlib.suppress(GitError):
                git("--git-dir", str(bare), "update-ref", _pin(remote), f"{remote.commit}^{{commit}}")
                return _unpack(bare, remote)
        if not self.offline:
            try:
                return self._download(home, bare, remote)
            except _LostCommitError:
                self.lost.add(remote)
                raise CatalogError(
                    f"{remote.label} no longer has the commit {remote.commit} that {LOCK_FILE} holds. "
                    "Run `catalog-gen update`, read its review, and commit the lock."
                ) from None
            except GitError as error:
                # Git's words about a remote on disk name absolute paths.
                failure = re.sub(r"'?(file://)?/[^\s']+'?", "it", str(error)) if is_local(remote.url) else str(error)
        try:
            return _unpack(bare, remote, failure)
        except GitError as error:
            if self.offline and ask_git("--git-dir", str(bare), "rev-parse", "--verify", _pin(remote)):
                raise CatalogError(
                    f"The cached copy of {remote.label} cannot be read: {error}. Run once without `offline`."
                ) from None
            if self.offline:
                raise CatalogError(f"{remote.label} is not in the cache. Run once without `offline`.") from None
            raise CatalogError(
                f"{remote.label} cannot be fetched, and no copy is cached: {failure}. "
                "Check the URL, the ref and your git credentials."
            ) from None

    def _download(self, home: Path, bare: Path, remote: Remote) -> Checkout:
        if bare.is_dir():
            try:
                self._fetch(bare, remote)
                return _unpack(bare, remote)
            except GitTimeoutError:
                raise
            except GitError:
                pass  # The cached repository may be what is damaged: try a new one before giving up.
        fresh = home / "repository.tmp"
        try:
            self._fetch(_create(fresh, "sha1"), remote)
        except GitError as error:
            if isinstance(error, GitTimeoutError) or not self._uses_sha256(fresh, remote):
                raise
            self._fetch(_create(fresh, "sha256"), remote)
        _discard(bare)
        fresh.rename(bare)
        return _unpack(bare, remote)

    def _uses_sha256(self, bare: Path, remote: Remote) -> bool:
        arguments = ["--git-dir", str(bare), "ls-remote", "--heads", "--tags", "--", remote.url]
        try:
            refs = git_remote(arguments, remote.url, self.patience, self._stop, remote.askpass)
        except GitError:
            return False
        return bool(re.match(r"[0-9a-f]{64}\t", refs))

    def _fetch(self, bare: Path, remote: Remote) -> None:
        inside = ("--git-dir", str(bare))

        def request(*arguments: str) -> str:
            return git_remote([*inside, *arguments], remote.url, self.patience, self._stop, remote.askpass)

        def fetch(*refspecs: str) -> None:
            options = ("--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            request("fetch", *options, "--", remote.url, *refspecs)

        if _COMMIT.fullmatch(commit := remote.commit or remote.ref):
            if len(commit) >= 40 and ask_git(*inside, "rev-parse", "--verify", _pin(remote)) == commit:
                return
            try:
                fetch(f"+{commit}:{_pin(remote)}")
            except GitTimeoutError:
                raise
            except GitError:  # Servers hand out no abbreviated commit, and some no commit at all.
                fetch("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
                if remote.commit and not ask_git(*inside, "cat-file", "-t", commit):
                    raise _LostCommitError from None
                git(*inside, "update-ref", _pin(remote), f"{commit}^{{commit}}")
            return
        fetch(f"+{remote.ref or 'HEAD'}:{_pin(remote)}")
        if not remote.ref:
            heads = request("ls-remote", "--symref", "--", remote.url, "HEAD")
            if branch := re.match(r"ref: refs/heads/(\S+)", heads):
                git(*inside, "config", "catalog-gen.branch", branch[1])


def _wait_for(fetch: Future[None]) -> None:
    """In short spells. A signal that comes just before a wait, or to another thread, does not end that wait."""
    while not fetch.done():
        wait([fetch], timeout=0.1)
    fetch.result()


def _has_locked_commit(remote: Remote) -> bool:
    bare = str(_home(remote) / "repository.git")
    return bool(remote.commit and ask_git("--git-dir", bare, "rev-parse", "--verify", f"{remote.commit}^{{commit}}"))


def _create(bare: Path, object_format: str) -> Path:
    _discard(bare)
    git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}", str(bare))
    (bare / "info").mkdir(exist_ok=True)
    (bare / "info" / "attributes").write_bytes(_VERBATIM)
    return bare


def _unpack(bare: Path, remote: Remote, stale: str = "") -> Checkout:
    inside = ("--git-dir", str(bare))
    commit = git(*inside, "rev-parse", "--verify", f"{_pin(remote)}^{{commit}}").strip()
    folder = _snapshot(remote, [("", str(bare), commit)])
    if remote.ref:
        ref = remote.ref
    elif remote.commit:
        ref = remote.default_branch
    else:
        ref = ask_git(*inside, "config", "catalog-gen.branch")
    url, is_locked = shareable(remote.url), bool(remote.commit)
    return Checkout(url, ref, commit, str(bare), folder, bool(remote.ref), stale, locked=is_locked)


def _snapshot(remote: Remote, parts: Sequence[tuple[str, str, str]], left_out: Collection[str] = ()) -> str:
    """The folder that holds each part: a path in it, and the repository and commit whose files go there.

    `left_out` are files of the first part.
    """
    contents = [*((path, commit) for path, _, commit in parts), *sorted(left_out)]
    digest = hashlib.sha256(repr(contents).encode()).hexdigest()[:40]
    snapshot, draft = _home(remote) / f"commit-{digest}", _home(remote) / "commit.tmp"
    # Named after the repository, because a skill at its top takes the folder's name.
    name = re.sub(r"[^\w.-]|^\.+", "-", repository_name(remote.url).rpartition("/")[2])[:100] or "repository"

    def on_files(place: Path, part: int, *arguments: str, stdin: str = "") -> str:
        path, git_dir, _ = parts[part]
        files, index = place.resolve() / "files" / name / path, place / f"index-{part}"
        if os.path.realpath(files) != str(files):
            raise GitError(f"`{path}` is behind a link")
        plain = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false")
        inside = ("--git-dir", git_dir, "--work-tree", str(files))
        command = [*inside, *plain, *arguments]
        return os.fsdecode(git_bytes(command, str(files), os.fsencode(stdin), GIT_INDEX_FILE=str(index)))

    def is_intact(part: int, commit: str) -> bool:
        try:
            changed = on_files(
                snapshot, part, "diff", "-z", "--name-only", "--no-renames", "--ignore-submodules", commit
            )
            strays = on_files(snapshot, part, "ls-files", "-o")
        except GitError:
            return False
        return not strays and set(changed.split("\0")) <= {"", *left_out}

    if not all(is_intact(part, commit) for part, (_, _, commit) in enumerate(parts)):
        _discard(draft)
        (draft / "files" / name).mkdir(parents=True)
        for part, (_, _, commit) in enumerate(parts):
            if part == 0 and left_out:  # A partial clone does not even have them.
                on_files(draft, part, "read-tree", commit)
                on_files(draft, part, "update-index", "--force-remove", "-z", "--stdin", stdin="\0".join(left_out))
                on_files(draft, part, "checkout-index", "--all", "--force", "--index")
            else:
                on_files(draft, part, "read-tree", "--reset", "-u", commit)
        _discard(snapshot)
        draft.rename(snapshot)
    os.utime(snapshot)
    return os.path.realpath(snapshot / "files" / name)


def _is_old(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - UNUSED_SECONDS


def _is_unused(home: Path) -> bool:
    return all(map(_is_old, list(home.glob("commit-*")) or [home]))


def _remove_unused(home: Path) -> None:
    with FileLock(home / "lock", timeout=0):
        if not all(map(_is_old, home.glob("commit-*"))):  # another run came first
            return
        _discard(home / "repository.git")
        _tidy(home)
    for name in (".catalog-gen", "lock"):
        (home / name).unlink(missing_ok=True)
    home.rmdir()


def _discard(path: Path) -> None:
    """Renamed first, so that being killed halfway leaves nothing that looks whole."""
    if path.exists():
        _delete(path.rename(path.with_name(f"{time.time_ns()}.tmp")))


def _delete(folder: Path) -> None:
    """As much as can be. Git makes its objects read-only, and Windows deletes no such file."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            with contextlib.suppress(OSError):
                if not file.is_symlink():
                    file.chmod(0o600)
    shutil.rmtree(folder, ignore_errors=True)


def _tidy(home: Path) -> None:
    """Clears what a killed run left behind, and commits that no run has used for a while."""
    for leftover in home.glob("*.tmp"):
        _delete(leftover)
    for lock in (*home.glob("repository.git/*.lock"), *home.glob("repository.git/refs/**/*.lock")):
        with contextlib.suppress(OSError):
            lock.unlink()
    for snapshot in home.glob("commit-*"):
        if _is_old(snapshot):
            _discard(snapshot)


def _home(remote: Remote) -> Path:
    return Path(cache_folder("git", hashlib.sha256(os.fsencode(redact(remote.url))).hexdigest()[:24]))


def _pin(remote: Remote) -> str:
    """The ref in the bare repository that remembers the last fetch."""
    return "refs/fetched/" + hashlib.sha256((remote.commit or remote.ref).encode()).hexdigest()[:16]
