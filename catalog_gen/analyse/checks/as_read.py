"""Checks for text that an agent does not take as its author meant it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gen import limits
from catalog_gen.analyse.checks.code_blocks import POSIX_SHELLS, Code, code_in
from catalog_gen.analyse.checks.scopes import Context, Subject
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.remedies import Remedy, path_remedy
from catalog_gen.model.skills import CAPABILITY_FILES, Bundle, Skill
from catalog_gen.model.snapshot import Related
from catalog_gen.model.texts import Document, Span
from catalog_gen.parse.frontmatter.facts import flatten
from catalog_gen.parse.frontmatter.keys import near_misses
from catalog_gen.parse.markdown.events import is_inside
from catalog_gen.parse.records import Records
from catalog_gen.parse.shell_functions import function_parameters
from catalog_gen.text import series

# Claude Code replaces these. `#$1` and `@$1` are left out, since they are meant as arguments.
_PLACEHOLDER = re.compile(r"\$(?<![\w\\#@]\$)(\d)(?!\w|\.\d|,\d{3})", re.ASCII)
_HINTED = re.compile(r"\[[^\[\]]*+\]|<[^<>]*+>|[^\s,]+")
_IN_HOME = re.compile(
    r"""(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%|\$env:USERPROFILE|(?<![\w.])/(?:Users|home)/[\w.-]++)(?P<quote>"?)[/\\]"""
    r"(?P<agent>\.[\w-]++(?:/[\w-]++)??)[/\\]skills[/\\](?P<folder>[\w.-]++)[/\\]?(?P<file>[\w./\\-]*+)"
)
_USES_FOLDER = re.compile(r"""(?:\bcd |\w=)["']?$""")
_DEFAULTS = {"user-invocable": "true", "disable-model-invocation": "false"}


def misspelt_keys(subject: Subject) -> Iterator[Finding]:
    skill = subject.skill
    if skill.location.file_name in CAPABILITY_FILES:
        return
    for typed, meant in near_misses(skill.document.fields):
        message = f"Claude Code ignores `{typed}`, which is nearly `{meant}`."
        remedy = _in_file(skill, f"rename `{typed}` to `{meant}`.")
        finding = rules.MISSPELT_KEY.on(skill, message, skill.document.span_of(typed), remedy)
        changes_nothing = _DEFAULTS.get(meant) == flatten(skill.document.fields[typed].value).lower()
        yield replace(finding, severity="info") if changes_nothing else finding


def overwritten_amounts(skill: Skill, context: Context) -> list[Finding]:
    return context.memo(_overwritten_amounts, skill, context.records)


def _overwritten_amounts(skill: Skill, records: Records) -> list[Finding]:
    document = skill.document
    if skill.facts.capability_type or len(document.body) > limits.MARKDOWN_CHARS:
        return []
    if not _PLACEHOLDER.search(document.body):
        return []
    code = code_in(document, records)
    return [*_in_prose(skill, code), *_in_shell_functions(skill, code)]


def _in_shell_functions(skill: Skill, code: list[Code]) -> Iterator[Finding]:
    """A function's parameter is never meant as the skill's argument, whatever the skill declares."""
    body = skill.document.body
    scripts = (each for each in code if not each.language or each.language in POSIX_SHELLS)
    offsets = (each.start + at for each in scripts for at in function_parameters(body[each.start : each.end]))
    found = [match for at in offsets if (match := _PLACEHOLDER.match(body, at))]
    if not found:
        return
    names = series(f"`{name}`" for name in sorted({each[0] for each in found}))
    message = f"When the skill is given arguments, Claude Code puts them in place of {names} in a shell function."
    remedy = _in_file(skill, f"write each parameter with braces, as in `${{{found[0][1]}}}`.")
    yield rules.OVERWRITTEN_AMOUNT.on(skill, message, _span(skill.document, found[0]), remedy)


def _in_prose(skill: Skill, code: list[Code]) -> Iterator[Finding]:
    document, last_meant = skill.document, _last_argument(skill)
    edges = [edge for each in code for edge in (each.start, each.end)]
    in_prose = (each for each in _PLACEHOLDER.finditer(document.body) if not is_inside(edges, each.start()))
    found = [each for each in in_prose if int(each[1]) > last_meant]
    if not found:
        return
    amounts = series(f"`{amount}`" for amount in sorted({each[0] for each in found}))
    message = f"When the skill is given arguments, Claude Code puts them in place of {amounts} in its prose."
    remedy = _in_file(skill, f"put a backslash before each amount, as in `\\{found[0][0]}`.")
    remedy = remedy.then("If an argument is meant, declare it in `argument-hint`.")
    yield rules.OVERWRITTEN_AMOUNT.on(skill, message, _span(document, found[0]), remedy)


def _last_argument(skill: Skill) -> int:
    """Returns the highest digit that may be meant as an argument. Authors count arguments from 0 or from 1."""
    document = skill.document
    named = flatten(document.fields["arguments"].value) if "arguments" in document.fields else ""
    if declared := _HINTED.findall(skill.facts.argument_hint or named):
        return len(declared)
    return 1 if "$ARGUMENTS" in document.body else -1


def hardcoded_paths(snapshot: Related) -> Iterator[Finding]:
    """A repository that also publishes a skill keeps each agent's build of it to be copied to the home folder."""
    published = {(skill.repository, skill.name) for skill in snapshot.listed if skill.tier in ("plugin", "library")}
    for skill in snapshot.listed:
        stays_in_project = skill.tier == "project" and (skill.repository, skill.name) not in published
        if stays_in_project or skill.tier == "plugin":
            yield from _in_home_folder(skill, snapshot.bundles[skill.id])


def _in_home_folder(skill: Skill, bundle: Bundle) -> Iterator[Finding]:
    body = skill.document.body
    if "skills" not in body:
        return
    own = {file.path for file in bundle.files} | {file.folder for file in bundle.files if file.folder}
    elsewhere = _IN_HOME.sub("", body)
    for found in _IN_HOME.finditer(body):
        if found["folder"] not in (skill.name, skill.location.folder_name):
            continue
        file = found["file"].replace("\\", "/").rstrip("./")
        is_used = file in own if file else own and _USES_FOLDER.search(body, max(found.start() - 5, 0), found.start())
        # A plugin's skill may tell the users of other agents where they have copied it.
        if not is_used or (skill.tier == "plugin" and found["agent"] != ".claude"):
            continue
        if skill.tier == "project" and f"{found['agent']}/skills/{found['folder']}/{file}" in elsewhere:
            return  # It names both places, for either way of installing it.
        place = found[0].removesuffix(found["file"])
        what = f"its own `{file}`" if file else "its own files"
        why = "where a plugin is never installed" if skill.tier == "plugin" else "but it is in the project"
        step = f"write `${{CLAUDE_SKILL_DIR}}{found['quote']}/` in place of `{place}`."
        if skill.tier == "project" and "/.claude/" not in f"/{skill.path}":
            step = f"write the path from the skill's folder, without `{place}`."
        message = f"It looks for {what} in `{place}`, {why}."
        yield rules.HARDCODED_PATH.on(skill, message, _span(skill.document, found), _in_file(skill, step))
        return


def _in_file(skill: Skill, step: str) -> Remedy:
    return path_remedy(skill.path, skill.location.folder_name, lambda path: f"In `{path}`, {step}")


def _span(document: Document, found: re.Match[str]) -> Span:
    line = document.body_line + document.body.count("\n", 0, found.start())
    column = found.start() - document.body.rfind("\n", 0, found.start())
    return Span(line, column, line, column + len(found[0]))
