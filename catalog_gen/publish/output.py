"""Writes a site's files, and replaces the previous site only when the new one is whole."""

import ctypes
import errno
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from catalog_gen.errors import CatalogError
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.model.urls import SITE_MARKER
from catalog_gen.parse.decode import decode
from catalog_gen.paths import is_within
from catalog_gen.publish.marker import OutputKind, added_skill, kind_of, skill_files
from catalog_gen.text import printable
from catalog_gen.workers import batches, in_parallel

_BATCH = 40  # folders for a child to delete
_SCRATCH = ".catalog-gen-"
# Some keep the site as a checkout of the branch that they publish, and a volume has its own folder for repairs.
_NOT_OF_THE_SITE = (".git", "lost+found")
_INDEX_KEYS = {"schema_version", "skills", "shadowed", "skipped", "findings"}
# What stands at the margin of a YAML file, apart from list items, comments and the marks of a merge conflict.
_TOP_LEVEL = re.compile(r"^(?![\s#]|-\s|---|<{7}|={7}|>{7}|\|{7})[^:\n]+", re.M)


class Writer:
    def __init__(self, folder: str, last: str = "") -> None:
        """A file that is the same in the folder `last` is linked from there, which spares writing and deleting it."""
        self.folder, self._last = folder, last if os.path.isdir(last) else ""
        self.sizes: dict[str, int] = {}
        self._made = {os.path.dirname(os.path.join(folder, ""))}
        os.makedirs(folder, exist_ok=True)

    def _make(self, folder: str) -> None:
        """`os.makedirs` would ask the disk for what is known here."""
        if folder not in self._made:
            self._make(os.path.dirname(folder))
            with suppress(FileExistsError):
                os.mkdir(folder)
            self._made.add(folder)

    def write(self, path: str, data: bytes) -> None:
        target = os.path.join(self.folder, path)
        with _saying_if_full():
            self._make(os.path.dirname(target))
            if not (self._last and _link_if_same(os.path.join(self._last, path), target, data)):
                with open(target, "wb") as file:
                    file.write(data)
        self.sizes[path] = len(data)


def _link_if_same(old: str, new: str, data: bytes) -> bool:
    with suppress(OSError):
        status = os.lstat(old)
        if stat.S_ISREG(status.st_mode) and status.st_size == len(data):
            with open(old, "rb", buffering=0) as file:
                if file.read(len(data)) == data:
                    os.link(old, new)
                    return True
    return False


@contextmanager
def _saying_if_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise CatalogError("The disk has no room for the new site. Free some, or build in another folder.") from None


