"""Adds the catalog to a site that the engine has just built."""

import gzip
import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from html import escape
from pathlib import Path

from catalog_gen.model.urls import SEARCH, SITE_MARKER, WELL_KNOWN
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.progress import track
from catalog_gen.publish.frame import CONTENT, FRAME_FOLDER, Frame
from catalog_gen.publish.marker import marker_text, skill_files
from catalog_gen.publish.output import Writer
from catalog_gen.query.search.rows import TermsOf
from catalog_gen.render.addresses import Addresses
from catalog_gen.render.search import Record, Search
from catalog_gen.render.site import Maker, Page, Site
from catalog_gen.workers import batches, in_parallel

_LONG_BUILD = 200
_PAGES_IN_A_PART = 100


@dataclass(frozen=True)
class ThemeSearch:
    """The form of an engine's own search index."""

    path: str
    key: str  # of its list of pages
    required: Callable[[str], dict[str, object]] = lambda title: {}  # what else a page must have


@dataclass
class Shell:
    """What the engine has made around the catalog. No skill has a say in it, so a preview keeps it between edits."""

    folder: str
    own_files: frozenset[str]  # what the site's own docs put there, which is never overwritten
    theme_search: ThemeSearch | None  # for a site that keeps the `search` plugin; any other gets our box
    replaces: str = ""  # the folder of the last site, if it stays until this one is whole
    frame: Frame | None = None
    own_records: list[Record] = field(default_factory=list)
    menu: dict[str, str] = field(default_factory=dict)  # the menu's pages by path, themed but empty
    sitemap: str | None = None
    theme_index: bytes | None = None  # of `theme_search`, as the engine wrote it
    written: set[str] = field(default_factory=set)  # what a publisher has added to the folder


