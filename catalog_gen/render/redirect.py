"""The page that stays at an address whose content is now at another."""

from html import escape

from catalog_gen.model.urls import Urls


def redirect_page(urls: Urls, old_route: str, new_route: str, title: str, anchor: str = "") -> bytes:
    """The script keeps the fragment, which a refresh would drop. There may be thousands, so it has no theme."""
    target = escape(urls.root_from(old_route) + urls.url(new_route, anchor))
    canonical = escape(urls.site_url + urls.url(new_route)) if urls.site_url else target
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<link rel="canonical" href="{canonical}"><meta http-equiv="refresh" content="0; url={target}">'
        f'<p>This page is now at <a href="{target}">{escape(title)}</a>.</p>'
        "<script>location.replace(new URL(location.hash || document.links[0].hash, document.links[0]))</script>"
        "</html>\n"
    ).encode()
