"""The small pages at short and former addresses. They are in no menu, search index or sitemap."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from catalog_gen.model.skills import Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.model.urls import SOURCE_TAB
from catalog_gen.paths import windows_allows
from catalog_gen.query.by_name import ByName
from catalog_gen.render.former_ids import FormerIds
from catalog_gen.render.redirect import redirect_page
from catalog_gen.render.site import Maker, Page, Site
from catalog_gen.text import slug

_SAFE = re.compile(r"\w+([.-]+\w+)*")
_MOST_BYTES = 200


def short_name(name: str) -> str:
    """Returns the NAME of `skills/NAME/`, which is one folder on any file system, or "" if there is none."""
    lower = unicodedata.normalize("NFC", name.lower())
    forms = (form for form in (lower, slug(name)) if len(form.encode()) <= _MOST_BYTES)
    safe = (form for form in forms if _SAFE.fullmatch(form) and windows_allows(form))
    return next((form for form in safe if not form.endswith(".html")), "")  # That would be a page's file.


class Addresses:
    """The first claim on an address holds: the site's own files, present ids, former ids, names, former names."""

    def __init__(self, site: Site, own_files: Iterable[str], themed: Callable[[Page], bytes]) -> None:
        self._site, self._themed, self._ids = site, themed, FormerIds(site.snapshot)
        self._by_name = ByName(site.snapshot)
        self.files: dict[str, Maker] = {}
        snapshot, urls = site.snapshot, site.urls
        self._taken = {re.sub(r"(/index)?\.html$", "", path.lower()) for path in own_files}
        self._taken.update(map(urls.skill, snapshot.skills.values()))
        self._add_moved_sources()
        self._add_moved_plugins()
        self._add_moved_files()
        for skill in snapshot.listed:
            self._lead_to(skill, self._ids.skill(skill))
        self._add_former_skills()
        self._add_names()

    def _claim(self, route: str) -> bool:
        is_free = route not in self._taken
        self._taken.add(route)
        return is_free

    def _redirect(self, old: str, new: str, title: str, anchor: str = "") -> None:
        urls = self._site.urls
        self.files[urls.output(old)] = partial(redirect_page, urls, old, new, title, anchor)

    def _show(self, route: str, title: str, template: str, **context: object) -> None:
        context |= {"name": title, "crumbs": self._site.views.crumbs()}
        self.files[self._site.urls.output(route)] = partial(
            self._themed, Page(route, title, "", template, context.copy)
        )

    def _add_moved_sources(self) -> None:
        snapshot, urls, ids = self._site.snapshot, self._site.urls, self._ids
        moves = [(urls.source(s), s.name, [was.id for was in ids.sources(s)]) for s in snapshot.sources.values()]
        moves += [(urls.marketplace(m), m.name, ids.marketplace(m)) for m in snapshot.marketplaces.values()]
        self._taken.update(route for route, _, _ in moves)
        for route, name, former in moves:
            for old in filter(self._claim, (f"{route.rpartition('/')[0]}/{id}" for id in former)):
                self._redirect(old, route, name)

    def _add_moved_plugins(self) -> None:
        """An external plugin has no page, so its own address leads to its row too."""
        urls, plugins = self._site.urls, self._site.snapshot.plugins.values()
        self._taken.update(urls.plugin(plugin) for plugin in plugins if plugin.path is not None)
        moves = [(plugin, plugin.id) for plugin in plugins]
        moves += [(plugin, id) for plugin in plugins for id in self._ids.plugin(plugin)]
        for plugin, id in moves:
            if self._claim(old := urls.plugin(replace(plugin, id=id))):
                route, anchor = urls.plugin_place(plugin)
                self._redirect(old, route, plugin.name, anchor)

    def _add_moved_files(self) -> None:
        """Redirects the files that belong to no skill."""
        urls, ids = self._site.urls, self._ids
        for package, bundle in self._site.snapshot.other_packages:
            former = ids.plugin(package) if isinstance(package, Plugin) else ids.marketplace(package)
            for was in (replace(package, id=id) for id in former if id != package.id):
                for file in bundle.files:
                    self._redirect(urls.file(was, file.path), urls.file(package, file.path), file.path)

    def _lead_to(self, skill: Skill, former_ids: Iterable[str]) -> None:
        site, urls = self._site, self._site.urls
        for was in (replace(skill, id=id) for id in former_ids):
            if self._claim(urls.skill(was)):
                self._redirect(urls.skill(was), urls.skill(skill), skill.qualified_name)
                self.files |= site.views.archives.index_files(urls.skill(was), [skill])
                original = site.snapshot.shown_with(skill)
                name = skill.location.file_name
                self._redirect(urls.file(was, name), urls.skill(skill), name, SOURCE_TAB)
                for file in site.views.shown_files(skill):
                    self._redirect(urls.file(was, file.path), urls.file(original, file.path), file.path)

    def _add_former_skills(self) -> None:
        snapshot = self._site.snapshot
        for former in snapshot.former:
            ids = [former.id, *self._ids.at(former.id, former.repository, former.path)]
            if not former.now:
                for route in filter(self._claim, map(self._site.urls.under_skills, ids)):
                    self._removed(route, former.name, former.date)
            elif former.now in snapshot.precedence:
                self._lead_to(snapshot.skills[former.now], ids)

    def _removed(self, route: str, name: str, date: str) -> None:
        namesakes = list(map(self._site.views.skill, self._by_name.meant(name)))
        self._show(route, name, "absent.html", state="removed", date=date, namesakes=namesakes)

    def _add_names(self) -> None:
        snapshot, views = self._site.snapshot, self._site.views
        present, renamed = defaultdict(list), defaultdict(list)
        for skill in self._by_name.skills:
            present[short_name(skill.name)].append(skill)
        for former in snapshot.former:
            if former.now in snapshot.precedence:
                renamed[short_name(former.name)].append(snapshot.skills[former.now])
        for name, skills in (renamed | present).items():
            # A copy that still has the old name does not take the address from its renamed original.
            claims = skills, renamed.get(name, skills)
            choices = self._by_name.choices(min(claims, key=lambda each: min(map(self._by_name.published.rank, each))))
            for route in self._short_routes(name):
                if len(choices) == 1:
                    self._redirect(route, views.urls.skill(choices[0]), choices[0].qualified_name)
                else:
                    shown = [(views.skill(s), self._by_name.is_shadowed(s)) for s in choices]
                    self._show(route, name, "choices.html", choices=shown)
        skipped = {skill.name for skill in snapshot.skipped}
        for former in (former for former in snapshot.former if not former.now and former.name not in skipped):
            for route in self._short_routes(short_name(former.name)):
                self._removed(route, former.name, former.date)

    def _short_routes(self, name: str) -> list[str]:
        """Without directory URLs, a name gets both `skills/NAME/` and `skills/NAME.html`."""
        urls = self._site.urls
        route = urls.under_skills(name)
        if not name or not self._claim(route):
            return []
        if urls.directory_urls:
            return [route]
        return [f"{route}/index"] if name == "index" else [f"{route}/index", route]
