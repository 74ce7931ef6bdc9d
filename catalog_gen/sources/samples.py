"""Recognises what lies in a source but is none of its skills: samples, and other checkouts."""

import os
import re
from collections.abc import Collection

from catalog_gen.agents.places import Places
from catalog_gen.model.sources import Source
from catalog_gen.paths import below, join
from catalog_gen.sources.file_system import FileSystem

_OF_A_SKILL = ("assets", "templates", "examples", "references", "tests", "fixtures")
_TEST_FOLDER = re.compile(r"[._]*(?:(?:test|eval)s?(?:[-_]?(?:data|fixtures?|cases))?|fixtures?)_*", re.IGNORECASE)
_GIT_FILE_BYTES = 4096


def holds_samples(name: str) -> bool:
    """Tests, by its name, whether a folder at the top of a skill contains samples."""
    return name in _OF_A_SKILL or bool(_TEST_FOLDER.fullmatch(name))


def sample_folder(source: Source, folder: str, outer_folders: Collection[str], places: Places) -> str:
    """Returns the folder, if any, that makes `folder` a sample. `outer_folders` are those of the skills above it."""
    names = folder.split("/")
    # A source that is itself the `skills` folder has its categories at the top.
    among_skills = len(names) == 2 and os.path.basename(source.repository.root) == "skills"
    parent, in_skill, asked_for = "", False, False
    for name in names:
        path = join(parent, name)
        if parent in outer_folders:
            if name in _OF_A_SKILL:
                return path
            among_skills, in_skill = False, True
        # A skill, a plugin or a category may be about testing, and named so.
        is_subject = among_skills or path == folder or path in outer_folders or f"/{parent}".endswith("/plugins")
        if not is_subject and _TEST_FOLDER.fullmatch(name):
            asked_for = asked_for or below(source.path, path) is not None
            if in_skill or not (asked_for or places.is_agent_folder(source, folder)):
                return path
        parent, among_skills = path, among_skills or name == "skills"
    return ""


def main_git_folder(files: FileSystem, folder: str) -> str:
    """Returns the git folder that a linked worktree shares. It is empty for anything else, such as a submodule."""
    try:
        pointer = os.fsdecode(files.read_bytes(os.path.join(folder, ".git"), _GIT_FILE_BYTES))
    except OSError:
        return ""
    own = os.path.normpath(os.path.join(folder, pointer.removeprefix("gitdir:").strip()))
    # A worktree that was moved or copied points at a folder that is gone.
    is_linked = files.is_file(os.path.join(own, "commondir")) or os.path.dirname(own).endswith(f".git{os.sep}worktrees")
    return os.path.dirname(os.path.dirname(own)) if is_linked else ""
