"""Each thing that is measured, once. Every trial works on copies in a folder of its own."""

import filecmp
import json
import shutil
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from benchmarks.measure import Cost, environment, measure

BUILD = ("catalog-gen", "build", "skills")
_PATIENCE_SECONDS = 600


def skill_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("SKILL.md") if path.is_file())


def some_skill(folder: Path) -> dict[str, object]:
    command = ["catalog-gen", "index", "skills", "--format", "json"]
    printed = subprocess.run(command, cwd=folder, env=environment(folder), capture_output=True, check=True).stdout
    skills: list[dict[str, object]] = json.loads(printed)["skills"]
    return skills[len(skills) // 2]


def _append(folder: Path, skill: dict[str, object], word: str) -> None:
    with (folder / "skills" / str(skill["path"])).open("a", encoding="utf-8") as file:
        file.write(f"\n\n{word}\n")


def cold_build(folder: Path, command: Sequence[str] = BUILD) -> Cost:
    for leftover in ("site", "cache"):
        shutil.rmtree(folder / leftover, ignore_errors=True)
    return measure(command, folder)


def build_from_cache(folder: Path) -> Cost:
    """As CI does: the cache of an earlier build, and no earlier site."""
    shutil.rmtree(folder / "site")
    return measure(BUILD, folder)


def rebuild(folder: Path) -> Cost:
    """After a build, with one skill changed."""
    _append(folder, some_skill(folder), "Changed.")
    return measure(BUILD, folder)


def matches_cold_build(folder: Path) -> bool:
    rebuilt, site = (folder / "site").rename(folder / "rebuilt"), folder / "site"
    cold_build(folder)
    files = [{str(path.relative_to(top)) for path in top.rglob("*") if path.is_file()} for top in (rebuilt, site)]
    return files[0] == files[1] and len(filecmp.cmpfiles(rebuilt, site, files[0], shallow=False)[0]) == len(files[0])


def serve_delays(folder: Path, edits: int) -> list[float]:
    """Seconds from saving a skill until `mkdocs serve` answers with the new page."""
    skill, delays = some_skill(folder), []
    (folder / "docs").mkdir(exist_ok=True)
    (folder / "mkdocs.yml").write_text("site_name: Skills\nplugins:\n  - catalog-gen:\n      roots: [skills]\n")
    with _serving(folder) as address:
        page = address + _served_url(address, skill)
        for number in range(edits):
            time.sleep(2)  # as a person would
            started = time.perf_counter()
            _append(folder, skill, f"edit{number}mark")
            _wait_for(page, f"edit{number}mark")
            delays.append(time.perf_counter() - started)
    (folder / "mkdocs.yml").unlink()
    return delays


def _served_url(address: str, skill: dict[str, object]) -> str:
    entries = json.loads(_wait_for(f"{address}index.json", "skills"))["skills"]
    return next(str(entry["url"]) for entry in entries if entry["path"].endswith(skill["path"]))


@contextmanager
def _serving(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = ["mkdocs", "serve", "--quiet", "--dev-addr", address]
    with subprocess.Popen(command, cwd=folder, env=environment(folder), stderr=subprocess.DEVNULL) as server:
        try:
            yield f"http://{address}/"
        finally:
            server.terminate()


def _wait_for(url: str, text: str) -> str:
    opener, deadline = urllib.request.build_opener(urllib.request.ProxyHandler({})), time.time() + _PATIENCE_SECONDS
    while time.time() < deadline:
        with suppress(OSError), opener.open(url, timeout=_PATIENCE_SECONDS) as response:
            if text in (page := str(response.read().decode())):
                return page
        time.sleep(0.02)
    raise click.ClickException(f"{url} never showed `{text}`.")
