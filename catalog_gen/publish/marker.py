"""The marker of a folder that catalog-gen made: what the folder is, and which skill files it was made with."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from catalog_gen.model.skills import SKILL_FILE_NAMES
from catalog_gen.model.urls import SITE_MARKER

OutputKind = Literal["site", "export"]

_HEADING = b"The skill files that it was made with:\n"


def kind_of(folder: Path) -> OutputKind | None:
    """Returns None for a folder with only an empty marker, as a killed build leaves it."""
    if (folder / SITE_MARKER).read_bytes().partition(_HEADING)[0]:  # Only a site's marker opens with a note.
        return "site"
    return "export" if (folder / ".claude-plugin/marketplace.json").is_file() else None


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in SKILL_FILE_NAMES


def skill_files(folder: str | Path, above: str = "") -> Iterator[str]:
    """Yields their paths in the folder. A site has many small folders, on which `os.walk` takes twice as long."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing)
    except OSError:
        return
    for name, is_folder in entries:
        if not is_folder and is_skill_file(name):
            yield above + name
        # Git's own folder and scratch folders are never replaced.
        elif is_folder and name != ".git" and not name.startswith(f"{SITE_MARKER}-"):
            yield from skill_files(f"{folder}/{name}", f"{above}{name}/")


def marker_text(note: bytes, paths: Iterable[str]) -> bytes:
    """Returns the marker of a folder that has these files. Only a site's has a note."""
    skills = sorted(set(filter(is_skill_file, paths)))
    return note + _HEADING + b"".join(_line(path) + b"\n" for path in skills)


def added_skill(folder: Path) -> str:
    """Returns a skill file that someone added. A marker from before 0.3 has no list, so nothing counts as added."""
    _, heading, listed = (folder / SITE_MARKER).read_bytes().replace(b"\r\n", b"\n").partition(_HEADING)
    ours = set(listed.splitlines())
    return next((path for path in skill_files(folder) if _line(path) not in ours), "") if heading else ""


def _line(path: str) -> bytes:
    return json.dumps(path).encode()
