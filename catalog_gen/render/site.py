"""Every page and file of the site, each as a path and a function that makes its content."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from jinja2 import TemplateError, TemplateSyntaxError

from catalog_gen.errors import CatalogError
from catalog_gen.model.index import Index
from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.urls import ASSETS, FEED, PICTURES, ROOT, SITE_MARKER, SOURCE_TAB, WELL_KNOWN, Urls
from catalog_gen.parse.decode import decode
from catalog_gen.query.index import build_index
from catalog_gen.query.search.rows import TermsOf
from catalog_gen.render import data
from catalog_gen.render.assets import asset_files
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.environment import make_environment
from catalog_gen.render.feed import atom_feed
from catalog_gen.render.formats import json_schema, to_json
from catalog_gen.render.pages.causes import Causes
from catalog_gen.render.pages.collections import collection_page
from catalog_gen.render.pages.files import file_page
from catalog_gen.render.pages.listing import listing_page, page_count
from catalog_gen.render.pages.news import news_page
from catalog_gen.render.pages.plugin_files import other_file_page
from catalog_gen.render.pages.reports import OVERVIEW, REPORTS, Report, report_page
from catalog_gen.render.pages.skill import skill_page
from catalog_gen.render.pages.sources import marketplace_page, plugin_page, source_page, sources_page
from catalog_gen.render.pages.views import Context, Views
from catalog_gen.render.redirect import redirect_page
from catalog_gen.render.reveal import revealed_html
from catalog_gen.render.search import Record, Search
from catalog_gen.sources.bundle import published_content
from catalog_gen.text import one_line, shorten

Maker = Callable[[], bytes]


@dataclass(frozen=True)
class Page:
    route: str
    title: str
    description: str
    template: str
    context: Callable[[], Context]
    words: Callable[[], str] = str  # what search finds it by, besides its title and description
    tier: str = ""
    group: str = ""  # the section of the menu, for a page that is in one
    is_searched: bool = True


class Site:
    def __init__(
        self, snapshot: Snapshot, urls: Urls, title: str, bodies: Bodies, templates_dir: str | None = None
    ) -> None:
        self.snapshot, self.urls, self.title = snapshot, urls, title
        self._templates_dir = templates_dir
        self.views = Views(snapshot, urls, bodies)
        self._environment = make_environment(templates_dir)

    def fragment(self, template: str, root: str, context: Context) -> str:
        """`root` leads from the page to the top of the site."""
        try:
            return revealed_html(self._environment.get_template(template).render(context).replace(ROOT, root))
        except CatalogError:
            raise
        except Exception as error:  # A team's template can raise anything.
            if not self._templates_dir:
                raise
            place = f"{error.name}, line {error.lineno}" if isinstance(error, TemplateSyntaxError) else template
            reason = "it includes, extends or calls itself without end" if isinstance(error, RecursionError) else error
            problem = one_line(str(reason)).rstrip(".") or type(error).__name__
            raise CatalogError(f"Template {place}: {problem}. Fix it in `templates_dir`.") from None

    def load_templates(self) -> None:
        """Loads them all now, so that an edit that breaks one cannot affect a page that is made later."""
        for name in self._environment.list_templates(["html"]):
            with suppress(TemplateError, OSError, ValueError):  # It matters only if a page uses it.
                self._environment.get_template(name)

    def try_templates(self) -> None:
        """Makes one page of each kind. Raises CatalogError."""
        for page in {page.template: page for page in (*self.pages, *self.menu_pages)}.values():
            self.content(page)

    def content(self, page: Page) -> str:
        return self.fragment(page.template, self.urls.root_from(page.route), page.context())

    @cached_property
    def menu_pages(self) -> list[Page]:
        urls, views = self.urls, self.views
        news = Page(urls.page("changes"), "What's new", "Recent changes.", "changes.html", partial(news_page, views))
        return [
            Page(urls.listing, "Skills", "", "listing.html", partial(listing_page, views, 1)),
            *([news] if self.snapshot.settings.history else []),
            Page(
                urls.page("sources"),
                "Sources",
                "Where the skills come from.",
                "sources.html",
                partial(sources_page, views),
            ),
            Page(urls.page("try"), "Try a request", "See which skills a request would trigger.", "try.html", dict),
            *map(self._report, REPORTS),
        ]

    def _report(self, report: Report) -> Page:
        context = partial(report_page, self.views, report)
        route = self.urls.overview if report is OVERVIEW else self.urls.report(report.name)
        about = report.about.replace("`", "")
        return Page(route, report.title, about, f"reports/{report.name}.html", context, group="Reports")

    @cached_property
    def pages(self) -> list[Page]:
        """These pages are in no menu, since a site with them all in it would grow with the square of their number."""
        urls, views, snapshot = self.urls, self.views, self.snapshot
        pages = [
            Page(
                urls.listing_page(number),
                f"Skills, page {number}",
                "",
                "listing.html",
                partial(listing_page, views, number),
            )
            for number in range(2, page_count(snapshot) + 1)
        ]
        causes = Causes(views)
        pages += [
            Page(urls.source(s), s.name, "", "source.html", partial(source_page, views, causes, s))
            for s in snapshot.sources.values()
        ]
        for each in snapshot.marketplaces.values():
            context = partial(marketplace_page, views, each)
            pages.append(Page(urls.marketplace(each), each.name, each.description, "marketplace.html", context))
        for plugin in (plugin for plugin in snapshot.plugins.values() if plugin.path is not None):
            context = partial(plugin_page, views, plugin)
            pages.append(Page(urls.plugin(plugin), plugin.name, plugin.description, "plugin.html", context))
        for name, collection in snapshot.collections.items():
            context = partial(collection_page, views, collection)
            pages.append(Page(urls.collection(name), name, collection.description, "collection.html", context))
        for package, bundle in snapshot.other_packages:
            for file in bundle.files:
                route, context = urls.file(package, file.path), partial(other_file_page, views, package, file)
                pages.append(Page(route, f"{file.path} of {package.name}", "", "file.html", context, is_searched=False))
        return pages + [page for skill in self.snapshot.listed for page in self._skill_pages(skill)]

    def page_at(self, path: str) -> Page | None:
        """Finds one of `pages`. A skill's address has its id, so the preview need not list them all."""
        skills, output = self.snapshot.skills, self.urls.output
        named = (skills[part] for part in path.removesuffix(".html").split("/") if part in skills)
        likely = (page for skill in named if not skill.skipped for page in self._skill_pages(skill))
        if page := next((page for page in likely if output(page.route) == path), None):
            return page
        return self._pages_by_path.get(path) if path.endswith(".html") else None

    @cached_property
    def _pages_by_path(self) -> dict[str, Page]:
        return {self.urls.output(page.route): page for page in self.pages}

    def _skill_pages(self, skill: Skill) -> Iterator[Page]:
        urls, views, facts = self.urls, self.views, skill.facts

        def words(file: BundledFile | None) -> str:
            if file and file.is_markdown:
                return views.bodies.of(file).words
            if file:
                return decode(file.shown)[0] if file.is_text else ""
            parameters = (f"{item.name} {item.description}" for item in facts.inputs + facts.outputs)
            return " ".join(
                [views.bodies.of(skill.document).words, facts.when_to_use, *facts.tags, *facts.triggers, *parameters]
            )

        page = partial(Page, tier=skill.tier, is_searched=self.snapshot.has_row(skill))
        route, context = urls.skill(skill), partial(skill_page, views, skill)
        yield page(route, skill.qualified_name, facts.description, "skill.html", context, partial(words, None))
        if skill.id in self.snapshot.same_as:
            return
        for file in views.shown_files(skill):
            route, context = urls.file(skill, file.path), partial(file_page, views, skill, file)
            yield page(route, file.path, "", "file.html", context, partial(words, file))

    def search(self, own_pages: list[Record], terms_of: TermsOf) -> Search:
        """`own_pages` are those of the site's docs."""
        urls, snapshot = self.urls, self.snapshot
        titles = {page.route: page.group for page in self.menu_pages if page.route == urls.overview}  # as on its tab
        pages = [Record(urls.url(p.route), titles.get(p.route, p.title), p.description) for p in self.menu_pages[1:]]
        pages += [Record(urls.url(urls.source(each)), each.name) for each in snapshot.sources.values()]
        pages += [
            Record(urls.url(urls.marketplace(each)), each.name, each.description)
            for each in snapshot.marketplaces.values()
        ]
        return Search(self.views, [*own_pages, *pages], terms_of, self._listing.version)

    @cached_property
    def _listing(self) -> data.ListingData:
        return data.listing_data(self.snapshot, list(map(self.views.listing_row, self.views.rows)))

    def search_records(self) -> list[Record]:
        """Returns the records for the index of Material's `search` plugin."""
        pages = (
            page for page in (*self.menu_pages, *self.pages) if page.is_searched and page.template != "listing.html"
        )
        external = (plugin for plugin in self.snapshot.plugins.values() if plugin.path is None)
        return [
            *(Record(self.urls.url(p.route), p.title, shorten(p.description, 2000), p.words(), p.tier) for p in pages),
            *(Record(self.urls.plugin_url(p), p.name, shorten(p.description, 2000)) for p in external),
        ]

    @cached_property
    def index(self) -> Index:
        return build_index(self.snapshot, self.urls)

    def index_files(self) -> dict[str, Maker]:
        """These two are kept apart from the other files, so that one process works out the index for both."""
        return {"index.yaml": lambda: data.index_yaml(self.index), "index.json": lambda: to_json(self.index).encode()}

    def files(self) -> dict[str, Maker]:
        snapshot, urls, views = self.snapshot, self.urls, self.views
        files: dict[str, Maker] = {path: partial(bytes, content) for path, content in asset_files().items()}
        for skill in snapshot.listed:
            if views.archives.has_zip(skill):
                files[urls.archive(skill)] = partial(views.archives.zip, skill)
                files |= views.archives.index_files(urls.skill(skill), [skill])
            original, name = snapshot.shown_with(skill), skill.location.file_name
            # Each copy has its own, since identical copies may differ in line ends and encoding.
            files[urls.raw(skill, name, is_text=True)] = partial(bytes, skill.document.shown)
            source = urls.output(urls.file(skill, name))
            files[source] = partial(redirect_page, urls, urls.file(skill, name), urls.skill(skill), name, SOURCE_TAB)
            for file in views.shown_files(skill):
                if original is not skill:
                    old, new = urls.file(skill, file.path), urls.file(original, file.path)
                    files[urls.output(old)] = partial(redirect_page, urls, old, new, file.path)
                if original is skill or not file.is_text or file.path.lower().endswith(PICTURES):
                    files[urls.raw(skill, file.path, file.is_text)] = partial(published_content, file)
        for package, bundle in snapshot.other_packages:
            files |= {urls.raw(package, f.path, f.is_text): partial(published_content, f) for f in bundle.files}
        for name, collection in snapshot.collections.items():
            files |= views.archives.index_files(urls.collection(name), snapshot.each(collection.skills))
        if snapshot.settings.history:
            files[FEED] = partial(atom_feed, views, self.title)
        return files | {
            f"{WELL_KNOWN}/index.json": views.archives.site_index,
            f"{ASSETS}/listing.json": lambda: self._listing.data,
            "index.schema.json": lambda: json_schema().encode(),
            "llms.txt": partial(data.llms_txt, snapshot, urls, self.title),
            ".nojekyll": bytes,
            SITE_MARKER: lambda: b"catalog-gen made this folder, and will replace it.\n",
        }
