"""Groups findings by their cause, which is what one remedy fixes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from catalog_gen.model.findings import CONSEQUENCES, SEVERITIES, Consequence, Finding, Severity
from catalog_gen.model.remedies import Remedy
from catalog_gen.text import stable_id


class Cause(Struct, frozen=True):
    id: str
    rule: str
    severity: Severity
    consequence: Consequence
    findings: tuple[Finding, ...]

    @property
    def remedy(self) -> str:
        return shared_remedy([finding.remedy for finding in self.findings])


def causes_of(findings: Iterable[Finding]) -> list[Cause]:
    """Returns the causes, the one with the gravest consequence first."""
    groups = defaultdict(list)
    for finding in findings:
        pattern = finding.remedy.for_any_skill
        groups[finding.rule, finding.severity, finding.consequence, pattern, finding.is_rejection].append(finding)
    causes = []
    for key, members in groups.items():
        rule, severity, consequence, *_ = key
        causes.append(Cause(stable_id(rule, *map(str, key)), rule, severity, consequence, tuple(members)))
    return sorted(causes, key=lambda cause: (CONSEQUENCES.index(cause.consequence), SEVERITIES.index(cause.severity)))


def shared_remedy(remedies: Sequence[Remedy]) -> str:
    """Returns one sentence for remedies that differ at most in the skill's folder."""
    first = remedies[0]
    if all(each.sentence == first.sentence for each in remedies):
        return first.sentence
    return f"{first.for_any_skill} NAME is each skill's folder."
