"""The news as an Atom feed."""

from datetime import UTC, datetime
from itertools import islice
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from catalog_gen import limits
from catalog_gen.model.urls import FEED, ROOT
from catalog_gen.render.pages.news import change_view, recent_commits
from catalog_gen.render.pages.views import Views
from catalog_gen.text import printable


def atom_feed(views: Views, title: str) -> bytes:
    """Returns the Atom feed.

    Without `site_url` its links are relative, and a reader resolves them against the feed's own address.
    """
    urls = views.urls
    base = urls.site_url and urls.site_url.rstrip("/") + "/"
    news = base + urls.url(urls.page("changes"))
    shown = (change for changes in recent_commits(views.snapshot) for change in changes[: limits.NEWS_PER_COMMIT])
    changes = list(islice(shown, limits.FEED_ENTRIES))
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _describe(feed, base + FEED if base else title, f"{title}: what's new", changes[0].time if changes else 0, news)
    SubElement(feed, "link", rel="self", type="application/atom+xml", href=base + FEED)
    SubElement(SubElement(feed, "author"), "name").text = printable(title)
    for change in changes:
        view, entry = change_view(views, change), SubElement(feed, "entry")
        link = view.url.replace(ROOT, base) or news
        name = f"{view.name} ({view.where})" if view.where else view.name
        _describe(entry, f"{change.commit}/{change.id_then}", f"{name} {view.kind}", change.time, link)
        if view.commit_url:
            SubElement(entry, "link", rel="related", title="Commit", href=printable(view.commit_url))
        SubElement(entry, "category", term=view.kind)
        what = ": ".join(filter(None, [view.kind.capitalize(), view.what.replace("`", "")]))
        summary = " — ".join(filter(None, [view.about, f"{what}. {view.subject}".strip()]))
        SubElement(entry, "summary").text = printable(summary)
    indent(feed)
    return bytes(tostring(feed, "utf-8", xml_declaration=True)) + b"\n"


def _describe(element: Element, identity: str, title: str, time: int, link: str) -> None:
    SubElement(element, "id").text = uuid5(NAMESPACE_URL, printable(identity)).urn
    SubElement(element, "title").text = printable(title)
    SubElement(element, "updated").text = datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    SubElement(element, "link", rel="alternate", href=link)
