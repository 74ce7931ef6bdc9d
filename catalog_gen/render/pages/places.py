"""Which page shows a file of a repository."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from catalog_gen.model.components import Component
from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.urls import Holder, Urls
from catalog_gen.sources.history.past_paths import folders_above


class Shown(NamedTuple):
    holder: Holder  # under whose address it is
    path: str
    file: BundledFile | None  # None for a skill's own


class Places:
    def __init__(self, snapshot: Snapshot, urls: Urls) -> None:
        self._snapshot, self._urls = snapshot, urls
        self._holders: dict[tuple[Repository, str], list[Holder]] = defaultdict(list)
        self._files = cache(self._files_of)
        for skill in snapshot.listed:
            for location in skill.locations:
                self._holders[location.source.repository, location.folder].append(snapshot.shown_with(skill))
        for holder, _ in snapshot.other_holders:
            self._holders[holder.source.repository, holder.path or ""].append(holder)

    def _files_of(self, holder: Holder) -> dict[str, BundledFile | None]:
        files = self._snapshot.bundle_of(holder).files
        own: dict[str, BundledFile | None] = {holder.location.file_name: None} if isinstance(holder, Skill) else {}
        return own | {file.path: file for file in files if not file.of_inner_skill}

    def find(self, repository: Repository, path: str) -> Shown | None:
        for folder in folders_above(path):
            inner = path[len(folder) :].lstrip("/")
            for holder in self._holders.get((repository, folder), ()):
                if inner in self._files(holder):
                    return Shown(holder, inner, self._files(holder)[inner])
        return None

    def holder(self, repository: Repository, path: str) -> Holder | None:
        """For a file that has no page too."""
        if shown := self.find(repository, path):
            return shown.holder
        above = (each for folder in folders_above(path) for each in self._holders.get((repository, folder), ()))
        return next((each for each in above if isinstance(each, Plugin) and each.path), None)

    def url(self, repository: Repository, path: str, line: int = 0) -> str:
        """Empty if no page shows the file."""
        if not (shown := self.find(repository, path)):
            return ""
        has_lines = not shown.file or shown.file.is_text
        return self._urls.href(self._urls.file(shown.holder, shown.path)) + (f"#L{line}" if line and has_lines else "")

    def of_component(self, plugin: Plugin, component: Component, line: int = 0) -> str:
        repository = plugin.declared_at[0] if component.in_entry else plugin.source.repository
        return self.url(repository, component.file, line)
