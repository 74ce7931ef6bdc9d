"""Brings one remote up to date in its part of the cache, and checks out what is read of it."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from catalog_gen.git_urls import is_commit, repository_name, shareable
from catalog_gen.model.lock import NO_COMMIT
from catalog_gen.model.sources import Checkout, Remote
from catalog_gen.sources.git.bare import COMMIT, Advertised, Bare, LostCommitError, Server
from catalog_gen.sources.git.program import GitError, GitTimeoutError
from catalog_gen.sources.git.snapshots import Contents, Part, Snapshot, compressed, discard
from catalog_gen.sources.git.sparse import SUBMODULE, Tree, files_read, may_hold_skills

Inner = Sequence[tuple[str, str, str]]  # Each submodule has its path, repository and commit. Outer ones come first.


@dataclass(frozen=True)
class CachedRemote:
    """The caller holds the lock on `home`. Each method raises GitError."""

    home: Path
    remote: Remote

    @property
    def bare(self) -> Bare:
        return Bare(self.home / "repository.git")

    def as_locked(self) -> Checkout:
        """Returns the checkout at the lock's commit, if the cache has all that is needed."""
        if self.remote.commit == NO_COMMIT:
            return self._empty()
        self.bare.keep(self.remote, self.remote.commit)
        return self.as_cached()

    def as_cached(self, stale: str = "") -> Checkout:
        if (self.home / "empty").exists():
            return self._empty(stale)
        return self._checkout(self.bare.fetched(self.remote)[1], None, stale)

    def updated(self, server: Server) -> Checkout:
        wanted = self.remote.commit or self.remote.ref
        advertised = Advertised(wanted) if is_commit(wanted) else server.advertised(self.home)
        if advertised.is_empty:
            (self.home / "empty").touch()
            return self._empty()
        (self.home / "empty").unlink(missing_ok=True)
        if self.bare.path.is_dir():
            # The cached repository may be what is damaged, so a new one is tried before giving up.
            with _unless_final():
                return self._update(server, advertised)
        with _unless_final():
            return self._anew(server, advertised, is_whole=False)
        return self._anew(server, advertised, is_whole=True)

    def _anew(self, server: Server, advertised: Advertised, is_whole: bool) -> Checkout:
        fresh = Bare(self.home / "repository.tmp")
        discard(fresh.path)
        fresh.create(len(advertised.id) == 64, is_whole)
        commit = self._fetch(fresh, server, advertised)
        discard(self.bare.path)
        fresh.path.rename(self.bare.path)
        return self._checkout_fetched(commit, server)

    def _update(self, server: Server, advertised: Advertised) -> Checkout:
        """If the ref has not moved, nothing is fetched."""
        bare, remote, id, commit = self.bare, self.remote, "", ""
        with contextlib.suppress(GitError):
            id, commit = bare.fetched(remote)
        is_current = commit.startswith(remote.ref) if COMMIT.fullmatch(remote.ref) else id == advertised.id
        if commit and is_current and (remote.is_discovered or not bare.lacks_history):
            bare.note_default_branch(advertised.branch)
            return self._checkout(commit, server)
        return self._checkout_fetched(self._fetch(bare, server, advertised), server)

    def _fetch(self, bare: Bare, server: Server, advertised: Advertised) -> str:
        """Returns the commit."""
        remote = self.remote
        bare.note_default_branch(advertised.branch)
        if remote.is_discovered and bare.lacks_history:
            bare.fetch_newest(server)
        else:
            bare.fetch_history(server)
        return bare.fetched(remote)[1]

    def _checkout_fetched(self, commit: str, server: Server) -> Checkout:
        """The commit's folder may have outlived a damaged repository, which needs the past files again all the same."""
        parts = self._parts(commit, server)
        return self._open(commit, lambda: parts)

    def _checkout(self, commit: str, server: Server | None, stale: str = "") -> Checkout:
        return self._open(commit, partial(self._parts, commit, server), stale)

    def _open(self, commit: str, parts: Callable[[], tuple[list[Part], Contents]], stale: str = "") -> Checkout:
        remote, snapshot = self.remote, self._snapshot(commit)
        contents = snapshot.open(parts)
        ref = remote.ref or (remote.default_branch if remote.commit else self.bare.default_branch)
        checkout = shareable(remote.url), ref, commit, str(self.bare.path), snapshot.folder, bool(remote.ref), stale
        return Checkout(*checkout, (), bool(remote.commit), contents.is_blank, contents.has_submodules)

    def _empty(self, stale: str = "") -> Checkout:
        snapshot, remote = self._snapshot(""), self.remote
        snapshot.open(lambda: ((), Contents()))
        checkout = shareable(remote.url), "", "", str(self.bare.path), snapshot.folder, False, stale
        return Checkout(*checkout, locked=bool(remote.commit), is_blank=True, has_submodules=False)

    def assembled(self, commit: str, inner: Inner) -> str:
        """Returns a folder that has the commit's files and those of its submodules."""

        def parts() -> tuple[list[Part], Contents]:
            own, contents = self._parts(commit, None)
            return [*own, *(whole_part(*each) for each in inner)], contents

        snapshot = self._snapshot(commit, [(path, pinned) for path, _, pinned in inner])
        snapshot.open(parts)
        return snapshot.folder

    def _snapshot(self, *identity: object) -> Snapshot:
        """Two refs get a folder each even at one commit, so that they stay two repositories."""
        remote = self.remote
        name = repository_name(remote.url).rpartition("/")[2]
        return Snapshot(self.home, name, (*identity, remote.ref, remote.whole_folder, remote.is_discovered))

    def _parts(self, commit: str, server: Server | None) -> tuple[list[Part], Contents]:
        bare, remote = self.bare, self.remote
        tree = bare.tree(commit)
        has_skills = may_hold_skills(tree)
        if remote.is_discovered and not has_skills:
            return [], Contents(is_blank=True)
        if bare.lacks_history:
            if not server:
                raise GitError("it lacks the history")
            bare.fetch_history(server)
        past = bare.past_skill_files(commit)
        has_skills = has_skills or bool(past)
        wanted = files_read(tree, remote.whole_folder, has_skills, partial(bare.read, server=server))
        bare.require(past | {entry.id for entry in wanted.values() if entry.mode != SUBMODULE}, server)
        has_submodules = any(entry.mode == SUBMODULE for entry in wanted.values())
        left_out = compressed([path for path in tree if path not in wanted])
        contents = Contents(not has_skills and remote.whole_folder is None, has_submodules, left_out=left_out)
        return [_part("", str(bare.path), wanted)], contents


def whole_part(path: str, git_dir: str, commit: str, left_out: Collection[str] = ()) -> Part:
    tree = Bare(Path(git_dir)).tree(commit)
    return _part(path, git_dir, {file: entry for file, entry in tree.items() if file not in left_out})


def _part(path: str, git_dir: str, tree: Tree) -> Part:
    return Part(path, git_dir, [(file, *entry) for file, entry in tree.items()])


@contextlib.contextmanager
def _unless_final() -> Iterator[None]:
    """Passes over a failure that another way of fetching might not have."""
    try:
        yield
    except (GitTimeoutError, LostCommitError):
        raise
    except GitError:
        pass
