"""What a build reads apart from the sources: the configuration, the docs and the templates."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

import yaml

from catalog_gen.model.lock import LOCK_FILE

Stamps = dict[str, tuple[int, ...]]
_EDITORS_FILE = re.compile(r"\..*\.sw[a-px]|.*~|\.#.*|#.*#|\.DS_Store")


class Inputs:
    """Each path is noted before the build reads it, so that an edit during the build counts as a change."""

    def __init__(self) -> None:
        self._files: Stamps = {}
        self._trees: dict[str, Stamps] = {}

    def add_files(self, paths: Iterable[str]) -> None:
        self._files = {path: _stamp(path) for path in paths} | self._files

    def add_tree(self, folder: str) -> None:
        if folder not in self._trees:
            self._trees[folder] = tree(folder)

    @property
    def folders(self) -> list[str]:
        return list(self._trees)

    @property
    def paths(self) -> set[str]:
        return set(self._files).union(*self._trees.values())

    def have_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._files.items()) or any(
            tree(folder) != stamps for folder, stamps in self._trees.items()
        )


def _stamp(path: str) -> tuple[int, ...]:
    """A folder's stamp says only that it is one, since its times change with every editor's swap file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    if os.path.isdir(path):
        return (status.st_mode,)
    # A rename, or a change of permissions, alters only the ctime.
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def tree(folder: str) -> Stamps:
    """Lists the folder, whether or not it exists, and all in it. Like the site engine, it follows links."""
    paths, seen = [folder], set()
    for top, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(top)
        folders[:] = [] if real in seen else sorted(name for name in folders if name != ".git")
        seen.add(real)
        paths += (os.path.join(top, name) for name in folders + files if not _EDITORS_FILE.fullmatch(name))
    return {path: _stamp(path) for path in paths}


def config_paths(config_file: str) -> set[str]:
    """Returns a configuration file, those that it inherits, its lock, and the folders that MkDocs requires."""
    base = os.path.dirname(config_file)
    paths = {os.path.join(base, "docs"), os.path.join(base, LOCK_FILE)}
    # As far as the first file that inherits nothing, or cannot be read.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, yaml.YAMLError):
        while config_file not in paths:
            paths.add(config_file)
            with open(config_file, "rb") as file:
                config = yaml.load(file, yaml.BaseLoader)
            theme = config.get("theme")
            folders = config.get("docs_dir"), isinstance(theme, dict) and theme.get("custom_dir")
            paths |= {os.path.join(base, folder) for folder in folders if folder and isinstance(folder, str)}
            config_file = os.path.normpath(os.path.join(os.path.dirname(config_file), config["INHERIT"]))
    return paths
