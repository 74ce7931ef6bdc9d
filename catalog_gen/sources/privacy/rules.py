"""Decides whether a path may be read, by where it really leads. No other module decides this."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from catalog_gen.agents.places import Places
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.model.sources import Repository, Source
from catalog_gen.paths import FolderIndex, below, is_within, join, relative
from catalog_gen.patterns import path_matcher, printed_path_matcher
from catalog_gen.sources.privacy.ignores import Ignores
from catalog_gen.sources.privacy.secrets import has_secret_name


class Refusal(Enum):
    EXCLUDED = "it is excluded"
    LINK_TO_EXCLUDED = "it is a link to an excluded path"
    OUTSIDE = "it is a link that leaves the source"
    SECRET = "its name suggests a secret"
    IGNORED = "git ignores it"
    LINK_TO_IGNORED = "it is a link to a path that git ignores"


@dataclass(frozen=True)
class FolderItem:
    """An item is a file, folder or link in a folder."""

    source: Source
    path: str  # It was reached by this path in the source's repository.
    place: str  # This is its folder's real path joined with its name.
    real: str  # This is where it leads.
    is_folder: bool = False


@dataclass
class Privacy:
    base: str
    exclude: Sequence[str]
    places: Places
    sources: Sequence[Source]
    ignores: Ignores
    usage: str = ""  # This is the real path of the usage counts, relative to `base`, which a review moves.
    _matchers: dict[Repository, Callable[[str], bool]] = field(default_factory=dict)
    _by_root: FolderIndex[Source] = field(default_factory=lambda: FolderIndex(()))

    def refusal(self, entry: FolderItem, tops: Sequence[str], skill_file: str = "") -> Refusal | None:
        """Returns why an item may not be read. It must lie in one of `tops`. A bundled file gives its `skill_file`.

        Raises OSError where git cannot say what it ignores.
        """
        source, real = entry.source, entry.real
        if self.is_excluded(source, entry.path, entry.is_folder):
            return Refusal.EXCLUDED
        if self.holds_usage(entry.place, real):
            return Refusal.EXCLUDED
        top = _top_containing(real, tops)
        if top is None or (real != entry.place and ".git" in relative(real, top).split("/")):
            return Refusal.OUTSIDE
        is_linked = real != source.repository.absolute(entry.path)
        if self.exclude and is_linked and self.excludes(real, entry.is_folder, source):
            return Refusal.LINK_TO_EXCLUDED
        if skill_file and entry.is_folder and self._is_private_skill(entry, tops, skill_file):
            return Refusal.EXCLUDED  # Any other refusal is reported, which would give its name away.
        if skill_file:
            return self._bundled_refusal(entry, tops, skill_file)
        if refusal := self._ignored_refusal(entry, tops):
            return refusal
        if not entry.is_folder and any(_is_secret(place, tops) for place in {entry.place, real}):
            return Refusal.SECRET
        return None

    def _ignored_refusal(self, entry: FolderItem, tops: Sequence[str]) -> Refusal | None:
        source, real = entry.source, entry.real
        # What git ignores in an agent's folder is personal: it is read, and `is_personal` says so.
        if self._is_ignored(entry, entry.place, tops) and not self._is_agents(source, entry.path):
            return Refusal.IGNORED
        if real != entry.place and self._is_ignored(entry, real, tops):
            is_own_link = source.repository.kind == "home" or self._is_ignored(entry, entry.place, tops)
            if not is_own_link and not self._is_agents(source, relative(real, source.repository.root)):
                return Refusal.LINK_TO_IGNORED
        return None

    def holds_usage(self, *files: str) -> bool:
        """Tests whether any of the paths is a file of usage counts, which may name personal skills."""
        if not self.usage:
            return False
        usage = os.path.normpath(os.path.join(self.base, self.usage))
        return any(
            file == usage or (os.path.dirname(file) == usage and file.lower().endswith(".csv")) for file in files
        )

    def is_personal(self, entry: FolderItem, tops: Sequence[str]) -> bool:
        """Tests whether git ignores this readable skill file, and no root names its agent's folder."""
        if entry.source.repository.kind != "local":
            return False
        if not any(self._is_ignored(entry, place, tops) for place in {entry.place, entry.real}):
            return False
        path = entry.source.repository.absolute(entry.path)
        return not any(
            source.named and self.places.is_agent_folder(source, source.path) and is_within(path, source.folder)
            for source in self.sources
        )

    def _is_private_skill(self, folder: FolderItem, tops: Sequence[str], skill_file: str) -> bool:
        """Tests whether a folder inside a skill or a plugin holds an excluded or ignored skill."""
        file = os.path.join(folder.place, SKILL_FILE)
        if not self.ignores.files.exists(file):
            return False
        if self.is_excluded(folder.source, join(folder.path, SKILL_FILE)):
            return True
        top = None if folder.source.repository.kind == "git" else _top_containing(file, tops)
        return top is not None and self.ignores.is_ignored_beside(skill_file, file, top, False)

    def _bundled_refusal(self, entry: FolderItem, tops: Sequence[str], skill_file: str) -> Refusal | None:
        places, slash = dict.fromkeys((entry.place, entry.real)), "/" if entry.is_folder else ""
        folder = os.path.dirname(skill_file)
        if any(has_secret_name(relative(place, folder) + slash) for place in places):
            return Refusal.SECRET
        # A marketplace may list a folder that git ignores, which the search for skills would never have entered.
        is_local = entry.source.repository.kind == "local"
        if is_local and self._is_ignored(entry, folder, tops) and not self._is_agents(entry.source, entry.path):
            return Refusal.IGNORED
        for place, refusal in zip(places, (Refusal.IGNORED, Refusal.LINK_TO_IGNORED), strict=False):
            top = None if entry.source.repository.kind == "git" else _top_containing(place, tops)
            if top and self.ignores.is_ignored_beside(skill_file, place, top, entry.is_folder):
                return refusal
        return None

    def _is_ignored(self, entry: FolderItem, place: str, tops: Sequence[str]) -> bool:
        top = (
            None if entry.source.repository.kind == "git" else _top_containing(place, tops)
        )  # All of a commit is tracked.
        if top is None:
            return False
        # A source was asked for, whether or not git ignores it; a folder that a link leads to was not.
        return self.ignores.is_ignored(place, top) or (top != tops[0] and self.ignores.is_wholly_ignored(top))

    def _is_agents(self, source: Source, path: str) -> bool:
        return self.places.is_agent_folder(source, path) or self.places.leads_to_agent_folder(path)

    @cached_property
    def _matches(self) -> Callable[[str], bool]:
        return path_matcher(self.exclude)

    def matcher(self, patterns: Sequence[str], repository: Repository) -> Callable[[str], bool]:
        """Makes a matcher for paths from the top of the repository.

        Patterns may be written as `check` prints a path.
        """
        is_local = repository.kind == "local" or repository.key == "."
        folders = (self.base, os.path.realpath(os.curdir)) if is_local else ()
        return printed_path_matcher(
            patterns, "~" if repository.kind == "home" else repository.prefix, repository.root, folders
        )

    def is_excluded(self, source: Source, path: str, is_folder: bool = False) -> bool:
        """A pattern may be written from the repository, from the source or from mkdocs.yml, or as `check` prints it."""
        if not self.exclude:
            return False
        repository = source.repository
        if repository not in self._matchers:
            self._matchers[repository] = self.matcher(self.exclude, repository)
        if path and self._matchers[repository](f"{path}/" if is_folder else path):
            return True
        spellings = repository.show(path), below(path, source.path), self._from_base(repository.absolute(path))
        return self._matches_any([spelling for spelling in spellings if spelling != path], is_folder)

    def sources_around(self, place: str) -> list[Source]:
        """Returns the sources whose repository contains the absolute path."""
        return self._by_root.holding(place)

    def index_sources(self) -> None:
        """Rebuilds the index of sources. Call it whenever `sources` has changed."""
        self._by_root = FolderIndex((source.repository.root, source) for source in self.sources)

    def excludes(self, place: str, is_folder: bool = False, *more: Source) -> bool:
        """Tests whether the settings exclude an absolute path, which need not lie in any source's folder."""
        containing = [source for source in more if is_within(place, source.repository.root)] + self.sources_around(
            place
        )
        return self._matches_any([self._from_base(place)], is_folder) or any(
            self.is_excluded(source, relative(place, source.repository.root), is_folder) for source in containing
        )

    def _from_base(self, path: str) -> str | None:
        return relative(path, self.base) if is_within(path, self.base) else None

    def _matches_any(self, spellings: Sequence[str | None], is_folder: bool) -> bool:
        return any(self._matches(f"{spelling}/" if is_folder else spelling) for spelling in set(spellings) if spelling)


def _is_secret(place: str, tops: Sequence[str]) -> bool:
    return has_secret_name(relative(place, _top_containing(place, tops) or os.path.dirname(place)))


def _top_containing(path: str, tops: Sequence[str]) -> str | None:
    return next((top for top in tops if is_within(path, top)), None)
