"""Where a relative link in a skill leads."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from catalog_gen.model.skills import BundledFile, Skill
from catalog_gen.model.snapshot import Bundled, Outlines
from catalog_gen.parse.markdown.anchors import anchor_for, line_fragment
from catalog_gen.paths import is_within

_SKILL_FOLDER_VARIABLES = ("${CLAUDE_SKILL_DIR}/", "$CLAUDE_SKILL_DIR/", "{baseDir}/")


@dataclass(frozen=True)
class Target:
    skill: Skill | None = None
    file: BundledFile | None = None
    anchor: str = ""
    lines: str = ""  # A fragment such as `#L40-L45`.
    is_folder: bool = False
    lacks_anchor: bool = False
    places: tuple[str, ...] = ()  # Where it could be in the repository, if it is among no skill's files.


class Links:
    def __init__(self, snapshot: Bundled, outlines: Outlines) -> None:
        self._snapshot, self._outlines = snapshot, outlines
        self._files: dict[Skill, dict[str, BundledFile]] = {}
        self._inner_folders: dict[Skill, set[str]] = {}
        self._targets: dict[tuple[Skill, str, str], Target] = {}
        self._folders = {skill.real_folder: skill for skill in snapshot.listed}
        for skill in snapshot.listed:
            for location in skill.locations:
                self._folders.setdefault(location.source.repository.absolute(location.folder), skill)

    def files(self, skill: Skill) -> dict[str, BundledFile]:
        if skill not in self._files:
            self._files[skill] = {file.path: file for file in self._snapshot.bundles[skill.id].files}
        return self._files[skill]

    def shown_with(self, skill: Skill) -> Skill:
        return self._snapshot.shown_with(skill)

    def follow(self, skill: Skill, file: BundledFile | None, url: str) -> Target:
        """Resolves a link in the skill file or in a bundled file. References, checks and pages all use this."""
        key = skill, file.path if file else "", url
        if key not in self._targets:
            self._targets[key] = self._follow(skill, file, url)
        return self._targets[key]

    def _follow(self, skill: Skill, file: BundledFile | None, url: str) -> Target:
        address, _, fragment = url.partition("#")
        path = unquote(address.partition("?")[0]).replace("\\", "/")
        target = self._find(skill, file, path) if path else Target(skill, file)
        if not fragment or not target.skill or target.is_folder:
            return target
        lines = line_fragment(fragment)
        if target.file and not target.file.is_markdown:
            return Target(target.skill, target.file, lines=lines if target.file.is_text else "")
        known = self._outlines[target.skill.id][target.file.path if target.file else ""].anchors
        wanted = unquote(fragment).removeprefix("user-content-")
        anchor = next((name for name in (wanted, wanted.lower(), anchor_for(wanted)) if name in known), "")
        if lines and not anchor:
            return Target(target.skill, target.file, lines=lines)
        return Target(target.skill, target.file, anchor, lacks_anchor=not anchor and wanted != "top")

    def _find(self, skill: Skill, file: BundledFile | None, path: str) -> Target:
        here = posixpath.dirname(file.path) if file else ""
        if variable := next(filter(path.startswith, _SKILL_FOLDER_VARIABLES), ""):
            here, path = "", path.removeprefix(variable)
        if path.startswith("/"):
            starts, path = [skill.repository.root], path.lstrip("/")
        elif path.startswith("${CLAUDE_PLUGIN_ROOT}/") and skill.plugin and skill.plugin.path is not None:
            starts, path = [skill.plugin.folder], path.partition("/")[2]
        else:
            # Agents resolve paths from the skill's folder, so authors write them that way in bundled files too.
            folders = skill.real_folder, skill.repository.absolute(skill.location.folder)
            starts = [
                os.path.join(folder, inner) for inner in dict.fromkeys((here, "")) for folder in dict.fromkeys(folders)
            ]
        places = dict.fromkeys(os.path.normpath(os.path.join(start, path)) for start in starts)
        for place in places:
            if target := self._published(place):
                return target
        return Target(places=tuple(place for place in places if is_within(place, skill.repository.root)))

    def _published(self, place: str) -> Target | None:
        folder, inner = place, ""
        while folder not in self._folders:
            folder, name = os.path.split(folder)
            if not name:
                return None
            inner = f"{name}/{inner}" if inner else name
        skill = self._folders[folder]
        if inner in ("", skill.location.file_name, "SKILL.md"):
            return Target(skill)
        files = self.files(skill)
        if inner in files:
            return None if files[inner].of_inner_skill else Target(skill, files[inner])
        if skill not in self._inner_folders:
            self._inner_folders[skill] = {str(parent) for path in files for parent in PurePosixPath(path).parents}
        return Target(skill, is_folder=True) if inner in self._inner_folders[skill] else None
