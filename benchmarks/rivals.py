"""The same skills as a project for each general site generator: a listing, a page per skill, and its files."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

_FRONTMATTER = re.compile(r"\A\ufeff?---\n.*?\n---\n", re.S)
_MKDOCS = """\
site_name: Skills
theme: {name: material, font: false}
plugins: [search]
nav: [index.md]
not_in_nav: /skills/
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
"""
_HUGO = {
    "hugo.toml": 'title = "Skills"\ndisableKinds = ["taxonomy", "term", "rss", "section"]\n',
    "layouts/all.html": "<!doctype html><title>{{ .Title }}</title><h1>{{ .Title }}</h1>{{ .Content }}",
}


@dataclass(frozen=True)
class Rival:
    name: str
    command: tuple[str, ...]
    project: Callable[[dict[str, str]], dict[str, str]]
    static: str = "docs"  # the folder whose files it copies


def _mkdocs_project(pages: dict[str, str]) -> dict[str, str]:
    return {"mkdocs.yml": _MKDOCS} | {f"docs/{path}": text for path, text in pages.items()}


def _hugo_project(pages: dict[str, str]) -> dict[str, str]:
    # Hugo would take `{{<` and `{{%` in a skill for its own shortcodes, and stop.
    safe = {path: re.sub(r"\{\{(?=[<%])", "{{ ", text) for path, text in pages.items()}
    return _HUGO | {f"content/{'_' * (path == 'index.md')}{path}": text for path, text in safe.items()}


STOCK = Rival("MkDocs + Material", ("mkdocs", "build", "--quiet"), _mkdocs_project)
RIVALS = (
    STOCK,
    Rival("Zensical", ("zensical", "build"), _mkdocs_project),
    Rival("Hugo (bare template, no search)", ("hugo", "--quiet", "--destination", "site"), _hugo_project, "static"),
)


def _page(file: Path, title: str) -> str:
    body = _FRONTMATTER.sub("", file.read_text("utf-8", "replace"))
    return f"---\ntitle: {json.dumps(title)}\n---\n{body}"


def _bundled(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "SKILL.md")


def write_project(rival: Rival, skills: list[Path], folder: Path) -> None:
    pages, listing = {}, ["# Skills\n"]
    for number, skill in enumerate(skills):
        pages[f"skills/{number}.md"] = _page(skill, skill.parent.name)
        for index, file in enumerate(_bundled(skill.parent)):
            if file.suffix == ".md":
                pages[f"skills/{number}-{index}.md"] = _page(file, file.name)
            else:
                (folder / rival.static).mkdir(exist_ok=True)
                shutil.copyfile(file, folder / rival.static / f"{number}-{index}{file.suffix}")
        listing.append(f"- [{skill.parent.name}](skills/{number}.md)")
    for path, text in rival.project(pages | {"index.md": "\n".join(listing)}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, "utf-8")
