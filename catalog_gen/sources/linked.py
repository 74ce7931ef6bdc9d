"""Finds the misnamed skill files that something links to, so that renaming them would break it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from catalog_gen import limits
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.parse.decode import decode
from catalog_gen.parse.markdown.outline import outline_of
from catalog_gen.paths import is_within
from catalog_gen.sources.disk import PASSED_OVER, is_environment_or_site
from catalog_gen.sources.file_system import FileSystem

_MARKDOWN = (".md", ".mdx", ".markdown")
_START = re.compile(r"^(?:\$?\{\w+\}|\$\w+)?/+")  # A path may start at the repository's top or at a variable.


def linked_skill_files(top: str) -> set[str]:
    """Returns the misnamed files that symlinks and Markdown under `top` lead to, each in its real folder."""
    disk, folders, paths = FileSystem(), [top], list[str]()
    while folders:
        folder = folders.pop()
        try:
            listing = disk.listing(folder)
        except OSError:
            continue
        if folder != top and is_environment_or_site(listing):
            continue
        folders += [os.path.join(folder, name) for name in listing.folders if name not in PASSED_OVER]
        for name in listing.files + listing.links:
            file = os.path.join(folder, name)
            with suppress(OSError):
                if name in listing.links:
                    paths.append(os.path.join(folder, os.readlink(file)))
                if name.lower().endswith(_MARKDOWN):
                    paths += _link_targets(decode(disk.read_bytes(file, limits.SKILL_FILE_BYTES))[0], file, top)
    places = map(os.path.split, filter(_is_misnamed, paths))
    return {os.path.join(os.path.realpath(folder), name) for folder, name in places}


def _link_targets(text: str, file: str, top: str) -> Iterator[str]:
    """Authors write a path from the file, the skill, the plugin or the repository, so each folder above counts."""
    if SKILL_FILE.lower() not in text.lower():
        return
    starts = [str(parent) for parent in Path(file).parents if is_within(str(parent), top)]
    for link in outline_of(text).links:
        path = unquote(re.split(r"[#?]", link.text)[0]).replace("\\", "/")
        if _is_misnamed(path):
            yield from (os.path.join(start, _START.sub("", path)) for start in starts)


def _is_misnamed(path: str) -> bool:
    name = os.path.basename(path)
    return name != SKILL_FILE and name.lower() == SKILL_FILE.lower()
