"""The marker of a folder that catalog-gen made: what the folder is, and which skill files it was made with."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from catalog_gen.model.skills import SKILL_FILE_NAMES
from catalog_gen.model.urls import SITE_MARKER

OutputKind = Literal["site", "export"]

_HEADING = b"The skill files that it was made with:\n"


def kind_of(folder: Path) -> OutputKind | None:
    """None for a marked folder that has nothing else to tell by, as a killed build leaves it."""
    if (folder / SITE_MARKER).read_bytes().partition(_HEADING)[0]:  # Only a site's marker opens with a note.
        return "site"
    return "export" if (folder / ".claude-plugin/marketplace.json").is_file() else None


def skill_files(folder: Path) -> Iterator[str]:
    for inner, folders, files in os.walk(folder):
        # Git's own folder and scratch folders are never replaced.
        folders[:] = sorted(name for name in folders if name != ".git" and not name.startswith(f"{SITE_MARKER}-"))
        for name in sorted(name for name in files if name.lower() in SKILL_FILE_NAMES):
            yield Path(inner, name).relative_to(folder).as_posix()


def record_skills(folder: Path) -> None:
    """Once the folder is whole, since a site engine or its plugins may copy skill files too."""
    marker = folder / SITE_MARKER
    if marker.is_file():
        note = marker.read_bytes().partition(_HEADING)[0]
        listed = b"".join(_line(path) + b"\n" for path in skill_files(folder))
        marker.unlink()  # It may be a link to the last site's.
        marker.write_bytes(note + _HEADING + listed)


def added_skill(folder: Path) -> str:
    """A skill file that someone put there. A marker from before 0.3 has no list, and vouches for all."""
    _, heading, listed = (folder / SITE_MARKER).read_bytes().replace(b"\r\n", b"\n").partition(_HEADING)
    ours = set(listed.splitlines())
    return next((path for path in skill_files(folder) if _line(path) not in ours), "") if heading else ""


def _line(path: str) -> bytes:
    return json.dumps(path).encode()
