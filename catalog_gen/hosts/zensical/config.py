"""The team's configuration, with the catalog's pages, styles and menu added, for Zensical."""

from typing import Any

from catalog_gen.errors import CatalogError
from catalog_gen.hosts import nav
from catalog_gen.hosts.theme import theme_defaults
from catalog_gen.publish.frame import FRAME_FOLDER
from catalog_gen.render.assets import SCRIPT, STYLE
from catalog_gen.render.site import Page

Config = dict[str, Any]
_KINDS = {"nav": list, "extra_css": list, "extra_javascript": list, "theme": (str, dict), "plugins": (list, dict)}


def check_kinds(config: Config) -> None:
    """Checks the types of the settings that we add to. Zensical checks the rest."""
    for key, kind in _KINDS.items():
        if config.get(key) is not None and not isinstance(config[key], kind):  # type: ignore[arg-type]
            raise CatalogError(f"The setting `{key}` must be a {'mapping' if key == 'theme' else 'list'}.")


def theme_of(config: Config) -> Config:
    theme = config.get("theme") or {}
    return {"name": theme} if isinstance(theme, str) else theme


def _plugins(config: Config) -> Config:
    typed, plugins = config.get("plugins") or [], {}
    for plugin in typed if isinstance(typed, list) else [typed]:
        plugins.update(plugin if isinstance(plugin, dict) else {str(plugin): {}})
    return {str(name).removeprefix("material/"): options for name, options in plugins.items()}


def keeps_theme_search(config: Config) -> bool:
    options = _plugins(config).get("search", {"enabled": False})
    return not isinstance(options, dict) or bool(options.get("enabled", True))


def with_catalog(config: Config, menu: dict[str, Page], own_files: list[str]) -> Config:
    """`menu` maps the Markdown files of the catalog's pages to those pages, with the listing first."""
    has_own_pages = any(path.endswith(".md") for path in own_files)
    theme = theme_defaults(has_own_pages) | theme_of(config)
    added = {
        "theme": theme,
        "extra_css": [STYLE, *(config.get("extra_css") or ())],
        "extra_javascript": [*(config.get("extra_javascript") or ()), SCRIPT],
        "not_in_nav": f"{config.get('not_in_nav') or ''}\n/{FRAME_FOLDER}/\n",
    }
    if not keeps_theme_search(config):
        typed = config.get("plugins") or []
        listed = typed if isinstance(typed, list) else [{name: options} for name, options in typed.items()]
        others = [plugin for plugin in listed if "search" not in _plugins({"plugins": [plugin]})]
        added["plugins"] = [*others, {"search": {"enabled": False}}]
    if config.get("nav") or not has_own_pages:  # Otherwise Zensical makes the menu from the folders, ours too.
        added["nav"] = _nav(config.get("nav") or [], menu, own_files, has_tabs(added))
    return config | added


def has_tabs(config: Config) -> bool:
    return "navigation.tabs" in (theme_of(config).get("features") or ())


def _nav(typed: list[Any], menu: dict[str, Page], own_files: list[str], uses_tabs: bool) -> list[Any]:
    """What the team's entries do not place comes after them, except for a home page."""
    entries = nav.with_catalog(typed, menu, own_files)
    placed = set(nav.files_in(entries))
    waiting = {file: page for file, page in menu.items() if file not in placed}
    items = nav.grouped(waiting)
    if "index.md" in waiting:
        entries.insert(0, items.pop(0))
    return [*entries, {nav.TITLE: items}] if items and len(entries) > 1 and not uses_tabs else [*entries, *items]
