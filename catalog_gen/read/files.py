"""Reads a file without hanging on a pipe or filling memory."""

import os
import posixpath
import re
import stat
from collections.abc import Callable, Sequence

from catalog_gen.text import byte_size


class TooLargeError(OSError):
    pass


def read_bytes(path: str, limit: int) -> bytes:
    """Raises OSError, whose `strerror` gives the reason without the path."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0))
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not an ordinary file")
        if status.st_size > limit:
            raise TooLargeError(0, f"it is {byte_size(status.st_size)}, over the limit of {byte_size(limit)}")
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.read()
    finally:
        os.close(descriptor)


def is_within(path: str, folder: str) -> bool:
    """For absolute, normalised paths."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes; empty for the folder itself."""
    found = path[len(folder) :].lstrip(os.sep) if is_within(path, folder) else os.path.relpath(path, folder)
    return found.replace(os.sep, "/")


def below(path: str, folder: str) -> str | None:
    """For repository paths: the rest of `path` under `folder`, or None if it lies elsewhere."""
    if not folder:
        return path
    if path == folder:
        return ""
    return path[len(folder) + 1 :] if path.startswith(folder + "/") else None


def join(*parts: str) -> str:
    """For repository paths, where the root is empty."""
    return "/".join(filter(None, parts))


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Patterns have the syntax of .gitignore. Raises ValueError for one that is not valid."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.strip().removeprefix("./") for pattern in patterns).match_file


def inner_path(text: str) -> str | None:
    """A path typed relative to some folder, normalised; None if it leaves that folder."""
    path = posixpath.normpath(text.strip().replace("\\", "/") or ".")
    return None if re.match(r"\.\.(/|$)|/|[A-Za-z]:", path) or "\0" in path else "" if path == "." else path
