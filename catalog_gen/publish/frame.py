"""Puts the catalog's content into the pages that the site engine has themed.

The engine renders one frame, with markers for the title and the content, and every skill page is
a copy of it. That is far quicker than theming each, and no other plugin ever sees a skill's text,
so none can run it as a template.
"""

import re
from html import escape

from catalog_gen.errors import CatalogError
from catalog_gen.model.urls import FEED, Urls
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.render.site import Page
from catalog_gen.text import shorten

# The spaces stop a minifier from dropping the quotes around them.
CONTENT = "<h1>catalog-gen content</h1>"
TITLE = "catalog-gen title"
DESCRIPTION = "catalog-gen description"
# Deeper than any real page, so that its way up to the site's root is unmistakable.
FRAME_FOLDER = "catalog-gen-frame"
FRAME_ROUTE = "/".join([FRAME_FOLDER, *"abcdefghijk"])
# What every page would repeat, besides the indentation: line breaks beside blocks, a namespace that HTML implies,
# and the theme's table of contents, which is empty here.
_NEEDLESS = re.compile(
    r"(?<=>)\n(?=</?(?:div|nav|ul|li|link|meta)\b)"
    r'|(?<=<svg) xmlns="[^"]*"'
    r'|<div class="md-sidebar md-sidebar--secondary"[^>]* hidden>(?:\s*</?(?:div|nav)\b[^>]*>){7}'
)
_HEADER_END = re.compile(r'(<header class="?md-header.*?)(<div class="?md-header__source|</nav>)', re.S)


class Frame:
    def __init__(self, themed: str, urls: Urls) -> None:
        if not re.search(r"<(pre|textarea)\b", themed):
            themed = _NEEDLESS.sub("", re.sub(r"\n\s+", "\n", themed))
        self._urls = urls
        self._up = urls.root_from(FRAME_ROUTE).rstrip("/")
        self._url = urls.url(FRAME_ROUTE)
        markers = (CONTENT, TITLE, DESCRIPTION, self._up, self._url)
        self._parts = re.split(f"({'|'.join(map(re.escape, markers))})", themed)
        if CONTENT not in self._parts:
            raise CatalogError(
                "The theme or another plugin dropped the catalog's content. Show `page.content` unchanged."
            )

    def fill(self, page: Page, content: str) -> bytes:
        values = {
            CONTENT: content,
            TITLE: escape(visible(page.title)),
            DESCRIPTION: escape(shorten(visible(page.description), 300)),
            self._up: self._urls.root_from(page.route).rstrip("/"),
            self._url: self._urls.url(page.route),
        }
        parts = self._parts.copy()
        parts[1::2] = map(values.__getitem__, parts[1::2])
        return "".join(parts).encode()


def front_matter(title: str, description: str, is_wide: bool) -> dict[str, object]:
    """Returns the metadata of a page that the engine themes and the catalog fills."""
    hide = ["toc", "navigation"] if is_wide else ["toc"]
    return {"title": title, "description": description, "search": {"exclude": True}, "hide": hide}


def with_search_box(themed: str, box: str) -> str:
    """Adds the box to Material's header, or with another theme to the top of the page."""
    place = _HEADER_END.search(themed) or re.search(r"(<body\b[^>]*>)", themed)
    return themed[: place.end(1)] + box + themed[place.end(1) :] if place else themed


def with_skip_link(themed: str) -> str:
    """Replaces the theme's skip link, which needs a heading that the theme has seen."""
    link = '<a class="md-skip cg-skip" href="#cg-content">Skip to content</a>'
    themed = re.sub(r'(<div data-md-component="?skip"?>).*?(?=</div>)', rf"\1{link}", themed, count=1, flags=re.S)
    return themed.replace(CONTENT, f'<div id="cg-content" tabindex="-1"></div>{CONTENT}', 1)


def with_suggestions(themed: str, box: str) -> str:
    """Adds the box at the end of a 404 page's content, or with another theme under its heading."""
    place = re.search("(?=</article>)", themed) or re.search("</h1>", themed)
    return themed[: place.end()] + box + themed[place.end() :] if place else themed


def with_feed_link(themed: str, root: str) -> str:
    """Adds the link by which a feed reader finds the feed from the page's address."""
    link = f'<link rel="alternate" type="application/atom+xml" title="What\'s new" href="{escape(root)}{FEED}">'
    return themed.replace("</title>", f"</title>{link}", 1)


def without_repository_lookup(themed: str) -> str:
    """Material would ask GitHub's API for the repository's stars on every visit."""
    return re.sub(r' data-md-component=("source"|source\b)', "", themed)
