"""Writes a site's files, and replaces the previous site only when the new one is whole."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from catalog_gen.errors import CatalogError
from catalog_gen.read.files import is_within
from catalog_gen.sources.disk import SITE_MARKER


class Writer:
    def __init__(self, folder: str) -> None:
        self.folder, self.size = folder, 0
        self._made: set[str] = set()

    def write(self, path: str, data: bytes) -> None:
        target = os.path.join(self.folder, path)
        parent = os.path.dirname(target)
        if parent not in self._made:
            os.makedirs(parent, exist_ok=True)
            self._made.add(parent)
        with open(target, "wb") as file:
            self.size += file.write(data)


def write_if_changed(path: Path, data: bytes) -> None:
    """Whole or not at all; and an unchanged file is left alone, so that no watcher goes round in circles."""
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_to_hold(site: str, real_folders: Iterable[str], shown: str) -> None:
    site = os.path.realpath(site)
    if any(is_within(folder, site) for folder in real_folders):
        raise CatalogError(f"`{shown}` holds a source, and building there would delete it. Choose another folder.")


@contextmanager
def replacing(site: Path, shown: str) -> Iterator[Path]:
    """Yields a folder to build in, which takes the place of `site` if the block succeeds."""
    if site.exists() and not (site.is_dir() and ((site / SITE_MARKER).is_file() or not any(site.iterdir()))):
        raise CatalogError(
            f"`{shown}` was not made by catalog-gen, so it is left alone. Remove it, or choose another folder."
        )
    site.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{site.name}.catalog-gen-"
    _clear_abandoned(site.parent, prefix)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=site.parent))
    try:
        with FileLock(scratch / "lock"):
            (scratch / SITE_MARKER).touch()
            (scratch / "new").mkdir()
            yield scratch / "new"
            _swap(scratch / "new", site)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_abandoned(folder: Path, prefix: str) -> None:
    """A killed build leaves its scratch folder, but not its lock."""
    for scratch in folder.iterdir():
        if scratch.name.startswith(prefix) and (scratch / SITE_MARKER).exists():
            with suppress(Timeout, OSError), FileLock(scratch / "lock", timeout=0):
                shutil.rmtree(scratch, ignore_errors=True)


def _swap(new: Path, site: Path) -> None:
    old = new
    if os.path.ismount(site):  # It cannot be renamed.
        for entry in site.iterdir():
            if entry.name != ".git":
                shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
        shutil.copytree(new, site, dirs_exist_ok=True)
        return
    if not site.exists() or not _exchange(new, site):
        old = new.with_name("old")
        if site.exists():
            site.rename(old)
        new.rename(site)
    if (old / ".git").exists():  # Some keep the site as a checkout of the branch that they publish.
        (old / ".git").rename(site / ".git")


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system can."""
    here, paths = -100, (os.fsencode(first), os.fsencode(second))
    with suppress(AttributeError, OSError):
        if sys.platform == "linux":
            return bool(ctypes.CDLL(None).renameat2(here, paths[0], here, paths[1], 2) == 0)
        if sys.platform == "darwin":
            return bool(ctypes.CDLL(None).renamex_np(*paths, 2) == 0)
    return False
