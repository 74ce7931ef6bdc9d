"""The MkDocs plugin: thin hooks around `Builder`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy, deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Navigation, Section
from mkdocs.structure.pages import Page
from mkdocs.theme import Theme
from mkdocs.utils import get_build_date

from catalog_gen.collector import collect_rarely
from catalog_gen.config.lock import read_lock
from catalog_gen.config.project import Project, read_config
from catalog_gen.config.settings import parse_settings
from catalog_gen.errors import CatalogError
from catalog_gen.hosts.building import summarise
from catalog_gen.hosts.nav import TITLE, with_catalog
from catalog_gen.hosts.preview_server import PreviewServer
from catalog_gen.hosts.theme import theme_defaults
from catalog_gen.model.audience import Audience
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.publish import frame
from catalog_gen.publish.builder import Builder
from catalog_gen.publish.inputs import config_paths
from catalog_gen.publish.output import refuse_to_empty
from catalog_gen.publish.preview import Preview
from catalog_gen.publish.publisher import Shell, ThemeSearch
from catalog_gen.render.assets import SCRIPT, STYLE
from catalog_gen.render.environment import COMPILED
from catalog_gen.sources.privacy.leaks import gh_deploy_audience

if TYPE_CHECKING:
    from jinja2 import Environment
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.livereload import LiveReloadServer

log = get_plugin_logger("catalog-gen")
_LAST = -100
# Source maps are two thirds of Material's own files, and no reader needs them.
_SOURCE_MAP = re.compile(r"assets/.*\.min\.(js|css)\.map$")
_SEARCH_SCRIPTS = "assets/javascripts/lunr/"
_SEARCH_INDEX = ThemeSearch("search/search_index.json", "docs")


@contextmanager
def _as_plugin_error() -> Iterator[None]:
    """MkDocs shows a PluginError as a message, and anything else as a traceback."""
    try:
        yield
    except (CatalogError, OSError) as error:
        raise PluginError(str(error)) from None


class CatalogPlugin(BasePlugin):  # type: ignore[type-arg, no-untyped-call]
    offline = False  # `--offline` sets it, before MkDocs makes the instance.
    # `catalog-gen serve` sets where a mkdocs.yml may appear and how to load it, since it may come and go.
    config_files: tuple[str, ...] = ()
    config_loader: Callable[[str, str], MkDocsConfig] | None = None

    def __init__(self) -> None:
        self.failed_on_findings = False
        self.command = "build"
        self.final_site_dir: str | None = None  # `catalog-gen build` will move the site here.
        self.audience: Audience | None = None  # It comes from `catalog-gen build --to`.
        self._builder = Builder(log, self._summarise)
        self._preview: Preview | None = None

    def load_config(self, options: dict[str, Any], config_file_path: str | None = None) -> Any:
        result = super().load_config({}, config_file_path)
        with _as_plugin_error():
            self._settings = parse_settings(options)
        return result

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self.command = command
        self._builder.is_deploying = command == "gh-deploy"
        collect_rarely()

    def on_shutdown(self) -> None:
        if self._preview:
            self._preview.close()
        self._builder.close()
        self._builder, self._preview = Builder(log, self._summarise), None

    def on_config(self, config: MkDocsConfig) -> None:
        if self._settings.engine == "zensical":
            raise PluginError(
                "catalog-gen has `engine: zensical`, so MkDocs does not build this site. "
                "Run `catalog-gen build` or `catalog-gen serve`."
            )
        config_file = config.config_file_path if os.path.isfile(config.config_file_path) else None
        base = os.path.dirname(os.path.abspath(config.config_file_path))
        config.config_file_path = config_file or ""  # Otherwise, `serve` would watch a missing file.
        self._builder.build.inputs.add_files(config_paths(config_file) if config_file else ())
        with _as_plugin_error():
            typed = read_config(config_file).get("theme") if config_file else None
            lock = read_lock(base) if config_file else None
        self._project = Project(self._settings, base, config_file, self.final_site_dir or config.site_dir, lock=lock)
        audience = (
            gh_deploy_audience(self._project, config.remote_name) if self._builder.is_deploying else self.audience
        )
        self._project = replace(self._project, audience=audience)
        if typed is None and config.theme.name == "mkdocs":
            config.theme = Theme("material")
        if config.theme.name != "mkdocs" and "features" in config.theme:
            has_own_pages = _is_techdocs(config) or (typed is not None and any(Path(config.docs_dir).rglob("*.md")))
            for key, value in theme_defaults(has_own_pages).items():
                if not isinstance(typed, dict) or key not in typed:
                    config.theme[key] = value
        config.extra_css.insert(0, STYLE)
        config.extra_javascript.append(SCRIPT)

    def on_pre_build(self, config: MkDocsConfig) -> None:
        self._is_strict = config.strict and self.command != "serve"
        if config.theme.custom_dir:
            self._builder.build.inputs.add_tree(config.theme.custom_dir)
        with _as_plugin_error():
            self._builder.read(self._project, config.docs_dir, self.offline)
            if not self.final_site_dir and self.command != "serve":
                refuse_to_empty(config.site_dir, os.path.basename(config.site_dir))

    @event_priority(_LAST)  # The catalog has to fit around the pages that other plugins add.
    def on_files(self, files: Files, *, config: MkDocsConfig) -> None:
        docs = {file.src_uri: file for file in files if file.src_dir == config.docs_dir}
        for path in self._builder.withheld(docs):
            files.remove(docs[path])
        included = (file for file in files if file.inclusion is not InclusionLevel.EXCLUDED)
        own = [file for file in included if file.src_dir not in config.theme.dirs]
        with_search_box = not _has_theme_search(config)
        _remove_unused_assets(files, config, with_search_box)
        taken = frozenset(file.dest_uri for file in own)
        shell = Shell(config.site_dir, taken, None if with_search_box else _SEARCH_INDEX, self.final_site_dir or "")
        sources = (file.src_uri for file in own)
        site = self._builder.lay_out(shell, sources, config.site_name, config.site_url, config.use_directory_urls)
        self._urls = site.urls
        self._menu = {self._add(files, config, page.route): page for page in site.menu_pages}
        self._frame_uri = self._add(files, config, frame.FRAME_ROUTE)
        if config.nav:
            config.nav = with_catalog(config.nav, self._menu, {file.src_uri for file in own})

    def _add(self, files: Files, config: MkDocsConfig, route: str) -> str:
        uri = self._urls.markdown(route)
        files.append(File.generated(config, uri, content="", inclusion=InclusionLevel.NOT_IN_NAV))
        return uri

    def on_nav(self, nav: Navigation, *, config: MkDocsConfig, files: Files) -> None:
        """Adds the catalog's pages after the site's own, except those that `nav` has placed itself."""
        groups: dict[str, list[Any]] = {}
        for uri, ours in self._menu.items():
            file = files.src_uris[uri]
            if not any(page is file.page for page in nav.pages):
                page = Page(ours.title, file, config)
                nav.pages.append(page)
                groups.setdefault(ours.group, []).append(page)
                nav.homepage = page if not ours.route else nav.homepage
        items = [*groups.pop("", []), *(_section(title, pages) for title, pages in groups.items())]
        if items and items[0] is nav.homepage:
            nav.items.insert(0, items.pop(0))
        uses_tabs = "navigation.tabs" in config.theme.get("features", ())
        nav.items += [_section(TITLE, items)] if items and len(nav.items) > 1 and not uses_tabs else items

    @event_priority(_LAST)
    def on_page_markdown(self, markdown: str, *, page: Page, config: MkDocsConfig, files: Files) -> None:
        ours = self._menu.get(page.file.src_uri)
        if ours or page.file.src_uri == self._frame_uri:
            is_wide = "navigation.tabs" in config.theme.get("features", ()) and not page.parent
            title, description = (ours.title, ours.description) if ours else (frame.TITLE, frame.DESCRIPTION)
            page.meta.update(frame.front_matter(title, description, is_wide))

    @event_priority(_LAST)
    def on_page_content(self, html: str, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        if page.file.src_uri in self._menu or page.file.src_uri == self._frame_uri:
            return frame.CONTENT
        html = self._builder.with_skill_links(html, page.file.src_uri, page.url)
        if not (isinstance(page.meta.get("search"), dict) and page.meta["search"].get("exclude")):
            self._builder.add_to_search(page.url, str(page.title), html)
        return html

    @event_priority(_LAST)
    def on_page_context(self, context: Any, *, page: Page, config: MkDocsConfig, nav: Navigation) -> None:
        """Thousands of pages repeat the frame, so Material leaves the menu's closed sections out of it."""
        if page.file.src_uri == self._frame_uri and "features" in config.theme:
            config = context["config"] = copy(config)
            config.theme = deepcopy(config.theme)
            config.theme["features"] = [*(config.theme["features"] or ()), "navigation.prune"]

    def on_env(self, env: Environment, *, config: MkDocsConfig, files: Files) -> None:
        env.bytecode_cache = env.bytecode_cache or COMPILED

    @event_priority(_LAST)
    def on_post_page(self, output: str, *, page: Page, config: MkDocsConfig) -> str:
        with _as_plugin_error():
            uri = page.file.src_uri
            return self._builder.themed(output, self._menu.get(uri), is_frame=uri == self._frame_uri, url=page.url)

    def on_post_template(self, output_content: str, *, template_name: str, config: MkDocsConfig) -> str:
        with _as_plugin_error():
            return self._builder.not_found(output_content) if template_name == "404.html" else output_content

    @event_priority(_LAST)  # The `search` plugin has to write its index first.
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        with _as_plugin_error():
            self._builder.finish(get_build_date())

    def _summarise(self, snapshot: Snapshot) -> None:
        failure = summarise(log, snapshot, self._builder.broken_links, self.command == "serve")
        if failure and self._is_strict:  # `--quiet` would hide the warnings from MkDocs' own count.
            self.failed_on_findings = True
            raise PluginError(f"catalog-gen: {failure}")

    def on_serve(self, server: LiveReloadServer, *, config: MkDocsConfig, builder: Callable[..., Any]) -> None:
        config_file, load = config.config_file_path, CatalogPlugin.config_loader

        def run_mkdocs() -> None:
            if not load and config_file:
                read_config(config_file)  # MkDocs' own message would quote a line, which may hold a token.
            builder(load(server.root, server.url) if load else None)

        # The preview watches these itself, and goes on doing so after one was deleted.
        for path in filter(None, (config.docs_dir, config_file)):
            server.unwatch(path)
        self._builder.is_previewing = True
        config_files = self.config_files or filter(None, [config_file])
        self._preview = PreviewServer(server, self._builder, run_mkdocs, config_files).preview


def _has_theme_search(config: MkDocsConfig) -> bool:
    searches = (plugin for name, plugin in config.plugins.items() if name.rpartition("/")[2] == "search")
    return any(plugin.config.get("enabled", True) for plugin in searches)


def _remove_unused_assets(files: Files, config: MkDocsConfig, with_search_box: bool) -> None:
    for file in [file for file in files if file.src_dir in config.theme.dirs]:
        if _SOURCE_MAP.match(file.src_uri) or (with_search_box and file.src_uri.startswith(_SEARCH_SCRIPTS)):
            files.remove(file)


def _is_techdocs(config: MkDocsConfig) -> bool:
    """The TechDocs plugin chooses the theme's settings, and then takes itself off the list of plugins."""
    return "techdocs-core" in config.plugins or "techdocs_metadata.json" in config.theme.static_templates


def _section(title: str, children: list[Any]) -> Section:
    section = Section(title, children)
    for child in children:
        child.parent = section
    return section
