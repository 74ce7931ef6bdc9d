"""Asks GitHub, GitLab or Gitea for the repositories of an organisation."""

import re
from typing import cast
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import msgspec
import requests
from msgspec import Struct

from catalog_gen import limits
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.model.settings import HostKind
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.organisations.credentials import Login
from catalog_gen.sources.published.web import NotFoundError, Web
from catalog_gen.text import printable

_SCOPES = {
    "gitea": "the scopes `read:organization` and `read:repository`",
    "gitlab": "the scopes `read_api` and `read_repository`",
    "github": "read access to contents and metadata, authorised for single sign-on if you use that",
}
_NAME = re.compile(r"(?!\.\.?$)[\w.+-]+", re.ASCII)


class Listed(Struct, frozen=True):
    name: str  # The name is relative to the organisation. In GitLab it has the subgroups.
    topics: tuple[str, ...] = ()
    is_active: bool = True  # It is not archived, not a fork, and not known to be empty.
    seems_empty: bool = False  # Gitea says so for a while after the first push too, so git has to confirm it.
    owner: str = ""  # This is the organisation's path in the host's own capitals, as in its clone URLs.
    kind: HostKind | None = None  # This kind of API listed it.


class _Entry(Struct):
    """It has the fields of all three hosts. Clone URLs are not read, since they could lead credentials elsewhere."""

    name: str = ""
    full_name: str = ""
    path_with_namespace: str = ""
    topics: tuple[str, ...] | None = None
    archived: bool | None = None
    fork: bool | None = None
    forked_from_project: dict[str, object] | None = None
    empty: bool | None = None
    empty_repo: bool | None = None
    repository_access_level: str | None = None

    @property
    def is_active(self) -> bool:
        is_fork = self.fork or self.forked_from_project is not None
        is_empty = self.empty_repo or self.repository_access_level == "disabled"
        return not (self.archived or is_fork or is_empty)


def list_repositories(org: str, hosts: GitHosts, login: Login | None, seconds: float) -> list[Listed]:
    """Returns the whole list, or raises CatalogError. A host of unknown kind is tried with each API in turn."""
    org = redact(org)
    if kind := hosts.kind(org):
        if kind not in _SCOPES:
            raise CatalogError("Only GitHub, GitLab, Gitea and Forgejo can be listed. Name each repository with `git`.")
        return _Api(kind, org, hosts, login, seconds).repositories()
    for kind in _SCOPES:
        try:
            return _Api(kind, org, hosts, login, seconds).repositories()
        except NotFoundError:
            continue
    raise CatalogError(
        f"No API of GitHub, GitLab or Gitea shows it there{'' if login else ', and git has no credentials for it'}. "
        "Check the address and the token, and give the host's kind under `git_hosts`."
    )


def endpoint(kind: str, org: str, hosts: GitHosts) -> tuple[str, str]:
    """Returns the address of the list's first page, and the organisation's path on its host."""
    parts = urlsplit(org)
    if kind == "gitlab":
        # Only the settings can tell a server under a sub-path from a group.
        own = (host.url.rstrip("/") for host in hosts.configured.values() if host.url)
        base = next((url for url in own if org.startswith(f"{url}/")), f"{parts.scheme}://{parts.netloc}")
        group = org[len(base) + 1 :]
        query = "include_subgroups=true&with_shared=false&order_by=id&sort=asc&per_page=100"
        return f"{base}/api/v4/groups/{quote(group, safe='')}/projects?{query}", group
    base, _, name = org.rpartition("/")
    if kind == "gitea":
        return f"{base}/api/v1/orgs/{name}/repos?limit=50", name
    host = parts.netloc.lower()
    api = f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{base}/api/v3"
    return f"{api}/orgs/{name}/repos?type=all&sort=created&direction=asc&per_page=100", name


