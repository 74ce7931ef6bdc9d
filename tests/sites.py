"""Reading and serving a built site."""

import html
import json
import re
import socket
import threading
import time
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import urlopen


def index_of(site):
    return json.loads(Path(site, "index.json").read_text("utf-8"))


def entry(site, name, **fields):
    index = index_of(site)
    wanted = {"name": name, **fields}
    return next(item for item in index["skills"] + index["shadowed"] if wanted.items() <= item.items())


def page(site, url):
    """The content of a page, without the theme around it."""
    path = Path(site, url)
    whole = (path / "index.html" if path.is_dir() else path).read_text("utf-8")
    return whole[whole.index("<article") : whole.rindex("</article>")]


def skill_page(site, name, **fields):
    return page(site, entry(site, name, **fields)["url"])


def text(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def dead_links(site, prefix="/"):
    """Every link, script, style and image that leads nowhere, fragments included."""
    files = contents(site)
    pages = {name: data.decode() for name, data in files.items() if name.endswith(".html")}
    ids = {name: set(map(html.unescape, re.findall(r' (?:id|name)="([^"]*)"', page))) for name, page in pages.items()}
    dead = []
    for name, markup in pages.items():
        for link in set(re.findall(r'<\w[^<>]*? (?:href|src)="([^"]*)"', markup)):
            url = urlsplit(urljoin(f"http://site{prefix}{name}", html.unescape(link)))
            if url.netloc != "site":
                continue
            path = unquote(url.path) + "/" * (url.path == prefix[:-1])
            target = (path + "index.html" * path.endswith("/")).removeprefix(prefix)
            is_drawn = re.fullmatch(r"L\d+", url.fragment) and 'data-cg-module="source"' in pages.get(target, "")
            if target not in files or (url.fragment and not is_drawn and unquote(url.fragment) not in ids[target]):
                dead.append((name, link))
    return dead


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # At the default, one of a browser's six connections is dropped, and waits a second.


@contextmanager
def running(handler):
    """Yields the address of a server on loopback."""
    server = Server(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


@contextmanager
def served(site, prefix="/team/skills/", max_age=None):
    """Under a sub-path, as on GitHub Pages. Yields the site's URL."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=site)

        def translate_path(self, path):
            return super().translate_path(path[len(prefix) - 1 :] if path.startswith(prefix) else "/outside")

        def send_head(self):
            del self.headers["If-Modified-Since"]  # Two builds may fall in one second.
            return super().send_head()

        def end_headers(self):
            if max_age:
                self.send_header("Cache-Control", f"max-age={max_age}")
            super().end_headers()

        def log_message(self, *arguments):
            pass

    with running(Handler) as address:
        yield address + prefix


def fetch(url):
    """Empty for a page that is missing, or a server that is not up yet."""
    try:
        with urlopen(url, timeout=60) as response:
            return response.read().decode()
    except OSError:
        return ""


def answer(url):
    """The status and the text, of an error page too. A request that hangs fails."""
    try:
        response = urlopen(url, timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(errors="replace")


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


@contextmanager
def previewing(space, module="mkdocs", prefix="/"):
    """Runs `serve`, and yields its URL once it is watching."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with (
        (space.base / "serve.log").open("w") as log,
        space.start(
            "serve", "-a", address, module=module, stdout=log, stderr=log, env={"TMPDIR": str(space.base)}
        ) as server,
    ):
        try:
            eventually(lambda: server.poll() is not None or fetch(f"http://{address}{prefix}"))
            assert server.poll() is None, (space.base / "serve.log").read_text()
            yield f"http://{address}{prefix}"
        finally:
            server.kill()
