"""How a CI runner, which has no SSH key, reaches each git host: over HTTPS, with that host's token if there is one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import is_ssh, redact, url_parts
from catalog_gen.sources.git.git_hosts import GitHosts

_PLAIN = re.compile(r"[\w.:/%~+@-]+")  # These mean nothing to a shell or to GitHub's expressions.


@dataclass
class HostAccess:
    scheme: str
    host: str
    user: str
    secret: str  # Each host has its own, since a token must not reach another host.
    # It maps the start of a URL to the path on the host that it stands for.
    rewrites: dict[str, str] = field(default_factory=dict)


def host_access(urls: Iterable[str], hosts: GitHosts) -> list[HostAccess]:
    found: dict[str, HostAccess] = {}
    for url in filter(url_parts, map(redact, urls)):
        # A token goes over plain HTTP only where `git_hosts` gives such an address.
        https = hosts.https_url(url) if is_ssh(url) else hosts.https_url(url).replace("http://", "https://", 1)
        if is_ssh(url) and not (_PLAIN.fullmatch(https) and _PLAIN.fullmatch(url)):
            raise CatalogError(
                f"CI has no SSH key, and the HTTPS form of {url} is not known. Give the repository's HTTPS URL, "
                "or give its host a `kind` and a `url` under the setting `git_hosts`."
            )
        scheme, _, rest = https.partition("://")
        host = rest.partition("/")[0]
        if not _PLAIN.fullmatch(host):
            continue
        secret = f"SKILLS_TOKEN_{len(found) + 1}" if found else "SKILLS_TOKEN"
        access = found.setdefault(host, HostAccess(scheme, host, hosts.token_user(url), secret))
        access.rewrites[f"{scheme}://{host}/"] = ""
        if host == "dev.azure.com" and _PLAIN.fullmatch(organisation := rest.split("/")[1]):
            access.rewrites[f"https://{organisation}@{host}/"] = ""  # Its Clone button gives this form.
        # Submodules and remote plugins may use the usual SSH forms, whatever the source does.
        name = host.partition(":")[0]
        for each in (f"git@{name}:team/repository", f"ssh://git@{name}/team/repository", url):
            if is_ssh(each) and (target := hosts.https_url(each)).startswith(f"{scheme}://{host}/"):
                start, path = _differing_starts(each, target.split("/", 3)[3])
                access.rewrites[start] = path
    return list(found.values())


def reaches(workflow: str, url: str, hosts: GitHosts) -> bool:
    starts = [start for access in host_access([url], hosts) for start in access.rewrites]
    return all(f'"{start}"' in workflow for start in starts if redact(url).startswith(start))


def _differing_starts(url: str, path: str) -> tuple[str, str]:
    """Strips the folders that both end in, so that the rewrite works for the repository's neighbours too."""
    url, names = url.rstrip("/"), path.split("/")
    endings = ("/".join(names[at:]) for at in range(len(names)))
    shared = next((ending for ending in endings if url.endswith((f"/{ending}", f":{ending}"))), "")
    return url.removesuffix(shared), path.removesuffix(shared)
