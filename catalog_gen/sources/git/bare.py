"""Manages a cached repository, which has every commit and tree of the fetched refs, but only the files that are read.

Its config names no remote, so no login is stored and git never fetches a missing file by itself.
"""

import hashlib
import io
import os
import re
import threading
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from catalog_gen import limits
from catalog_gen.git_urls import is_commit, is_local
from catalog_gen.model.skills import SKILL_FILE_NAMES
from catalog_gen.model.sources import Remote
from catalog_gen.sources.git.program import GitError, GitTimeoutError, ask_git, git, git_bytes, git_remote
from catalog_gen.sources.git.sparse import Entry

COMMIT = re.compile(r"[0-9a-f]{7,64}")
# Published bytes must be the committed ones, whatever this machine's settings.
_VERBATIM = b"* -text -filter -ident -working-tree-encoding\n"
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# A repository on this machine is served by our own git, so its owner need not have allowed filters.
_OWN_SERVER = "--upload-pack=git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
_ALL_COMMITS = f"--depth={2**31 - 1}"
_NEWEST_ONLY, _WHOLE, _BRANCH = "catalog-gen-newest-only", "catalog-gen-whole", "catalog-gen-branch"


class LostCommitError(GitError):
    """The remote answered, and does not have the locked commit."""


class Advertised(NamedTuple):
    id: str  # It is empty if the remote has no such ref.
    branch: str = ""  # This is the default branch.
    is_empty: bool = False


@dataclass(frozen=True)
class Server:
    """Sends requests to a remote, with a time limit and a way to cancel."""

    remote: Remote
    timeout: float
    stop: threading.Event

    def ask(self, *arguments: str, stdin: bytes = b"") -> str:
        url, askpass = self.remote.url, self.remote.askpass
        return git_remote(arguments, url, self.timeout, self.stop, askpass, stdin, GIT_NO_LAZY_FETCH="1")

    def advertised(self, home: Path) -> Advertised:
        """Asks which object the ref points at now. This fetches nothing."""
        ref, url = self.remote.ref or "HEAD", self.remote.url
        listing = ("--git-dir", str(home / "none"), "ls-remote")  # An enclosing repository is ignored.
        if COMMIT.fullmatch(ref):  # Any ref tells which hash the repository uses.
            return Advertised(self.ask(*listing, "--heads", "--tags", "--", url).partition("\t")[0])
        kinds = ("--symref",) if ref == "HEAD" or ref.startswith("refs/") else ("--heads", "--tags")
        listed = self.ask(*listing, *kinds, "--", url, ref)
        ids = {name: id for id, name in re.findall(r"(?m)^(\w+)\t(\S+)$", listed)}
        id = next(filter(None, (ids.get(start + ref) for start in ("", "refs/", "refs/tags/", "refs/heads/"))), "")
        branch = re.match(r"ref: refs/heads/(\S+)\tHEAD\n", listed)
        is_empty = not id and not self.remote.ref and not self.ask(*listing, "--heads", "--", url)
        return Advertised(id, branch[1] if branch else "", is_empty)


