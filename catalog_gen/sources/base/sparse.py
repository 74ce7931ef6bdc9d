"""Finds the files that a sparse checkout keeps off the disk."""

import os
from typing import NamedTuple

from catalog_gen.sources.git.program import git


class LeftOut(NamedTuple):
    paths: frozenset[str] = frozenset()
    changed: frozenset[str] = frozenset()  # These are the paths that also differ from the base.


def left_out_of(folder: str, base: str) -> LeftOut:
    """The paths in the result are relative to `folder`. Raises GitError."""
    entries = git("ls-files", "-z", "-t", cwd=folder).split("\0")
    skipped = (entry.removeprefix("S ") for entry in entries if entry.startswith("S "))
    paths = frozenset(path for path in skipped if not os.path.lexists(os.path.join(folder, path)))
    if not paths:
        return LeftOut()
    changed = git("diff-index", "-z", "--cached", "--name-only", "--relative", base, "--", cwd=folder)
    return LeftOut(paths, paths.intersection(changed.split("\0")))
