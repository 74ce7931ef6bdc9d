"""Reads a catalog that was built elsewhere: its index, and the files beside that."""

import os
import posixpath
import re
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from catalog_gen import limits
from catalog_gen.errors import CatalogError
from catalog_gen.git_urls import redact
from catalog_gen.model.index import Index, SkillEntry
from catalog_gen.parse.published import BadIndexError, is_web_page, parse_index
from catalog_gen.sources.file_system import FileSystem
from catalog_gen.sources.published.web import LOGIN_REMEDY, DeniedError, NotFoundError, Web
from catalog_gen.text import printable

_INDEX_FILE = re.compile(r"\.(json|ya?ml)$", re.I)
_REMEDY = "Give `--catalog` a built site's URL or folder, or its index.json or index.yaml."


class Published:
    def __init__(self, typed: str, offline: bool = False) -> None:
        self.url = ""  # This is the site's URL without credentials. It is empty for a site on disk.
        self._folder = ""
        self._web: Web | None = None
        if re.match(r"https?://", typed, re.I):
            if offline:
                raise CatalogError("`--offline` fetches nothing. Give `--catalog` a file, or leave it out.")
            shown, data = self._open_url(typed)
        else:
            shown, data = self._open_path(typed)
        if is_web_page(data):
            remedy = f"It may be a login page. {LOGIN_REMEDY}" if self._web else _REMEDY
            raise CatalogError(f"{printable(shown)} is a web page, not an index. {remedy}")
        try:
            self.index: Index = parse_index(data)
        except BadIndexError as error:
            raise CatalogError(f"{printable(shown)} is not a catalog's index: {error}. {_REMEDY}") from None

    def _open_url(self, typed: str) -> tuple[str, bytes]:
        try:
            parts, self._web = urlsplit(typed), Web(typed)
        except ValueError:
            raise CatalogError(f"The catalog's address is not a valid URL. {_REMEDY}") from None
        folder, name = posixpath.split(parts.path)
        if not _INDEX_FILE.search(name):
            folder, name = folder if name == "index.html" else parts.path, "index.json"
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{folder.rstrip('/')}/"
        return self.url + name, self._web.get(self.url + name + (parts.query and f"?{parts.query}"))

    def _open_path(self, typed: str) -> tuple[str, bytes]:
        path = url2pathname(urlsplit(typed).path) if typed.startswith("file:") else os.path.expanduser(typed)
        if os.path.isdir(path):
            files = [os.path.join(path, name) for name in ("index.json", "index.yaml")]
            path = next(filter(os.path.isfile, files), files[0])
        self._folder = os.path.dirname(path)
        try:
            return path, FileSystem().read_bytes(path, limits.CATALOG_BYTES)
        except OSError as error:
            raise CatalogError(f"{printable(redact(path))} cannot be read: {error.strerror}. {_REMEDY}") from None

    def read(self, path: str) -> bytes | None:
        """Returns a file of the site, if it is there. `path` must be ours, and never one that the index gives."""
        try:
            if self._web:
                data = self._web.get(self.url + path)
            else:
                data = FileSystem().read_bytes(os.path.join(self._folder, path), limits.CATALOG_BYTES)
        except (NotFoundError, DeniedError, FileNotFoundError, NotADirectoryError):
            return None  # Some hosts answer 403 for what they lack, and some their home page.
        return None if is_web_page(data) else data

    def page(self, entry: SkillEntry) -> str:
        """Returns the address of a skill's page, or "" for an index that has no site beside it."""
        return self._address(entry.url, is_file=entry.url.endswith(".html"))

    def skill_file(self, entry: SkillEntry) -> str:
        """Returns the address of a skill's raw SKILL.md, or "" if the index or the site lacks it."""
        return self._address(entry.raw_url, is_file=True) if entry.raw_url else ""

    def _address(self, url: str, is_file: bool) -> str:
        """The result is always inside this site, whatever the index says."""
        route = "/".join(part for part in unquote(url).replace("\\", "/").split("/") if part not in ("", ".", ".."))
        if self._web:
            return self.url + quote(route if is_file else f"{route}/")
        file = os.path.join(self._folder, route if is_file else os.path.join(route, "index.html"))
        return printable(file) if ":" not in route and os.path.isfile(file) else ""
