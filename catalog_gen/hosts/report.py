"""Findings as text, JSON and GitHub annotations."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from catalog_gen.analyse.causes import Cause, causes_of
from catalog_gen.model.findings import SEVERITIES, Finding
from catalog_gen.model.texts import Span
from catalog_gen.parse.audit.invisible import visible
from catalog_gen.paths import is_within, relative
from catalog_gen.sources.git.program import git_top
from catalog_gen.text import count, printable

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "info": "notice"}


def tally(findings: Sequence[Finding]) -> str:
    numbers = Counter(finding.severity for finding in findings)
    nouns = (count(numbers[level], "note" if level == "info" else level) for level in SEVERITIES if numbers[level])
    return ", ".join(nouns) or "no findings"


def place_from(folder: str, finding: Finding) -> str:
    """Returns a path that works from `folder`, or else the repository's name and the path in it."""
    repository = finding.repository
    absolute = repository.absolute(finding.file)
    if repository.kind == "local" and (is_within(absolute, folder) or repository.key == "."):
        return printable(relative(absolute, folder) or ".")
    return finding.path if repository.kind == "home" else f"{repository.prefix}/{finding.path}"


def headline(finding: Finding) -> str:
    place = place_from(os.path.realpath(os.curdir), finding).replace("\n", " ")
    return visible(f"{place}:{finding.line}: {finding.severity} [{finding.rule}] {finding.message}")


def inert(text: str) -> str:
    """GitHub Actions obeys a line of a log that begins with `::`, or has `##[` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", text).replace("##[", "## [")


def as_text(findings: Sequence[Finding], in_full: Sequence[Finding], most: int) -> Iterator[str]:
    """Prints findings grouped by cause.

    Those `in_full` are all shown; of the others, `most` causes of a rule and `most` places of a cause.
    """
    always, seen, left_out = set(map(id, in_full)), Counter[str](), Counter[str]()
    for cause in sorted(causes_of(findings), key=lambda cause: SEVERITIES.index(cause.severity)):
        seen[cause.rule] += 1
        room = most if seen[cause.rule] <= most else 0
        shown = [finding for at, finding in enumerate(cause.findings) if at < room or id(finding) in always]
        if shown:
            yield inert("\n".join(_cause_lines(cause, shown)))
        else:
            left_out[cause.rule] += len(cause.findings)
    for rule, number in left_out.items():
        yield f"… and {number:,} more of [{rule}]; --all shows them."


def _cause_lines(cause: Cause, shown: Sequence[Finding]) -> Iterator[str]:
    more = len(cause.findings) - len(shown)
    each_has_its_own = not more and shown[0].remedy.sentence != cause.remedy
    for finding in shown:
        yield headline(finding)
        if each_has_its_own:
            yield f"    {visible(finding.remedy.sentence)}"
    if more:
        yield f"… and {more:,} more of [{cause.rule}] with this cause; --all shows them."
    if not each_has_its_own:
        yield f"    {visible(cause.remedy)}"


def as_annotations(findings: Sequence[Finding]) -> Iterator[str]:
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.curdir)
    for finding in findings:
        place, message = place_from(workspace, finding), visible(f"{finding.message}\n{finding.remedy}")
        repository = finding.repository
        is_here = repository.kind == "local" and is_within(repository.absolute(finding.file), workspace)
        if is_here and (repository.key == "." or git_top(repository.root) in (None, git_top(workspace))):
            where = f"file={_escape(place, ':,')},{_range(finding.span)},"
        else:
            where, message = "", f"{place}:{finding.line}: {message}"
        yield f"::{_GITHUB_LEVELS[finding.severity]} {where}title={finding.rule}::{_escape(message)}"


def _range(span: Span) -> str:
    """GitHub takes columns only within one line, and its end is inclusive."""
    if span.end_line > span.line:
        return f"line={span.line},endLine={span.end_line}"
    if span.end_column > span.column > 0:
        return f"line={span.line},endLine={span.line},col={span.column},endColumn={span.end_column - 1}"
    return f"line={span.line}"


def _escape(text: str, also: str = "") -> str:
    for character in f"%\r\n{also}":
        text = text.replace(character, f"%{ord(character):02X}")
    return text
