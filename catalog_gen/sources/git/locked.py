"""Fetches git sources and plugins at the commits that the lock holds."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_local, is_ssh, repository_name, url_parts, web_url
from catalog_gen.model.lock import LockKey, Wanted
from catalog_gen.model.sources import Checkout, Remote
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.submodules import fetch_with_submodules
from catalog_gen.text import printable

_USUAL_PORTS = {"http": ":80", "https": ":443", "ssh": ":22", "git": ":9418"}


def repository_key(url: str) -> str:
    key = web_url(url).partition("://")[2] or repository_name(url)
    # Ids are made from this, and must outlast a change of port, or from HTTPS to SSH.
    return without_port(key)


def without_port(address: str) -> str:
    return re.sub(r"^([^/]*):\d+", r"\1", address)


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


def _server(url: str) -> tuple[str, str]:
    """Returns a repository's protocol, and its port or folder. One server has a port for each protocol."""
    if not (parts := url_parts(url)):
        return "disk", os.path.realpath(url.removeprefix("file://"))
    scheme = "ssh" if is_ssh(url) else parts["scheme"]
    # In `host:22/path`, which has no scheme, the number is a folder.
    port = parts["port"] if parts["scheme"] else ""
    return "http" if scheme == "https" else scheme, port or _USUAL_PORTS.get(scheme, "")


def _with_distinct_entries(wanted: Sequence[Wanted], earlier: Sequence[Remote]) -> list[Wanted]:
    """Gives a lock entry of its own to each repository that would share one. `earlier` already have theirs."""
    servers: dict[LockKey, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))

    def note(key: LockKey, url: str) -> None:
        protocol, place = _server(url)
        servers[key][protocol].setdefault(place, url)

    names = names_in_lock(remote.url for remote in earlier)
    for remote in earlier:
        note((names[remote.url], printable(remote.ref)), remote.url)
    # A plugin shares the line of a source on its server, and that source's line has the plain name.
    plain = {
        (key, protocol, *places) for key in servers for protocol, places in servers[key].items() if len(places) == 1
    }
    for each in wanted:
        if not each.follow:
            note(each.key, each.remote.url)

    def named(each: Wanted) -> Wanted:
        url = each.remote.url
        protocol, place = _server(url)
        namesakes_there = servers[each.key][protocol]
        if protocol == "disk":
            exact = (
                names_in_lock([*namesakes_there.values(), url])[url] if len(namesakes_there) > 1 else each.repository
            )
        else:
            exact = each.repository.replace("/", f"{place}/", 1)
        if each.follow or len(namesakes_there) == 1 or (each.key, protocol, place) in plain:
            return replace(each, formerly=exact)
        # A line that was written without a port holds the commit of the first of them.
        return replace(each, repository=exact, formerly=each.repository if place == next(iter(namesakes_there)) else "")

    return list(map(named, wanted))


def fetch_wanted(
    project: Project, fetcher: Fetcher, wanted: Sequence[Wanted], earlier: Sequence[Remote] = ()
) -> list[Checkout | None]:
    """Fetches the wanted sources, with None for each that a review skips.

    `earlier` are the sources whose lock entries plugins must not take.
    """
    lock, wanted = project.lock, _with_distinct_entries(wanted, earlier)
    remotes = lock.pin(wanted) if lock else [each.remote for each in wanted]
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
