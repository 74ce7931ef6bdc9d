"""Paths as text: absolute ones, and those inside a repository, which have forward slashes."""

import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from catalog_gen.text import stable_id

_NOT_ON_WINDOWS = re.compile(r'(^|/)(con|prn|aux|nul|com\d|lpt\d) *([./]|$)|[<>:"|?*\\\0-\x1f]|[. ](/|$)', re.I)


def is_within(path: str, folder: str) -> bool:
    """For absolute, normalised paths. Windows ignores case, and takes either slash."""
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes; empty for the folder itself, and absolute on another drive."""
    if is_within(path, folder):
        return path[len(folder) :].replace(os.sep, "/").lstrip("/")
    with suppress(ValueError):
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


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


def windows_allows(path: str) -> bool:
    """For repository paths."""
    return not _NOT_ON_WINDOWS.search(path)


def folder_for(slug: str) -> str:
    """The slug itself, unless Windows reserves it, as it does `aux`."""
    return slug if windows_allows(slug) else stable_id(slug, slug)


def not_portable(paths: Collection[str]) -> list[str]:
    """The repository paths that Windows refuses, and those that it or macOS takes for one file."""
    folded = {path: unicodedata.normalize("NFC", path).lower() for path in paths}
    uses = Counter(folded.values())
    return sorted(path for path in paths if uses[folded[path]] > 1 or not windows_allows(path))


def inner_path(text: str) -> str | None:
    """A path typed relative to some folder, normalised; None if it leaves that folder."""
    path = posixpath.normpath(text.strip().replace("\\", "/") or ".")
    if re.match(r"\.\.(/|$)|/|[A-Za-z]:", path) or "\0" in path:
        return None
    return "" if path == "." else path
