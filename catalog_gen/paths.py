"""Paths as text: absolute ones, and those inside a repository, which have forward slashes."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

from catalog_gen.text import stable_id

T = TypeVar("T")
_NOT_ON_WINDOWS = re.compile(r'(^|/)(con|prn|aux|nul|com\d|lpt\d) *([./]|$)|[<>:"|?*\\\0-\x1f]|[. ](/|$)', re.I)


def is_within(path: str, folder: str) -> bool:
    """Returns whether a path lies in a folder. Both are absolute and normalised.

    Windows ignores case, and takes either slash.
    """
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


class FolderIndex(Generic[T]):
    """Looks up items by their absolute folder without scanning them all. Results keep the order of insertion."""

    def __init__(self, items: Iterable[tuple[str, T]]) -> None:
        self._items: list[T] = []
        self._at: dict[str, list[int]] = defaultdict(list)
        self._under: dict[str, list[int]] = defaultdict(list)
        for number, (folder, item) in enumerate(items):
            self._items.append(item)
            self._at[os.path.normcase(folder)].append(number)
            for above in _upwards(folder):
                self._under[above].append(number)

    def holding(self, path: str) -> list[T]:
        """Returns the items whose folder is `path` or lies above it."""
        return [self._items[number] for number in sorted(self._holding(path))]

    def overlapping(self, folder: str) -> list[T]:
        """Returns the items whose folder contains this folder, or lies inside it."""
        numbers = self._holding(folder).union(self._under.get(os.path.normcase(folder), ()))
        return [self._items[number] for number in sorted(numbers)]

    def _holding(self, path: str) -> set[int]:
        return {number for above in _upwards(path) for number in self._at.get(above, ())}


def _upwards(path: str) -> Iterator[str]:
    path = os.path.normcase(path)
    yield path
    while (above := os.path.dirname(path)) != path:
        yield (path := above)


def relative(path: str, folder: str) -> str:
    """Returns `path` from `folder`, with forward slashes. It is "" for the folder, and absolute on another drive."""
    if is_within(path, folder):
        return path[len(folder) :].replace(os.sep, "/").lstrip("/")
    with suppress(ValueError):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def below(path: str, folder: str) -> str | None:
    """Returns the part of a repository path under `folder`, or None if it lies elsewhere."""
    if not folder:
        return path
    if path == folder:
        return ""
    return path[len(folder) + 1 :] if path.startswith(folder + "/") else None


def folders_above(path: str) -> Iterator[str]:
    """Yields the folders of a repository path, from the innermost to the root, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def path_and_parents(path: str) -> tuple[str, ...]:
    return path, *folders_above(path)


def join(*parts: str) -> str:
    """Joins repository paths, in which the root is the empty string."""
    return "/".join(filter(None, parts))


def windows_allows(path: str) -> bool:
    """Returns whether Windows allows this repository path."""
    return not _NOT_ON_WINDOWS.search(path)


def folder_for(slug: str) -> str:
    """Returns the slug itself, unless Windows reserves it, as it does `aux`."""
    return slug if windows_allows(slug) else stable_id(slug, slug)


def not_portable(paths: Collection[str]) -> list[str]:
    """Returns the repository paths that Windows refuses, and those that it or macOS takes for one file."""
    folded = {path: unicodedata.normalize("NFC", path).lower() for path in paths}
    uses = Counter(folded.values())
    return sorted(path for path in paths if uses[folded[path]] > 1 or not windows_allows(path))


def inner_path(text: str) -> str | None:
    """Normalises a relative path. Returns None if it leaves the folder that it starts from."""
    path = posixpath.normpath(text.strip().replace("\\", "/") or ".")
    if re.match(r"\.\.(/|$)|/|[A-Za-z]:", path) or "\0" in path:
        return None
    return "" if path == "." else path