def write_if_changed(path: Path, data: bytes) -> None:
    """Writes the whole file or nothing. An unchanged file is left alone, so that no watcher goes round in circles."""
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        _keep_access(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _keep_access(old: Path, new: Path) -> None:
    """The mode and access lists, and as much of the ownership as this user may give."""
    if not old.exists():
        return
    if sys.platform != "win32":
        status = old.stat()
        with suppress(OSError):
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    with suppress(PermissionError):  # Some file systems have no modes.
        shutil.copystat(old, new)
        os.utime(new)


def check_index_file(path: Path) -> None:
    """Refuses a path that has anything but an index or an empty file. A link counts as what it leads to."""
    try:
        if os.path.lexists(path):
            is_free = path.is_file() and _is_index_or_empty(path.read_bytes())
            fault = "" if is_free else "is not an index that catalog-gen wrote, so it is left alone"
        else:
            folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
            fault = "" if folder.is_dir() else f"cannot be written, since `{folder.name}` is not a folder"
    except OSError as error:
        fault = f"cannot be read ({error.strerror})"
    if fault:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        raise CatalogError(f"catalog-gen setting `index_file`: `{shown.as_posix()}` {fault}. Name another file.")


def write_index_file(path: Path, data: bytes) -> None:
    check_index_file(path)
    write_if_changed(Path(os.path.realpath(path)), data)


def _is_index_or_empty(data: bytes) -> bool:
    """Looks only at the top-level keys, since parsing a large index as YAML would take seconds."""
    text = decode(data)[0].strip()
    try:
        keys = set(msgspec.json.decode(text, type=dict[str, msgspec.Raw]))
    except (msgspec.DecodeError, RecursionError):
        keys = set(_TOP_LEVEL.findall(text))
    return not text or keys == _INDEX_KEYS


def refuse_to_empty(site_dir: str | Path, shown: str) -> None:
    """Stops `mkdocs build` from deleting skills: it empties `site_dir`, apart from the dot files at its top."""
    site = Path(os.path.realpath(site_dir))
    if ".git" in site.parts:
        raise CatalogError(f"`{shown}` is git's own folder, and MkDocs would empty it. Set `site_dir` to another.")
    if (site / SITE_MARKER).is_file():
        _refuse_to_replace(site, shown, "site")
        return
    names = {name for name in os.listdir(site) if not name.startswith(".")} if site.is_dir() else set()
    if not names or "sitemap.xml.gz" in names:  # MkDocs writes one into every site; skills there are copies.
        return
    remedy = "and MkDocs would delete it. Set `site_dir` to another folder."
    if inner := next((path for path in skill_files(site) if not path.startswith(".")), ""):
        raise CatalogError(f"`{shown}` holds a skill (`{printable(inner)}`), {remedy}")
    if any(os.path.isfile(parent / SKILL_FILE) for parent in site.parents):
        raise CatalogError(f"`{shown}` is part of a skill, {remedy}")


def _refuse_to_replace(marked: Path, shown: str, kind: OutputKind) -> None:
    if (found := kind_of(marked)) and found != kind:
        raise CatalogError(f"`{shown}` holds the {found}, which the {kind} would replace. Choose another folder.")
    if added := added_skill(marked):
        raise CatalogError(
            f"`{shown}` holds a skill that catalog-gen did not put there (`{printable(added)}`), "
            f"and the new {kind} would delete it. Move the skill to a source, or delete it."
        )


def refuse_to_hold(site: str, real_folders: Iterable[str], shown: str) -> None:
    site = os.path.realpath(site)
    if any(is_within(folder, site) for folder in real_folders):
        raise CatalogError(f"`{shown}` holds a source, and building there would delete it. Choose another folder.")


@contextmanager
def replacing(site: Path, shown: str, kind: OutputKind = "site") -> Iterator[Path]:
    """Yields a folder to build in, which takes the place of `site` if the block succeeds."""
    spare = _NOT_OF_THE_SITE if kind == "export" else ("lost+found",)  # An export may go into a new checkout.
    if (site / SITE_MARKER).is_file():
        _refuse_to_replace(site, shown, kind)
    elif site.exists() and not (site.is_dir() and _is_unused(site, spare)):
        raise CatalogError(
            f"`{shown}` was not made by catalog-gen, so it is left alone. Remove it, or choose another folder."
        )
    is_mount = os.path.ismount(site)  # It cannot be renamed, and only what lies on it can be moved into it.
    place = (site, _SCRATCH) if is_mount else (site.parent, f".{site.name}{_SCRATCH}")
    with _saying_if_full(), _scratch(*place) as new:
        _keep_access(site, new)
        yield new
        try:
            if is_mount:
                _swap_contents(new, site)
            else:
                _swap(new, site)
        except PermissionError as error:
            raise CatalogError(
                f"`{shown}` cannot be replaced ({error.strerror}). "
                "Close any program that has a file open there, check its permissions, and build again."
            ) from None


def _is_unused(folder: Path, spare: tuple[str, ...]) -> bool:
    return all(name in spare or name.startswith(_SCRATCH) for name in os.listdir(folder))


@contextmanager
def _scratch(folder: Path, prefix: str) -> Iterator[Path]:
    """Yields an empty folder. It is deleted afterwards, with whatever was put beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(folder, prefix)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
    try:
        with FileLock(scratch / "lock"):
            (scratch / SITE_MARKER).touch()
            (scratch / "new").mkdir()
            yield scratch / "new"
    finally:
        _delete(scratch)


def _delete(scratch: Path) -> None:
    """Deleting a large site takes a quarter as long as building it, so children share the work."""
    # A link is never followed, since what it leads to is not the site's.
    real = scratch.resolve()
    parents = (each for each in (*real.glob("*/skills"), *real.glob("*/*/plugins")) if each.resolve() == each)
    folders = [folder for parent in parents for folder in parent.glob("*")]
    jobs = [partial(_delete_each, batch) for batch in batches(folders, _BATCH)]
    with in_parallel(jobs, len(jobs) > 1) as results:
        list(results)
    # The marker goes last, so that the next build knows the folder if this one is interrupted.
    _delete_each([scratch / "new", scratch / "old", scratch])


def _delete_each(folders: Iterable[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_abandoned(folder: Path, prefix: str) -> None:
    """A killed build leaves its scratch folder, but not its lock."""
    for scratch in folder.iterdir():
        if scratch.name.startswith(prefix) and (scratch / SITE_MARKER).exists():
            with suppress(Timeout, OSError):
                with FileLock(scratch / "lock", timeout=0):
                    pass  # Windows deletes no open file, so the lock is let go first.
                _delete(scratch)


def _swap(new: Path, site: Path) -> None:
    old = new
    if not site.exists() or not _exchange(new, site):
        old = new.with_name("old")
        try:
            if site.exists():
                site.rename(old)
        except OSError:  # A bind mount looks like any folder, and Windows holds on to one that is in use.
            with _scratch(site, _SCRATCH) as copy:
                writer = Writer(str(copy))
                for file in filter(Path.is_file, new.rglob("*")):
                    writer.write(str(file.relative_to(new)), file.read_bytes())
                    with suppress(PermissionError):
                        shutil.copymode(file, copy / file.relative_to(new))
                _swap_contents(copy, site)
            return
        try:
            new.rename(site)
        except OSError:  # On Windows, a virus scanner may still be reading it.
            if old.exists():
                old.rename(site)
            raise
    for name in _NOT_OF_THE_SITE:
        if (old / name).exists():
            (old / name).rename(site / name)


def _swap_contents(new: Path, site: Path) -> None:
    """Moves the entries, and undoes that on failure. The marker stays, so a killed build can be run again."""
    old = new.with_name("old")
    old.mkdir()
    (site / SITE_MARKER).touch()
    leaving = (name for name in os.listdir(site) if name not in _NOT_OF_THE_SITE and not name.startswith(SITE_MARKER))
    moves = [(site / name, old / name) for name in leaving] + [(entry, site / entry.name) for entry in new.iterdir()]
    with ExitStack() as undo:
        for source, target in sorted(moves, key=lambda move: move[0].name == SITE_MARKER):
            source.replace(target)
            undo.callback(target.replace, source)
        undo.pop_all()


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders in one step, where the system can."""
    here, paths = -100, (os.fsencode(first), os.fsencode(second))
    with suppress(AttributeError, OSError):
        if sys.platform == "linux":
            return bool(ctypes.CDLL(None).renameat2(here, paths[0], here, paths[1], 2) == 0)
        if sys.platform == "darwin":
            return bool(ctypes.CDLL(None).renamex_np(*paths, 2) == 0)
    return False
