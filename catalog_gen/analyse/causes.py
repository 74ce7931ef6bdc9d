"""Causes: the findings that one remedy mends."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from catalog_gen.model.findings import CONSEQUENCES, SEVERITIES, Consequence, Finding, Severity
from catalog_gen.model.skills import SKILL_FILE
from catalog_gen.text import stable_id


class Cause(Struct, frozen=True):
    id: str
    rule: str
    severity: Severity
    consequence: Consequence
    remedy: str
    findings: tuple[Finding, ...]


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    """The gravest consequence first."""
    groups = defaultdict(list)
    for finding in findings:
        pattern = remedy_pattern(finding.remedy, posixpath.dirname(finding.file))
        groups[finding.rule, finding.severity, finding.consequence, pattern, finding.is_rejection].append(finding)
    causes = []
    for key, members in groups.items():
        rule, severity, consequence, pattern, _ = key
        remedy = shared_remedy(pattern, [finding.remedy for finding in members])
        causes.append(Cause(stable_id(rule, *map(str, key)), rule, severity, consequence, remedy, tuple(members)))
    return sorted(causes, key=lambda cause: (CONSEQUENCES.index(cause.consequence), SEVERITIES.index(cause.severity)))


def remedy_pattern(remedy: str, folder: str) -> str:
    """The remedy with `NAME` for the skill's folder at the end of each path, as it would read for its neighbours."""
    ending = re.compile(rf"/{re.escape(posixpath.basename(folder))}(?=(?:/{re.escape(SKILL_FILE)})?`)")
    return re.sub(r"`[^`]+`", lambda code: ending.sub("/NAME", code[0]), remedy)


def shared_remedy(pattern: str, remedies: Sequence[str]) -> str:
    return remedies[0] if len(set(remedies)) == 1 else f"For each skill, with its folder for NAME: {pattern}"
