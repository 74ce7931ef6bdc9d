"""Finds what git ignores. Where git cannot say, nothing is assumed."""

import os
import posixpath
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from catalog_gen import limits
from catalog_gen.parse.decode import decode
from catalog_gen.paths import is_within, relative
from catalog_gen.patterns import gitignore_matcher
from catalog_gen.sources.file_system import FileSystem
from catalog_gen.sources.git.program import GitError, ask_git, git, git_top

_WHOLE = frozenset(".")


class IgnoresUnknownError(OSError):
    def __init__(self, error: GitError) -> None:
        super().__init__(0, f"git cannot say which files it ignores ({error})")


@dataclass
class Ignores:
    """All paths are real. `top` is a folder that the user named, so it hides nothing by being ignored itself."""

    files: FileSystem
    _listed: dict[str, frozenset[str] | GitError] = field(default_factory=dict)
    _folders: dict[tuple[str, str], tuple[str | None, bool]] = field(default_factory=dict)
    _lines: dict[str, list[str]] = field(default_factory=dict)
    _matcher: Callable[[tuple[str, ...]], Callable[[str], bool]] = field(
        default_factory=lambda: cache(gitignore_matcher)
    )
    _outer_files: dict[str, list[str]] = field(default_factory=dict)

    def is_ignored(self, path: str, top: str) -> bool:
        """Tests whether git ignores a path.

        Each submodule and clone on the way decides for its own files. Raises IgnoresUnknownError.
        """
        if path == top:
            return False
        asked, ignored = self._folder(os.path.dirname(path), top)
        return ignored or (asked is not None and _as_git_lists(relative(path, asked)) in self._list(asked))

    def is_wholly_ignored(self, top: str) -> bool:
        return git_top(top) is not None and self._list(top) == _WHOLE

    def is_ignored_beside(self, skill_file: str, path: str, top: str, is_folder: bool) -> bool:
        """Tests a bundled file. If the whole skill is ignored, or is in no repository, the other patterns decide."""
        folder = os.path.dirname(skill_file)
        if not is_within(path, folder) or not is_within(folder, top):
            return self.is_ignored(path, top)
        asked, _ = self._folder(folder, top)
        if asked and not self.is_ignored(skill_file, top) and self._list(asked) != _WHOLE:
            return self.is_ignored(path, top)
        work_tree = git_top(folder)
        files = [(work_tree, file) for file in self._outer(work_tree)] if work_tree else []
        files += [(above, os.path.join(above, ".gitignore")) for above in _above(path, work_tree or folder)]
        for above, file in files:
            lines = self._read(file)
            if is_within(skill_file, above):
                lines = [line for line in lines if not self._matcher((line,))(relative(skill_file, above))]
            if self._matcher(tuple(lines))(relative(path, above) + ("/" if is_folder else "")):
                return True
        return False

    def would_ignore(self, path: str, work_tree: str, is_fetched: bool) -> bool:
        """Tests whether the ignore patterns match a file, which need not exist.

        This machine's own patterns do not apply to a fetched tree.
        """
        files = [] if is_fetched else [(work_tree, file) for file in self._outer(work_tree)]
        files += [(above, os.path.join(above, ".gitignore")) for above in _above(path, work_tree)]
        patterns = ((above, tuple(self._read(file))) for above, file in files)
        return any(lines and self._matcher(lines)(relative(path, above)) for above, lines in patterns)

    def _folder(self, folder: str, top: str) -> tuple[str | None, bool]:
        """Returns the folder in which to ask git about this folder's entries, and whether git ignores this folder."""
        if (folder, top) not in self._folders:
            if folder == top:
                found = top if git_top(top) else None, False
            elif os.path.lexists(os.path.join(folder, ".git")):
                found = folder, self.is_ignored(folder, top)
            else:
                found = self._folder(os.path.dirname(folder), top)[0], self.is_ignored(folder, top)
            self._folders[folder, top] = found
            if found[0] and ".gitignore" in self.files.names(folder):
                self.files.watch(os.path.join(folder, ".gitignore"))
        return self._folders[folder, top]

    def _list(self, folder: str) -> frozenset[str]:
        if folder not in self._listed:
            try:
                self._listed[folder] = self._ask(folder)
            except GitError as error:
                self._listed[folder] = error
                for name in ("index", "config", "HEAD"):
                    self.files.watch(os.path.join(git_top(folder) or folder, ".git", name))
        if isinstance(listed := self._listed[folder], GitError):
            raise IgnoresUnknownError(listed)
        return listed

    def _ask(self, folder: str) -> frozenset[str]:
        """Lists the untracked paths below `folder` that git ignores. A wholly ignored folder is listed alone."""
        work_tree = git_top(folder) or folder
        for above in _above(folder, work_tree):
            self.files.watch(os.path.join(above, ".gitignore"))
        self._outer(work_tree)
        if folder != work_tree:  # `ls-files` fails inside an ignored folder.
            with suppress(GitError):
                git("check-ignore", "--quiet", ".", cwd=folder, GIT_LITERAL_PATHSPECS="0")
                return _WHOLE
        listed = git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", cwd=folder)
        return frozenset(_as_git_lists(posixpath.normpath(path)) for path in listed.split("\0") if path) - _WHOLE

    def _outer(self, work_tree: str) -> list[str]:
        """Returns the files of ignore patterns that are outside the work tree."""
        if work_tree not in self._outer_files:
            asked = ("--git-path", "info/exclude", "--git-path", "logs/HEAD")
            paths = ask_git("rev-parse", *asked, cwd=work_tree).splitlines()
            usual = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", "ignore")
            paths.insert(0, ask_git("config", "--path", "core.excludesFile", cwd=work_tree) or usual)
            paths = [os.path.join(work_tree, path) for path in paths]
            for path in paths:  # The log moves with each commit.
                self.files.watch(path)
            self._outer_files[work_tree] = paths[:2]
        return self._outer_files[work_tree]

    def _read(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = []
            with suppress(FileNotFoundError, NotADirectoryError):
                self._lines[file] = decode(self.files.read_bytes(file, limits.MANIFEST_BYTES))[0].splitlines()
        return self._lines[file]


def _as_git_lists(path: str) -> str:
    """On macOS, git composes the accents that the Finder stores apart."""
    return unicodedata.normalize("NFC", path) if sys.platform == "darwin" else path


def _above(path: str, top: str) -> list[str]:
    """Returns the folders from `top` down to the one that holds `path`."""
    names = relative(path, top).split("/")
    return [os.path.join(top, *names[:depth]) for depth in range(len(names))]
