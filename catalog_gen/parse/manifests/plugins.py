"""Reads the fields of marketplace entries and plugin manifests."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from catalog_gen.git_urls import is_local, redact, repository_name, shareable
from catalog_gen.model.sources import Declaration, ManifestField, Remote
from catalog_gen.parse.manifests.read import list_of, mapping_of, text_of
from catalog_gen.text import printable

MANIFEST_FOLDERS = (
    ".claude-plugin",
    ".agents/plugins",
    ".codex-plugin",
    ".cursor-plugin",
    ".github/plugin",
    ".plugin",
)
_COMPONENTS = ("skills", "commands", "agents", "hooks", "outputStyles")
# Any other field may hold a secret.
_PUBLIC = re.compile(
    r"category|strict|license|author|owner|displayName|source\.(source|type|repo|sha|ref|path|version)"
)
_SHORTHAND = re.compile(
    r"(?P<host>github|gh|gitlab|bitbucket)(?::|\.(?:com|org)/)(?P<repo>[\w.-]+/[\w.-]+)(?:[#@](?P<ref>[\w./-]+))?"
    r"|npm:(?P<package>@?[\w./-]+)"
)
_URL = re.compile(r"[a-z+]+://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_URL_WITHOUT_SCHEME = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}/[\w.-]+/\S+")
_FOLDER_PAGE = re.compile(r"(https?://[^/]+/[^/]+/.+?)(?:/-)?/tree/([^/]+)/?(.*)")
_HOSTS = {"gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}


@dataclass(frozen=True)
class PluginSource:
    """A source says where the plugin of a marketplace entry is."""

    local: str | None = None  # The path is as the author typed it.
    remote: Remote | None = None
    remote_path: str = ""
    label: str = ""  # Only a plugin that is not local has a label and an address.
    address: tuple[str, str, str] = ("", "", "")  # It is a URL without credentials, a ref and a folder.


def declaration(folder: str, data: dict[str, Any], local: str = "", plugin_root: str = "") -> Declaration:
    return Declaration(
        folder=folder,
        name=text_of(data.get("name")),
        skills=tuple(filter(None, map(text_of, list_of(data.get("skills"))))),
        lists_skills=data.get("skills") is not None,
        strict=data.get("strict") is not False,
        lists_components=any(data.get(key) for key in _COMPONENTS),
        source=local,
        plugin_root=plugin_root,
        version=text_of(data.get("version")),
        dependencies=tuple(filter(None, map(_dependency, list_of(data.get("dependencies"))))),
        fields=fields_of(data),
        bare_url=_is_url(data.get("source")),
    )


def fields_of(data: dict[str, Any]) -> tuple[ManifestField, ...]:
    source = mapping_of(data.get("source"))
    # A key with a dot is quoted, so that it cannot pass for one of the source's.
    values = {repr(key) if "." in key else key: value for key, value in data.items() if key != "source" or not source}
    values |= {f"source.{key}": value for key, value in source.items()}
    return tuple(ManifestField(printable(key), _digest(value), _shown(key, value)) for key, value in values.items())


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _shown(key: str, value: object) -> str:
    text = json.dumps(value) if isinstance(value, bool) else text_of(value)
    if key in ("source.url", "source.registry"):
        return shareable(text)
    return redact(text) if _PUBLIC.fullmatch(key) and not os.path.isabs(text) else ""


def _dependency(entry: object) -> str:
    """Returns a dependency's name without its version range, which may follow as `@^1.2`."""
    name, marketplace = text_of(entry).partition("@^")[0], text_of(mapping_of(entry).get("marketplace"))
    return f"{name}@{marketplace}" if name and marketplace else name


def meant_source(typed: str) -> dict[str, str] | None:
    """Returns the `source` for a URL or a shorthand such as `github:owner/repo`, which agents take for a folder."""
    typed = typed.strip()
    if _is_url(typed):
        return _source_at(typed)
    found = _SHORTHAND.fullmatch(typed)
    if not found:
        return _source_at(f"https://{typed}") if _URL_WITHOUT_SCHEME.fullmatch(typed) else None
    if found["package"]:
        return {"source": "npm", "package": found["package"]}
    repo, ref = found["repo"].removesuffix(".git"), {"ref": found["ref"]} if found["ref"] else {}
    if host := _HOSTS.get(found["host"]):
        return {"source": "url", "url": f"https://{host}/{repo}.git", **ref}
    return {"source": "github", "repo": repo, **ref}


def _is_url(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.match(source.strip()))


def _source_at(typed: str) -> dict[str, str]:
    """The result is printed, so it has no credentials and no path of this machine."""
    address, _, ref = typed.removeprefix("git+").partition("#")
    url = shareable(address) or "URL"
    if url.endswith(".zip"):
        return {"source": "archive", "url": url}
    if page := _FOLDER_PAGE.fullmatch(url):
        url, ref = page[1], page[2]
        if page[3]:
            return {"source": "git-subdir", "url": url, "path": page[3].rstrip("/"), "ref": ref}
    return {"source": "url", "url": url, **({"ref": ref} if ref else {})}


def with_login(masked: PluginSource, unmasked: object) -> PluginSource:
    """Fetching needs the credentials in a URL. The label and the address are made without them."""
    origin = plugin_source_of(unmasked)
    return origin if origin and origin.remote else masked


def plugin_source_of(source: object) -> PluginSource | None:
    if isinstance(source, str):
        source = {"source": "url", "url": source} if _is_url(source) else {"source": "local", "path": source}
    fields = {key: text_of(value) for key, value in mapping_of(source).items()}
    kind, url, path = fields.get("source") or fields.get("type"), fields.get("url", ""), fields.get("path", "")
    if not kind:
        return None
    if kind == "local" or (kind == "url" and re.match(r"\.(/|$)", url)):
        return PluginSource(local=path or url or "./")
    if kind in ("github", "url", "git-subdir") and (clone_url := _clone_url(kind, url, fields.get("repo", ""))):
        ref, public_url = fields.get("sha") or fields.get("ref", ""), shareable(clone_url)
        label = public_url or repository_name(clone_url)
        return PluginSource(None, Remote(clone_url, ref), path, label, (public_url, ref, path))
    # A `command` source is a program. It is never run, and may hold secrets, so it is not shown either.
    detail = fields.get("package") or ("" if is_local(url) else redact(url))
    return PluginSource(label=f"{kind} {redact(detail)}".strip(), address=(shareable(url), "", ""))


def _clone_url(kind: str, url: str, repo: str) -> str:
    if kind == "github" or (kind == "git-subdir" and re.fullmatch(r"\w[\w.-]*/[\w.-]+", url)):
        return f"https://github.com/{(repo or url).removesuffix('.git')}.git"
    return url
