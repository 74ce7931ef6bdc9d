"""Every use of what MkDocs keeps private. tests/building/test_mkdocs_private.py fails when one of them changes."""

from mkdocs.livereload import LiveReloadServer


def ask_for_rebuild(server: LiveReloadServer) -> None:
    with server._rebuild_cond:
        server._want_rebuild = True
        server._rebuild_cond.notify_all()


def is_watching(server: LiveReloadServer) -> bool:
    return bool(server._watched_paths)


def site_version(server: LiveReloadServer) -> int:
    """Returns a number that grows with each rebuild."""
    return server._visible_epoch


def with_live_reload(server: LiveReloadServer, html: bytes, version: int) -> bytes:
    """The page reloads once the site is newer than `version`."""
    return bytes(server._inject_js_into_html(html, version))  # type: ignore[no-untyped-call]


def content_type(path: str) -> str:
    return str(LiveReloadServer._guess_type(path))  # type: ignore[no-untyped-call]
