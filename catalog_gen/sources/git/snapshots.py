"""Writes a commit's files to a folder that is renamed into place when whole, and that no run changes afterwards."""

import contextlib
import hashlib
import os
import re
import shutil
import stat
import time
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from catalog_gen.cache import code_version
from catalog_gen.sources.git.program import GitError, git_bytes

_CONTENTS = "contents"
_IN_SNAPSHOT = re.compile(r"(.*[/\\]commit-[0-9a-f]{40})[/\\]files[/\\][^/\\]+[/\\](.+)", re.S)
_PLAIN = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "submodule.recurse=false")


class Part(NamedTuple):
    """A part is the files of one repository or submodule."""

    path: str  # The path is relative to the snapshot.
    git_dir: str
    files: Sequence[tuple[str, str, str]]  # Each has its path, mode and blob id.


class Contents(msgspec.Struct, frozen=True):
    """This is what is known of a snapshot without asking git."""

    is_blank: bool = False
    has_submodules: bool = False
    parts: tuple[tuple[str, str], ...] = ()  # Each part that has files has its path and repository here.
    left_out: bytes = b""  # These are the paths that were not checked out, compressed.


def compressed(paths: Sequence[str]) -> bytes:
    return zlib.compress(os.fsencode("\0".join(paths)), 1)


class Snapshot:
    def __init__(self, home: Path, name: str, identity: object) -> None:
        """The folder is called `name`, because a skill at a repository's top takes the folder's name."""
        digest = hashlib.sha256(code_version() + repr(identity).encode(errors="backslashreplace")).hexdigest()[:40]
        self._place, self._draft = home / f"commit-{digest}", home / "commit.tmp"
        self._name = re.sub(r"[^\w.-]|^\.+", "-", name)[:100] or "repository"
        self.folder = os.path.realpath(self._place / "files" / self._name)

    def open(self, make: Callable[[], tuple[Sequence[Part], Contents]]) -> Contents:
        """Writes the files unless they are there and intact. Raises GitError."""
        contents = _contents(str(self._place))
        if not contents or not self._is_intact(contents):
            contents = self._write(*make())
        os.utime(self._place)
        return contents

    def _is_intact(self, contents: Contents) -> bool:
        if not contents.parts:
            return os.path.isdir(self.folder) and not os.listdir(self.folder)
        changed = ("ls-files", "--modified", "--deleted", "--others")
        with contextlib.suppress(GitError):
            return not any(self._git(self._place, at, *part, *changed) for at, part in enumerate(contents.parts))
        return False

    def _write(self, parts: Sequence[Part], contents: Contents) -> Contents:
        discard(self._draft)
        (self._draft / "files" / self._name).mkdir(parents=True)
        parts = [part for part in parts if part.files]
        for at, (path, git_dir, files) in enumerate(parts):
            listed = os.fsencode("".join(f"{mode} {id}\t{file}\0" for file, mode, id in files))
            self._git(self._draft, at, path, git_dir, "update-index", "-z", "--index-info", stdin=listed)
            self._git(self._draft, at, path, git_dir, "checkout-index", "--all", "--force", "--index")
        contents = msgspec.structs.replace(contents, parts=tuple(part[:2] for part in parts))
        (self._draft / _CONTENTS).write_bytes(msgspec.msgpack.encode(contents))
        discard(self._place)
        self._draft.rename(self._place)
        return contents

    def _git(self, place: Path, number: int, path: str, git_dir: str, *arguments: str, stdin: bytes = b"") -> bytes:
        files = place.resolve() / "files" / self._name / path
        if os.path.realpath(files) != str(files):
            raise GitError(f"`{path}` is behind a link")
        command = ["--git-dir", git_dir, "--work-tree", str(files), *_PLAIN, *arguments]
        return git_bytes(command, str(files), stdin, GIT_INDEX_FILE=str(place / f"index-{number}"))


def _contents(place: str) -> Contents | None:
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(Path(place, _CONTENTS).read_bytes(), type=Contents)
    return None


def kind_left_out(path: str) -> int:
    """Returns the file type of a path that a snapshot's commit has but that was not checked out, or else 0."""
    inside = _IN_SNAPSHOT.fullmatch(os.path.realpath(path)) if "commit-" in path and "\0" not in path else None
    return _left_out(inside[1]).get(inside[2].replace(os.sep, "/"), 0) if inside else 0


@lru_cache(maxsize=16)
def _left_out(place: str) -> dict[str, int]:
    contents, kinds = _contents(place), dict[str, int]()
    for path in os.fsdecode(zlib.decompress(contents.left_out)).split("\0") if contents and contents.left_out else ():
        kinds[path] = stat.S_IFREG
        while (path := path.rpartition("/")[0]) and path not in kinds:
            kinds[path] = stat.S_IFDIR
    return kinds


def discard(path: Path) -> None:
    """Renames a folder and then deletes it, so that being killed halfway leaves nothing that looks whole."""
    if path.exists():
        delete(path.rename(path.with_name(f"{time.time_ns()}.tmp")))


def delete(folder: Path) -> None:
    """Deletes as much of a folder as it can. Git makes its objects read-only, and Windows deletes no such file."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            with contextlib.suppress(OSError):
                if not file.is_symlink():
                    file.chmod(0o600)
    shutil.rmtree(folder, ignore_errors=True)
