"""A work tree's commits and old files, each in a fixed number of git processes."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from catalog_gen import limits
from catalog_gen.sources.git.program import GitError, git, git_bytes


class Edit(NamedTuple):
    """Blob ids before and after; empty where there was no plain file. So a link or a submodule counts as none."""

    path: str
    old: str
    new: str


class Commit(NamedTuple):
    id: str
    time: int
    subject: str
    edits: list[Edit]  # in the log's folders
    paths: list[str]  # also those elsewhere, those of links, and of files whose mode alone changed
    is_merge: bool


class GitLog(NamedTuple):
    top: str
    inside: tuple[str, ...]
    commit: str
    folders: Sequence[str]  # none for the whole tree

    def tree(self) -> dict[str, str]:
        """Each plain file's blob id. Raises GitError."""
        listed = git(*self.inside, "ls-tree", "-rz", self.commit, "--", *self.folders, cwd=self.top)
        entries = (item.partition("\t") for item in listed.split("\0"))
        return {path: about.rpartition(" ")[2] for about, _, path in entries if about.startswith("100")}

    def commits(self, cut_off: Collection[str]) -> Iterator[Commit]:
        """Newest first, along first parents: only there does undoing each one give a state that once was.

        It ends before a shallow clone's oldest commit, which seems to add every file. Raises GitError.
        """
        walk = ("--first-parent", "--diff-merges=first-parent", "--root", f"--max-count={limits.HISTORY_COMMITS}")
        form = ("-z", "--raw", "--no-abbrev", "--no-renames", "--encoding=UTF-8", "--format=%H,%P,%ct,%s")
        log = ("-c", "log.follow=false", *self.inside, "log", "--full-diff")
        arguments = (*log, *walk, *form, self.commit, "--", *self.folders)
        starts = tuple(f"{folder}/" for folder in self.folders) or ""
        items = iter(git(*arguments, cwd=self.top).split("\0"))
        item = next(items)
        while item:
            id, parents, time, subject = item.split(",", 3)
            if id in cut_off or not time.isdigit() or len(time) > 11:
                return
            edits, paths = [], []
            while (item := next(items, "").lstrip("\n")).startswith(":"):
                old_mode, new_mode, old, new, _ = item[1:].split(" ")
                old, new = old if old_mode.startswith("100") else "", new if new_mode.startswith("100") else ""
                paths.append(path := next(items))
                if old != new and path.startswith(starts):
                    edits.append(Edit(path, old, new))
            yield Commit(id, int(time), subject, edits, paths, " " in parents)

    def paths_anywhere(self) -> set[str]:
        """Those in the whole tree, today and in its recent commits. Raises GitError."""
        whole = self._replace(folders=())
        return {*whole.tree(), *(path for commit in whole.commits(()) for path in commit.paths)}

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        """Without those that are too large, or that a partial clone lacks: git would try to fetch each."""
        found: dict[str, bytes] = {}
        present = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing")
        small = (f"--filter=blob:limit={limits.HISTORY_FILE_BYTES + 1}", "--filter-provided-objects")
        with suppress(GitError):
            asked = "".join(f"{id}\n" for id in ids).encode()
            asked = git_bytes([*self.inside, *present, *small, "--stdin"], self.top, asked) if ids else b""
            output = git_bytes([*self.inside, "cat-file", "--batch", "--buffer"], self.top, asked) if asked else b""
            start = 0
            while start < len(output):
                end = output.index(b"\n", start)
                id, _, size = output[start:end].split()
                start = end + int(size) + 2
                found[os.fsdecode(id)] = output[end + 1 : start - 1]
        return found
