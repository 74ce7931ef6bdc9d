"""Finds the files that a skill names as its own, without a link, and does not have."""

import posixpath
import re
from collections.abc import Iterator

from catalog_gen.analyse.checks.code_blocks import POSIX_SHELLS, Code, code_in
from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import SKILL_FILE, Bundle, Skill
from catalog_gen.model.texts import Span
from catalog_gen.parse.markdown.events import is_inside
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


def missing_files(skill: Skill, context: Context) -> Iterator[Finding]:
    bundle, body = context.snapshot.bundles[skill.id], skill.document.body
    if bundle.refused or not (named := list(_named_paths(body, bundle))):
        return
    links = context.snapshot.outlines[skill.id][""].links  # A broken link has a finding of its own.
    linked = {posixpath.normpath(link.text.partition("#")[0]) for link in links}
    absent = [each for each in named if linked.isdisjoint((each["path"], each[0])) and _is_absent(each, skill, context)]
    if not absent:
        return
    edges = _sample_edges(code_in(skill.document, context.records))
    missing: dict[str, int] = {}
    for found in absent:
        if not is_inside(edges, found.start()) or "CLAUDE_SKILL_DIR" in found[0]:
            missing.setdefault(found["path"], found.start())
    if missing:
        message = f"It names {series([f'`{path}`' for path in missing], 3)}, which its folder does not have."
        line = skill.document.body_line + body.count("\n", 0, min(missing.values()))
        yield rules.MISSING_FILE.on(skill, message, Span(line))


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


def _is_absent(found: re.Match[str], skill: Skill, context: Context) -> bool:
    path, files, body = found["path"], context.files, found.string
    starts = {skill.location.folder}
    if not found["own"]:
        starts |= {"", *(plugin.path or "" for plugin in skill.plugins)}
    if any(files.exists(skill.repository.absolute(join(start, path))) for start in starts):
        return False
    # A skill that is named close to the path may be the one that has the file.
    before = body[max(found.start() - _LOOK_BACK, found.pos) : found.start()]
    after = body[found.end() : min(found.end() + _LOOK_BACK, found.endpos)]
    above = body[max(found.pos - 2 * _LOOK_BACK, 0) : found.pos].split("\n")[-3:]
    nearby = (context.names.find(word, skill) for word in _WORD.findall(" ".join([*above, before, after])))
    return _is_needed(found, before) and not any(each and files.exists(f"{each.real_folder}/{path}") for each in nearby)


def _is_needed(found: re.Match[str], before: str) -> bool:
    """Returns False for a sample, a file that is to be written, and a file of the reader's project."""
    sentence = _SENTENCE_END.split(before)[-1]
    if _PLACEHOLDER.fullmatch(posixpath.basename(found["path"])[:_LOOK_BACK]) or _NOT_READ.search(sentence):
        return False
    return bool(found["own"]) or found["path"].startswith("references/") or not _IN_PROJECT.search(sentence)
