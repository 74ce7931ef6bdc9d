"""Works out a git URL's kind of host, HTTPS address and web pages. Ids never depend on any of this."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from catalog_gen.git_urls import fill, is_azure, is_commit, is_ssh, url_parts
from catalog_gen.model.settings import HostSettings

_PUBLIC = r"github\.com|gitlab\.com|bitbucket\.org|codeberg\.org"
_SECOND_SSH_HOSTS = ("ssh.github.com", "altssh.gitlab.com", "altssh.bitbucket.org")  # These serve port 443.
_AZURE_SSH_HOSTS = ("ssh.dev.azure.com", "vs-ssh.visualstudio.com")
_DOMAIN = re.compile(r"[\w.-]+\.(?:[a-z]+|xn--[\w-]+)|[\d.]+|localhost")
_HOSTED = re.compile(r"(https?|ssh|git)://|[\w.-]+@[\w.-]+:")
_ALIASES = (
    re.compile(rf"(?!gist\.)[\w-]+\.({_PUBLIC})"),
    re.compile(rf"({_PUBLIC})\.[\w-]{{3,}}"),
    re.compile(r"(.+\.(?:com|org|net|io))[-_][\w-]+"),
)
_NAMES = {
    "github": r"github|\.ghe\.com$",
    "gitlab": r"gitlab",
    "bitbucket": r"bitbucket",
    "gitea": r"gitea|forgejo|^codeberg\.org$",
    "azure": r"^dev\.azure\.com$|\.visualstudio\.com$",
}
_PAGES = {
    "github": ("/blob/{commit}/{path}", "/edit/{ref}/{path}"),
    "gitlab": ("/-/blob/{commit}/{path}", "/-/edit/{ref}/{path}"),
    "bitbucket": ("/src/{commit}/{path}", "/src/{ref}/{path}?mode=edit&at={ref}"),
    "gitea": ("/src/commit/{commit}/{path}", "/_edit/{ref}/{path}"),
    "azure": ("?path=/{path}&version=GC{commit}", "?path=/{path}&version=GB{ref}"),
}
_COMMIT_PAGES = {"gitlab": "/-/commit/", "bitbucket": "/commits/"}
_COMPARISONS = {
    "github": "/compare/{old}...{new}",
    "gitlab": "/-/compare/{old}...{new}",
    "bitbucket": "/branches/compare/{new}%0D{old}",
    "gitea": "/compare/{old}...{new}",
    "azure": "/branchCompare?baseVersion=GC{old}&targetVersion=GC{new}",
}
_DATA_CENTER_COMPARISON = "/compare/diff?sourceBranch={new}&targetBranch={old}"
_DATA_CENTER_PAGES = "/browse/{path}?at={commit}", "/browse/{path}?at={ref}"
_DATA_CENTER_PORT = ":7999"
_TOKEN_USERS = {"gitlab": "oauth2", "bitbucket": "x-token-auth"}


@dataclass(frozen=True)
class GitHosts:
    configured: Mapping[str, HostSettings] = field(default_factory=dict)

    def kind(self, url: str) -> str:
        """Returns the kind of a URL's git host, or an empty string if neither the setting nor the URL shows it."""
        if not (parts := url_parts(url)):
            return ""
        host = parts["host"].lower()
        real = _host_of(self._base(url)) or host
        if kind := self._setting(host).kind or self._setting(real).kind:
            return kind
        if is_azure(url):
            return "azure"
        by_port = "bitbucket" if is_ssh(url) and parts["port"] == _DATA_CENTER_PORT else ""
        return next((kind for kind, name in _NAMES.items() if re.search(name, real)), by_port)

    def https_url(self, url: str) -> str:
        """Returns the same repository's URL without SSH or credentials, or "" if that cannot be known."""
        parts, base = url_parts(url), self._base(url)
        if not parts or not base:
            return ""
        path = parts["path"].rstrip("/")
        if not is_ssh(url):
            return f"{base}/{path}"
        if self.kind(url) == "azure":
            if modern := re.fullmatch(r"v3/([^/]+/[^/]+)/([^/]+)", path):
                return f"{base}/{modern[1]}/_git/{modern[2]}"
            is_complete = parts["host"].lower() not in _AZURE_SSH_HOSTS and is_azure(url)
            return f"{base}/{path}" if is_complete else ""
        if self._is_data_center(url):
            return f"{base}/scm/{path}"
        on_its_disk = path.startswith("~") or (not parts["scheme"] and ":/" in url)
        return "" if on_its_disk and not self.kind(url) else f"{base}/{path}"

    def clone_url(self, url: str) -> str:
        """Returns a URL that others can clone without this machine's SSH aliases. It is empty if there is none."""
        parts = url_parts(url)
        if not parts or not is_ssh(url):
            return url
        host = parts["host"].lower()
        is_real = host in (_host_of(self._base(url)), *_SECOND_SSH_HOSTS, *_AZURE_SSH_HOSTS)
        return url if is_real else self.https_url(url)

    def web_url(self, url: str) -> str:
        web = self.https_url(url).removesuffix(".git").rstrip("/")
        if self._is_data_center(url) and (found := re.fullmatch(r"(.*)/scm/(~?)([^/]+)/([^/]+)", web)):
            owner = f"users/{found[3]}" if found[2] else f"projects/{found[3].upper()}"
            return f"{found[1]}/{owner}/repos/{found[4]}"
        return web

    def page_templates(self, url: str) -> tuple[str, str]:
        """Returns the URL templates for viewing and editing a file. They are empty for an unknown host."""
        web, kind = self.web_url(url), self.kind(url)
        if not web or not kind:
            return "", ""
        view, edit = _DATA_CENTER_PAGES if self._is_data_center(url) else _PAGES[kind]
        return web + view, web + edit

    def commit_template(self, url: str) -> str:
        """Returns the URL template for a commit's page. It is empty for an unknown host."""
        web, kind = self.web_url(url), self.kind(url)
        return web + _COMMIT_PAGES.get(kind, "/commit/") + "{commit}" if web and kind else ""

    def comparison_page(self, url: str, old: str, new: str) -> str:
        """Returns the URL of the page that compares two commits. It is empty for an unknown host."""
        web, kind = self.web_url(url), self.kind(url)
        if not web or not kind:
            return ""
        page = _DATA_CENTER_COMPARISON if self._is_data_center(url) else _COMPARISONS[kind]
        return web + page.format(old=old, new=new)

    def folder_page(self, url: str, ref: str, folder: str) -> str:
        """Returns the folder's page on a known host, and otherwise the repository's. The result is http(s) or empty."""
        if not _HOSTED.match(url):
            return ""
        takes_any_ref = self.kind(url) in ("github", "gitlab")
        commit = (ref or "HEAD") if takes_any_ref or is_commit(ref) else ""
        path = posixpath.normpath(f"/{folder}").strip("/")
        return fill(self.page_templates(url)[0], path=path, commit=commit) or self.web_url(url)

    def token_user(self, url: str) -> str:
        return _TOKEN_USERS.get(self.kind(url), "x-access-token")

    def _is_data_center(self, url: str) -> bool:
        """Bitbucket on a team's own server lays out its addresses differently."""
        return self.kind(url) == "bitbucket" and _host_of(self._base(url)) != "bitbucket.org"

    def _setting(self, host: str) -> HostSettings:
        return next((each for name, each in self.configured.items() if name.lower() == host), HostSettings())

    def _base(self, url: str) -> str:
        """Returns the part of the web address before the repository's path, or "" for an unknown SSH alias."""
        if not (parts := url_parts(url)):
            return ""
        if parts["scheme"] in ("http", "https"):
            return f"{parts['scheme']}://{parts['host']}{parts['port'] or ''}"
        typed = parts["host"].lower()
        host = typed if self._setting(typed) != HostSettings() else self._behind_alias(typed)
        if address := self._setting(host).url:
            return address.rstrip("/")
        if host in _AZURE_SSH_HOSTS:
            return "https://dev.azure.com"
        return f"https://{host}" if _DOMAIN.fullmatch(host) or self._setting(host).kind else ""

    def _behind_alias(self, host: str) -> str:
        own = (re.compile(rf"({re.escape(name.lower())})[-_][\w-]+") for name in self.configured if "." in name)
        return next((found[1] for alias in (*own, *_ALIASES) if (found := alias.fullmatch(host))), host)


def _host_of(base: str) -> str:
    return re.split(r"[:/]", base.partition("://")[2])[0].lower()
