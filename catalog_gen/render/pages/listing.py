"""The list of skills."""

from markupsafe import Markup

from catalog_gen.model.snapshot import Snapshot
from catalog_gen.render.markup import Text, render
from catalog_gen.render.pages.collections import collection_cards
from catalog_gen.render.pages.news import news_line
from catalog_gen.render.pages.views import Context, Link, Views
from catalog_gen.text import count

ROWS_PER_PAGE = 200


def page_count(snapshot: Snapshot) -> int:
    return max(-(-len(snapshot.rows) // ROWS_PER_PAGE), 1)


def listing_page(views: Views, number: int) -> Context:
    snapshot, urls = views.snapshot, views.urls
    pages = [urls.href(urls.listing_page(other + 1)) for other in range(page_count(snapshot))]
    return {
        "rows": list(map(views.listing_row, list(views.ranks)[(number - 1) * ROWS_PER_PAGE : number * ROWS_PER_PAGE])),
        "number": number,
        "usage": snapshot.usage,
        "pages": pages if len(pages) > 1 else [],
        "skill_count": len(views.rows),
        "plugin_count": sum(map(bool, snapshot.members.values())),
        "sources": Link(count(len(snapshot.sources), "source"), urls.href(urls.page("sources"))),
        "collections": collection_cards(views) if number == 1 else [],
        "news": news_line(views) if number == 1 else None,
        "intro": Markup(render(Text(snapshot.settings.intro)).html),
    }
