"""Where each page and file of the site lives. A page is named by its route: `skills/x` or, for the home page, ``."""

import posixpath
from dataclasses import dataclass

from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Marketplace, Plugin, Source
from catalog_gen.paths import folder_for
from catalog_gen.text import stable_id

WELL_KNOWN = ".well-known/agent-skills"
SITE_MARKER = ".catalog-gen"  # This file marks a folder that catalog-gen made.
ASSETS = "assets/catalog-gen"
SOURCE_TAB = "cg-source"  # The anchor of the source tab on a skill's page.
FEED = "changes.xml"
SEARCH = f"{ASSETS}/search"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".bmp")
# This stands for the path from a page up to the site's root, until the page is known. No text that we read can hold it.
ROOT = "\0"

Package = Skill | Plugin | Marketplace  # Each of these ships files, whose pages lie under its address.


@dataclass(frozen=True)
class Urls:
    directory_urls: bool = True
    listing_is_home: bool = True
    section: str = "catalog"
    site_url: str = ""

    def url(self, route: str, anchor: str = "") -> str:
        """Returns a page's URL, relative to the site's root."""
        page = (route and f"{route}/") if self.directory_urls else self.output(route)
        return f"{page}#{anchor}" if anchor else page

    def output(self, route: str) -> str:
        if not route:
            return "index.html"
        return f"{route}/index.html" if self.directory_urls or self._is_index(route) else f"{route}.html"

    def markdown(self, route: str) -> str:
        """Returns the file in a docs folder that a site engine would turn into this page."""
        return f"{route}/index.md" if self._is_index(route) else f"{route or 'index'}.md"

    def _is_index(self, route: str) -> bool:
        return route in (self.section, self.overview)

    def root_from(self, route: str) -> str:
        return "../" * self.url(route).count("/") or "./"

    @property
    def listing(self) -> str:
        return "" if self.listing_is_home else self.section

    def listing_page(self, number: int) -> str:
        return self.listing if number == 1 else f"{self.section}/page/{number}"

    def page(self, name: str) -> str:
        return f"{self.section}/{name}"

    @property
    def overview(self) -> str:
        return f"{self.section}/reports"

    def report(self, name: str) -> str:
        return f"{self.overview}/{name}"

    def skill(self, skill: Skill) -> str:
        return self.under_skills(skill.id)

    def under_skills(self, id_or_name: str) -> str:
        return f"skills/{id_or_name}"

    def package(self, package: Package) -> str:
        if isinstance(package, Skill):
            return self.skill(package)
        return self.plugin(package) if isinstance(package, Plugin) else self.marketplace(package)

    def file(self, package: Package, path: str) -> str:
        return f"{self.package(package)}/{stable_id(posixpath.basename(path), path)}"

    def plugin(self, plugin: Plugin) -> str:
        return f"{self.section}/plugins/{plugin.id}"

    def plugin_place(self, plugin: Plugin) -> tuple[str, str]:
        """Returns a plugin's route and anchor. An external plugin is a row on its marketplace's page."""
        if plugin.path is None and plugin.marketplace:
            return self.marketplace(plugin.marketplace), f"cg-plugin-{plugin.id}"
        return self.plugin(plugin), ""

    def plugin_url(self, plugin: Plugin) -> str:
        return self.url(*self.plugin_place(plugin))

    def marketplace(self, marketplace: Marketplace) -> str:
        return f"{self.section}/marketplaces/{marketplace.id}"

    def collection(self, name: str) -> str:
        return f"{self.section}/collections/{folder_for(name)}"

    def source(self, source: Source) -> str:
        return f"{self.section}/sources/{source.id}"

    def href(self, route: str) -> str:
        """Returns a link target that works from any page."""
        return ROOT + self.url(route)

    def archive(self, skill: Skill) -> str:
        return f"{WELL_KNOWN}/{skill.id}.zip"

    def raw(self, package: Package, path: str, is_text: bool = False) -> str:
        """Only pictures keep their extension: a browser must not open anything else on the site's origin."""
        extension = posixpath.splitext(path)[1].lower()
        return self.file(package, path) + (extension if extension in PICTURES else ".txt" if is_text else ".bin")
