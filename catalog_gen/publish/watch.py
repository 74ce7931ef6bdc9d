"""Wakes the preview when something happens to a path that a build has read."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from watchfiles import Change, watch

_POLLING_SWITCH = "WATCHFILES_FORCE_POLLING"
# The library's polling compares times in whole seconds, so it misses a second save within one.
_POLLING_BLIND_SECONDS = 1.5


class _Places:
    """These are the places where an event can matter: the paths, and every folder and link on the way to them."""

    def __init__(self, paths: set[str]) -> None:
        self.paths = paths
        self.folders: set[str] = set()  # Those that exist. One that does not is awaited in its parent.
        self._links: set[str] = set()
        self._steps: set[str] = set()
        self._real: dict[str, str] = {}
        self._read = {self._follow(os.path.join(os.getcwd(), path)) for path in paths}

    def _follow(self, path: str) -> str:
        if path not in self._real:
            parent, name = os.path.split(path)
            step = path if parent == path else os.path.normpath(os.path.join(self._follow(parent), name))
            self._real[path] = step  # already, since links can go round in a circle
            self._steps.add(step)
            if os.path.islink(step):
                self._links.add(step)
                with suppress(OSError):
                    self._real[path] = self._follow(os.path.join(os.path.dirname(step), os.readlink(step)))
            elif os.path.isdir(step) and os.access(step, os.R_OK):
                self.folders.add(step)
        return self._real[path]

    def trees(self) -> set[str]:
        """Returns the fewest folders that hold all that was read. Their parents would bring in the whole disk."""
        holders = {
            next((above for above in _above(path) if above in self.folders), path) for path in self._read | self._links
        }
        return {folder for folder in holders & self.folders if holders.isdisjoint(_above(folder))}

    def include(self, path: str) -> bool:
        return path in self._steps or os.path.dirname(path) in self._read

    def are_outdated_by(self, change: Change, path: str) -> bool:
        """A watch ends with its folder, and a new folder has none."""
        if path in self.folders:
            return change != Change.modified
        return path in self._links or (path in self._steps and (os.path.isdir(path) or os.path.islink(path)))


class Watcher:
    """Calls `wake` with the paths of events, or with none when events may have been missed."""

    def __init__(self, paths: set[str], wake: Callable[[set[str]], None], say: Callable[[str], None]) -> None:
        self.paths = paths  # may be replaced at any time
        self._wake, self._say = wake, say
        self._polls = os.environ.get(_POLLING_SWITCH, "").lower() not in ("", "false", "disable", "disabled")
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._follow(_Places(self.paths))
            except (FileNotFoundError, PermissionError):  # A folder changed before its watch began.
                self._stopped.wait(0.1)
            except (OSError, RuntimeError, UnicodeError) as error:
                if not self._polls:
                    self._say(f"The system cannot watch these folders ({error}), so the preview polls them.")
                self._polls = True
                self._wake(set())
                self._stopped.wait(1)

    def _follow(self, places: _Places) -> None:
        """Watches these places until they are out of date."""
        # Linux spends a watch on each folder of a tree, .git and node_modules too, so it gets only those that were
        # read. macOS and Windows watch a tree for the price of a folder, and cope badly with thousands.
        by_tree = sys.platform in ("darwin", "win32") and not self._polls
        folders = places.trees() if by_tree else places.folders
        look_at: float | None = 0  # at once, for what happened before the watches began
        for events in watch(
            *folders,
            watch_filter=None,
            recursive=by_tree,
            force_polling=self._polls or None,
            poll_delay_ms=max(300, len(folders) // 10),
            step=20,
            debounce=200,
            rust_timeout=100,
            yield_on_timeout=True,
            stop_event=self._stopped,
        ):
            events = {(change, path) for change, path in events if places.include(path)}
            if events or (look_at is not None and look_at <= time.monotonic()):
                self._wake({path for _, path in events})
                look_at = time.monotonic() + _POLLING_BLIND_SECONDS if events and self._polls else None
            if any(places.are_outdated_by(*event) for event in events):
                return
            if (paths := self.paths) is not places.paths:
                if paths != places.paths:
                    return
                places.paths = paths


def _above(path: str) -> Iterator[str]:
    while path != (path := os.path.dirname(path)):
        yield path
