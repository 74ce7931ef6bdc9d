"""Checks for text that an agent does not take as its author meant it."""

import re
from collections.abc import Iterator

from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.skills import CAPABILITY_FILES, Bundle, Skill
from catalog_gen.model.texts import Document, Span
from catalog_gen.parse.keys import near_misses

_PLACEHOLDER = re.compile(r"(?<!\\)\$\d(?!\w|[.,]\d)")
_IN_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})/\.claude/skills/(?P<folder>[\w.-]+)/(?P<file>[\w./-]*\w)")


def misspelt_keys(skill: Skill) -> Iterator[Finding]:
    if skill.location.file_name in CAPABILITY_FILES:
        return
    for typed, meant in near_misses(skill.document.fields):
        message = f"Agents ignore `{typed}`, which is nearly `{meant}`."
        remedy = f"In `{skill.path}`, rename `{typed}` to `{meant}`."
        yield rules.MISSPELT_KEY.on(skill, message, skill.document.span_of(typed), remedy)


def overwritten_amounts(skill: Skill) -> Iterator[Finding]:
    if first := _PLACEHOLDER.search(skill.document.body):
        message = f"Claude Code puts an argument in place of `{first[0]}`."
        remedy = f"In `{skill.path}`, write `\\{first[0]}`."
        yield rules.OVERWRITTEN_AMOUNT.on(skill, message, _span(skill.document, first), remedy)


def hardcoded_paths(skill: Skill, bundle: Bundle) -> Iterator[Finding]:
    if skill.tier != "plugin":
        return
    own = {file.path for file in bundle.files}
    for found in _IN_HOME.finditer(skill.document.body):
        if found["folder"] in (skill.name, skill.location.folder_name) and found["file"] in own:
            message = f"It names its own file as `{found[0]}`, where a plugin is not installed."
            remedy = f"In `{skill.path}`, write `${{CLAUDE_SKILL_DIR}}/{found['file']}`."
            yield rules.HARDCODED_PATH.on(skill, message, _span(skill.document, found), remedy)
            return


def _span(document: Document, found: re.Match[str]) -> Span:
    line = document.body_line + document.body.count("\n", 0, found.start())
    column = found.start() - document.body.rfind("\n", 0, found.start())
    return Span(line, column, line, column + len(found[0]))
