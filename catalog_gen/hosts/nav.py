"""Puts the catalog's pages where a site's `nav` setting names the listing."""

import posixpath
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from catalog_gen.render.site import Page

TITLE = "Skill catalog"
_ENTRIES = ("catalog/index.md", "skill-catalog/index.md")


def with_catalog(nav: list[Any], menu: Mapping[str, Page], own_files: Collection[str]) -> list[Any]:
    """`menu` is keyed by file name, with the listing first. An entry stands for the listing wherever that is."""
    listing, named = next(iter(menu)), set(files_in(nav))
    entries = {name for name in _ENTRIES if name not in own_files}
    if not entries & named and listing not in map(_file, nav):  # A home page at the top keeps its tabs.
        entries = {listing}
    waiting = {name: page for name, page in menu.items() if name not in named and name != listing}

    def expand(items: list[Any], is_nested: bool) -> Iterator[Any]:
        is_our_section = is_nested and any(_file(item) in menu.keys() - {listing} for item in items)
        for item in items:
            title, target = _parts(item)
            if isinstance(target, list):
                yield {title: list(expand(target, True))}
            elif _file(item) not in entries:
                yield item
            else:
                rest = grouped(waiting)
                waiting.clear()
                if not rest or is_our_section or (is_nested and not title):
                    yield from [{title or menu[listing].title: listing}, *rest]
                else:
                    yield {title or TITLE: [{menu[listing].title: listing}, *rest]}

    return list(expand(nav, False))


def grouped(pages: Mapping[str, Page]) -> list[Any]:
    groups: dict[str, list[Any]] = {}
    for name, page in pages.items():
        groups.setdefault(page.group, []).append({page.title: name})
    return [*groups.pop("", []), *({title: items} for title, items in groups.items())]


def _parts(item: Any) -> tuple[Any, Any]:
    """Returns an item's title, if it has one, and its file name or its section's items."""
    if not (isinstance(item, dict) and len(item) == 1):
        return None, item if isinstance(item, str) else None
    [(title, target)] = item.items()
    return title, [{key: value} for key, value in target.items()] if isinstance(target, dict) else target


def _file(item: Any) -> str:
    target = _parts(item)[1]
    return posixpath.normpath(target) if isinstance(target, str) else ""


def files_in(items: list[Any]) -> Iterator[str]:
    for item in items:
        target = _parts(item)[1]
        yield from files_in(target) if isinstance(target, list) else [_file(item)]
