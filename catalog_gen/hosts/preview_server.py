"""Hands the rebuilds and the requests of MkDocs' server to the preview, whichever engine builds the site."""

import logging
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from html import escape
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from mkdocs.exceptions import Abort, MkDocsException
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import get_plugin_logger

from catalog_gen.errors import CatalogError
from catalog_gen.hosts import mkdocs_private
from catalog_gen.publish.builder import Builder
from catalog_gen.publish.preview import Build, Preview
from catalog_gen.text import one_line

log = get_plugin_logger("catalog-gen")
logging.getLogger("watchfiles").setLevel(logging.WARNING)  # It would count every event aloud.


class PreviewServer:
    def __init__(
        self, server: LiveReloadServer, builder: Builder, run_engine: Callable[[], None], config_files: Iterable[str]
    ) -> None:
        self._server, self._builder, self._run_engine = server, builder, run_engine
        self.preview = Preview(self, server.root, builder.build, config_files)
        server.builder, server.build_delay = self.preview.rebuild, 0.01
        server.set_app(self._respond)
        self.preview.start()

    def ask_for_rebuild(self) -> None:
        mkdocs_private.ask_for_rebuild(self._server)

    def build(self, build: Build) -> None:
        self._builder.build = build
        with _deferring_errors() as errors:
            try:
                self._run_engine()
            except Exception as error:
                reason = errors[-1].getMessage() if errors and isinstance(error, Abort) else str(error)
                errors.clear()
                if isinstance(error, MkDocsException):
                    raise CatalogError(reason) from None
                raise

    def refresh(self, build: Build) -> bool:
        # What MkDocs watches for `watch:` or for another plugin may be why it is building.
        return not mkdocs_private.is_watching(self._server) and self._builder.refresh(build)

    def say(self, line: str, *, is_error: bool = False) -> None:
        log.log(logging.ERROR if is_error else logging.INFO, line)

    def _respond(self, environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
        server, address = self._server, environ["PATH_INFO"].encode("latin-1").decode("utf-8", "ignore")
        if address.startswith("/livereload/") or not f"{address}/".startswith(server.mount_path):
            return server.serve_request(environ, start_response)
        inside = address[len(server.mount_path) :] + ("index.html" if address.endswith("/") else "")
        path = posixpath.normpath("/" + inside.replace("\\", "/")).lstrip("/")
        with self.preview.building:
            version = mkdocs_private.site_version(server)
        try:
            status, data = self.preview.find(path)
            if data is None and not address.endswith("/") and self.preview.find(posixpath.join(path, "index.html"))[1]:
                start_response("302 Found", [("Location", f"{quote(address)}/")])
                return []
            if data is None:
                path, data = "404.html", self.preview.find("404.html")[1] or b"Not found"
        except (CatalogError, OSError) as error:
            log.error(one_line(str(error)))
            status, path, data = HTTPStatus.INTERNAL_SERVER_ERROR, "500.html", _error_page(error)
        if path.endswith(".html"):
            data = mkdocs_private.with_live_reload(server, data, version)
        headers = [("Content-Type", mkdocs_private.content_type(path)), ("Content-Length", str(len(data)))]
        start_response(f"{status.value} {status.phrase}", headers)
        return [data]


def _error_page(error: Exception) -> bytes:
    return f'<!doctype html><meta charset="utf-8"><title>Error</title><p>{escape(str(error))}</p>'.encode()


@contextmanager
def _deferring_errors() -> Iterator[list[logging.LogRecord]]:
    """MkDocs logs why it fails, then raises without the reason. What is left in the list is logged at the end."""
    errors: list[logging.LogRecord] = []

    def defer(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            errors.append(record)
        return record.levelno < logging.ERROR

    loggers = [logging.getLogger(name) for name in ("mkdocs.config", "mkdocs.commands.build")]
    for logger in loggers:
        logger.addFilter(defer)
    try:
        yield errors
    finally:
        for logger in loggers:
            logger.removeFilter(defer)
        for record in errors:
            logging.getLogger(record.name).handle(record)
