"""How quickly the listing answers a keystroke, in Chromium."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import sync_playwright

# The second frame's callback runs once the first has been painted.
_TYPE = """async (box, text) => {
  const started = performance.now();
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise(painted => requestAnimationFrame(() => requestAnimationFrame(painted)));
  return (performance.now() - started) / 1000;
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def keystroke_delays(site: Path, text: str) -> list[float]:
    """Types `text` into the filter and deletes it again. Empty where there is no Chromium."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        return []
    os.sync()
    states = [text[:length] for length in (*range(1, len(text)), *range(len(text), -1, -1))]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=site)) as server, sync_playwright() as driver:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/", wait_until="networkidle")
        delays = [float(page.get_by_label("Filter skills").evaluate(_TYPE, state)) for state in states]
        server.shutdown()
    return delays
