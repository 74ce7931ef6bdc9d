"""Git URLs: taking secrets out of them, and naming their repositories."""

import posixpath
import re
from urllib.parse import quote, unquote

_USER_INFO = re.compile(r"(?P<scheme>[a-z][a-z0-9+]{1,15}://)(?P<user>[^/\s]*|[^/\s:@]*:(?!\d+/)\S*)@", re.I)
_QUERY = re.compile(r"(https?://[^\s?'\"]*)\?([^\s'\"]*)", re.I)
_PARTS = re.compile(r"(?:(?P<scheme>[a-z0-9+]+)://)?(?:[^@/]*@)?(?P<host>[^/:]+)(?P<port>:\d+(?=/))?[:/]+(?P<path>.+)")


def redact(text: str) -> str:
    """Removes the credentials and query of every URL in `text`. An SSH login name is no secret, and is needed."""

    def public(found: re.Match[str]) -> str:
        login = f"{found['user'].partition(':')[0]}@" if "ssh" in found["scheme"] else ""
        return found["scheme"] + login

    return _QUERY.sub(r"\1", _USER_INFO.sub(public, text))


def secrets_of(url: str) -> list[str]:
    """Returns the secrets in a URL. Short values are left out, since they would match innocent text."""
    found = []
    if (login := _USER_INFO.match(url)) and "ssh" not in login["scheme"]:
        user, colon, password = login["user"].partition(":")
        if password not in ("", "x-oauth-basic"):
            found.append(password)
        elif colon or _is_token(user, url[login.end() :]):
            found.append(user)
    if query := _QUERY.match(url):
        found += [pair.partition("=")[2] for pair in query[2].split("&")]
    return sorted({form for secret in found for form in (secret, unquote(secret)) if len(form) >= 6})


def _is_token(user: str, address: str) -> bool:
    """Azure DevOps and Bitbucket put the name of an organisation or a person before the `@` of a clone URL."""
    return len(user) >= 16 and not re.fullmatch(r"[A-Za-z._-]+|.*%40.*", user) and user.lower() not in address.lower()


def is_local(url: str) -> bool:
    return url.startswith("file:") or not re.match(r"[a-z][a-z0-9+]*://|[\w.@-]{2,}:", url)


def shareable(url: str) -> str:
    """The URL as it may be published; empty for one that names a path of this machine."""
    return "" if is_local(url) else redact(url)


def url_parts(url: str) -> re.Match[str] | None:
    """Returns the `scheme`, `host`, `port` and `path` of a hosted repository."""
    return None if is_local(url) else _PARTS.fullmatch(redact(url))


def is_ssh(url: str) -> bool:
    parts = url_parts(url)
    return bool(parts and "ssh" in (parts["scheme"] or "ssh"))


def repository_name(url: str) -> str:
    """Returns `team/api` for a hosted repository, and `api` for one on disk."""
    parts = url_parts(url)
    path = (parts["path"] if parts else redact(url)).replace("\\", "/").rstrip("/").removesuffix(".git").rstrip("/")
    return path if parts else path.rpartition("/")[2]


def web_url(url: str) -> str:
    """Returns the web URL with the host as typed, since ids are made from it. For a link, ask `GitHosts`."""
    parts = url_parts(url)
    if not parts:
        return ""
    web = parts["scheme"] in ("http", "https")
    origin = f"{parts['scheme']}://{parts['host']}{parts['port'] or ''}" if web else f"https://{parts['host']}"
    return f"{origin}/{repository_name(url)}"


def is_azure(url: str) -> bool:
    return "/_git/" in url


def with_git_suffix(url: str) -> str:
    """Clients tell a repository from a web page by `.git`. Hosts take both spellings, except Azure DevOps."""
    if not url.startswith(("http://", "https://")) or is_azure(url):
        return url
    return url.rstrip("/").removesuffix(".git") + ".git"


def is_commit(ref: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", ref))


def same_host(first: str, second: str) -> bool:
    return web_url(first).lower().split("/")[:3] == web_url(second).lower().split("/")[:3]


def resolve_url(base: str, url: str) -> str:
    """A submodule's URL, which may begin with `./` or `../`. Empty if it would climb out of the host of `base`."""
    if not url.startswith(("./", "../")):
        return url
    host = re.match(r"[a-z][a-z0-9+]*://[^/]*/|[^/]*:/?|/?", base)
    assert host
    path, mark, query = base[host.end() :].partition("?")
    path = posixpath.normpath(posixpath.join(path, url))
    return "" if path.partition("/")[0] == ".." else host[0] + path + mark + query


def fill(template: str, **values: str) -> str:
    """Fills in a URL template. The result is empty if the template needs a value that is not known."""
    if any(not values[name] for name in re.findall(r"\{(path|ref|commit)\}", template)):
        return ""
    return re.sub(r"\{(path|ref|commit)\}", lambda name: quote(values[name[1]], errors="surrogateescape"), template)
