"""Points the links of a plugin's Markdown file at the site's pages."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import unquote

from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import Urls
from catalog_gen.paths import join
from catalog_gen.render.linker import Linker, picture_source
from catalog_gen.render.pages.places import FilePages, Shown

_FROM_TOP = re.compile(r"\$\{?\w*PLUGIN_ROOT\}?/")


@dataclass(frozen=True)
class PluginLinker(Linker):
    urls: Urls
    places: FilePages
    plugin: Plugin
    path: str

    def _paths(self, typed: str) -> list[str]:
        """A path starts from the file, or else from the plugin's top, as authors write paths for an agent."""
        top, path = self.plugin.path or "", _FROM_TOP.sub("", typed)
        starts = (join(top, posixpath.dirname(self.path)), top) if path == typed else (top,)
        return [posixpath.normpath(posixpath.join(start, path)).lstrip("/") for start in starts]

    def _find(self, typed: str) -> Shown | None:
        paths = self._paths(typed)
        return next(filter(None, (self.places.find(self.plugin.source.repository, each) for each in paths)), None)

    def _named(self, name: str) -> str:
        shown = self._find(name)
        return self.urls.href(self.urls.file(shown.package, shown.path)) if shown else ""

    def _linked(self, url: str) -> str:
        address, _, fragment = url.partition("#")
        paths = self._paths(unquote(address.partition("?")[0]) or posixpath.basename(self.path))
        links = (self.places.link(self.plugin.source.repository, path, fragment) for path in paths)
        return next(filter(None, links), "")

    def _picture(self, url: str) -> str:
        shown = self._find(unquote(url.partition("?")[0]))
        return picture_source(self.urls, shown.package, shown.file) if shown and shown.file else ""
