"""Makes one finding of those that one edit fixes, and of a rule's many findings in one file."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import replace

from catalog_gen.model import rules
from catalog_gen.model.findings import SEVERITIES, Finding
from catalog_gen.model.settings import Settings
from catalog_gen.text import series

INSTALLER_TOO = " `npx skills` would refuse it too."
AND_MORE = re.compile(r" This is one of [\d,]+ in the file\b.*")

_COVERED_BY = {
    rules.NAME_FORM.name: rules.NAME_MISMATCH.name,
    rules.NAME_COLON.name: rules.NAME_MISMATCH.name,
    rules.RUNS_ON_LOAD.name: rules.EXAMPLE_RUNS.name,
}
# How many findings of a rule a file may have before they become one. A reviewer reads commands one by one.
_MOST_APART = {
    **dict.fromkeys((rules.BROKEN_LINK, rules.UNPUBLISHED_LINK, rules.BROKEN_ANCHOR, rules.EXAMPLE_RUNS), 1),
    **dict.fromkeys((rules.BROKEN_REFERENCE, rules.RUNS_ON_LOAD, rules.PIPED_DOWNLOAD), 10),
}
_MOST_NAMED = 5


def one_for_each_fault(findings: Sequence[Finding], settings: Settings) -> list[Finding]:
    """A finding gives way only to one that is as severe, so turning one rule off never hides another."""
    first_of_rule: dict[Hashable, Finding] = {}
    first_of_remedy: dict[Hashable, Finding] = {}
    for each in findings:
        first_of_rule.setdefault((_line(each), each.rule), each)
        if each.rule != rules.NOT_INSTALLABLE.name:
            first_of_remedy.setdefault((_line(each), each.remedy), each)
    changed: dict[Finding, Finding | None] = {}
    for each in findings:
        is_refusal = each.rule == rules.NOT_INSTALLABLE.name
        if is_refusal:
            main = first_of_remedy.get((_line(each), each.remedy))
        else:
            main = first_of_rule.get((_line(each), _COVERED_BY.get(each.rule, "")))
        if main and not settings.forbids(each) and SEVERITIES.index(main.severity) <= SEVERITIES.index(each.severity):
            changed[each] = None
            if is_refusal:
                changed[main] = replace(main, message=main.message + INSTALLER_TOO)
    return list(filter(None, (changed.get(each, each) for each in findings)))


def _line(finding: Finding) -> Hashable:
    return finding.repository, finding.file, finding.line


def one_for_each_file(findings: Sequence[Finding], settings: Settings) -> Iterator[Finding]:
    """Merges a rule's many findings in one file. What the settings forbid is listed in full."""
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for each in findings:
        groups[_kind(each)].append(each)
    for each in findings:
        group = groups[_kind(each)]
        if len(group) <= _MOST_APART.get(rules.RULES[each.rule], len(group)) or settings.forbids(each):
            yield each
        elif each is group[0]:
            message = f"{each.message} This is one of {len(group):,} in the file{_others(group[1:])}."
            yield replace(each, message=message, parts=tuple(group))


def _kind(finding: Finding) -> Hashable:
    return finding.repository, finding.file, finding.skill, finding.rule, finding.severity


def _others(findings: Sequence[Finding]) -> str:
    """Lists the other findings, each by the first thing that its message quotes."""
    named = [
        f"{quoted[0]} on line {each.line}" if (quoted := re.search("`[^`]+`", each.message)) else f"line {each.line}"
        for each in findings[:_MOST_NAMED]
    ]
    if more := len(findings) - len(named):
        named.append(f"{more:,} more")
    return f", with {series(named, len(named))}"
