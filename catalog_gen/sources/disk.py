"""What one run has learned of the file system: listings, and what is excluded or git-ignored."""

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from catalog_gen.model import Source
from catalog_gen.read.files import below, is_within, path_matcher, relative
from catalog_gen.sources.git import ask_git
from catalog_gen.sources.locate import git_top

SITE_MARKER = ".catalog-gen"
PASSED_OVER = (".git", "node_modules", "__pycache__")
_NOT_SOURCE_MARKERS = ("pyvenv.cfg", SITE_MARKER)


@dataclass(frozen=True)
class Listing:
    folders: tuple[str, ...]
    files: tuple[str, ...]  # pipes and devices too: reading is what refuses them
    links: tuple[str, ...]

    @property
    def is_environment_or_site(self) -> bool:
        return any(name in self.files for name in _NOT_SOURCE_MARKERS) or "conda-meta" in self.folders


@dataclass
class Disk:
    base: str
    exclude: Sequence[str] = ()
    output: str | None = None
    listings: dict[str, Listing] = field(default_factory=dict)
    watched: set[str] = field(default_factory=set)  # every path whose change could change the catalog
    _ignored: dict[str, frozenset[str]] = field(default_factory=dict)

    def listing(self, folder: str) -> Listing:
        """Raises OSError."""
        if folder not in self.listings:
            self.watched.add(folder)
            folders: list[str] = []
            files: list[str] = []
            links: list[str] = []
            with os.scandir(folder) as entries:
                for entry in entries:
                    (links if entry.is_symlink() else folders if entry.is_dir() else files).append(entry.name)
            self.listings[folder] = Listing(tuple(sorted(folders)), tuple(sorted(files)), tuple(sorted(links)))
        return self.listings[folder]

    @cached_property
    def _matches(self) -> Callable[[str], bool]:
        return path_matcher(self.exclude)

    def is_excluded(self, source: Source, path: str, is_folder: bool = False) -> bool:
        """A pattern may be written from the repository, from the source or from mkdocs.yml."""
        if not self.exclude:
            return False
        absolute = source.repository.absolute(path)
        forms = {path, source.repository.show(path), below(path, source.path)}
        forms.add(relative(absolute, self.base) if is_within(absolute, self.base) else None)
        return any(self._matches(form + "/" * is_folder) for form in forms if form)

    def ignored_in(self, folder: str) -> frozenset[str]:
        """The untracked paths below `folder` that git ignores. A wholly ignored folder is listed alone."""
        if folder not in self._ignored:
            arguments = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
            listed = ask_git(*arguments, cwd=folder).split("\0") if git_top(folder) else []
            self._ignored[folder] = frozenset(posixpath.normpath(path) for path in listed if path)
        return self._ignored[folder]
