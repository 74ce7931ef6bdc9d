"""Links such as `[deploy](skill:deploy)` in a site's own pages."""

import re
from functools import cached_property
from html import escape, unescape
from urllib.parse import quote, unquote

from catalog_gen.model.snapshot import Snapshot
from catalog_gen.model.urls import Urls
from catalog_gen.parse.markdown.anchors import line_fragment
from catalog_gen.query.by_name import ByName
from catalog_gen.render.addresses import short_name
from catalog_gen.text import one_line, printable, series

_MOST_CHOICES = 8
_LINK = re.compile(r"""(?P<before><a\s(?:[^<>]*?\s)?href=(?P<quote>["']))skill:(?P<target>.*?)(?P=quote)""", re.I)


class SkillLinks:
    def __init__(self, snapshot: Snapshot, urls: Urls) -> None:
        self._snapshot, self._urls = snapshot, urls
        self._followed: dict[str, tuple[str, str]] = {}
        self.broken: list[str] = []  # a message for each

    def resolve(self, html: str, page_file: str, page_url: str) -> str:
        """`html` is a page's content, where the text of code is escaped and so is no link."""
        root, problems = "../" * page_url.count("/"), {}

        def rewrite(link: re.Match[str]) -> str:
            typed, mark, fragment = unescape(link["target"]).partition("#")
            name = unquote(typed)
            lines = line_fragment(fragment)
            if name not in self._followed:
                self._followed[name] = self._follow(name)
            url, problem = self._followed[name]
            if problem:
                problems[name] = one_line(printable(f"{page_file} links to `skill:{name}`, {problem}"))
            return link["before"] + escape(root + url + (lines or mark + fragment)) + link["quote"]

        html = _LINK.sub(rewrite, html)
        self.broken += problems.values()
        return html

    def hold_for(self, snapshot: Snapshot) -> bool:
        """Returns whether every link so far would come out the same."""
        later = SkillLinks(snapshot, self._urls)
        return all(later._follow(name) == answer for name, answer in self._followed.items())

    @cached_property
    def _by_name(self) -> ByName:
        return ByName(self._snapshot)

    def _follow(self, name: str) -> tuple[str, str]:
        """Returns the URL and any fault. A broken link gets the short address, whose page explains."""
        urls, meant = self._urls, self._by_name.meant(name)
        if len(meant) == 1:
            return urls.url(urls.skill(meant[0])), ""
        short = quote(urls.url(urls.under_skills(short_name(name.rpartition(":")[2]) or "x")))
        if meant:
            first = ((self._by_name.unique_name(skill), skill) for skill in meant[:_MOST_CHOICES])
            choices = series(f"`skill:{unique}` ({skill.repository.name}: {skill.path})" for unique, skill in first)
            return short, f"which is ambiguous: it fits {len(meant):,} skills. Use one of {choices}."
        return short, self._why_gone(name)

    def _why_gone(self, name: str) -> str:
        snapshot = self._snapshot
        if skipped := next((s for s in snapshot.skipped if name in (s.name, s.qualified_name, s.id)), None):
            return f"but {skipped.path} is skipped. {skipped.skipped}"
        former = next((former for former in snapshot.former if name in (former.name, former.id)), None)
        if former and former.now in snapshot.precedence:
            return f"which is now `skill:{self._by_name.unique_name(snapshot.skills[former.now])}`."
        gone = f"which was removed on {former.date}." if former and not former.now else "but no skill has that name."
        nearest = series(f"`{near}`" for near in self._by_name.nearest(name))
        return f"{gone} Nearest: {nearest}." if nearest else f"{gone} Correct or remove the link."
