"""Which skills a plugin's start-up hook puts into every session. The hook is read, never run."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from catalog_gen import limits
from catalog_gen.model import SKILL_FILE, Plugin, Skill
from catalog_gen.read.files import read_bytes

_MOST_SCRIPTS = 50


def injected_skills(plugin: Plugin, skills: Sequence[Skill]) -> list[Skill]:
    if not plugin.start_hook or plugin.path is None:
        return []
    scripts = b""
    for path in sorted(Path(plugin.source.repository.absolute(plugin.path)).glob("hooks*/*"))[:_MOST_SCRIPTS]:
        with suppress(OSError):
            scripts += read_bytes(str(path), limits.SHOWN_FILE_BYTES)
    return [skill for skill in skills if f"/{skill.location.folder_name}/{SKILL_FILE}".encode() in scripts]
