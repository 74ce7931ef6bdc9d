"""The site's scripts and styles, at addresses that change when any of them does."""

from catalog_gen.model.urls import ASSETS
from catalog_gen.query.search.shards import content_name
from catalog_gen.render.environment import TEMPLATES

_FIRST_SHEETS = ("catalog.css", "listing.css", "skill.css", "reports.css", "runs.css", "history.css", "search.css")
_SOURCES = {path.name: path.read_bytes() for path in sorted((TEMPLATES / "assets").iterdir())}

VERSION = content_name(b"".join(name.encode() + data for name, data in _SOURCES.items()))
# These two keep their paths, so that a page from a browser's cache still finds a script that can renew it.
STYLE = f"{ASSETS}/catalog.css?v={VERSION}"
SCRIPT = f"{ASSETS}/catalog.js?v={VERSION}"


def asset_files() -> dict[str, bytes]:
    sheets = dict.fromkeys([*_FIRST_SHEETS, *(name for name in _SOURCES if name.endswith(".css"))])
    modules = (name for name in _SOURCES if name.endswith(".js") and name != "catalog.js")
    return {
        f"{ASSETS}/catalog.css": b"\n".join(_SOURCES[name] for name in sheets),
        f"{ASSETS}/catalog.js": _SOURCES["catalog.js"].replace(b"ASSETS_VERSION", VERSION.encode()),
        **{f"{ASSETS}/{VERSION}/{name}": _SOURCES[name] for name in modules},
    }
