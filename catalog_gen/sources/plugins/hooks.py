"""Finds the skills that a plugin's start-up hook puts into every session. The hook is read, never run."""

from collections.abc import Sequence
from contextlib import suppress

from catalog_gen import limits
from catalog_gen.model.skills import SKILL_FILE, Skill
from catalog_gen.model.sources import Plugin
from catalog_gen.paths import join
from catalog_gen.sources.disk import Disk

_MOST_SCRIPTS = 50


def injected_skills(disk: Disk, plugin: Plugin, skills: Sequence[Skill]) -> tuple[str, ...]:
    if not plugin.start_hook or plugin.path is None:
        return ()

    def names_in(folder: str) -> list[str]:
        return disk.names(plugin.source.repository.absolute(folder))

    folders = (join(plugin.path, name) for name in names_in(plugin.path) if name.startswith("hooks"))
    scripts = b""
    for path in [join(folder, name) for folder in folders for name in names_in(folder)][:_MOST_SCRIPTS]:
        with suppress(OSError):
            scripts += disk.read(plugin.source, path, limits.SHOWN_FILE_BYTES)
    return tuple(skill.id for skill in skills if f"/{skill.location.folder_name}/{SKILL_FILE}".encode() in scripts)
