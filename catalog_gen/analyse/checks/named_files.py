"""Finds the files that a skill names as its own, without a link, and does not have."""

import posixpath
import re
from collections.abc import Iterator

from catalog_gen.analyse.checks.scopes import Context
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import SKILL_FILE, Skill
from catalog_gen.model.texts import Span
from catalog_gen.paths import join
from catalog_gen.text import series

_PATH = re.compile(
    r"""(?<![^\s`"'(*])(?P<own>(?:\$\{?CLAUDE_SKILL_DIR\}?|\{baseDir\})"?/)?(?:\./)?"""
    r"(?P<path>(?:\w[\w.-]*+/)*+\w[\w-]*+(?:\.[\w-]++)++)(?![/<{\[$]|\*[^*])"
)
# A project has these too, so a path there may well be the reader's.
_PROJECT_FOLDERS = {"docs", "src", "lib", "app", "test", "tests", "config", "data", "agents", "skills", "hooks"}
# Each is looked for in the sentence, before the path.
_NOT_READ = re.compile(
    r"\be\.g\.|\bfor example|\bexamples?\W*:|\bsuch as|\bif\W*$|(?<!-)> ?$|(-o|--out\w*)[ =]$"
    r"|\b(create|generate|save|write|output|add|produce)s?\b( an?| the|.* (to|into))?\W*$",
    re.I,
)
_IN_PROJECT = re.compile(r"\b(project|repo|repository|codebase)\b", re.I)
_SENTENCE_END = re.compile(r"(?<!e\.g)\. ")
_STAND_IN = re.compile(r"(foo|bar|x+|(my|your)[-_].*|example|(\w+[-_]?)?name|file|script|topic|.*YYYY.*)\.\w+", re.I)
_LOOK_BACK = 200
_ABOUT_SKILLS = 5  # A skill that says SKILL.md this often teaches how to write one, and its paths are samples.
_WORD = re.compile(r"[\w-]++")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*(\w*)")
_SHELLS = ("bash", "sh", "shell", "console", "zsh", "powershell")


def missing_files(skill: Skill, context: Context) -> Iterator[Finding]:
    bundle, outline = context.snapshot.bundles[skill.id], context.snapshot.outlines[skill.id][""]
    names, files = context.names, context.files
    if bundle.refused:
        return
    folders = {"references", *(file.folder.partition("/")[0] for file in bundle.files)} - _PROJECT_FOLDERS
    if skill.document.body.count(SKILL_FILE) >= _ABOUT_SKILLS:
        folders = set()
    marks = ["CLAUDE_SKILL_DIR", "{baseDir}", *(f"{folder}/" for folder in folders if folder)]
    if not any(mark in skill.document.body for mark in marks):  # This spares most skills the slower search.
        return
    linked = {posixpath.normpath(link.text.partition("#")[0]) for link in outline.links}
    starts = {skill.location.folder, "", *(plugin.path or "" for plugin in skill.plugins)}
    missing: dict[str, Span] = {}
    lines = skill.document.text.split("\n")
    for number, line in _instructions(skill):
        for found in _PATH.finditer(line):
            path = found["path"]
            if not (found["own"] or path.partition("/")[0] in folders) or not linked.isdisjoint((path, found[0])):
                continue
            places = [skill.location.folder] if found["own"] else starts
            if any(files.exists(skill.repository.absolute(join(start, path))) for start in places):
                continue
            # A skill that is named just before the path may be the one that has the file.
            before = line[max(found.start() - _LOOK_BACK, 0) : found.start()]
            after = line[found.end() : found.end() + _LOOK_BACK]
            nearby = [*(each[-_LOOK_BACK:] for each in lines[max(number - 3, 0) : number - 1]), before, after]
            others = filter(None, (names.find(word, skill) for word in _WORD.findall(" ".join(nearby))))
            if _is_needed(found, before) and not any(files.exists(f"{each.real_folder}/{path}") for each in others):
                missing.setdefault(path, Span(number))
    if missing:
        message = f"It names {series([f'`{path}`' for path in missing], 3)}, which its folder does not have."
        yield rules.MISSING_FILE.on(skill, message, next(iter(missing.values())))


def _is_needed(found: re.Match[str], before: str) -> bool:
    """False for a sample, a file that is to be written, and a file of the reader's project."""
    sentence = _SENTENCE_END.split(before)[-1]
    if _STAND_IN.fullmatch(posixpath.basename(found["path"])[:_LOOK_BACK]) or _NOT_READ.search(sentence):
        return False
    return bool(found["own"]) or found["path"].startswith("references/") or not _IN_PROJECT.search(sentence)


def _instructions(skill: Skill) -> Iterator[tuple[int, str]]:
    """The numbered lines of prose and of shell commands. Other blocks of code are samples."""
    fence, is_sample = "", False
    for number, line in enumerate(skill.document.body.split("\n"), skill.document.body_line):
        if not (found := _FENCE.match(line)):
            if "/" in line and (not is_sample or "CLAUDE_SKILL_DIR" in line):
                yield number, line
        elif not fence:
            fence, is_sample = found[1], found[2].lower() not in _SHELLS
        elif found[1].startswith(fence) and not found[2]:
            fence, is_sample = "", False
