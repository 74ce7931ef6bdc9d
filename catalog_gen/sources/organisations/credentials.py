"""Finds the credentials that git would send to a host, for a request to that host's API."""

import base64
import contextlib
import os
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from requests.utils import get_netrc_auth

from catalog_gen.git_urls import redact, same_host
from catalog_gen.sources.git.program import NO_REPOSITORY, GitError, ask_git, git_remote


@dataclass(frozen=True, repr=False)
class Login:
    user: str = ""
    password: str = ""
    header: str = field(default="", kw_only=True)  # This is a whole `Authorization` value that is not Basic.

    def as_basic(self) -> str:
        pair = os.fsencode(f"{self.user}:{self.password}")
        return self.header or f"Basic {base64.b64encode(pair).decode()}"

    def as_bearer(self) -> str:
        """A token may stand in the place of the user's name."""
        token = self.user if self.password in ("", "x-oauth-basic") else self.password
        return self.header or f"Bearer {token}"


def login_for(org: str, timeout: float = 30) -> Login | None:
    """Finds a login for the organisation's host.

    It looks in `http.extraHeader`, the URL as `insteadOf` rewrites it, .netrc, and a credential helper or askpass.
    """
    url = f"{org}/"
    if login := _from_header(redact(url)):
        return login
    rewritten = ask_git(*NO_REPOSITORY, "ls-remote", "--get-url", "--", url)
    if rewritten.startswith(("http://", "https://")) and same_host(rewritten, url):
        url = rewritten
    parts = urlsplit(url)
    user = unquote(parts.username or "")
    if parts.password is not None:
        return Login(user, unquote(parts.password))
    if pair := get_netrc_auth(url):
        return Login(*pair)
    return _from_helper(url, timeout) or (Login(user) if user else None)


def _from_header(url: str) -> Login | None:
    name, _, value = ask_git(*NO_REPOSITORY, "config", "--get-urlmatch", "http.extraHeader", url).partition(":")
    if name.strip().lower() != "authorization":
        return None
    scheme, _, encoded = value.strip().partition(" ")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(encoded).decode().partition(":")
            return Login(user, password)
    return Login(header=value.strip())


def _from_helper(url: str, timeout: float) -> Login | None:
    try:
        answer = git_remote([*NO_REPOSITORY, "credential", "fill"], url, timeout, stdin=os.fsencode(f"url={url}\n\n"))
    except GitError:
        return None
    values = {key: value for key, _, value in (line.partition("=") for line in answer.splitlines())}
    login = Login(values.get("username", ""), values.get("password", ""))
    return login if login.user or login.password else None
