"""Tells which of the skill files that one commit deletes are those that it adds."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from catalog_gen import limits
from catalog_gen.parse.likeness import Likeness, lines_of, pair_alike
from catalog_gen.sources.history.log import Edit

PartsOf = Callable[[str, str], dict[str, str] | None]  # from a path and a blob id, if the clone has that file


def find_moves(
    deleted: Sequence[Edit],
    added: Sequence[Edit],
    parts_of: PartsOf,
    files: Mapping[str, Iterable[str]],
    others_say: Callable[[str, str], bool],
) -> tuple[dict[str, Edit], bool]:
    """The deletion for each new path that has one, and whether the rest are known to be unrelated.

    `files` holds the blob ids in the folder of each path.
    """
    old, new, moves = {edit.path: edit for edit in deleted}, {edit.path: edit for edit in added}, {}

    def pair(before: Edit, after: Edit) -> None:
        moves[new.pop(after.path).path] = old.pop(before.path)

    def parts(edit: Edit) -> dict[str, str] | None:
        return parts_of(edit.path, edit.old or edit.new)

    def folder(edit: Edit) -> str:
        return posixpath.basename(posixpath.dirname(edit.path))

    def name(edit: Edit) -> str:
        return (parts(edit) or {}).get("name") or folder(edit)

    def text(edit: Edit) -> Hashable:
        found = parts(edit)
        return (found["description"], found["instructions"]) if found and found["instructions"] else edit

    keys: tuple[Callable[[Edit], Hashable], ...] = (
        lambda edit: (edit.old or edit.new, folder(edit)),
        lambda edit: edit.old or edit.new,
        name,
        text,
    )
    for key in keys:
        groups: dict[Hashable, tuple[list[Edit], list[Edit]]] = defaultdict(lambda: ([], []))
        for edit in (*old.values(), *new.values()) if old and new else ():
            groups[key(edit)][bool(edit.new)].append(edit)
        for befores, afters in groups.values():
            # Identical files may pair in any order; a name must be one skill's alone.
            if key is not name or len(befores) == len(afters) == 1:
                for before, after in zip(befores, afters, strict=False):
                    pair(before, after)
    if not old or not new:
        return moves, True
    if len(old) * len(new) > limits.HISTORY_PAIRS:
        return moves, False
    gone, come = (
        {
            path: Likeness(name(edit), lines_of(found["description"], found["instructions"]), files[path])
            for path, edit in edits.items()
            if (found := parts(edit))
        }
        for edits in (old, new)
    )
    is_known = len(gone) + len(come) == len(old) + len(new)
    for was, now in pair_alike(gone, come, others_say).items():
        pair(old[was], new[now])
    return moves, is_known
