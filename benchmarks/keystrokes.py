"""What a first search fetches, and how quickly each box answers a keystroke, in Chromium."""

import os
import shutil
import threading
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

# Each box's page, label and list of results.
_BOXES = {
    "Header": ("catalog/sources/", "Search the site", ".cg-search ol"),
    "Listing": ("", "Filter skills", ".cg-rows"),
    "Try a request": ("catalog/try/", "Request", ".cg-matches"),
}
# The list is busy until the answer is drawn. A task that is queued in a frame's callback runs once that is painted.
_TYPE = """async (box, [text, results]) => {
  const list = document.querySelector(results);
  const started = performance.now();
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  do await new Promise(requestAnimationFrame); while (list.ariaBusy === "true");
  await new Promise(painted => setTimeout(painted));
  return (performance.now() - started) / 1000;
}"""
_FETCHED = """() => performance.getEntriesByType("resource")
  .filter(entry => entry.initiatorType === "fetch" && /assets.catalog-gen|[?]v=/.test(entry.name))
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


@dataclass(frozen=True)
class Typing:
    fetched: int
    """Bytes of data, uncompressed, from opening the page until the whole text, pasted, is answered with excerpts."""
    delays: list[float]
    """Seconds for each keystroke, on a fresh page, as the text is typed and deleted again."""


class _Server(ThreadingHTTPServer):
    request_queue_size = 64  # At the default, one of a browser's six connections is dropped, and waits a second.


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _type(page: Page, url: str, label: str, results: str, states: list[str]) -> list[float]:
    page.goto(url, wait_until="networkidle")
    box = page.get_by_label(label, exact=True)
    return [float(box.evaluate(_TYPE, [state, results])) for state in states]


def typing_costs(site: Path, text: str) -> dict[str, Typing]:
    """By box. Empty where there is no Chromium."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        return {}
    os.sync()
    states, costs = [text[:length] for length in (*range(1, len(text)), *range(len(text), -1, -1))], {}
    with _Server(("127.0.0.1", 0), partial(_Quiet, directory=site)) as server, sync_playwright() as driver:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = driver.chromium.launch(executable_path=chromium)
        for name, (path, label, results) in _BOXES.items():
            url = f"http://127.0.0.1:{server.server_port}/{path}"
            with browser.new_page() as page:
                _type(page, url, label, results, [text])
                page.wait_for_timeout(500)  # The excerpts follow the results.
                fetched = int(page.evaluate(_FETCHED))
            with browser.new_page() as page:
                costs[name] = Typing(fetched, _type(page, url, label, results, states))
        server.shutdown()
    return costs
