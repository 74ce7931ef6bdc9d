"""Fetches git sources and plugins at the commits that the lock holds."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_local, repository_name, web_url
from catalog_gen.model.lock import Wanted
from catalog_gen.model.sources import Checkout
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.submodules import fetch_with_submodules
from catalog_gen.text import printable


def repository_key(url: str) -> str:
    key = web_url(url).partition("://")[2] or repository_name(url)
    # The port of a local server is no part of what a repository is.
    return re.sub(r"^([^/]*):\d+", r"\1", key)


def names_in_lock(urls: Iterable[str]) -> dict[str, str]:
    """A repository on disk goes by its folder's name, with only as much of its path as tells it from a namesake."""
    names = {url: repository_key(url) for url in urls}
    namesakes: dict[str, dict[str, str]] = defaultdict(dict)
    for url in filter(is_local, names):
        namesakes[names[url]][url] = os.path.abspath(url.removeprefix("file://"))
    for paths in namesakes.values():
        if len(set(paths.values())) > 1:
            shared = os.path.commonpath([os.path.dirname(path) for path in paths.values()])
            names |= {url: os.path.relpath(path, shared).replace(os.sep, "/") for url, path in paths.items()}
    return {url: printable(name) for url, name in names.items()}


def fetch_wanted(project: Project, fetcher: Fetcher, wanted: Sequence[Wanted]) -> list[Checkout | None]:
    """None for each that a review goes on without."""
    lock = project.lock
    remotes = lock.hold(wanted) if lock else [each.remote for each in wanted]
    is_tolerant = bool(lock and lock.tolerant)
    fetcher.fetch(filter(None, remotes), required=not (project.skips_unreachable or is_tolerant))
    for remote in filter(None, remotes):
        may_be_missing = is_tolerant if remote in fetcher.lost else project.skips_unreachable
        if remote not in fetcher.checkouts and not may_be_missing:
            raise CatalogError(fetcher.failures[remote])
    fetched = [
        (remote, each.folder, each.submodules)
        for each, remote in zip(wanted, remotes, strict=True)
        if remote and remote in fetcher.checkouts
    ]
    checkouts = fetch_with_submodules(fetcher, fetched, project.settings.exclude)
    return [checkouts.get(remote) if remote else None for remote in remotes]
