"""Compares two lists of files. Every difference is reported, whether or not anything explains it."""

from collections.abc import Collection
from dataclasses import dataclass, field

from catalog_gen.model.review import Contents, Detail, Fingerprint
from catalog_gen.model.runs import Runs
from catalog_gen.model.skills import Bundle
from catalog_gen.parse.audit.file_kinds import kind_of
from catalog_gen.query.review.details import itemise
from catalog_gen.query.review.pairing import pair_off
from catalog_gen.text import count


@dataclass
class _Changes:
    """Sorts the changed paths by what happened to them. A path may be in several lists."""

    moves: list[tuple[str, str]]
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    relinked: list[str] = field(default_factory=list)
    made_executable: list[str] = field(default_factory=list)
    made_plain: list[str] = field(default_factory=list)

    def note_edit(self, path: str, before: Fingerprint, after: Fingerprint) -> None:
        if before.digest != after.digest:
            self.edited.append(path)
        if before.executable != after.executable:
            group = self.made_executable if after.executable else self.made_plain
            group.append(path)


def fingerprints(contents: Contents) -> dict[str, Fingerprint]:
    return {path: file.fingerprint for path, file in contents.items()}


def code_in(bundle: Bundle, runs: Runs) -> set[str]:
    """Returns the paths of the files that are code, or may be."""
    scripts = {run.path for run in runs.items if run.kind == "script"}
    return scripts | {file.path for file in bundle.files if kind_of(file) in ("code", "unknown")}


def _exclusions(then: Contents, now: Contents, code: Collection[str]) -> list[Detail]:
    """A change to `exclude` ships or withholds a file that nobody edited."""
    kept = [path for path in now if path in then]
    freed = [path for path in kept if now[path].name and not then[path].name]
    withheld = [path for path in kept if then[path].name and not now[path].name]
    details = itemise("runs", "Scripts no longer excluded", (now[path].name for path in freed if path in code))
    details += itemise("content", "Files no longer excluded", (now[path].name for path in freed if path not in code))
    return [*details, Detail("content", f"{count(len(withheld), 'file')} now excluded")] if withheld else details


def file_changes(
    then: Contents,
    now: Contents,
    code: Collection[str],
    explained: Collection[str] = (),
    unsearched: Collection[str] = (),
) -> list[Detail]:
    """Describes how the files differ. The new text of the `explained` files is described elsewhere."""
    old, new, files = fingerprints(then), fingerprints(now), {**then, **now}
    excluded, unread, compared = [], [], []
    for path in sorted(path for path in files if old.get(path) != new.get(path)):
        if _is_excluded(path, then) or _is_excluded(path, now):
            excluded.append(path)
        elif files[path].is_read:
            compared.append(path)
        else:
            unread.append(files[path].name)

    changes = _classify(compared, old, new)
    details = [Detail("runs", f"{count(len(excluded), 'excluded file')} changed")] if excluded else []
    details += itemise("runs", "Files changed that were not read", unread)
    details += _exclusions(then, now, code)
    details += itemise("runs", "Links added or changed", (now[path].name for path in changes.relinked))
    details += _new_text(changes, code, explained, unsearched)
    details += _moves(changes, then, now, code)
    details += itemise("content", "Files removed", (then[path].name for path in changes.removed))
    details += itemise("runs", "Made executable", changes.made_executable)
    details += itemise("content", "No longer executable", changes.made_plain)
    return details


def _is_excluded(path: str, contents: Contents) -> bool:
    """An excluded file has no name that may be shown."""
    return path in contents and not contents[path].name


def _classify(changed: list[str], old: dict[str, Fingerprint], new: dict[str, Fingerprint]) -> _Changes:
    gone = [path for path in changed if path not in new]
    appeared = [path for path in changed if path not in old]
    either = old | new
    changes = _Changes(moves=list(pair_off(gone, appeared, [lambda path: either[path]])))
    moved = {path for pair in changes.moves for path in pair}
    for path in changed:
        if path not in new:
            if path not in moved:
                changes.removed.append(path)
            continue
        before, after = old.get(path, Fingerprint()), new[path]
        if before.link != after.link:
            changes.relinked.append(path)
        if path in old:
            changes.note_edit(path, before, after)
        elif after.digest and path not in moved:
            changes.added.append(path)
    return changes


def _new_text(
    changes: _Changes, code: Collection[str], explained: Collection[str], unsearched: Collection[str]
) -> list[Detail]:
    details = []
    for verb, paths in (("edited", changes.edited), ("added", changes.added)):
        unexplained = [path for path in paths if path not in explained]
        details += itemise("runs", f"Scripts {verb}", (path for path in unexplained if path in code))
        details += itemise("content", f"Files {verb}", (path for path in unexplained if path not in code))
    binary = (path for path in (*changes.edited, *changes.added) if path in unsearched)
    return details + itemise("runs", "Binary files that could not be searched", binary)


def _moves(changes: _Changes, then: Contents, now: Contents, code: Collection[str]) -> list[Detail]:
    scripts: list[str] = []
    others: list[str] = []
    for before, after in changes.moves:
        group = scripts if after in code else others
        group.append(f"{then[before].name} → {now[after].name}")
    return itemise("runs", "Scripts moved", scripts) + itemise("content", "Files moved", others)