@dataclass
class Publisher:
    site: Site
    shell: Shell
    terms_of: TermsOf
    sizes: dict[str, int] = field(default_factory=dict)  # of the files that were written
    _made: dict[str, bytes] = field(default_factory=dict)
    _has_written: bool = False

    @cached_property
    def _files(self) -> dict[str, Maker]:
        return self.site.files()

    @cached_property
    def _index_files(self) -> dict[str, Maker]:
        return self.site.index_files()

    @cached_property
    def _pages(self) -> dict[str, Maker]:
        return {self.site.urls.output(page.route): partial(self.themed, page) for page in self.site.pages}

    @cached_property
    def _addresses(self) -> dict[str, Maker]:
        return Addresses(self.site, self.shell.own_files, self.themed).files

    @cached_property
    def _search(self) -> Search:
        return self.site.search(self.shell.own_records, self.terms_of)

    def themed(self, page: Page) -> bytes:
        assert self.shell.frame
        return self.shell.frame.fill(page, self.site.content(page))

    @cached_property
    def _menu(self) -> dict[str, Maker]:
        pages = {self.site.urls.output(page.route): page for page in self.site.menu_pages}
        return {path: partial(self._menu_page, path, pages[path]) for path in self.shell.menu}

    def _menu_page(self, path: str, page: Page) -> bytes:
        return self.shell.menu[path].replace(CONTENT, self.site.content(page), 1).encode()

    @cached_property
    def _extended(self) -> dict[str, Maker]:
        """Returns the engine's files that have to list the catalog's pages too."""
        files: dict[str, Maker] = {}
        if self.shell.sitemap is not None:
            files["sitemap.xml"] = self._sitemap
            files["sitemap.xml.gz"] = lambda: gzip.compress(self._sitemap(), 1, mtime=0)
        if (form := self.shell.theme_search) and self.shell.theme_index:
            files[form.path] = partial(self._theme_search, form, self.shell.theme_index)
        return files

    def take_over(self, today: str) -> None:
        """Removes the frame and the build's date from the files that the engine has written."""
        shell, folder = self.shell, Path(self.shell.folder)
        shutil.rmtree(folder / FRAME_FOLDER, ignore_errors=True)
        for stale in (folder / WELL_KNOWN).glob("*"):  # MkDocs spares dot folders, so a removed skill's zip would stay.
            if f"{WELL_KNOWN}/{stale.name}" not in shell.own_files and stale.is_file():
                stale.unlink()
        if (folder / "sitemap.xml").is_file():
            text = re.sub(rf"\s*<lastmod>{today}</lastmod>", "", (folder / "sitemap.xml").read_text("utf-8"))
            shell.sitemap = re.sub(rf"\s*<url>\s*<loc>[^<]*{FRAME_FOLDER}.*?</url>", "", text, flags=re.S)
        if shell.theme_search and (index := folder / shell.theme_search.path).is_file():
            shell.theme_index = index.read_bytes()

    def supersedes(self, path: str) -> bool:
        """Returns whether the file in the folder is unfinished, or shows an earlier state of the skills."""
        return not self._has_written and any(
            path in paths for paths in (self.shell.written, self.shell.menu, self._extended)
        )

    def write_everything(self) -> None:
        """Children that share the snapshot each make and write a part. The longest parts start first."""
        self._search.read_words()  # This is done here, since what a child caches is lost.
        pages = self._addresses | self._pages
        files = {path: make for path, make in self._files.items() if path not in pages}  # Each path has one writer.
        # The engine and its plugins may have copied skill files too.
        paths = [*skill_files(self.shell.folder), *files]
        files[SITE_MARKER] = partial(marker_text, files[SITE_MARKER](), paths)
        parts = [self._menu, self._index_files, files, self._extended]
        parts += map(dict, batches(list(pages.items()), _PAGES_IN_A_PART))
        jobs: list[Callable[[], dict[str, int]]] = [self._write_search]
        jobs += (partial(self._write, part) for part in parts)
        is_long = len(self._pages) > _LONG_BUILD
        label = f"Writing {len(self._pages) + len(self._menu):,} pages"
        with in_parallel(jobs, is_long) as results:
            for sizes in track(results, len(jobs), label) if is_long else results:
                self.sizes |= sizes
        self.shell.written, self._has_written = set(self.sizes), True

    def _write_search(self) -> dict[str, int]:
        return self._write({path: partial(bytes, data) for path, data in self._search.files.items()})

    def _write(self, makers: dict[str, Maker]) -> dict[str, int]:
        writer = Writer(self.shell.folder, self.shell.replaces)
        for path, make in makers.items():
            if path not in self.shell.own_files or path in self._extended:
                writer.write(path, make())
        return writer.sizes

    def index_yaml(self) -> bytes:
        """Reads it back if a child has made it already."""
        is_written = "index.yaml" in self.sizes
        return Path(self.shell.folder, "index.yaml").read_bytes() if is_written else self._index_files["index.yaml"]()

    def make(self, path: str) -> bytes | None:
        """Makes one file for the preview. Returns None if the catalog has no such file."""
        if path.startswith(f"{SEARCH}/"):
            return self._search.files.get(path)
        if path not in self._made:
            make = self._menu.get(path) or self._extended.get(path) or self._page(path)
            if make := make or self._files.get(path) or self._index_files.get(path) or self._addresses.get(path):
                self._made[path] = make()
        return self._made.get(path)

    def _page(self, path: str) -> Maker | None:
        page = self.site.page_at(path)
        return partial(self.themed, page) if page else None

    def _sitemap(self) -> bytes:
        """Material's instant navigation applies only to what the sitemap lists."""
        urls = self.site.urls
        pages = self.site.pages if urls.site_url else []
        listed = (escape(urls.site_url + urls.url(page.route)) for page in pages)
        entries = "".join(f"<url><loc>{url}</loc></url>\n" for url in listed)
        return (self.shell.sitemap or "").replace("</urlset>", f"{entries}</urlset>").encode()

    def _theme_search(self, form: ThemeSearch, written: bytes) -> bytes:
        index, key = json.loads(written), form.key
        index[key] = [doc for doc in index[key] if not doc["location"].startswith(FRAME_FOLDER)]
        for record in self.site.search_records():
            text = f"<p>{escape(visible(record.summary))}</p><p>{escape(' '.join(visible(record.words).split()))}</p>"
            tags = {"tags": [record.tier]} if record.tier else {}
            title = escape(visible(record.title))
            index[key].append({"location": record.url, "title": title, "text": text} | form.required(title) | tags)
        return json.dumps(index, separators=(",", ":")).encode()
