"""Has git compare texts by line, since `difflib` takes quadratic time."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from catalog_gen.errors import CatalogError
from catalog_gen.sources.git.program import GitError, git

_OPTIONS = "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--unified=3"
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIFF_OPTS": ""}


def unified_diffs(pairs: Sequence[tuple[str, str]]) -> list[str]:
    """Returns the hunks that turn each old text into its new one. They are empty where the two are equal."""
    hunks = [""] * len(pairs)
    differing = {number: pair for number, pair in enumerate(pairs) if pair[0] != pair[1]}
    if not differing:
        return hunks
    try:
        with tempfile.TemporaryDirectory() as folder:
            output = _compare(folder, differing)
    except (OSError, GitError) as error:
        raise CatalogError(f"The patch cannot be made: {error}. Check that the temporary folder has room.") from None
    # Every line of a text has a sign or a space before it, so none can pass for a header.
    for part in re.split(r"(?m)^diff --git \D*", output)[1:]:
        number = int(part.partition(" ")[0])
        hunks[number] = re.sub(r"(?m)^(@@ [^@]* @@).*", r"\1", part[part.index("\n@@ ") + 1 :])
    return hunks


def _compare(folder: str, pairs: dict[int, tuple[str, str]]) -> str:
    def write(side: int) -> None:
        for number, pair in pairs.items():
            Path(folder, str(number)).write_bytes(pair[side].encode(errors="replace"))

    def run(*arguments: str) -> str:
        return git("-c", f"core.attributesFile={os.devnull}", *arguments, cwd=folder, **_NO_SETTINGS)

    run("init", "--quiet", "--template=")
    write(0)
    run("add", "--force", ".")
    old = run("write-tree").strip()
    # With no index, git cannot take a file of the same size and time for unchanged.
    Path(folder, ".git", "index").unlink()
    write(1)
    run("add", "--force", ".")
    return os.fsencode(run("diff", "--cached", *_OPTIONS, old)).decode(errors="replace")
