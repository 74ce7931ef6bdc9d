"""One build under Zensical, which runs no plugins: it themes placeholder pages, and `Builder` fills them."""

import os
import posixpath
import re
from pathlib import Path

import yaml
from mkdocs.plugins import get_plugin_logger
from mkdocs.utils.meta import get_data

from catalog_gen.config.project import Project, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.building import SITE_NAME, summarise
from catalog_gen.hosts.zensical import config as zensical_config
from catalog_gen.hosts.zensical.config import Config
from catalog_gen.hosts.zensical.stage import files_in, run_zensical
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.paths import is_within, relative
from catalog_gen.publish import frame
from catalog_gen.publish.builder import Builder
from catalog_gen.publish.inputs import config_paths
from catalog_gen.publish.publisher import Shell, ThemeSearch
from catalog_gen.render.site import Page

log = get_plugin_logger("catalog-gen")
_SEARCH_INDEX = ThemeSearch("search.json", "items", lambda title: {"level": 1, "path": [title], "tags": []})
# These buttons edit, view or copy a page's Markdown, which a placeholder does not have.
_SOURCE_BUTTON = re.compile(r"<(a|button)\s[^<>]*\bmd-content__button\b.*?</\1>", re.S)
_ARTICLE = re.compile(r"<article\b.*</article>", re.S)
_HEADING = re.compile(r"<h1\b.*?</h1>", re.S)


def read_site_config(project: Project) -> Config:
    """Reads the site's configuration, and settles the folders that the build needs."""
    assert project.config_file
    config = read_config(project.config_file, keep_tags=True)
    zensical_config.check_kinds(config)
    typed = str(config.get("docs_dir") or "docs")
    docs = os.path.normpath(os.path.join(project.base, typed))
    if docs == project.base or not is_within(docs, project.base):
        raise CatalogError(f"`docs_dir` is `{typed}`. Choose a folder below the one that holds the configuration.")
    if config.get("docs_dir") and not os.path.isdir(docs):
        raise CatalogError(f"`docs_dir` is `{typed}`, which is not a folder. Correct the path.")
    theme = zensical_config.theme_of(config)
    if theme.get("custom_dir"):
        theme = theme | {"custom_dir": os.path.join(project.base, str(theme["custom_dir"]))}
    name = config.get("site_name") or SITE_NAME
    return config | {"site_name": name, "docs_dir": relative(docs, project.base), "theme": theme}


class ZensicalSite:
    def __init__(self, is_serving: bool = False) -> None:
        self.builder = Builder(log, self._summarise)
        self.strict_failure = ""
        self._is_serving = is_serving

    def _summarise(self, snapshot: Snapshot) -> None:
        self.strict_failure = summarise(log, snapshot, self.builder.broken_links, self._is_serving)

    def build(self, project: Project, config: Config, folder: Path, replaces: str = "") -> None:
        builder, docs = self.builder, os.path.join(project.base, config["docs_dir"])
        builder.build.inputs.add_files(config_paths(project.config_file or ""))
        if overrides := config["theme"].get("custom_dir"):
            builder.build.inputs.add_tree(overrides)
        builder.read(project, docs)
        files = files_in(docs)
        own = sorted(set(files) - builder.withheld(files))
        folders = config.get("use_directory_urls") is not False
        sources = {_output(path, folders): path for path in own}
        theme_search = _SEARCH_INDEX if zensical_config.keeps_theme_search(config) else None
        shell = Shell(str(folder), frozenset(sources), theme_search, replaces)
        site = builder.lay_out(shell, own, str(config["site_name"]), config.get("site_url"), folders)
        urls = site.urls
        menu = {urls.markdown(page.route): page for page in site.menu_pages}
        config = zensical_config.with_catalog(config, menu, own)
        top = [file for entry in config.get("nav", ()) if isinstance(entry, dict) for file in entry.values()]
        tabs = zensical_config.has_tabs(config)
        added = {file: _placeholder(p.title, p.description, tabs and file in top) for file, p in menu.items()}
        added[urls.markdown(frame.FRAME_ROUTE)] = _placeholder(frame.TITLE, frame.DESCRIPTION, tabs)
        if warnings := run_zensical(project.base, config, own, added, folder):
            log.warning(warnings)

        ours: dict[str, Page | None] = {urls.output(page.route): page for page in menu.values()}
        ours[urls.output(frame.FRAME_ROUTE)] = None
        written = files_in(str(folder))
        shell.own_files = frozenset(written).difference(ours)
        for path in written:
            if not path.endswith(".html") or sources.get(path) == path:
                continue
            html = (folder / path).read_text("utf-8")
            url = path.removesuffix("index.html") if folders and posixpath.basename(path) == "index.html" else path
            if path in ours:
                html = builder.themed(_SOURCE_BUTTON.sub("", html), ours[path], is_frame=not ours[path], url=url)
            elif path == "404.html":
                html = builder.not_found(html)
            else:
                html = self._own_page(html, url, docs, sources.get(path))
            (folder / path).write_bytes(html.encode())
        builder.finish(today="")  # Zensical's sitemap has no dates.

    def _own_page(self, html: str, url: str, docs: str, source: str | None) -> str:
        """A page without a `source` is one that Zensical made up, such as a redirect."""
        html = self.builder.with_skill_links(html, source or url, url)
        if source and (article := _ARTICLE.search(html)):
            meta = get_data(Path(docs, source).read_text("utf-8-sig", "replace"))[1]
            if not (isinstance(meta.get("search"), dict) and meta["search"].get("exclude")):
                heading = _HEADING.search(article[0])
                title = meta.get("title") or (heading[0].replace("&para;", "") if heading else source)
                self.builder.add_to_search(url, str(title), article[0])
        return self.builder.themed(html, url=url)


def _output(source: str, folders: bool) -> str:
    """Returns where a file of the docs folder ends up in the site."""
    if not source.endswith(".md"):
        return source
    parent, name = posixpath.split(source.removesuffix(".md"))
    if name in ("index", "README"):
        return posixpath.join(parent, "index.html")
    return posixpath.join(parent, f"{name}/index.html" if folders else f"{name}.html")


def _placeholder(title: str, description: str, is_wide: bool) -> str:
    return f"---\n{yaml.safe_dump(frame.front_matter(title, description, is_wide))}---\n{frame.CONTENT}\n"
