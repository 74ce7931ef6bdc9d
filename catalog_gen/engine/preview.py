"""What keeps `serve` quick: watching only what was read, and making a page when it is asked for."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

from catalog_gen.errors import CatalogError

_INTERVAL = 0.1
App = Callable[[dict[str, Any], Callable[..., Any]], Iterable[bytes]]


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Watcher:
    """MkDocs polls whole trees, .git and node_modules too, and cannot watch a folder that does not exist yet."""

    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        self._stopped = threading.Event()

    def watch(self, paths: Iterable[str], read_since: int) -> None:
        """Whatever was written after `read_since` may have been read too early, so it counts as changed."""
        now, stamps = time.time_ns(), {path: _stamp(path) for path in paths}
        self._stamps = {
            path: None if stamp and read_since <= stamp[0] <= now else stamp for path, stamp in stamps.items()
        }

    def start(self, on_change: Callable[[], None]) -> None:
        threading.Thread(target=self._poll, args=(on_change,), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _poll(self, on_change: Callable[[], None]) -> None:
        pause = _INTERVAL
        while not self._stopped.wait(pause):
            started, stamps = time.thread_time(), self._stamps
            if any(_stamp(path) != stamp for path, stamp in stamps.items()) and stamps is self._stamps:
                self._stamps = {}  # until the rebuild says what it read
                on_change()
            pause = max(_INTERVAL, 8 * (time.thread_time() - started))


def on_demand(app: App, mount_path: str, make: Callable[[str], bool]) -> App:
    """Where the server finds no file, lets `make` write it, and asks again."""
    lock = threading.Lock()

    def serve(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        answer: list[Any] = []
        body = app(environ, lambda *response: answer.extend(response))
        path = environ["PATH_INFO"].encode("latin-1").decode("utf-8", "ignore").removeprefix(mount_path)
        if answer[0].startswith("404"):
            try:
                with lock:
                    made = make(path + "index.html" * path.endswith("/")) or make(f"{path}/index.html")
            except CatalogError as error:
                start_response("500 Internal Server Error", [("Content-Type", "text/plain; charset=utf-8")])
                return [str(error).encode()]
            if made:
                return app(environ, start_response)
        start_response(*answer)
        return body

    return serve
