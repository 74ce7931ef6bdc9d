"""Reads a work tree's commits and old files, each in a fixed number of git processes."""

import io
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from catalog_gen import limits
from catalog_gen.sources.git.program import GitError, git, git_bytes, git_remote
from catalog_gen.sources.history.clocks import in_order

_FORMAT = ("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--encoding=UTF-8", "--format=%H,%P,%ct,%s")
_SETTINGS = ("-c", "log.follow=false", "-c", "log.diffMerges=first-parent")
_TIME_DIGITS = 11  # Any more are past the last year that a date can have.


class Edit(NamedTuple):
    """An edit has a path's blob ids before and after. An id is empty for no file, a link or a submodule."""

    path: str
    old: str
    new: str

    @property
    def adds(self) -> bool:
        return not self.old

    @property
    def deletes(self) -> bool:
        return not self.new


class Commit(NamedTuple):
    id: str
    time: int
    subject: str
    edits: list[Edit]  # Only the edits in the log's folders are here.
    paths: list[str]  # These also have the paths elsewhere, links, and files whose mode alone changed.
    is_merge: bool


class GitLog(NamedTuple):
    """Reads a repository's history. Each method may raise GitError, and all of them work under git 2.30."""

    top: str
    inside: tuple[str, ...]
    commit: str
    folders: Sequence[str]  # They may be files. With none, the whole tree is read.
    url: str = ""
    timeout: float = 0  # A partial clone may wait this long to fetch the trees that it lacks. With 0 it fetches none.

    def tree(self) -> dict[str, str]:
        """Maps each plain file to its blob id."""
        listed = git(*self.inside, "ls-tree", "-rz", self.commit, "--", *self.folders, cwd=self.top)
        entries = (item.partition("\t") for item in listed.split("\0"))
        return {path: about.rpartition(" ")[2] for about, _, path in entries if about.startswith("100")}

    def commits(self, cut_off: Collection[str]) -> list[Commit]:
        """Returns the commits newest first, along first parents, so that undoing each gives a state that once was.

        It ends before a shallow clone's oldest commit, which seems to add every file.
        """
        commits = self._log("--first-parent", "-m", "--full-diff", f"--max-count={limits.HISTORY_COMMITS}")
        known = list(takewhile(lambda commit: commit.id not in cut_off, commits))
        times = in_order([commit.time for commit in reversed(known)])
        return [commit._replace(time=time) for commit, time in zip(known, reversed(times), strict=True)]

    def all_commits(self) -> Iterator[Commit]:
        """Yields the commits newest first, with those of merged branches. A merge itself has no paths."""
        return self._log()

    def paths_anywhere(self) -> set[str]:
        """Returns the paths in the whole tree, today and in its recent commits."""
        whole = self._replace(folders=())
        return {*whole.tree(), *(path for commit in whole.commits(()) for path in commit.paths)}

    def blobs(self, ids: Collection[str]) -> dict[str, bytes]:
        """Reads blobs by their ids.

        It skips those that are too large, or that a partial clone lacks: git would try to fetch each.
        """
        only_present = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing")
        present = self._about(ids, *only_present, "--stdin").decode().split()
        sizes = self._about(present, "cat-file", "--batch-check=%(objectsize)", "--buffer").split()
        small = [id for id, size in zip(present, sizes, strict=True) if int(size) <= limits.HISTORY_FILE_BYTES]
        output = io.BytesIO(self._about(small, "cat-file", "--batch=%(objectsize)", "--buffer"))
        found = {}
        for id in small:
            found[id] = output.read(int(output.readline()))
            output.readline()
        return found

    def _about(self, ids: Collection[str], *arguments: str) -> bytes:
        if not ids:
            return b""
        return git_bytes([*self.inside, *arguments], self.top, "".join(f"{id}\n" for id in ids).encode())

    def _log(self, *walk: str) -> Iterator[Commit]:
        arguments = ("-C", self.top, *_SETTINGS, *self.inside, "log", *walk, *_FORMAT, self.commit, "--", *self.folders)
        try:
            output = git(*arguments)
        except GitError:
            if not self.timeout:
                raise
            output = git_remote(arguments, self.url, self.timeout)
        return _parse(output, self.folders)


def _parse(output: str, folders: Sequence[str]) -> Iterator[Commit]:
    """Each commit is a header, then two items for each file: `:modes ids status`, and its path."""
    starts = tuple(f"{folder}/" for folder in folders) or ""
    items = iter(output.split("\0"))
    item, time = next(items), 0
    while item:
        id, parents, typed_time, subject = item.split(",", 3)
        if typed_time.isdigit() and len(typed_time) <= _TIME_DIGITS:  # Otherwise it keeps the next commit's time.
            time = int(typed_time)
        edits, paths = [], []
        while (item := next(items, "").lstrip("\n")).startswith(":"):
            old_mode, new_mode, old, new, _ = item[1:].split(" ")
            edit = Edit(next(items), _if_plain(old_mode, old), _if_plain(new_mode, new))
            paths.append(edit.path)
            if edit.old != edit.new and (edit.path.startswith(starts) or edit.path in folders):
                edits.append(edit)
        yield Commit(id, time, subject, edits, paths, " " in parents)


def _if_plain(mode: str, blob: str) -> str:
    return blob if mode.startswith("100") else ""
