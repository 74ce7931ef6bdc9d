"""Finds the files that a skill names as its own, without a link, and does not have."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog_gen.analyse.checks.code_blocks import POSIX_SHELLS, Code, code_in
from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import SKILL_FILE, Bundle, Skill
from catalog_gen.model.texts import Outline, Span
from catalog_gen.parse.audit.network import with_lines
from catalog_gen.parse.markdown.events import is_inside
from catalog_gen.parse.records import Records
from catalog_gen.paths import join
from catalog_gen.text import series

_PATH = re.compile(
    r"""(?<![^\s`"'(*])(?P<own>(?:\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})"?/)?(?:\./)?"""
    r"(?P<path>(?:\w[\w.-]*+/)*+\w[\w-]*+(?:\.[\w-]++)++)(?![/<{\[$]|\*[^*])"
)
# A project has these too, so a path there may well be the reader's.
_PROJECT_FOLDERS = {"docs", "src", "lib", "app", "test", "tests", "config", "data", "agents", "skills", "hooks"}
# These are looked for in the sentence, before the path.
_NOT_READ = re.compile(
    r"\be\.g\.|\bfor example|\bexamples?\W*:|\bsuch as|\bif\W*$|(?<!-)> ?$|(-o|--out\w*)[ =]$"
    r"|\b(create|generate|save|write|output|add|produce)s?\b( an?| the|.* (to|into))?\W*$",
    re.I,
)
_IN_PROJECT = re.compile(r"\b(project|repo|repository|codebase)\b", re.I)
_SENTENCE_END = re.compile(r"(?<!e\.g)\. ")
_PLACEHOLDER = re.compile(r"(foo|bar|x+|(my|your)[-_].*|example|(\w+[-_]?)?name|file|script|topic|.*YYYY.*)\.\w+", re.I)
_LOOK_BACK = 200
_ABOUT_SKILLS = 5  # A skill that says SKILL.md this often teaches how to write one, and its paths are samples.
_WORD = re.compile(r"[\w-]++")
_SHELLS = {*POSIX_SHELLS, "powershell"}


class _Needed(NamedTuple):
    path: str
    line: int
    places: tuple[str, ...]  # It may lie at any of these absolute paths.
    nearby: frozenset[str]  # These words stand close to it. One may name the skill that has the file.


def missing_files(skill: Skill, context: Context) -> Iterator[Finding]:
    snapshot, files = context.snapshot, context.files
    bundle, outline = snapshot.bundles[skill.id], snapshot.outlines[skill.id][""]
    missing: dict[str, int] = {}
    for needed in context.memo(_needed_files, skill, bundle, outline, context.records):
        if needed.path in missing or any(map(files.exists, needed.places)):
            continue
        others = filter(None, (context.names.find(word, skill) for word in context.names.among(needed.nearby)))
        if not any(files.exists(f"{other.real_folder}/{needed.path}") for other in others):
            missing[needed.path] = needed.line
    if missing:
        message = f"It names {series([f'`{path}`' for path in missing], 3)}, which its folder does not have."
        yield rules.MISSING_FILE.on(skill, message, Span(min(missing.values())))


def _needed_files(skill: Skill, bundle: Bundle, outline: Outline, records: Records) -> list[_Needed]:
    """Returns the files that the skill's text relies on, and that are not among its bundled files."""
    body = skill.document.body
    if bundle.refused or not (named := list(filter(_is_needed, _named_paths(body, bundle)))):
        return []
    # A broken link has a finding of its own.
    linked = {posixpath.normpath(link.text.partition("#")[0]) for link in outline.links}
    named = [found for found in named if linked.isdisjoint((found["path"], found[0]))]
    edges = _sample_edges(code_in(skill.document, records)) if named else []
    named = [found for found in named if not is_inside(edges, found.start()) or "CLAUDE_SKILL_DIR" in found[0]]
    lines = with_lines(body, ((found.start(), found["path"]) for found in named), skill.document.body_line)
    return [
        _Needed(path, line, _places(found, skill), _nearby(found))
        for found, (line, path) in zip(named, lines, strict=True)
    ]


def _sample_edges(blocks: list[Code]) -> list[int]:
    """Returns the start and end of each fenced block that holds no shell commands, and so is only a sample."""
    samples = (code for code in blocks if code.language is not None and code.language not in _SHELLS)
    return [edge for code in samples for edge in (code.start, code.end)]


def _named_paths(body: str, bundle: Bundle) -> Iterator[re.Match[str]]:
    """Yields the paths that seem to lead into the skill's folder, and are not among its bundled files."""
    folders = {"references", *(file.folder.partition("/")[0] for file in bundle.files)} - _PROJECT_FOLDERS - {""}
    if body.count(SKILL_FILE) >= _ABOUT_SKILLS:
        folders = set()
    # The pattern is slow, so it runs only on the lines that have one of these marks.
    lines = set()
    for mark in ("CLAUDE_SKILL_DIR", "{baseDir}", *(f"{folder}/" for folder in folders)):
        end = 0
        while (at := body.find(mark, end)) >= 0:
            end = len(body) if (newline := body.find("\n", at)) < 0 else newline
            lines.add((body.rfind("\n", 0, at) + 1, end))
    bundled = {file.path for file in bundle.files} if lines else ()
    for start, end in sorted(lines):
        for found in _PATH.finditer(body, start, end):
            if (found["own"] or found["path"].partition("/")[0] in folders) and found["path"] not in bundled:
                yield found


def _places(found: re.Match[str], skill: Skill) -> tuple[str, ...]:
    starts = {skill.location.folder}
    if not found["own"]:
        starts |= {"", *(plugin.path or "" for plugin in skill.plugins)}
    return tuple(skill.repository.absolute(join(start, found["path"])) for start in starts)


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LOOK_BACK, found.pos) : found.start()]


def _nearby(found: re.Match[str]) -> frozenset[str]:
    after = found.string[found.end() : min(found.end() + _LOOK_BACK, found.endpos)]
    above = found.string[max(found.pos - 2 * _LOOK_BACK, 0) : found.pos].split("\n")[-3:]
    return frozenset(_WORD.findall(" ".join([*above, _before(found), after])))


def _is_needed(found: re.Match[str]) -> bool:
    """Returns False for a sample, a file that is to be written, and a file of the reader's project."""
    sentence = _SENTENCE_END.split(_before(found))[-1]
    if _PLACEHOLDER.fullmatch(posixpath.basename(found["path"])[:_LOOK_BACK]) or _NOT_READ.search(sentence):
        return False
    return bool(found["own"]) or found["path"].startswith("references/") or not _IN_PROJECT.search(sentence)