class _Api(Web):
    timeout_remedy = "Try again, or raise `git_timeout`."

    def __init__(self, kind: str, org: str, hosts: GitHosts, login: Login | None, seconds: float) -> None:
        self._kind = kind
        self._first, self._path = endpoint(kind, org, hosts)
        authorization = "" if not login else login.as_basic() if kind == "gitea" else login.as_bearer()
        if not (authorization.isascii() and authorization.isprintable()):
            raise CatalogError("Git's credentials for it hold a character that no token has. Store the token again.")
        super().__init__(self._first, authorization, seconds)
        self._token_remedy = f"Give git a token for this host, with {_SCOPES[kind]}."

    def repositories(self) -> list[Listed]:
        found: dict[str, Listed] = {}
        address, _, query = self._first.partition("?")
        for number in range(1, limits.ORGANISATION_PAGES + 1):
            try:
                body, response = self.answer(f"{address}?{query}")
                page = self._page(body)
            except CatalogError as error:
                if number == 1:
                    raise
                raise CatalogError(f"The list broke off at page {number}: {error}") from None
            if page and all(each.name in found for each in page):
                raise CatalogError(f"Page {number} of the list repeats an earlier one. Check any proxy.")
            found |= {each.name: each for each in page}
            total = response.headers.get("X-Total-Count") or response.headers.get("X-Total") or ""
            lacks_some = total.isdecimal() and len(found) < int(total)
            if link := response.links.get("next"):
                # Only its query is used, so a link cannot lead to another host.
                query = link["url"].partition("?")[2]
            elif lacks_some and page:
                query = urlencode(dict(parse_qsl(query)) | {"page": number + 1})
            elif lacks_some and self._kind != "gitea":  # Gitea also counts repositories that it then withholds.
                raise CatalogError(f"The list broke off after {len(found):,} of {int(total):,}. Try again.")
            elif not found:
                raise CatalogError(f"It shows no repository, as it would to a wrong token. {self._token_remedy}")
            else:
                return sorted(found.values(), key=lambda each: each.name)
        raise CatalogError(f"The list has over {limits.ORGANISATION_PAGES:,} pages. Name a smaller group.")

    def _page(self, body: bytes) -> list[Listed]:
        try:
            entries = msgspec.json.decode(body, type=list[_Entry])
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise NotFoundError("The answer is no list of repositories. Check the address and any proxy.") from None
        return list(map(self._listed, entries))

    def _listed(self, entry: _Entry) -> Listed:
        owner = (entry.path_with_namespace or entry.full_name)[: len(self._path)]
        owner = owner if owner.lower() == self._path.lower() and owner.isascii() else self._path
        kind = cast(HostKind, self._kind)
        return Listed(self._name(entry), entry.topics or (), entry.is_active, bool(entry.empty), owner, kind)

    def _name(self, entry: _Entry) -> str:
        name, steps = entry.name, [entry.name]
        if self._kind == "gitlab":
            name = entry.path_with_namespace
            is_inside = name.lower().startswith(f"{self._path.lower()}/")
            steps = name[len(self._path) + 1 :].split("/") if is_inside else [""]
        if not all(map(_NAME.fullmatch, steps)):
            problem = f"The list has `{printable(name[:100])}`, which is no repository of it."
            raise CatalogError(f"{problem} If the organisation has moved, give its new address.")
        return "/".join(steps)

    def _check_redirect(self, url: str) -> None:
        """Without the credentials, another server could show only a part of the list."""
        if not self._is_own(url):
            raise NotFoundError("Its API redirects to another server, which gets no credentials. Give that address.")

    def _check_status(self, response: requests.Response, shown: str) -> None:
        code, headers = response.status_code, response.headers
        is_spent = headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in headers
        if code == 429 or (code == 403 and is_spent):
            more = "" if self._authorization else " A token raises the limit, and git has none for this host."
            raise CatalogError(f"The host's rate limit is reached (HTTP {code}). Try again later.{more}")
        if code in (401, 403):
            problem = "The host refused git's credentials" if self._authorization else "The host needs a login"
            raise CatalogError(f"{problem} (HTTP {code}). {self._token_remedy}")
        if code in (404, 410):
            problem = f"It was not found (HTTP {code}). Check that the address is an organisation's, not a user's."
            raise NotFoundError(f"{problem} For a private one: {self._token_remedy}")
        if code != 200:
            raise CatalogError(f"The host answered HTTP {code}. Try again later.")
