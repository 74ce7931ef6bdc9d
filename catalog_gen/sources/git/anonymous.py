"""Tests whether a repository can be read with no credentials at all."""

import os
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from catalog_gen.git_urls import redact
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import NO_REPOSITORY, GitError, ask_git, exiting_in_order, git_remote

_PARALLEL_REQUESTS = 8
# Of git's settings, only those that say how to reach a host are kept.
_NETWORK_SETTINGS = ("http.proxy", "http.sslCAInfo", "http.sslCAPath", "http.sslBackend", "http.sslVerify")
_NO_SETTINGS = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_COUNT": "0",
    "GIT_CONFIG_PARAMETERS": "",
}
_CREDENTIAL_FILES = ("NETRC", "GIT_SSL_CERT", "GIT_SSL_KEY")


def not_public(urls: Iterable[str], hosts: GitHosts, timeout: float) -> dict[str, str]:
    """Maps each URL that is not shown to be readable without credentials to the reason."""
    unique, stop = list(dict.fromkeys(urls)), Event()
    with tempfile.TemporaryDirectory(prefix="catalog-gen-") as home, exiting_in_order():
        pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
        try:
            problems = list(pool.map(lambda url: _problem(url, hosts, timeout, home, stop), unique))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    return {url: problem for url, problem in zip(unique, problems, strict=True) if problem}


def _problem(url: str, hosts: GitHosts, timeout: float, empty_home: str, stop: Event) -> str:
    # `insteadOf` can lead to a private mirror, so the place that git really reads is asked.
    real = redact(ask_git(*NO_REPOSITORY, "ls-remote", "--get-url", "--", url) or url)
    address = real if real.startswith("git://") else hosts.https_url(real)
    if not address:
        return "has no web address at which to ask whether it is public"
    options = []
    for key in _NETWORK_SETTINGS:
        if value := ask_git(*NO_REPOSITORY, "config", "--get-urlmatch", key, address):
            options.append((key, os.path.expanduser(value)))
    environment = _NO_SETTINGS | {name: os.devnull for name in _CREDENTIAL_FILES if name in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "XDG_CONFIG_HOME"), empty_home)
    arguments = [word for key, value in options for word in ("-c", f"{key}={value}")]
    arguments += [*NO_REPOSITORY, "ls-remote", "--heads", "--tags", "--", address]
    try:
        refs = git_remote(arguments, address, timeout, stop, False, b"", **environment)
    except GitError as error:
        if "could not read Username" in str(error):
            return "needs a token"
        return f"could not be read without credentials ({error})"
    return "" if refs else "shows no branch without credentials"
