"""Reads the settings and the lock that a review's base had."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from catalog_gen.config.lock import read_lock
from catalog_gen.config.project import CONFIG_FILES, Project, open_project, plugin_options, read_config
from catalog_gen.errors import CatalogError
from catalog_gen.sources.base.commit import has_own_base, unpacked_base
from catalog_gen.sources.git.cache import Fetcher

# These say what a catalog holds. The others judge it, and today's judge both sides: a stricter rule makes nothing new.
_CONTENTS = "roots", "marketplaces", "exclude", "collections", "annotations", "export"
_INSTEAD = "Its own files were read with today's settings, and all that git sources hold shows as new."


@dataclass(frozen=True)
class Base:
    project: Project
    commits: tuple[str, ...] = ()  # The settings were read at these commits.
    changed_settings: str = ""
    unread: tuple[str, ...] = ()


def base_of(project: Project, ref: str, fetcher: Fetcher) -> Base:
    if not has_own_base(project) or not (found := unpacked_base(project, ref, fetcher)):
        return Base(project)
    checkout, folder = found
    commits, name = (checkout.commit,), os.path.basename(project.config_file or "")
    try:
        old = _project_in(folder, name)
    except CatalogError as error:
        problem = str(error).replace(checkout.folder + os.sep, "").replace(os.path.dirname(checkout.folder), "..")
        if _inherits_from_outside(project, os.path.join(folder, name)):
            same = dataclasses.replace(project, lock=read_lock(folder))
            return Base(same, commits, "", (f"What {name} inherits is not in the base, so today's was used.",))
        unread = f"The base's settings cannot be read. {_INSTEAD} {problem}"
        return Base(_local_part(project), commits, name, (unread,))
    if not old:
        return Base(_local_part(project), commits, name, (f"The base has no settings. {_INSTEAD}",))
    settings = replace(project.settings, **{key: getattr(old.settings, key) for key in _CONTENTS})
    is_changed = replace(old.settings, offline=project.settings.offline) != project.settings
    return Base(dataclasses.replace(project, settings=settings, lock=old.lock), commits, name if is_changed else "")


def _inherits_from_outside(project: Project, old_file: str) -> bool:
    """Tests whether the base's settings are the same as today's, and so can fail only for what they inherit."""
    try:
        is_unchanged = Path(old_file).read_bytes() == Path(project.config_file or "").read_bytes()
        read_config(old_file)
    except CatalogError:
        return is_unchanged
    except OSError:
        pass
    return False


def _project_in(folder: str, name: str) -> Project | None:
    """The change may have moved the settings to another engine's file."""
    for file in (os.path.join(folder, each) for each in (name, *CONFIG_FILES)):
        if os.path.isfile(file) and plugin_options(read_config(file)) is not None:
            return open_project(config_file=file)
    return None


def _local_part(project: Project) -> Project:
    settings = replace(project.settings, collections=(), annotations=(), export=None)
    if not settings.uses_defaults:
        roots = tuple(item for item in settings.roots or () if not (item.git or item.org))
        marketplaces = tuple(item for item in settings.marketplaces or () if not (item.git or item.org))
        settings = replace(settings, roots=roots, marketplaces=marketplaces)
    return dataclasses.replace(project, settings=settings)