@dataclass(frozen=True)
class Bare:
    """Wraps a bare git repository. Each method that runs git may raise GitError."""

    path: Path

    def create(self, is_sha256: bool, is_whole: bool) -> None:
        """`is_whole` is for a server that can neither filter nor cut the history."""
        object_format = f"--object-format={'sha256' if is_sha256 else 'sha1'}"
        git("init", "--quiet", "--bare", "--template=", object_format, str(self.path))
        (self.path / "info").mkdir(exist_ok=True)
        (self.path / "info" / "attributes").write_bytes(_VERBATIM)
        (self.path / (_WHOLE if is_whole else _NEWEST_ONLY)).touch()

    def git(self, *arguments: str, stdin: bytes = b"", **environment: str) -> bytes:
        return git_bytes(["--git-dir", str(self.path), *arguments], None, stdin, **environment)

    def fetched(self, remote: Remote) -> tuple[str, str]:
        """Returns the object that the ref pointed at when it was last fetched, and that object's commit."""
        id, commit = self.git("rev-parse", _pin(remote), f"{_pin(remote)}^{{commit}}", "--").decode().split()[:2]
        return id, commit

    @property
    def is_damaged(self) -> bool:
        """Git takes the files of a damaged pack for ones that were never fetched, so it does not fail by itself."""
        folder = self.path / "objects" / "pack"
        packs = {file.with_suffix(".pack") for file in folder.glob("pack-*") if file.suffix in (".pack", ".promisor")}
        return not all(map(_matches_index, packs))

    def has_commit(self, commit: str) -> bool:
        return bool(ask_git("--git-dir", str(self.path), "rev-parse", "--verify", f"{commit}^{{commit}}"))

    def keep(self, remote: Remote, commit: str) -> None:
        self.git("update-ref", _pin(remote), f"{commit}^{{commit}}")

    @property
    def lacks_history(self) -> bool:
        return (self.path / _NEWEST_ONLY).exists()

    @property
    def default_branch(self) -> str:
        file = self.path / _BRANCH
        return os.fsdecode(file.read_bytes()) if file.exists() else ""

    def note_default_branch(self, branch: str) -> None:
        if branch and branch != self.default_branch:
            (self.path / _BRANCH).write_bytes(os.fsencode(branch))

    def fetch_newest(self, server: Server) -> None:
        """Fetches the ref's last commit without its files, which is enough to tell that a repository has no skill."""
        self._fetch(server, "--depth=1", f"+{server.remote.ref or 'HEAD'}:{_pin(server.remote)}")

    def fetch_history(self, server: Server) -> None:
        remote = server.remote
        # Asking for every commit by depth also takes a shallow mirror's. With `--update-shallow`, a partial clone would
        # start one fetch inside another without end, to look for the mirror's oldest commit.
        depth = "--update-shallow" if (self.path / _WHOLE).exists() else _ALL_COMMITS
        if not COMMIT.fullmatch(commit := remote.commit or remote.ref):
            self._fetch(server, depth, f"+{remote.ref or 'HEAD'}:{_pin(remote)}")
        else:
            try:
                self._fetch(server, depth, f"+{commit}:{_pin(remote)}")
            except GitTimeoutError:
                raise
            except GitError:  # Servers hand out no abbreviated commit, and some no commit at all.
                self._fetch(server, depth, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
                if is_commit(remote.commit) and not self.has_commit(commit):
                    raise LostCommitError from None
                self.keep(remote, commit)
        (self.path / _NEWEST_ONLY).unlink(missing_ok=True)

    def _fetch(self, server: Server, *arguments: str, stdin: bytes = b"") -> None:
        settings = [f"remote.source.url={server.remote.url}", "fetch.writeCommitGraph=false"]
        options = [_OWN_SERVER] if is_local(server.remote.url) else []
        if not (self.path / _WHOLE).exists():
            settings += ["remote.source.promisor=true", "remote.source.partialCloneFilter=blob:none"]
            options.append("--filter=blob:none")
        if stdin:  # Having a commit says nothing of having its files.
            settings.append("fetch.negotiationAlgorithm=noop")
        if stdin or self.lacks_history:
            options.append("--no-auto-gc")
        configured = (word for setting in settings for word in ("-c", setting))
        server.ask("--git-dir", str(self.path), *configured, *_FETCH, *options, "source", *arguments, stdin=stdin)

    def require(self, ids: Collection[str], server: Server | None) -> None:
        """Fetches the blobs that are missing, in one request."""
        if not ids:
            return
        answers = self.git("cat-file", "--batch-check", "--buffer", stdin="".join(f"{id}\n" for id in ids).encode())
        if missing := b"".join(id + b"\n" for id in re.findall(rb"(?m)^(\w+) missing$", answers)):
            if not server:
                raise GitError("it lacks files that are now read")
            self._fetch(server, "--stdin", stdin=missing)

    def read(self, ids: Collection[str], server: Server | None) -> dict[str, bytes]:
        self.require(ids, server)
        listed = "".join(f"{id}\n" for id in ids).encode()
        output = io.BytesIO(self.git("cat-file", "--batch=%(objectsize)", "--buffer", stdin=listed) if ids else b"")
        return {id: output.read(int(output.readline()) + 1)[:-1] for id in ids}

    def tree(self, commit: str) -> dict[str, Entry]:
        listed = os.fsdecode(self.git("ls-tree", "-rz", "--full-tree", commit))
        return {path: Entry(mode, id) for mode, id, path in re.findall(r"(\d+) \w+ (\w+)\t([^\0]+)", listed)}

    def past_skill_files(self, commit: str) -> set[str]:
        """Returns the blob id of every version of every skill file. The history and the tracing of copies read them."""
        walk = ("--first-parent", "-m", f"--max-count={limits.HISTORY_COMMITS}")
        output_format = ("--raw", "--root", "--no-abbrev", "--no-renames", "--format=")
        files = (f":(glob,icase)**/{name}" for name in SKILL_FILE_NAMES)
        log = (
            "-c",
            "log.diffMerges=first-parent",
            "-c",
            "log.follow=false",
            "log",
            *walk,
            *output_format,
            commit,
            "--",
            *files,
        )
        edits = re.findall(
            r"(?m)^:(\d+) (\d+) (\w+) (\w+) ", self.git(*log, GIT_LITERAL_PATHSPECS="0").decode("latin-1")
        )
        return {id for edit in edits for mode, id in (edit[::2], edit[1::2]) if mode.startswith("100")}


def _pin(remote: Remote) -> str:
    """Returns the name of the ref that remembers the last fetch."""
    return "refs/fetched/" + hashlib.sha256((remote.commit or remote.ref).encode()).hexdigest()[:16]


def _matches_index(file: Path) -> bool:
    """A pack ends with its checksum, which its index repeats before its own. The name has a checksum's length."""
    size = len(file.stem.removeprefix("pack-")) // 2
    try:
        with file.open("rb") as pack, file.with_suffix(".idx").open("rb") as index:
            pack.seek(-size, os.SEEK_END)
            index.seek(-2 * size, os.SEEK_END)
            return pack.read(size) == index.read(size)
    except OSError:
        return False
