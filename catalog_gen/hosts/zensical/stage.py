"""Runs Zensical on a copy of the team's docs, since it takes pages only from disk and writes beside its settings."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from catalog_gen.config.project import CONFIG_FILES
from catalog_gen.errors import CatalogError
from catalog_gen.publish.inputs import tree

_OUTPUT = "catalog-gen-site"
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n(?: .*\n)*", re.M)


class _Dumper(yaml.SafeDumper):
    """Writes a value with a Python tag as it was read."""


_Dumper.add_multi_representer(yaml.Node, lambda _, node: node)


def files_in(docs: str) -> list[str]:
    return sorted(Path(path).relative_to(docs).as_posix() for path in tree(docs) if os.path.isfile(path))


def run_zensical(base: str, config: dict[str, Any], own: Iterable[str], added: dict[str, str], site: Path) -> str:
    """Builds the docs folder's `own` files and the `added` pages into the empty `site`. Returns Zensical's warnings."""
    with tempfile.TemporaryDirectory(prefix="catalog-gen-") as folder:
        stage, docs = Path(folder).resolve(), Path(config["docs_dir"])
        for path in own:
            shutil.copyfile(Path(base, docs, path), _with_folder(stage / docs / path))
            if path.startswith(".well-known/"):  # Zensical drops this folder.
                shutil.copyfile(Path(base, docs, path), _with_folder(site / path))
        for path, text in added.items():
            _with_folder(stage / docs / path).write_text(text, "utf-8")
        _link_neighbours(Path(base), stage, docs)
        settings = yaml.dump(config | {"site_dir": _OUTPUT}, Dumper=_Dumper, sort_keys=False)
        (stage / "mkdocs.yml").write_text(settings, "utf-8")
        # Without -B, a module of the team's would leave its bytecode in their repository.
        command = [sys.executable, "-BP", "-X", "utf8", "-m", "zensical", "build", "-f", str(stage / "mkdocs.yml")]
        strict = ["--strict"] if config["strict"] else []
        done = subprocess.run([*command, *strict], cwd=base, capture_output=True, encoding="utf-8", errors="replace")
        messages = _TRACEBACK.sub("", _COLOUR.sub("", done.stderr)).replace(str(stage), base)
        messages = messages.replace("No issues found", "").strip()
        if done.returncode:
            raise CatalogError(f"Zensical did not build the site.\n{messages}")
        for entry in (stage / _OUTPUT).iterdir():
            shutil.move(entry, site / entry.name)
    return messages


def _with_folder(file: Path) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _link_neighbours(base: Path, stage: Path, docs: Path) -> None:
    """Macros, included files and the like are named from the configuration's folder."""
    for folder in docs.parents:
        for entry in (base / folder).iterdir():
            if entry.name not in (*CONFIG_FILES, _OUTPUT, ".cache"):
                with suppress(OSError):  # The way to the docs is there already, and Windows may allow no links.
                    (stage / folder / entry.name).symlink_to(entry, entry.is_dir())
