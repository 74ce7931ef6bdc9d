"""The look that a site gets where its configuration is silent."""

from typing import Any


def _palette(scheme: str, media: str, icon: str, other: str) -> dict[str, Any]:
    toggle = {"icon": f"material/{icon}", "name": f"Switch to {other} mode"}
    return {"scheme": scheme, "media": f"(prefers-color-scheme: {media})", "primary": "catalog", "toggle": toggle}


def theme_defaults(has_own_pages: bool) -> dict[str, Any]:
    """A site with pages of its own keeps its look, except for fonts, which the theme would fetch from Google."""
    if has_own_pages:
        return {"font": False}
    return {
        "font": False,
        "features": ["navigation.tabs"],
        "icon": {"logo": "material/bookshelf"},
        "palette": [
            _palette("default", "light", "moon-waning-crescent", "dark"),
            _palette("slate", "dark", "white-balance-sunny", "light"),
        ],
    }
