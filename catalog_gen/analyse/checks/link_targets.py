"""Tells a link to a file that a skill should have from one that was never meant to lead anywhere here."""

import posixpath
import re
from collections.abc import Collection
from urllib.parse import unquote

from catalog_gen.model.findings import Severity

_OWN_FOLDER = re.compile(r"(\$\{?CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}?|\{baseDir\})/")
_PLACEHOLDER = re.compile(
    r"\.{3}|[…{}<>\[\]*$%|]|^~|(?i:\bpath[/_-]to\b|\byour[/_-])|(?<![A-Za-z])(X{3,}|x{3,}|N{3,}|YYYY)(?![A-Za-z])"
)
_SKILL_FOLDER = re.compile(r"(reference|script|asset|template|example|resource|rule|agent|workflow|skill)s?")
_PROJECT_FOLDER = re.compile(r"\..+|(doc|test|spec|app|package|lib|adr|plan)s?|src|source|config|public|infra|cmd|pkg")
_PROJECT_FILE = re.compile(
    r"(README|AGENTS|CLAUDE|GEMINI|CONTRIBUTING|CHANGELOG|SECURITY|CODE_OF_CONDUCT|ARCHITECTURE|CONTEXT|TODO)\.md"
    r"|\..+|(package|tsconfig)\.json|(pyproject|Cargo)\.toml|go\.mod|pom\.xml|(docker-)?compose\.ya?ml"
)


class OwnFiles:
    def __init__(self, paths: Collection[str]) -> None:
        self._names = {posixpath.basename(path) for path in paths}
        self._folders = {folder for path in paths for folder in path.split("/")[:-1]}

    def severity_if_missing(self, url: str, inside: str) -> Severity | None:
        """Returns None if the link is no fault. `inside` is the linking file, and is empty for the skill file."""
        path = unquote(re.split("[#?]", url)[0]).replace("\\", "/")
        if own_folder := _OWN_FOLDER.match(path):
            return None if _PLACEHOLDER.search(path[own_folder.end() :]) else "warning"
        if _PLACEHOLDER.search(path):
            return None
        *folders, name = [part for part in path.split("/") if part not in ("", ".", "..")] or [""]
        is_misplaced = name in self._names and not _PROJECT_FILE.fullmatch(name)
        # A template's links are meant for the place that it will be copied to.
        if any(word in inside.lower() for word in ("template", "example", "assets/")):
            return "info" if is_misplaced else None
        if is_misplaced or name == "SKILL.md" or path.startswith("../"):
            return "warning"
        return self._severity_by_folder(path, folders, name)

    def _severity_by_folder(self, path: str, folders: list[str], name: str) -> Severity | None:
        # `url` stands for any address, and `/docs/auth` is one on some website.
        if "." not in name and (path.startswith("/") or "/" not in path):
            return None
        if not folders:
            return None if _PROJECT_FILE.fullmatch(name) else "warning"
        if folders[0] in self._folders or _SKILL_FOLDER.fullmatch(folders[0]):
            return "warning"
        return None if _PROJECT_FOLDER.fullmatch(folders[0]) else "info"
