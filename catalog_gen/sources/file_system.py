"""Looks at the file system, and remembers each answer so that it can tell what has changed since."""

import os
import stat
import sys
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from catalog_gen.model.files import TooLargeError
from catalog_gen.sources.git.snapshots import kind_left_out
from catalog_gen.text import byte_size

T = TypeVar("T")
Stamp = tuple[int, ...]
# A second write within one tick of the file system's clock can leave the same stamp.
_COARSEST_TICK = 2_000_000_000


class FolderEntries(NamedTuple):
    folders: tuple[str, ...]
    files: tuple[str, ...]  # Pipes and devices are here too, and are refused when they are read.
    links: tuple[str, ...]


class Changes(NamedTuple):
    layout: bool  # Something changed that decides which skills there are, and where.
    contents: frozenset[str]  # These files changed, and are skills or are bundled with one.


class FileSystem:
    def __init__(self) -> None:
        # The key is a function, a path and other arguments. The value is the path's stamp, and the result or error.
        self._answers: dict[tuple[Any, ...], tuple[Stamp | None, object]] = {}

    @property
    def paths(self) -> set[str]:
        return {question[1] for question in list(self._answers)}

    def real(self, path: str) -> str:
        return str(self._ask(os.path.realpath, path))

    def exists(self, path: str) -> bool:
        return bool(self._ask(_kind, path))

    def is_folder(self, path: str) -> bool:
        return self._ask(_kind, path) == stat.S_IFDIR

    def is_file(self, path: str) -> bool:
        return self._ask(_kind, path) == stat.S_IFREG

    def listing(self, folder: str) -> FolderEntries:
        """Raises OSError."""
        return self._ask(_listing, folder)

    def names(self, folder: str) -> list[str]:
        with suppress(OSError):
            return sorted(name for names in self.listing(folder) for name in names)
        return []

    def read_bytes(self, file: str, limit: int) -> bytes:
        """Raises OSError, whose `strerror` gives the reason without the path."""
        return self._ask(_read, file, limit)[0]

    def read_content(self, file: str, limit: int) -> tuple[bytes, bool]:
        """Reads a file that does not affect the layout, and tells whether it is executable. Its bytes are not kept."""
        stamp, question = _settled_stamp(file), (_fingerprint, file, limit)
        try:
            content = _read(file, limit)
        except OSError as error:
            self._answers.setdefault(question, (stamp, error))
            raise
        # The first answer stays: if a second read differs, whoever made the first is out of date.
        self._answers.setdefault(question, (stamp, hash(content)))
        return content

    def watch(self, file: str) -> None:
        """Watches a file that git reads for us, so that a change to it is noticed."""
        self._ask(_stamp, file)

    def changes(self, among: Collection[str] | None = None) -> Changes:
        """Asks again wherever a stamp has moved, or only at some paths. A change is reported until it is forgotten."""
        layout, contents = False, set()
        for question, (stamp, answer) in list(self._answers.items()):
            if among is not None and question[1] not in among:
                continue
            if (now := _settled_stamp(question[1])) == stamp and now is not None:
                continue
            if _comparable(_answer(*question)) == _comparable(answer):
                self._answers[question] = now, answer
            elif question[0] is _fingerprint:
                contents.add(question[1])
            else:
                layout = True
        return Changes(layout, frozenset(contents))

    def forget(self, contents: Collection[str]) -> None:
        for question in [question for question in self._answers if question[1] in contents]:
            if question[0] is _fingerprint:
                del self._answers[question]

    def _ask(self, ask: Callable[..., T], path: str, *arguments: int) -> T:
        question = ask, path, *arguments
        if (known := self._answers.get(question)) is None:
            known = self._answers[question] = _settled_stamp(path), _answer(ask, path, *arguments)
        if isinstance(known[1], OSError):
            raise known[1].with_traceback(None)
        return known[1]  # type: ignore[return-value]


def _answer(ask: Callable[..., object], *arguments: object) -> object:
    try:
        return ask(*arguments)
    except OSError as error:
        return error


def _comparable(answer: object) -> object:
    return answer.args if isinstance(answer, OSError) else answer


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    # A rename, or a change of permissions, alters only the ctime.
    return max(status.st_mtime_ns, status.st_ctime_ns), status.st_size, status.st_ino


def _settled_stamp(path: str) -> Stamp | None:
    """Returns the path's stamp, or None if it is too recent to be trusted."""
    stamp = _stamp(path)
    return None if stamp and abs(time.time_ns() - stamp[0]) < _COARSEST_TICK else stamp


def _kind(path: str) -> int:
    try:
        return stat.S_IFMT(os.stat(path).st_mode)
    except FileNotFoundError:
        return kind_left_out(path)  # A git source has files that are not read, and so are not on disk.
    except (OSError, ValueError):
        return 0


def _listing(folder: str) -> FolderEntries:
    folders: list[str] = []
    files: list[str] = []
    links: list[str] = []
    if not os.path.isdir(folder) and kind_left_out(folder) == stat.S_IFDIR:
        return FolderEntries((), (), ())
    with os.scandir(folder) as entries:
        for entry in entries:
            if _is_link(entry):
                links.append(entry.name)
            elif entry.is_dir():
                folders.append(entry.name)
            else:
                files.append(entry.name)
    return FolderEntries(tuple(sorted(folders)), tuple(sorted(files)), tuple(sorted(links)))


def _is_link(entry: os.DirEntry[str]) -> bool:
    """On Windows, installers link a skill with a junction, which needs no privilege."""
    if sys.platform == "win32" and entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return entry.is_symlink()


def _read(path: str, limit: int) -> tuple[bytes, bool]:
    """Reads a file without hanging on a pipe or filling memory."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not an ordinary file")
        if status.st_size > limit:
            raise TooLargeError(0, f"it is {byte_size(status.st_size)}, over the limit of {byte_size(limit)}")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.read(), bool(status.st_mode & 0o100)
    finally:
        os.close(descriptor)


def _fingerprint(path: str, limit: int) -> int:
    return hash(_read(path, limit))
