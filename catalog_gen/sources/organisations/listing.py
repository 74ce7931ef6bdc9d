"""Gets an organisation's list of repositories from the host, or from the cache when the host cannot be asked."""

import contextlib
import hashlib
import os
import uuid
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec

from catalog_gen.cache import cache_folder
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.progress import info
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.organisations.apis import Listed, list_repositories
from catalog_gen.sources.organisations.credentials import login_for
from catalog_gen.text import count


@dataclass(frozen=True)
class RepositoryList:
    repositories: list[Listed] | None  # It is None if the host gave no list, and none is cached.
    problem: str = ""


# A list lives as long as its fetcher, so that both sides of a review, and each rebuild of a preview, see the same.
_listings: WeakKeyDictionary[Fetcher, dict[str, RepositoryList]] = WeakKeyDictionary()


def listing_of(org: str, hosts: GitHosts, fetcher: Fetcher) -> RepositoryList:
    known = _listings.setdefault(fetcher, {})
    if org not in known:
        known[org] = _list(org, hosts, fetcher)
    return known[org]


def _list(org: str, hosts: GitHosts, fetcher: Fetcher) -> RepositoryList:
    shown = redact(org)
    file = Path(cache_folder("organisations", hashlib.sha256(shown.encode()).hexdigest()[:24] + ".json"))
    cached, problem = _read(file), ""
    if not fetcher.offline:
        login = login_for(org, fetcher.timeout)
        try:
            found = list_repositories(org, hosts, login, fetcher.timeout)
        except CatalogError as error:
            problem = str(error)
        else:
            _write(file, found)
            how = "" if login else " without credentials"
            before = f" The last run saw {len(cached):,}." if cached and len(cached) > len(found) else ""
            info(f"{shown}: {count(len(found), 'repository')} seen{how}.{before}")
            return RepositoryList(found)
    if cached is None:
        return RepositoryList(None, problem or "Run once without `offline`.")
    info(f"{shown}: {count(len(cached), 'repository')} in the cached list.")
    return RepositoryList(cached, problem)


def _read(file: Path) -> list[Listed] | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=list[Listed])
    except (OSError, msgspec.DecodeError, ValueError):
        return None


def _write(file: Path, found: list[Listed]) -> None:
    draft = file.with_name(f"{uuid.uuid4().hex}.tmp")
    with contextlib.suppress(OSError):  # The fetch that follows reports a cache that cannot be written.
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(msgspec.json.encode(found))
        os.replace(draft, file)
