"""Finds the skills that lie inside another on purpose, and so must not be told to move."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache

from msgspec.structs import replace

from catalog_gen.analyse.links import Links
from catalog_gen.model.remedies import Remedy
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.snapshot import Bundled, Catalog
from catalog_gen.model.texts import Outline
from catalog_gen.model.verdict import Verdict
from catalog_gen.paths import relative

OutlinesOf = Callable[[Skill, Bundle], Mapping[str, Outline]]


def _with_outer_skills(catalog: Catalog) -> Iterator[tuple[Skill, Skill]]:
    """Yields each inner skill with each skill around it, the outermost last."""
    inner = [skill for skill in catalog.listed if skill.location.outer_skills]
    at = {(each.repository, each.location.folder): each for each in catalog.listed} if inner else {}
    for skill in inner:
        for folder in reversed(skill.location.outer_skills):
            if outer := at.get((skill.repository, folder)):
                yield skill, outer


def packaging_copies(catalog: Catalog) -> dict[str, Skill]:
    """Maps the id of each nested copy to the skill of the same name that contains it."""
    return {skill.id: outer for skill, outer in _with_outer_skills(catalog) if skill.name == outer.name}


def meant_to_be_inside(snapshot: Bundled, among: Container[str], outlines_of: OutlinesOf) -> set[str]:
    """Returns the ids of packaging copies, and of the skills that an outer skill links to or gives the path of."""
    pairs = [(skill, outer) for skill, outer in _with_outer_skills(snapshot) if skill.id in among]
    if not pairs:
        return set()
    links = Links(snapshot, {})

    @cache
    def linked_from(outer: Skill) -> set[Skill | None]:
        return {
            links.follow(outer, links.files(outer).get(path), link.text.partition("#")[0]).skill
            for path, outline in outlines_of(outer, snapshot.bundles[outer.id]).items()
            for link in outline.links
        }

    paths_in = cache(_paths_in)
    return {
        skill.id
        for skill, outer in pairs
        if skill.name == outer.name
        or relative(skill.real_folder, outer.real_folder) in paths_in(outer.document.body)
        or skill in linked_from(outer)
    }


def left_inside(verdict: Verdict) -> Verdict:
    """Takes the advice to move out of a verdict, since a move would break the outer skill."""
    if verdict.in_empty_project:
        verdict = replace(verdict, in_empty_project=left_inside(verdict.in_empty_project))
    if verdict.cause != "layout":
        return verdict
    return replace(verdict, reason=f"{verdict.reason} It is a part of the skill around it.", fix=Remedy(), cause="")


def _paths_in(text: str) -> set[str]:
    """Returns the folders in the paths that a text gives, however those begin. A word with no slash is no path."""
    found = set()
    for path in re.findall(r"[\w./-]+", text):
        if "/" in path:
            parts = path.rstrip(".").split("/")[-8:]
            found |= {"/".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
    return found
