"""What we need of MkDocs' private parts. If this fails after an upgrade, fix hosts/mkdocs_private.py."""

import re
import threading
from importlib.metadata import version
from pathlib import Path

from mkdocs.livereload import LiveReloadServer
from sites import eventually

from catalog_gen.hosts import mkdocs_private


def test_mkdocs_still_has_each_private_name_that_we_use(tmp_path):
    server = LiveReloadServer(print, "127.0.0.1", 0, str(tmp_path))
    server.server_close()
    used = set(re.findall(r"\.(_\w+)", Path(mkdocs_private.__file__).read_text("utf-8")))
    gone = sorted(used - set(dir(server)))
    assert used and not gone, f"MkDocs {version('mkdocs')} has no {gone}. Fix hosts/mkdocs_private.py."


def test_the_private_parts_of_mkdocs_are_as_we_use_them(tmp_path):
    built = threading.Event()
    server = LiveReloadServer(built.set, "127.0.0.1", 0, str(tmp_path))
    first = mkdocs_private.site_version(server)
    page = mkdocs_private.with_live_reload(server, b"<body>Text</body>", first).decode()
    assert page.startswith("<body>Text<script>") and f"livereload({first}," in page
    assert mkdocs_private.content_type("a.js") == "application/javascript"
    assert not mkdocs_private.is_watching(server)
    server.watch(str(tmp_path))
    assert mkdocs_private.is_watching(server)
    threading.Thread(target=server.serve, daemon=True).start()
    try:
        mkdocs_private.ask_for_rebuild(server)
        assert built.wait(60)
        eventually(lambda: mkdocs_private.site_version(server) > first)
    finally:
        server.shutdown()
