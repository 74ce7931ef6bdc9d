"""Decides which files `check --fix` may change. It goes by where a path really leads."""

import os
from functools import cache

from catalog_gen.cache import cache_folder
from catalog_gen.model.skills import CAPABILITY_FILES, SKILL_FILE, Skill
from catalog_gen.model.sources import Location
from catalog_gen.paths import is_within
from catalog_gen.sources.git.program import git_top
from catalog_gen.sources.linked import linked_skill_files
from catalog_gen.sources.locate import Locator


class Editable:
    def __init__(self, locator: Locator) -> None:
        homes, places = (locator.home, *locator.moved.values()), locator.places

        def real(folders: tuple[str, ...]) -> set[str]:
            return {os.path.realpath(home.absolute(folder)) for home in homes for folder in folders}

        self._installed = {os.path.realpath(cache_folder("git")), *real((*places.plugin_homes, *places.built_in))}
        self._personal = real(places.home)
        self._linked = cache(linked_skill_files)

    def content(self, skill: Skill) -> bool:
        is_sample = any(each.sample and _place(each) == skill.real_file for each in skill.locations)
        return not is_sample and self._allows(skill, skill.real_file)

    def misnamed(self, skill: Skill) -> list[str]:
        """Returns the files to rename to SKILL.md, except where that name is taken or a link would break."""
        places = {_place(each): each for each in skill.locations}
        links = set(filter(os.path.islink, places))
        return [
            place
            for place, each in places.items()
            if each.file_name not in (SKILL_FILE, *CAPABILITY_FILES)
            and not each.sample
            and not links - {place}
            and self._allows(skill, place)
            and SKILL_FILE not in os.listdir(os.path.dirname(place))
            and not any(place in self._linked(top) for top in _surroundings(each))
        ]

    def _allows(self, skill: Skill, file: str) -> bool:
        if _is_page(skill) or any(is_within(file, folder) for folder in self._installed):
            return False
        sources = [each.source for each in skill.locations if not each.source.install]
        at_home = [source for source in sources if source.repository.kind == "home" and source.named]
        local = [source for source in sources if source.repository.kind == "local"]
        if any(is_within(file, folder) for folder in self._personal):
            # A project's link to a personal skill does not ask for it.
            local = [source for source in local if is_within(file, os.path.realpath(source.folder))]
        return bool(at_home or local)


def _place(location: Location) -> str:
    folder = location.source.repository.absolute(location.folder)
    return os.path.join(os.path.realpath(folder), location.file_name)


def _surroundings(location: Location) -> list[str]:
    """Returns the folders to search for links to the file: its whole checkout, but not a whole home folder."""
    source = location.source
    root, place = source.repository.root, _place(location)
    top = os.path.realpath(source.folder if source.repository.kind == "home" else git_top(root) or root)
    return [top] if is_within(place, top) else [top, os.path.dirname(place)]


def _is_page(skill: Skill) -> bool:
    """A `skill.md` with no name, outside any folder of skills, is most likely a page about skills."""
    location = skill.location
    is_stray = skill.tier == "library" and "skills" not in location.folder.split("/")[:-1]
    return is_stray and location.file_name != SKILL_FILE and "name" not in skill.document.fields
