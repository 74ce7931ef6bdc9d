"""Tells whether the copy of a plugin that an agent has installed is the one that its marketplace offers."""

import os
from collections.abc import Iterator

from catalog_gen import limits
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.model.sources import Install
from catalog_gen.sources.disk import PASSED_OVER, Disk

_MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json")


def matches_installed(disk: Disk, folder: str, install: Install) -> bool:
    """Tests whether the plugin in `folder` has the installed one's skills and version, or that one is not in use."""
    if not install.enabled or not disk.is_folder(install.folder):
        return True
    both = folder, install.folder
    paths = {path for top in both for path in _skill_files(disk, top)}
    # An installer may write a manifest where there was none.
    paths |= {path for path in _MANIFESTS if all(disk.is_file(os.path.join(top, path)) for top in both)}
    return all(_content(disk, folder, path) == _content(disk, install.folder, path) for path in paths)


def _skill_files(disk: Disk, top: str) -> Iterator[str]:
    """Links are not followed, since some installers leave them out."""
    waiting = [""]
    while waiting:
        inner = waiting.pop()
        for name in disk.names(os.path.join(top, inner)):
            path = os.path.join(inner, name)
            if name in PASSED_OVER or os.path.islink(os.path.join(top, path)):
                continue
            if name == SKILL_FILE:
                yield path
            elif disk.is_folder(os.path.join(top, path)):
                waiting.append(path)


def _content(disk: Disk, top: str, path: str) -> bytes | None:
    try:
        return disk.read_setting(os.path.join(top, path), limits.MANIFEST_BYTES).replace(b"\r\n", b"\n")
    except OSError:
        return None
