"""Fills in the templates of `init` and writes them, overwriting nothing."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from catalog_gen.paths import is_within, relative
from catalog_gen.render.environment import TEMPLATES
from catalog_gen.sources.git.program import ask_git

Say = Callable[[str], None]  # It prints a message for the user.


def render_template(name: str, values: dict[str, object]) -> str:
    # GitHub's own expressions use double braces.
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "init"),
        variable_start_string="<<",
        variable_end_string=">>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = lambda value: json.dumps(value, ensure_ascii=False)
    return environment.get_template(f"{name}.jinja").render(values)


def write_new(path: Path, text: str, say: Say) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
        say(f"Wrote {path.as_posix()}")
    except FileExistsError:
        say(f"Kept {path.as_posix()}")


def ignore_site(site_dir: str, here: str, say: Say) -> None:
    """Makes git ignore the site, from this folder only. A bare `site/` would hide a skill of that name too."""
    folder, file = os.path.realpath(site_dir), Path(".gitignore")
    if folder == here or not is_within(folder, here) or file.is_symlink() or ask_git("ls-files", folder, cwd=here):
        return
    name = re.sub(r"[\\*?\[]", r"\\\g<0>", relative(folder, here))
    kept = file.read_bytes() if file.exists() else b""
    if name in (line.strip().strip("/") for line in kept.decode("utf-8-sig", "replace").splitlines()):
        return
    ending = b"\r\n" if b"\r\n" in kept else b"\n"
    with file.open("ab") as appended:
        appended.write((ending if kept and not kept.endswith(b"\n") else b"") + f"/{name}/".encode() + ending)
    say(f"Added /{name}/ to .gitignore")
