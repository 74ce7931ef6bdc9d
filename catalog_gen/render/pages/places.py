"""Which page shows a file of a repository."""

from collections import defaultdict
from functools import cache, cached_property
from typing import NamedTuple
from urllib.parse import quote, unquote

from catalog_gen.model.components import Component
from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.sources import Plugin, Repository
from catalog_gen.model.urls import SOURCE_TAB, Package, Urls
from catalog_gen.parse.markdown.anchors import ANCHOR_PREFIX, anchor_for, line_fragment
from catalog_gen.paths import folders_above, join


class Shown(NamedTuple):
    package: Package  # The page is under this one's address.
    path: str
    file: BundledFile | None  # It is None for the skill file itself.


class FilePages:
    def __init__(self, snapshot: Snapshot, urls: Urls) -> None:
        self._snapshot, self._urls = snapshot, urls
        self._packages: dict[tuple[Repository, str], list[Package]] = defaultdict(list)
        self._files = cache(self._files_of)
        for skill in snapshot.listed:
            for location in skill.locations:
                self._packages[location.source.repository, location.folder].append(snapshot.shown_with(skill))
        for package, _ in snapshot.other_packages:
            self._packages[package.source.repository, package.path or ""].append(package)

    def _files_of(self, package: Package) -> dict[str, BundledFile | None]:
        files = self._snapshot.bundle_of(package).files
        own: dict[str, BundledFile | None] = {package.location.file_name: None} if isinstance(package, Skill) else {}
        return own | {file.path: file for file in files if not file.of_inner_skill}

    def find(self, repository: Repository, path: str) -> Shown | None:
        for folder in folders_above(path):
            inner = path[len(folder) :].lstrip("/")
            for package in self._packages.get((repository, folder), ()):
                if inner in self._files(package):
                    return Shown(package, inner, self._files(package)[inner])
        return None

    def package(self, repository: Repository, path: str) -> Package | None:
        """Returns the skill, plugin or marketplace that a file belongs to, even if the file has no page."""
        if shown := self.find(repository, path):
            return shown.package
        above = (each for folder in folders_above(path) for each in self._packages.get((repository, folder), ()))
        return next((each for each in above if isinstance(each, Plugin) and each.path), None)

    def url(self, repository: Repository, path: str, line: int = 0) -> str:
        """Returns the URL of the page that shows the file, or an empty string if there is none."""
        if not (shown := self.find(repository, path)):
            return ""
        has_lines = not shown.file or shown.file.is_text
        if line and has_lines:
            return f"{self._page(shown)}#L{line}"
        return self._page(shown) if shown.file else f"{self._page(shown)}#{SOURCE_TAB}"

    def _page(self, shown: Shown) -> str:
        if isinstance(shown.package, Skill) and not shown.file:
            return self._urls.href(self._urls.skill(shown.package))
        return self._urls.href(self._urls.file(shown.package, shown.path))

    def link(self, repository: Repository, path: str, fragment: str) -> str:
        """Returns the URL for an author's link to a file or folder, or an empty string if no page shows it."""
        if not (shown := self.find(repository, path)):
            return self._folders.get((repository, "" if path == "." else path), "")
        page = self._page(shown)
        outline = self._snapshot.outlines.get(shown.package.id, {}).get(shown.path if shown.file else "")
        anchor = anchor_for(unquote(fragment))
        if outline and anchor in outline.anchors:
            return f"{page}#{ANCHOR_PREFIX}{quote(anchor)}"
        lines = line_fragment(fragment) if not shown.file or shown.file.is_text else ""
        return page + lines

    @cached_property
    def _folders(self) -> dict[tuple[Repository, str], str]:
        """Maps each folder to the page that lists its files, which is that of the innermost skill or plugin."""
        urls = self._urls
        found: dict[tuple[Repository, str], str] = {}
        for (repository, top), packages in sorted(self._packages.items(), key=lambda each: len(each[0][1])):
            for package in reversed(packages):
                if isinstance(package, Skill):
                    page, paths = urls.href(urls.skill(package)), list(self._files(package))
                elif isinstance(package, Plugin):
                    skills = self._snapshot.folders[package.id].skills
                    page, paths = (
                        urls.href(urls.plugin(package)),
                        [*self._files(package), *(path for path, _ in skills)],
                    )
                else:
                    continue
                inner = {folder for path in paths for folder in folders_above(path) if folder}
                found |= {(repository, join(top, folder)): f"{page}#cg-files" for folder in inner}
                found[repository, top] = page
        return found

    def of_component(self, plugin: Plugin, component: Component, line: int = 0) -> str:
        repository = plugin.declared_at[0] if component.in_entry else plugin.source.repository
        return self.url(repository, component.file, line)
