"""Skills that lie inside another on purpose, and so must not be told to move."""

import re
from collections.abc import Iterator

from catalog_gen.analyse.links import Links
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Catalog, Related
from catalog_gen.paths import relative


def _with_hosts(catalog: Catalog) -> Iterator[tuple[Skill, Skill]]:
    """Each inner skill with each skill around it, the outermost last."""
    inner = [skill for skill in catalog.listed if skill.location.outer_skills]
    at = {(each.repository, each.location.folder): each for each in catalog.listed} if inner else {}
    for skill in inner:
        for folder in reversed(skill.location.outer_skills):
            if host := at.get((skill.repository, folder)):
                yield skill, host


def packaging_copies(catalog: Catalog) -> dict[str, Skill]:
    """Maps the id of each nested copy to the skill of the same name that contains it."""
    return {skill.id: host for skill, host in _with_hosts(catalog) if skill.name == host.name}


def meant_to_be_inside(snapshot: Related, links: Links) -> set[str]:
    """The ids of packaging copies, and of the skills that a skill around them links to or gives the path of."""
    meant = set(packaging_copies(snapshot))
    reached: dict[Skill, tuple[set[Skill | None], set[str]]] = {}
    for skill, host in _with_hosts(snapshot):
        if host not in reached:
            reached[host] = _linked_from(snapshot, links, host), _paths_in(host.document.body)
        linked, paths = reached[host]
        if skill in linked or relative(skill.real_folder, host.real_folder) in paths:
            meant.add(skill.id)
    return meant


def _linked_from(snapshot: Related, links: Links, host: Skill) -> set[Skill | None]:
    return {
        links.follow(host, links.files(host).get(path), link.text).skill
        for path, outline in snapshot.outlines[host.id].items()
        for link in outline.links
    }


def _paths_in(text: str) -> set[str]:
    """The folders in the paths that a text gives, however those begin. A word with no slash is no path."""
    found = set()
    for path in re.findall(r"[\w./-]+", text):
        if "/" in path:
            parts = path.rstrip(".").split("/")[-8:]
            found |= {"/".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end)}
    return found
