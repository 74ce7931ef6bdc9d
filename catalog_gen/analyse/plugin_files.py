"""The files of its plugin that a skill uses, and that a copy of the skill alone would lack."""

import os
import posixpath
from collections.abc import Iterable

from catalog_gen.agents.plugin_places import LOADED_PATHS
from catalog_gen.model.files import Files
from catalog_gen.model.skills import Bundle, Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.parse.audit.paths_used import paths_from_plugin, paths_upward
from catalog_gen.parse.decode import decode
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.git.submodules import overlap


def plugin_files_used(skill: Skill, bundle: Bundle, files: Files) -> tuple[str, ...]:
    """Returns the plugin's files that a skill uses, relative to the plugin's folder.

    A path with the plugin's root variable always counts; one with `../` only if the file exists.
    """
    plugin = skill.plugin
    if not plugin or plugin.path is None:
        return ()
    top = plugin.folder
    texts = _texts(skill, bundle)
    places = [f"{top}/{path}" for _, text in texts for path in paths_from_plugin(text)] + _above(skill, texts, files)
    outside = (place for place in map(os.path.normpath, places) if not is_within(place, skill.real_folder))
    return tuple(sorted({relative(place, top) for place in outside if is_within(place, top) and place != top}))


def borrowed_folders(paths: Iterable[str], plugin: Plugin, files: Files) -> tuple[str, ...]:
    """Returns the folders that ship with a skill that uses these paths. Those that an agent would load are left out."""
    top = plugin.folder
    folders = {path if files.is_folder(os.path.join(top, path)) else posixpath.dirname(path) or path for path in paths}
    return tuple(sorted(each for each in folders if not any(overlap(each, loaded) for loaded in LOADED_PATHS)))


def files_above(skill: Skill, bundle: Bundle, files: Files) -> list[str]:
    """Returns the files of its repository that a skill reaches by `../`, relative to its own folder."""
    places = map(os.path.normpath, _above(skill, _texts(skill, bundle), files))
    inside = (place for place in places if is_within(place, skill.repository.root))
    return sorted({relative(place, skill.real_folder) for place in inside if not is_within(place, skill.real_folder)})


def _texts(skill: Skill, bundle: Bundle) -> list[tuple[str, str]]:
    return [("", skill.document.text), *((file.folder, decode(file.data)[0]) for file in bundle.files if file.is_text)]


def _above(skill: Skill, texts: list[tuple[str, str]], files: Files) -> list[str]:
    places = (os.path.join(skill.real_folder, folder, path) for folder, text in texts for path in paths_upward(text))
    return list(filter(files.is_file, places))
