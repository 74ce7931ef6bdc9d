"""Turns each `org` into a git source for each of its repositories, and accounts for those that yield none."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from msgspec.structs import replace

from catalog_gen.config.lines import SettingsFile
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_ssh, redact, repository_name
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.organisations import Organisation
from catalog_gen.model.settings import SettingKey, SourceSettings
from catalog_gen.model.sources import Checkout, Remote, Source
from catalog_gen.paths import inner_path, is_within
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.locked import without_port
from catalog_gen.sources.git.program import ask_git, git_top
from catalog_gen.sources.git.submodules import fetch_with_submodules
from catalog_gen.text import count


def is_chosen(name: str, patterns: Sequence[str]) -> bool:
    """The last pattern that matches decides. A list that begins by leaving some out starts from all."""
    chosen = not patterns or patterns[0].startswith("!")
    for pattern in patterns:
        if fnmatchcase(name.lower(), pattern.removeprefix("!").lower()):
            chosen = not pattern.startswith("!")
    return chosen


class Organisations:
    def __init__(self, project: Project, fetcher: Fetcher) -> None:
        self._project, self._fetcher, self._hosts = project, fetcher, GitHosts(project.settings.git_hosts)
        self.findings: list[Finding] = []
        self._counted: dict[SettingKey, Organisation] = {}
        self._discovered: set[str] = set()
        self._seem_empty: set[str] = set()  # These are URLs.

    def members(self, key: SettingKey, org: SourceSettings) -> Iterator[tuple[SourceSettings, Checkout]]:
        """Yields the fetched repositories that may hold a skill, each with the settings of a git source for it."""
        items = {Remote(item.git, is_discovered=True): item for item in self._chosen(key, org)}
        fetched = self._fetcher.fetch(items, required=False)
        for remote in list(items):
            is_empty = not fetched[remote].commit if remote in fetched else remote.url in self._seem_empty
            if is_empty:
                del items[remote]
        wanted = []
        for remote in items:
            name = repository_name(remote.url)
            if remote not in fetched:
                message = f"{name} is left out. {self._fetcher.failures[remote]}"
                remedy = "Fetch it once, or leave it out with `repositories`." if self._fetcher.offline else ""
                self._report(rules.UNREACHABLE_REPOSITORY, key, message, remedy)
            elif not fetched[remote].is_blank or org.submodules:
                wanted.append(remote)
            elif stale := fetched[remote].stale:
                message = f"{name} could not be fetched ({stale}). Its cached copy has no skill."
                self._report(rules.STALE_SOURCE, key, message)
        unreachable = sum(remote not in fetched for remote in items)
        for remote in wanted:
            try:
                checkout = self._with_submodules(remote, org)
            except CatalogError as error:
                unreachable += 1
                self._report(rules.UNREACHABLE_REPOSITORY, key, f"{repository_name(remote.url)} is left out. {error}")
                continue
            if _has_folder(checkout, org.path):
                yield items[remote], checkout
        if key in self._counted:
            self._counted[key] = replace(self._counted[key], read=len(items) - unreachable, unreachable=unreachable)

    def counted(self, sources: Iterable[Source]) -> tuple[Organisation, ...]:
        """Returns each organisation's totals. `sources` are those that turned out to hold something."""
        with_skills = Counter(source.key for source in sources if source.discovered)
        return tuple(replace(each, with_skills=with_skills[key]) for key, each in self._counted.items())

    def _with_submodules(self, remote: Remote, org: SourceSettings) -> Checkout:
        wanted = [(remote, org.path, org.submodules)]
        return fetch_with_submodules(self._fetcher, wanted, self._project.settings.exclude)[remote]

    def _chosen(self, key: SettingKey, org: SourceSettings) -> list[SourceSettings]:
        # The HTTP library is slow to import, and most catalogs have no `org`.
        from catalog_gen.sources.organisations.listing import listing_of  # noqa: PLC0415

        url = org.org.rstrip("/")
        listing, shown = listing_of(url, self._hosts, self._fetcher), redact(url)
        if listing.repositories is None:
            problem = f"{shown} cannot be listed, and no list is cached. {listing.problem}"
            if not self._project.skips_unreachable:
                raise CatalogError(problem)
            self._fetcher.failures[Remote(url)] = problem
            return []
        if listing.problem:
            message = f"{shown} could not be listed, so its cached list was used, and new repositories are missing."
            self._report(rules.STALE_SOURCE, key, message, listing.problem)
        chosen = [
            each
            for each in listing.repositories
            if each.is_active
            and is_chosen(each.name, org.repositories or ())
            and (not org.topic or org.topic.lower() in map(str.lower, each.topics))
        ]
        if not chosen:
            message = f"{shown} shows {count(len(listing.repositories), 'repository')}, and all are left out."
            self._report(rules.EMPTY_SOURCE, key, message, "Check `repositories`, `topic` and your token.")
        members = {each: _member(org, url[: len(url) - len(each.owner)] + each.owner, each.name) for each in chosen}
        self._seem_empty.update(item.git for each, item in members.items() if each.seems_empty)
        items = [item for item in members.values() if self._claim(item.git)]
        seen = len(listing.repositories)
        name, kind = org.name or repository_name(url), listing.repositories[0].kind if seen else None
        self._counted[key] = Organisation(name, shown, seen, len(chosen) - len(items), kind=kind)
        return items

    def _claim(self, url: str) -> bool:
        """Takes a repository for this `org`. Returns False if another source names it, or an earlier `org` has it."""
        address = self._address(url)
        if address in self._discovered or not self._named.isdisjoint((address, f"ssh:{without_port(address)}")):
            return False
        self._discovered.add(address)
        return True

    @cached_property
    def _named(self) -> set[str]:
        """A local source names the repository that it is a clone of, as the catalog's own usually is."""
        sources = [item for item in self._project.settings.sources if not item.org]
        folders = (os.path.join(self._project.base, os.path.expanduser(item.path)) for item in sources if not item.git)
        tops = {git_top(os.path.realpath(folder)) for folder in folders}
        urls = [item.git for item in sources if item.git]
        urls += (ask_git("config", "remote.origin.url", cwd=top) for top in tops if top)
        # An SSH URL does not tell the port of the web server.
        return {f"ssh:{without_port(self._address(url))}" if is_ssh(url) else self._address(url) for url in urls}

    def _address(self, url: str) -> str:
        address = self._hosts.web_url(url).partition("://")[2].lower()
        return re.sub(r"^([^/]*):(80|443)/", r"\1/", address)

    @cached_property
    def _file(self) -> SettingsFile:
        return SettingsFile(self._project)

    def _report(self, rule: rules.Rule, key: SettingKey, message: str, remedy: str = "") -> None:
        self.findings.append(rule.at(self._file.repository, self._file.name, message, self._file.span(key), remedy))


def _member(org: SourceSettings, url: str, name: str) -> SourceSettings:
    return replace(
        org,
        org="",
        name="",
        git=f"{url}/{name}.git",
        follow=True,
        view_url=org.view_url.replace("{repository}", name),
        edit_url=org.edit_url.replace("{repository}", name),
        former_urls=tuple(f"{former.strip().rstrip('/')}/{name}.git" for former in org.former_urls),
    )


def _has_folder(checkout: Checkout, typed: str) -> bool:
    if not checkout.folder:
        return False
    real = os.path.realpath(os.path.join(checkout.folder, inner_path(typed) or ""))
    return os.path.isdir(real) and is_within(real, checkout.folder)
