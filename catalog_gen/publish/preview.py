"""A preview for any site engine: when to build again, and the last good site's file at a path."""

import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Protocol

from catalog_gen.errors import CatalogError
from catalog_gen.publish.inputs import Inputs, config_paths
from catalog_gen.publish.publisher import Publisher
from catalog_gen.publish.watch import Watcher
from catalog_gen.render.absent import SeenSkills
from catalog_gen.sources.reader import Reader
from catalog_gen.text import one_line


@dataclass
class Build:
    """What is noted as a build goes on."""

    inputs: Inputs = field(default_factory=Inputs)
    reader: Reader | None = None
    publisher: Publisher | None = None  # None once the configuration no longer has the catalog


class Engine(Protocol):
    def ask_for_rebuild(self) -> None:
        """Has `Preview.rebuild` called soon, and the open pages reloaded after it."""

    def build(self, build: Build) -> None:
        """Builds the whole site."""

    def refresh(self, build: Build) -> bool:
        """Builds only the catalog again, into what was themed last time. False if that will not do."""

    def say(self, line: str, *, is_error: bool = False) -> None: ...


class Preview:
    def __init__(self, engine: Engine, folder: str, first: Build, config_files: Iterable[str]) -> None:
        self._engine, self._folder, self._config_files = engine, Path(folder), list(config_files)
        self._aside = tempfile.TemporaryDirectory(prefix="catalog-gen-")
        self._history = SeenSkills()
        self.building = threading.Lock()
        self._making, self._reading = threading.Lock(), threading.Lock()
        self._note_config(first)
        self._accept(first)
        self._last, self._is_due = first, False
        self._watcher = Watcher(_paths_of(first), self._look, engine.say)

    def start(self) -> None:
        self._watcher.start()

    def close(self) -> None:
        self._watcher.stop()
        self._aside.cleanup()

    def _note_config(self, build: Build) -> None:
        build.inputs.add_files(path for file in self._config_files for path in config_paths(file))

    def _look(self, suspects: set[str]) -> None:
        """Waits for a build to end, which may have read a file before its edit or after."""
        with self._reading:
            if not self._is_due and _is_outdated(self._last, suspects):
                self._is_due = True
                self._engine.ask_for_rebuild()

    def rebuild(self) -> None:
        """Never raises: the last good site stays."""
        with self._reading, self.building:
            good, build, self._is_due = self._good, Build(), False
            try:
                if not self._problem and good.publisher and not good.inputs.have_changed():
                    build = Build(good.inputs)
                if build.inputs is not good.inputs or not self._engine.refresh(build):
                    build = Build()
                    self._note_config(build)
                    for folder in good.inputs.folders:  # A build that fails early never gets to name them.
                        build.inputs.add_tree(folder)
                    with _restored_on_failure(self._folder, Path(self._aside.name)):
                        self._engine.build(build)
            except Exception as error:
                self._report(error)
                if good.reader and not build.reader:
                    build.inputs.add_files(good.reader.disk.paths)
            else:
                self._accept(build)
            self._last, self._watcher.paths = build, _paths_of(build)

    def _accept(self, build: Build) -> None:
        self._good, self._problem = build, ""
        if build.publisher:
            with self._making:
                self._history.add(build.publisher.site)

    def _report(self, error: Exception) -> None:
        is_plain = isinstance(error, CatalogError | OSError)
        problem = one_line(str(error) if is_plain else f"The site was not built: {type(error).__name__}: {error}")
        if problem != self._problem:
            sentence = problem if problem.endswith((".", "?", "!")) else f"{problem}."
            self._engine.say(f"{sentence} The preview keeps the last good site.", is_error=True)
        self._problem = problem

    def find(self, path: str) -> tuple[HTTPStatus, bytes | None]:
        """Returns a file that the build wrote, or else makes it now. Raises CatalogError and OSError."""
        with self.building:
            publisher, file = self._good.publisher, self._folder / path
            with suppress(OSError, ValueError):
                # On Windows, a path can name a drive.
                if file.is_relative_to(self._folder) and not (publisher and publisher.supersedes(path)):
                    return HTTPStatus.OK, file.read_bytes()
        if publisher:
            with self._making:
                if (data := publisher.make(path)) is not None:
                    return HTTPStatus.OK, data
                if absent := self._history.page(publisher.site, path):
                    page, is_skipped = absent
                    return HTTPStatus.OK if is_skipped else HTTPStatus.NOT_FOUND, publisher.themed(page)
        return HTTPStatus.NOT_FOUND, None


def _paths_of(build: Build) -> set[str]:
    return build.inputs.paths | (build.reader.disk.paths if build.reader else set())


def _is_outdated(build: Build, suspects: set[str]) -> bool:
    """Checks the paths of recent events first, so that a plain save need not look at every file."""
    disk = build.reader.disk if build.reader else None
    return (
        bool(disk and any(disk.changes(suspects))) or build.inputs.have_changed() or bool(disk and any(disk.changes()))
    )


@contextmanager
def _restored_on_failure(site: Path, aside: Path) -> Iterator[None]:
    """An engine empties the site before it knows whether it can build another."""
    for entry in list(site.iterdir()):
        entry.rename(aside / entry.name)
    try:
        yield
    except Exception:
        _empty(site)
        for entry in list(aside.iterdir()):
            entry.rename(site / entry.name)
        raise
    _empty(aside)


def _empty(folder: Path) -> None:
    """The folder itself stays, since the one that holds it may be watched."""
    for entry in list(folder.iterdir()):
        shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
