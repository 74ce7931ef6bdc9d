"""Which CI runner a workflow asks for, and how that installs catalog-gen."""

import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname

from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_ssh, shareable
from catalog_gen.scaffold.files import Say
from catalog_gen.sources.git.git_hosts import GitHosts
from catalog_gen.sources.git.program import ask_git


def runs_on(labels: Sequence[str]) -> str:
    if not all(map(str.strip, labels)):
        raise CatalogError("`--runner` is empty. Give a label, such as `self-hosted`.")
    return json.dumps(labels[0] if len(labels) == 1 else labels) if labels else "ubuntu-latest"


def installing(package: str, url: str, commit: str, say: Say) -> dict[str, object]:
    if not url:
        say("CI cannot fetch this copy of catalog-gen. Set the repository variable CATALOG_GEN_URL to its HTTPS URL.")
    requirement = f"git+{url}@{commit}" if commit else url
    return {"package": package, "requirement": url and shlex.quote(f"{package} @ {requirement}")}


def own_origin(hosts: GitHosts) -> tuple[str, str]:
    """Returns the URL and commit that pip got this copy from, in a form that CI can fetch, or empty strings."""
    with suppress(PackageNotFoundError, ValueError):
        origin = json.loads(distribution("catalog-gen").read_text("direct_url.json") or "{}")
        url, commit = origin.get("url", ""), origin.get("vcs_info", {}).get("commit_id", "")
        if url.startswith("file:"):
            clone = url2pathname(urlsplit(url).path)
            if not os.path.isdir(clone):
                return "", ""
            url = ask_git("config", "remote.origin.url", cwd=clone)
            commit = commit or ask_git("rev-parse", "HEAD", cwd=clone)
        return hosts.https_url(url) if is_ssh(url) else shareable(url), commit
    return "", ""
