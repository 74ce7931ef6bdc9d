"""The catalog's part in a site's build, for any site engine.

An engine calls `read`, `withheld` and `lay_out`; themes the frame and the menu's pages and passes each to `themed`;
passes its own pages to `with_skill_links` and its 404 page to `not_found`; writes its own files; and calls `finish`.
A preview does all that again, or only `refresh`.
"""

import logging
import math
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from catalog_gen import limits
from catalog_gen.analyse.catalog import personal_skills
from catalog_gen.config.layout import urls_beside
from catalog_gen.config.project import Project
from catalog_gen.errors import CatalogError
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.urls import Urls
from catalog_gen.parse.markdown.anchors import plain_text
from catalog_gen.pipeline import Pipeline
from catalog_gen.publish import frame
from catalog_gen.publish.inputs import Stamps, tree
from catalog_gen.publish.output import check_index_file, refuse_to_hold, write_index_file
from catalog_gen.publish.preview import Build
from catalog_gen.publish.publisher import Publisher, Shell
from catalog_gen.render.bodies import Bodies
from catalog_gen.render.search import Record
from catalog_gen.render.site import Page, Site
from catalog_gen.render.skill_links import SkillLinks
from catalog_gen.sources.git.cache import Fetcher
from catalog_gen.sources.privacy.docs import PrivateDocs
from catalog_gen.text import count, series


