"""A review as text, as Markdown for GitHub, and as JSON."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import get_args

from catalog_gen.hosts.report import as_text, inert, place_from, tally
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Change, ChangeKind, Detail, Review, Subject
from catalog_gen.parse.invisible import label, visible
from catalog_gen.query.index import finding_entry
from catalog_gen.render.formats import to_json
from catalog_gen.text import count, one_line, series, shorten

_MOST_BYTES = 60_000  # a comment holds 65,536 characters, and a job's summary 1 MiB
_MOST_DETAILS, _MOST_VALUES, _MOST_CHARACTERS = 15, 8, 300
_TOKEN = re.compile(r"(?:`([^`]+)`|“([^“”]+)”)([.,:;]?)(?!\S)|\S+")
# Nothing that GitHub reads as markup, an address, a commit, an issue or an emoji.
_PLAIN = re.compile(r"\(?(?![A-Fa-f]{7})(?:[A-Za-z]+(?:['-][A-Za-z]+)*|\d{1,3}(?:,\d{3})*)\)?[.,:;]?")


def review_as_json(review: Review) -> str:
    findings = list(map(finding_entry, review.findings))
    settings = {"changed_settings": review.changed_settings} if review.changed_settings else {}
    return to_json({"base": review.commits, "changes": review.changes, "findings": findings, **settings})


def review_as_text(review: Review) -> str:
    lines = [_summary(review), *_caveats(review, _visible)]
    for change in review.changes:
        lines += ["", _headline(change, _visible, change.kind)]
        lines += [f"  - {_detail(detail, _visible, len(detail.values))}" for detail in change.details]
    if review.findings:
        lines += ["", "New findings:", *as_text(review.findings, review.findings, 0)]
    return inert("\n".join(lines)) + "\n"


def review_as_markdown(review: Review) -> str:
    findings = _fitting(map(_finding_item, review.findings), _MOST_BYTES // 3)
    changes = _fitting(map(_change_item, review.changes), _MOST_BYTES - _size(findings))
    blocks = ["## Skill review", _summary(review), *_caveats(review, _code)]
    if changes:
        blocks += ["### Changes, riskiest first", "\n".join(changes)]
    if findings:
        blocks += ["### New findings", "\n".join(findings)]
    left_out = (len(review.changes) - len(changes), "change"), (len(review.findings) - len(findings), "finding")
    if numbers := series(count(number, noun) for number, noun in left_out if number):
        blocks.append(f"**Left out, to fit GitHub's limit: {numbers}.** `catalog-gen diff --format text` lists all.")
    return inert("\n\n".join(blocks)) + "\n"


def _summary(review: Review) -> str:
    if not review.commits:
        return "No source is in this repository, so no skill was compared."
    numbers = Counter((change.subject, change.kind) for change in review.changes)
    parts = [
        f"{count(numbers[subject, kind], subject)} {kind}"
        for subject in get_args(Subject)
        for kind in get_args(ChangeKind)
        if numbers[subject, kind]
    ]
    findings = f"New findings: {tally(review.findings)}." if review.findings else "No new findings."
    return (
        f"Since {series(commit[:10] for commit in review.commits)}: {series(parts) or 'no skill changed'}. {findings}"
    )


def _caveats(review: Review, quote: Callable[[str], str]) -> list[str]:
    if not review.changed_settings:
        return []
    return [
        f"{quote(review.changed_settings)} changed too, so read its diff. Both sides were read with the new settings:"
        " what a change to the sources, `exclude` or the rules adds or hides is not shown here."
    ]


def _headline(change: Change, quote: Callable[[str], str], kind: str) -> str:
    subject = "" if change.subject == "skill" else f" {change.subject}"
    is_plain = change.subject == "skill" or not change.old_name
    was = "" if is_plain else f", was {quote(change.old_name)} in {quote(change.old_path)}"
    where = "" if change.path == "." else f" ({quote(change.path)})"
    return f"{kind}{subject} {quote(change.qualified_name)}{where}{was}"


def _detail(detail: Detail, quote: Callable[[str], str], most: int) -> str:
    values = ", ".join(map(quote, detail.values[:most]))
    more = f" and {len(detail.values) - most:,} more" if len(detail.values) > most else ""
    place = f" at {quote(detail.place)}" if detail.place else ""
    return f"{detail.label}: {values}{more}{place}" if values else detail.label


def _change_item(change: Change) -> str:
    lines = [f"- {_headline(change, _code, f'**{change.kind.capitalize()}**')}"]
    lines += [f"  - {_detail(detail, _code, _MOST_VALUES)}" for detail in change.details[:_MOST_DETAILS]]
    if len(change.details) > _MOST_DETAILS:
        lines.append(f"  - … and {len(change.details) - _MOST_DETAILS:,} more, which `--format text` lists")
    return "\n".join(lines)


def _finding_item(finding: Finding) -> str:
    place = _code(f"{place_from(os.path.realpath(os.curdir), finding)}:{finding.line}")
    level = "Note" if finding.severity == "info" else finding.severity.capitalize()
    return f"- **{level}** `{finding.rule}` at {place}: {_prose(finding.message)} {_prose(finding.remedy)}"


def _size(items: Iterable[str]) -> int:
    return sum(len(inert(item).encode()) + 1 for item in items)


def _fitting(items: Iterable[str], room: int) -> Sequence[str]:
    kept = []
    for item in items:
        if (room := room - _size([item])) < 0:
            break
        kept.append(item)
    return kept


def _visible(text: str) -> str:
    """On one line, with the characters that hide or reorder text spelt out."""
    return "".join(label(c) if unicodedata.category(c) in ("Cc", "Cs") else c for c in visible(one_line(text)))


def _code(text: str) -> str:
    """GitHub makes no link, mention or markup of what is in a code span."""
    text = _visible(shorten(text, _MOST_CHARACTERS)) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _prose(text: str) -> str:
    """A sentence that may quote a skill anywhere: only its plain words stay outside code spans."""

    def safe(token: re.Match[str]) -> str:
        if quoted := token[1] or token[2]:
            return _code(quoted) + token[3]
        word = token[0].rstrip(".,") or token[0]
        return token[0] if _PLAIN.fullmatch(token[0]) else _code(word) + token[0][len(word) :]

    return _TOKEN.sub(safe, shorten(text, 2 * _MOST_CHARACTERS))
