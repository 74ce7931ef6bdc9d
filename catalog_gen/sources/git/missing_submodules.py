"""Reports the submodules whose files are absent: not fetched, or not initialised."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from catalog_gen import limits
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.sources import Checkout, Source
from catalog_gen.parse.decode import decode
from catalog_gen.paths import below, inner_path, is_within, join, relative
from catalog_gen.sources.disk import Disk
from catalog_gen.sources.git.program import ask_git, git_top
from catalog_gen.sources.git.submodules import overlap, pinned_commits


def missing_submodules(sources: Sequence[Source], disk: Disk) -> list[Finding]:
    findings, in_index = [], cache(_in_index)
    for source in sources:
        missing: Iterator[tuple[str, ...]]
        if checkout := source.repository.checkout:
            top = relative(source.repository.root, checkout.folder)
            missing = ((inner, *rest) for path, *rest in _not_fetched(checkout, source) if (inner := below(path, top)))
        elif source.repository.kind == "local":
            missing = _not_initialised(source, git_top(source.folder) or source.repository.root, disk, in_index)
        else:
            continue
        for path, message, remedy in missing:
            if overlap(path, source.path) and not disk.privacy.is_excluded(source, path, is_folder=True):
                findings.append(rules.MISSING_SUBMODULE.at(source.repository, path, message, remedy=remedy))
    return findings


def _not_fetched(checkout: Checkout, source: Source) -> Iterator[tuple[str, str, str]]:
    tried = {submodule.path: submodule for submodule in checkout.submodules}
    fetched = {"": checkout} | {path: each.checkout for path, each in tried.items() if each.checkout}
    for prefix, outer in fetched.items():
        for own_path in pinned_commits(outer.git_dir, outer.commit) if outer.has_submodules else ():
            path = join(prefix, own_path)
            message = f"The submodule `{path}` was not fetched, so its files are missing."
            if path not in tried:
                whose = "its marketplace" if source.plugins_only else "the source"
                yield path, message, f"Set `submodules: true` on {whose}, or add the folder to `exclude`."
            elif not tried[path].checkout:
                remedy = "Make it reachable at the pinned commit, or add the folder to `exclude`."
                yield path, f"{message} {tried[path].problem}", remedy


def _in_index(top: str) -> list[str]:
    """Lists the submodules in git's index, except those that a sparse checkout leaves out."""
    listed = ask_git("ls-files", "-z", "--stage", "-t", cwd=top) if os.path.lexists(os.path.join(top, ".git")) else ""
    return re.findall(r"\x00[^S] 160000 \w+ \d\t([^\x00]+)", f"\0{listed}")


def _not_initialised(
    source: Source, top: str, disk: Disk, in_index: Callable[[str], list[str]]
) -> Iterator[tuple[str, str, str]]:
    # An archive of a repository has no index, but keeps this file and the empty folders.
    declared: list[str] = []
    with contextlib.suppress(OSError):
        text = decode(disk.read_in(source, top, os.path.join(top, ".gitmodules"), limits.MANIFEST_BYTES))[0]
        declared = [inner_path(typed.strip().strip('"')) or "" for typed in re.findall(r"(?m)^[ \t]*path *=(.*)", text)]
    present = (path for path in declared if path and os.path.isdir(os.path.join(top, path)))
    for own_path in dict.fromkeys([*in_index(top), *present]):
        folder = os.path.normpath(os.path.join(top, own_path))
        if not is_within(folder, source.repository.root) or os.path.islink(folder):
            continue
        path = relative(folder, source.repository.root)
        if not overlap(path, source.path):
            continue
        if os.path.lexists(os.path.join(folder, ".git")):
            yield from _not_initialised(source, folder, disk, in_index)
        elif _is_empty(folder):
            message = f"The submodule `{path or '.'}` is not initialised, so its files are missing."
            yield path, message, "Run `git submodule update --init --recursive`, or add the folder to `exclude`."


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
