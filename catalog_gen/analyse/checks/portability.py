"""Finds the file names and paths that stop a clone on Windows."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.snapshot import Related
from catalog_gen.model.sources import Repository
from catalog_gen.paths import join, not_portable, windows_allows
from catalog_gen.sources.git.clone_paths import paths_in_clone

_LONGEST_PATH = 259
_CLONED_INTO = "C:/Users/username/.claude/plugins/marketplaces/{}/"


def unclonable_paths(context: Context) -> Iterator[Finding]:
    """Any file counts in a marketplace, which is cloned whole. Elsewhere only those of skills and plugins do."""
    snapshot, files = context.snapshot, context.files
    paths = _shipped_paths(snapshot)
    marketplaces = {each.source.repository: each for each in snapshot.marketplaces.values()}
    for repository, marketplace in marketplaces.items():
        # What `include` leaves out is never named.
        if repository.kind in ("local", "git") and not any(
            snapshot.sources[id].repository == repository for id in snapshot.not_included
        ):
            paths[repository].update(paths_in_clone(marketplace.source))
    for repository, listed in paths.items():
        if repository.kind not in ("local", "git"):
            continue
        name = marketplaces[repository].name if repository in marketplaces else ""
        room = _LONGEST_PATH - len(_CLONED_INTO.format(name))
        suspects = {*not_portable(listed), *(path for path in listed if len(path) > room)}
        # Git goes on listing a file that has been renamed, until that is staged.
        present = (path for path in suspects if repository.checkout or files.exists(repository.absolute(path)))
        shown = sorted(path for path in present if not context.is_excluded(repository.absolute(path)))
        for finding in _findings(repository, shown, room):
            yield finding if name else replace(finding, severity="info")


def _shipped_paths(snapshot: Related) -> dict[Repository, set[str]]:
    paths: dict[Repository, set[str]] = defaultdict(set)
    for skill in snapshot.listed:
        paths[skill.repository].add(skill.location.path)
        paths[skill.repository].update(join(skill.location.folder, f.path) for f in snapshot.bundles[skill.id].files)
    for id, folder in snapshot.folders.items():
        plugin = snapshot.plugins[id]
        paths[plugin.source.repository].update(join(plugin.path or "", file.path) for file in folder.bundle.files)
    return paths


def _findings(repository: Repository, paths: list[str], room: int) -> Iterator[Finding]:
    """A folder with a refused name gets one finding, and so do all the long paths together."""
    refused: dict[str, str] = {}
    for path in paths:
        for part in accumulate(path.split("/"), join):
            if not windows_allows(part):
                refused.setdefault(part, path)
                break
    for part, path in refused.items():
        message = f"Windows refuses the name `{part.rpartition('/')[2]}`, so a clone of this repository fails there."
        yield rules.NOT_PORTABLE.at(repository, path, message)
    if long := [path for path in paths if len(path) > room]:
        longest = max(long, key=len)
        message = f"This path has {len(longest)} characters. With over about {room}, a clone fails on Windows."
        if len(long) > 1:
            message += f" {len(long)} paths are too long."
        yield rules.NOT_PORTABLE.at(repository, longest, message, remedy="Shorten its folders' names, or move it up.")
    for path in filter(windows_allows, not_portable(paths)):
        message = "Another file's path differs from this one only by case, so Windows and macOS keep only one of them."
        yield replace(rules.NOT_PORTABLE.at(repository, path, message, remedy="Rename one of them."), severity="info")