class Builder:
    def __init__(self, log: "logging.LoggerAdapter[Any]", summarise: Callable[[Snapshot], None]) -> None:
        self._log, self._summarise = log, summarise
        self.build = Build()
        self.is_deploying = False
        self.is_previewing = False  # Files are then made when they are asked for.
        self._pipeline: Pipeline | None = None
        self._sound_templates: Stamps = {}

    def read(self, project: Project, docs_dir: str, offline: bool = False) -> None:
        """Everything that can fail for want of a source fails here, before the engine empties the site."""
        settings = project.settings
        self._project, self._docs_dir = project, docs_dir
        self._templates = os.path.join(project.base, settings.templates_dir) if settings.templates_dir else None
        for folder in filter(None, (docs_dir, self._templates)):
            self.build.inputs.add_tree(folder)
        if self._templates and not os.path.isdir(self._templates):
            raise CatalogError(f"catalog-gen setting `templates_dir`: `{settings.templates_dir}` is not a folder.")
        if settings.index_file:
            check_index_file(Path(project.base, settings.index_file))
        pipeline = self._pipeline = self._pipeline_for(project, offline)
        self.build.reader = pipeline.reader
        self._bodies = Bodies(pipeline.records)
        catalog = pipeline.catalog(will_check=True, bodies=self._bodies)
        if project.output:
            folders = [os.path.realpath(source.folder) for source in catalog.sources.values()]
            folders += [skill.real_folder for skill in catalog.skills.values()]
            refuse_to_hold(project.output, folders, os.path.basename(project.output))
        self._mention_personal_skills(personal_skills(catalog))
        self._snapshot = pipeline.snapshot(catalog, will_search=not self.is_previewing)
        if not self.is_previewing:
            pipeline.save()

    def _pipeline_for(self, project: Project, offline: bool) -> Pipeline:
        """A preview keeps its pipeline while the settings stay, and fetches nothing twice even if they change."""
        last, settings = self._pipeline if self.is_previewing else None, project.settings
        if last and last.project == project:
            return last
        fetcher = last.fetcher if last else Fetcher(settings.offline or offline, settings.git_timeout)
        return Pipeline(project, fetcher=fetcher)

    def _mention_personal_skills(self, personal: list[Skill]) -> None:
        ignored = [skill for skill in personal if skill.ignored]
        at_home = len(personal) - len(ignored)
        publish = "To publish those, name their folder under `roots`; to leave them out,"
        lines = []
        if at_home:
            remedy = f"{publish} set `roots: [.]`." if self.is_deploying else "To leave them out, name the sources."
            lines.append(f"The site includes {count(at_home, 'skill')} from your home folder. {remedy}")
        if ignored:
            paths = series((skill.path for skill in ignored), 3)
            remedy = f"{publish if self.is_deploying else 'To leave them out,'} list their folders under `exclude`."
            lines.append(f"The site includes {count(len(ignored), 'skill')} that git ignores: {paths}. {remedy}")
        if lines and self.is_deploying:
            raise CatalogError(" ".join(lines))
        for line in lines:
            self._log.info(line)

    def withheld(self, docs: Iterable[str]) -> set[str]:
        """Returns the files of the docs folder that the engine must not copy."""
        assert self._pipeline
        self._docs, reader = list(docs), self._pipeline.reader
        private = PrivateDocs(self._snapshot, reader.disk, reader.discovery.secrets, self._docs_dir)
        self._withheld = set(filter(private.withholds, self._docs))
        if private.skills:  # Their names are private too.
            skills = count(len(private.skills), "skill")
            self._log.info(f"The docs folder is published without {skills} that `exclude` matches or git ignores.")
        return self._withheld

    def lay_out(self, shell: Shell, own_sources: Iterable[str], title: str, url: str | None, folders: bool) -> Site:
        """Fits the catalog around the site's own files. With `folders`, a page's address is a folder's."""
        for name in sorted(shell.own_files & {"index.yaml", "index.json", "index.schema.json", "llms.txt"}):
            self._log.info(f"The site has its own {name}, which is kept in place of the catalog's.")
        self._publish_into(shell, urls_beside(own_sources, folders, url), title)
        self._links = SkillLinks(self._snapshot, self._publisher.site.urls)
        return self._publisher.site

    def _publish_into(self, shell: Shell, urls: Urls, title: str) -> None:
        assert self._pipeline
        site = Site(self._snapshot, urls, title, self._bodies, self._templates)
        self._publisher = Publisher(site, shell, self._pipeline.terms)

    def with_skill_links(self, html: str, file: str, url: str) -> str:
        """Resolves the `skill:` links in one of the site's own pages."""
        return self._links.resolve(html, file, url)

    @property
    def broken_links(self) -> list[str]:
        return self._links.broken

    def not_found(self, html: str) -> str:
        """Takes the engine's 404 page. It is shown at any depth, so its links begin at the host."""
        site = self._publisher.site
        listing = (urlsplit(site.urls.site_url).path or "/") + site.urls.url(site.urls.listing)
        return frame.with_suggestions(self.themed(html), site.fragment("not-found.html", "", {"listing": listing}))

    def add_to_search(self, url: str, title: str, html: str) -> None:
        """Makes one of the site's own pages searchable."""
        words = plain_text(html.replace("><", "> <").replace("&para;", ""))
        self._publisher.shell.own_records.append(Record(url, plain_text(title), "", words))

    def themed(
        self, html: str, menu_page: Page | None = None, *, is_frame: bool = False, url: str | None = None
    ) -> str:
        """Takes any page from the engine, and returns what the engine should write. `url` is from the root."""
        publisher = self._publisher
        site, shell = publisher.site, publisher.shell
        html = frame.without_repository_lookup(html)
        if not shell.theme_search:
            html = frame.with_search_box(html, site.fragment("search.html", "", {}))
        if url is not None and site.snapshot.settings.history:
            html = frame.with_feed_link(html, "../" * url.removeprefix("./").count("/"))
        if is_frame or menu_page:
            html = frame.with_skip_link(html)
        if is_frame:
            shell.frame = frame.Frame(html, site.urls)
        if menu_page:
            shell.menu[site.urls.output(menu_page.route)] = html
        return html

    def finish(self, today: str) -> None:
        """`today` is the date that the engine puts in its sitemap."""
        self._publisher.take_over(today)
        self._complete()

    def refresh(self, build: Build) -> bool:
        """Rebuilds without the engine when only the sources have changed. Returns False if the engine is needed."""
        self.build, last, withheld = build, self._publisher, self._withheld
        self.read(self._project, self._docs_dir)
        if self.withheld(self._docs) != withheld or not self._links.hold_for(self._snapshot):
            return False
        self._publish_into(last.shell, last.site.urls, last.site.title)
        self._complete()
        return True

    def _complete(self) -> None:
        publisher, project = self._publisher, self._project
        if not self.is_previewing:
            publisher.write_everything()
            self.close()
        if self._templates:
            self._settle_templates(publisher.site, self._templates)
        if project.settings.index_file:
            write_index_file(Path(project.base, project.settings.index_file), publisher.index_yaml())
        if (total := sum(publisher.sizes.values())) > limits.PAGES_SITE_BYTES:
            size = math.ceil(total / 1000**2)  # The limit is in decimal units.
            self._log.warning(f"The site is {size:,} MB, over GitHub Pages' 1 GB (1,000 MB). Exclude some large files.")
        self.build.publisher = publisher
        self._summarise(self._snapshot)

    def _settle_templates(self, site: Site, folder: str) -> None:
        """A preview makes pages when they are asked for, which is too late to keep the last good site."""
        site.load_templates()
        stamps = tree(folder)
        if self.is_previewing and stamps != self._sound_templates:
            site.try_templates()
        self._sound_templates = stamps

    def close(self) -> None:
        if self._pipeline:
            self._pipeline.save()
