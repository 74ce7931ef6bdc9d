"""Fetches remote repositories into the cache.

Each URL has a bare repository, changed only under a lock, and a folder per commit, renamed into
place when whole. A build reads only its commit's folder, which no other build will change.
"""

import contextlib
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from catalog_gen.cache import UNUSED_SECONDS, cache_folder
from catalog_gen.errors import CatalogError
from catalog_gen.model import Checkout
from catalog_gen.progress import track
from catalog_gen.sources.git import GitError, GitTimeoutError, ask_git, git, git_remote
from catalog_gen.sources.remote import is_local, redact, repository_name, shareable

_PARALLEL_FETCHES = 8
_COMMIT = re.compile(r"[0-9a-f]{7,64}")
# Published bytes must be the committed ones, whatever this machine's settings.
_VERBATIM = "* -text -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Remote:
    url: str = field(repr=False)
    ref: str = ""

    @property
    def label(self) -> str:
        return (shareable(self.url) or repository_name(self.url)) + (f" at {self.ref}" if self.ref else "")

    @property
    def pin(self) -> str:
        """The ref in the bare repository that remembers the last fetch."""
        return "refs/fetched/" + hashlib.sha256(self.ref.encode()).hexdigest()[:16]


@dataclass
class Fetcher:
    """Fetches each remote once in its life, so `serve` keeps one across rebuilds."""

    offline: bool = False
    patience: float = 30
    checkouts: dict[Remote, Checkout] = field(default_factory=dict)

    def fetch(self, remotes: Iterable[Remote]) -> dict[Remote, Checkout]:
        wanted = [remote for remote in dict.fromkeys(remotes) if remote not in self.checkouts]
        if wanted:
            pool = ThreadPoolExecutor(_PARALLEL_FETCHES)
            try:
                fetched = pool.map(self._checkout, wanted)
                if not self.offline:
                    fetched = track(fetched, len(wanted), "Fetching git sources")
                self.checkouts.update(zip(wanted, fetched, strict=True))
            finally:
                pool.shutdown(cancel_futures=True)
        return self.checkouts

    def _checkout(self, remote: Remote) -> Checkout:
        from filelock import FileLock

        if remote.url.startswith("-") or re.search(r"^[-+]|[\s:*?\[\\^~]", remote.ref):
            raise CatalogError(f"{remote.label} is not a git URL and ref. Give a branch, a tag or a commit.")
        home = Path(cache_folder("git", hashlib.sha256(os.fsencode(redact(remote.url))).hexdigest()[:24]))
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(home / "lock"):
                _tidy(home)
                return self._refresh(home, remote)
        except OSError as error:
            raise CatalogError(
                f"{remote.label} cannot be cached: {error.strerror}. Set CATALOG_GEN_CACHE to a writable folder."
            ) from None

    def _refresh(self, home: Path, remote: Remote) -> Checkout:
        bare, failure = home / "repository.git", ""
        if not self.offline:
            try:
                return self._download(home, bare, remote)
            except GitError as error:
                # Git's words about a remote on disk name absolute paths.
                failure = re.sub(r"'?(file://)?/[^\s']+'?", "it", str(error)) if is_local(remote.url) else str(error)
        try:
            return _unpack(home, bare, remote, failure)
        except GitError:
            if self.offline:
                raise CatalogError(f"{remote.label} is not in the cache. Run once without `offline`.") from None
            raise CatalogError(
                f"{remote.label} cannot be fetched, and no copy is cached: {failure}. "
                "Check the URL, the ref and your git credentials."
            ) from None

    def _download(self, home: Path, bare: Path, remote: Remote) -> Checkout:
        if bare.is_dir():
            try:
                _fetch(bare, remote, self.patience)
                return _unpack(home, bare, remote)
            except GitTimeoutError:
                raise
            except GitError:
                pass  # The cached repository may be what is damaged: try a new one before giving up.
        fresh = home / "repository.tmp"
        git("init", "--quiet", "--bare", "--template=", str(fresh))
        (fresh / "info").mkdir(exist_ok=True)
        (fresh / "info" / "attributes").write_text(_VERBATIM)
        _fetch(fresh, remote, self.patience)
        _discard(bare)
        fresh.rename(bare)
        return _unpack(home, bare, remote)


def _fetch(bare: Path, remote: Remote, patience: float) -> None:
    inside = ("--git-dir", str(bare))

    def fetch(*refspecs: str) -> None:
        options = ("--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        git_remote([*inside, "fetch", *options, "--", remote.url, *refspecs], remote.url, patience)

    if _COMMIT.fullmatch(remote.ref):
        if len(remote.ref) >= 40 and ask_git(*inside, "rev-parse", "--verify", remote.pin) == remote.ref:
            return
        try:
            fetch(f"+{remote.ref}:{remote.pin}")
        except GitTimeoutError:
            raise
        except GitError:  # Servers hand out no abbreviated commit, and some no commit at all.
            fetch("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            git(*inside, "update-ref", remote.pin, f"{remote.ref}^{{commit}}")
        return
    fetch(f"+{remote.ref or 'HEAD'}:{remote.pin}")
    if not remote.ref:
        heads = git_remote(["ls-remote", "--symref", "--", remote.url, "HEAD"], remote.url, patience)
        if branch := re.match(r"ref: refs/heads/(\S+)", heads):
            git(*inside, "config", "catalog-gen.branch", branch[1])


def _unpack(home: Path, bare: Path, remote: Remote, stale: str = "") -> Checkout:
    inside = ("--git-dir", str(bare))
    commit = git(*inside, "rev-parse", "--verify", f"{remote.pin}^{{commit}}").strip()
    snapshot = home / f"commit-{commit}"
    # Named after the repository, because a skill at its top takes the folder's name.
    name = re.sub(r"[^\w.-]|^\.+", "-", repository_name(remote.url).rpartition("/")[2])[:100] or "repository"

    def on_files(place: Path, *arguments: str) -> str:
        files = place / "files" / name
        plain = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "--work-tree", str(files))
        return git(*inside, *plain, *arguments, cwd=str(files), GIT_INDEX_FILE=str(place / "index"))

    try:
        intact = not on_files(snapshot, "diff", "--name-only", commit) and not on_files(snapshot, "ls-files", "-o")
    except GitError:
        intact = False
    if not intact:
        draft = home / "commit.tmp"
        _discard(draft)
        (draft / "files" / name).mkdir(parents=True)
        on_files(draft, "read-tree", "--reset", "-u", commit)
        _discard(snapshot)
        draft.rename(snapshot)
    os.utime(snapshot)
    ref = remote.ref or ask_git(*inside, "config", "catalog-gen.branch")
    return Checkout(
        shareable(remote.url),
        ref,
        commit,
        str(bare),
        os.path.realpath(snapshot / "files" / name),
        bool(remote.ref),
        stale,
    )


def _discard(path: Path) -> None:
    """Renamed first, so that being killed halfway leaves nothing that looks whole."""
    if path.exists():
        shutil.rmtree(path.rename(path.with_name(f"{time.time_ns()}.tmp")), ignore_errors=True)


def _tidy(home: Path) -> None:
    """Clears what a killed run left behind, and commits that no run has used for a while."""
    for leftover in home.glob("*.tmp"):
        shutil.rmtree(leftover, ignore_errors=True)
    for lock in (*home.glob("repository.git/*.lock"), *home.glob("repository.git/refs/**/*.lock")):
        with contextlib.suppress(OSError):
            lock.unlink()
    for snapshot in home.glob("commit-*"):
        if snapshot.stat().st_mtime < time.time() - UNUSED_SECONDS:
            _discard(snapshot)
