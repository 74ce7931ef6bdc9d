"""Compares two lists of files. Whatever differs is told, whether or not anything explains it."""

from collections.abc import Collection

from catalog_gen.model.review import Contents, Detail, Fingerprint
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Bundle
from catalog_gen.parse.audit.file_kinds import kind_of
from catalog_gen.query.review.details import listing
from catalog_gen.query.review.pairing import pair_off
from catalog_gen.text import count


def fingerprints(contents: Contents) -> dict[str, Fingerprint]:
    return {path: file.fingerprint for path, file in contents.items()}


def code_in(bundle: Bundle, runs: Runs) -> set[str]:
    """The paths of the files that are code, or may be."""
    scripts = {run.path for run in runs.items if run.kind == "script"}
    return scripts | {file.path for file in bundle.files if kind_of(file) in ("code", "unknown")}


def _exclusions(then: Contents, now: Contents, code: Collection[str]) -> list[Detail]:
    """A change to `exclude` ships or withholds a file that nobody edited."""
    kept = [path for path in now if path in then]
    freed = [path for path in kept if now[path].name and not then[path].name]
    withheld = [path for path in kept if then[path].name and not now[path].name]
    details = listing("runs", "Scripts no longer excluded", (now[path].name for path in freed if path in code))
    details += listing("content", "Files no longer excluded", (now[path].name for path in freed if path not in code))
    return [*details, Detail("content", f"{count(len(withheld), 'file')} now excluded")] if withheld else details


def file_changes(
    then: Contents, now: Contents, code: Collection[str], told: Collection[str] = (), unsearched: Collection[str] = ()
) -> list[Detail]:
    """`told` has the files whose new text is explained elsewhere."""
    old, new, files = fingerprints(then), fingerprints(now), {**then, **now}
    changed = sorted(path for path in files if old.get(path) != new.get(path))
    excluded = {path for path in changed if not all(side[path].name for side in (then, now) if path in side)}
    unread = [files[path].name for path in changed if path not in excluded and not files[path].is_read]
    details = [Detail("runs", f"{count(len(excluded), 'excluded file')} changed")] if excluded else []
    details += listing("runs", "Files changed that were not read", unread)
    details += _exclusions(then, now, code)

    changed = [path for path in changed if path not in excluded and files[path].is_read]
    links = [path for path in changed if path in new and new[path].link != old.get(path, Fingerprint()).link]
    details += listing("runs", "Links added or changed", (now[path].name for path in links))

    gone, come = [path for path in changed if path not in new], [path for path in changed if path not in old]
    moves = pair_off(gone, come, [lambda path: files[path].fingerprint])
    moved = {path for pair in moves for path in pair}
    kept = [path for path in changed if path in old and path in new]
    added = [path for path in come if path not in moved and new[path].digest]
    edited = [path for path in kept if old[path].digest != new[path].digest]
    for verb, paths in (("edited", edited), ("added", added)):
        untold = [path for path in paths if path not in told]
        details += listing("runs", f"Scripts {verb}", (path for path in untold if path in code))
        details += listing("content", f"Files {verb}", (path for path in untold if path not in code))
    binary = (path for path in (*edited, *added) if path in unsearched)
    details += listing("runs", "Binary files that could not be searched", binary)
    details += listing("runs", "Scripts moved", (f"{then[a].name} → {now[b].name}" for a, b in moves if b in code))
    details += listing("content", "Files moved", (f"{then[a].name} → {now[b].name}" for a, b in moves if b not in code))
    details += listing("content", "Files removed", (then[path].name for path in gone if path not in moved))
    modes = [path for path in kept if old[path].executable != new[path].executable]
    details += listing("runs", "Made executable", (path for path in modes if new[path].executable))
    return details + listing("content", "No longer executable", (path for path in modes if not new[path].executable))
