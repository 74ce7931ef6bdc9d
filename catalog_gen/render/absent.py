"""What the preview shows at the address of a skill that is skipped, has moved or was deleted."""

import re
from dataclasses import dataclass

from catalog_gen.model.skills import Skill
from catalog_gen.render.pages.views import Link
from catalog_gen.render.site import Page, Site

_ADDRESS = re.compile(r"(?P<route>skills/(?P<id>[a-z0-9-]+)(?P<file>/[a-z0-9-]+?)??)(/index)?\.html")


@dataclass(frozen=True)
class _Seen:
    """This record does not refer to the skill, which would keep its whole catalog in memory."""

    name: str
    path: str
    real_file: str
    words: int
    first: int  # These are the numbers of the first and last builds that had it.
    last: int


def _words(skill: Skill) -> int:
    return hash((skill.facts.description, skill.document.body))


def _state(skill: Skill | None, moved: Skill | None) -> str:
    if skill:
        return "skipped" if skill.skipped else "no such file"
    return "moved" if moved else "gone"


def _moved_file(site: Site, skill: Skill, ending: str | None) -> Link | None:
    if not ending or skill.skipped:
        return None
    for file in site.views.shown_files(skill):
        if (route := site.urls.file(skill, file.path)).endswith(ending):
            return Link(file.path, site.urls.href(route))
    return None


class SeenSkills:
    """Remembers the skills of this preview's earlier builds."""

    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}
        self._build = 0

    def add(self, site: Site) -> None:
        self._build += 1
        for skill in site.snapshot.skills.values():
            old = self._seen.get(skill.id)
            first = old.first if old and old.last == self._build - 1 else self._build
            name, words = (old.name, old.words) if old and skill.skipped else (skill.name, _words(skill))
            self._seen[skill.id] = _Seen(name, skill.path, skill.real_file, words, first, self._build)

    def page(self, site: Site, path: str) -> tuple[Page, bool] | None:
        """Returns a page that says why the site lacks a path, and whether the skill is there but skipped."""
        address = _ADDRESS.fullmatch(path)
        if not address or not (seen := self._seen.get(address["id"])):
            return None
        skill = site.snapshot.skills.get(address["id"])
        if skill and not skill.skipped and not address["file"]:
            return None
        moved = None if skill else self._new_place(seen, site)
        views = site.views
        context = {
            "state": _state(skill, moved),
            "crumbs": views.crumbs(),
            "name": seen.name,
            "path": seen.path,
            "skill": views.skill(skill) if skill else None,
            "reason": skill.skipped if skill else "",
            "findings": views.findings(skill) if skill else [],
            "moved": views.skill(moved) if moved else None,
            "file": _moved_file(site, moved, address["file"]) if moved else None,
        }
        return Page(address["route"], seen.name, "", "absent.html", context.copy), bool(skill and skill.skipped)

    def _new_place(self, gone: _Seen, site: Site) -> Skill | None:
        """Finds where a skill moved. A look-alike that was there all along does not count, nor do several that fit."""
        now = {skill: self._seen[skill.id] for skill in site.snapshot.skills.values()}
        for fitting in (
            [skill for skill, seen in now.items() if seen.real_file == gone.real_file],
            [skill for skill, seen in now.items() if seen.first > gone.last and seen.words == gone.words],
            [skill for skill, seen in now.items() if seen.first > gone.first and seen.name == gone.name],
        ):
            if len(fitting) == 1:
                return fitting[0]
        return None
