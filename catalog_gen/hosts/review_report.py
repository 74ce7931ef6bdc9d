"""A review as text, as Markdown for GitHub, and as JSON."""

import os
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import get_args

from catalog_gen.hosts.patch_report import patch_as_markdown, patch_as_text
from catalog_gen.hosts.quoting import MOST_CHARACTERS, code_span, fitting, size_of, spelt_out
from catalog_gen.hosts.report import as_text, inert, place_from, tally
from catalog_gen.model.findings import Finding
from catalog_gen.model.review import Change, ChangeKind, Detail, Review, SourceChange, Subject
from catalog_gen.query.index import finding_entry
from catalog_gen.render.formats import to_json
from catalog_gen.text import count, series, shorten

_MOST_BYTES = 60_000  # A comment holds 65,536 characters, and a job's summary 1 MiB.
_FRAME_BYTES = 1_000  # This is kept for the headings, the summary and the sentence on what was left out.
_MOST_DETAILS, _MOST_VALUES = 15, 8
_MOST_PROJECT_FILES = 30
_TOKEN = re.compile(r"(?:`([^`]+)`|“([^“”]+)”)([.,:;]?)(?!\S)|\S+")
# It matches nothing that GitHub reads as markup, an address, a commit, an issue or an emoji.
_PLAIN = re.compile(r"\(?(?![A-Fa-f]{7})(?:[A-Za-z]+(?:['-][A-Za-z]+)*|\d{1,3}(?:,\d{3})*)\)?[.,:;]?")


def review_as_json(review: Review) -> str:
    findings = list(map(finding_entry, review.findings))
    extras = {"changed_settings": review.changed_settings, "sources": review.sources, "unread": review.unread}
    extras["project_files"] = review.project_files
    given = {key: value for key, value in extras.items() if value}
    patch = {"patch": review.patch} if review.patch else {}
    return to_json({"base": review.commits, "changes": review.changes, "findings": findings, **given, **patch})


def review_as_text(review: Review) -> str:
    lines = [_summary(review), *_caveats(review, spelt_out, spelt_out)]
    lines += [_source(source, spelt_out) for source in review.sources]
    with_repository = _spans_repositories(review)
    for change in review.changes:
        lines += ["", _headline(change, spelt_out, change.kind, with_repository)]
        lines += [f"  - {_detail(detail, spelt_out, len(detail.values))}" for detail in change.details]
    if review.findings:
        lines += ["", "New findings:", *as_text(review.findings, review.findings, 0)]
    if review.patch:
        lines += patch_as_text(review.patch)
    return inert("\n".join(lines)) + "\n"


def review_as_markdown(review: Review, above: str = "") -> str:
    """`above` is printed first, and counts towards the limit. A patch gets at least half of the rest."""
    room = (_MOST_BYTES - _FRAME_BYTES - size_of([above])) // (2 if review.patch else 1)
    findings = fitting(map(_finding_item, review.findings), room // 3)
    all_caveats = _caveats(review, code_span, _prose)
    caveats = fitting(all_caveats, room // 6)
    sources = fitting((f"- {_source(source, code_span)}" for source in review.sources), room // 12)
    items = map(partial(_change_item, with_repository=_spans_repositories(review)), review.changes)
    changes = fitting(items, room - size_of([*findings, *caveats, *sources]))
    blocks = ["## Skill review", _summary(review), *caveats]
    if sources:
        blocks.append("\n".join(sources))
    if changes:
        blocks += ["### Changes, riskiest first", "\n".join(changes)]
    if findings:
        blocks += ["### New findings", "\n".join(findings)]
    left_out = [
        (len(review.changes) - len(changes), "change"),
        (len(review.findings) - len(findings), "finding"),
        (len(review.sources) - len(sources), "source"),
        (len(all_caveats) - len(caveats), "note"),
    ]
    if numbers := series(count(number, noun) for number, noun in left_out if number):
        blocks.append(f"**Left out, to fit GitHub's limit: {numbers}.** `catalog-gen diff --format text` lists all.")
    if review.patch:
        blocks.append(patch_as_markdown(review.patch, _MOST_BYTES - size_of([above, "\n\n".join(blocks), ""])))
    return above + inert("\n\n".join(blocks)) + "\n"


def _summary(review: Review) -> str:
    numbers = Counter((change.subject, change.kind) for change in review.changes)
    parts = [
        f"{count(numbers[subject, kind], subject)} {kind}"
        for subject in get_args(Subject)
        for kind in get_args(ChangeKind)
        if numbers[subject, kind]
    ]
    findings = f"New findings: {tally(review.findings)}." if review.findings else "No new findings."
    since = f"Since {series(commit[:10] for commit in review.commits)}" if review.commits else "With this update"
    scope = ", in what could be read" if review.unread or review.project_files else ""
    return f"{since}{scope}: {series(parts) or 'no skill changed'}. {findings}"


def _caveats(review: Review, quote: Callable[[str], str], prose: Callable[[str], str]) -> list[str]:
    caveats = list(map(prose, review.unread))
    if review.changed_settings:
        caveats.append(f"{quote(review.changed_settings)} changed too. Its new rules and agents judge both sides.")
    if review.project_files:
        names = series(map(quote, review.project_files), _MOST_PROJECT_FILES)
        caveats.append(f"A project's own hooks, servers, commands or subagents changed, and are not read: {names}.")
    return caveats


def _source(source: SourceChange, quote: Callable[[str], str]) -> str:
    old, new = quote(source.old_commit[:10]), quote(source.commit[:10])
    clauses = []
    if source.old_commit and source.commit and old != new:
        clauses.append(f"moves from {old} to {new}")
    elif source.old_commit != source.commit:
        clauses.append(f"is added at {new}" if source.commit else "is removed")
    numbers = (source.new_skills_not_included, "new skill"), (source.new_plugins_not_included, "new plugin")
    if left_out := series(count(number, noun) for number, noun in numbers if number):
        clauses.append(f"has {left_out} that the catalog does not include")
    return f"Source {quote(source.name)} {', and '.join(clauses)}."


def _spans_repositories(review: Review) -> bool:
    return len({change.repository for change in review.changes if change.path != "."}) > 1


def _headline(change: Change, quote: Callable[[str], str], kind: str, with_repository: bool) -> str:
    subject = "" if change.subject == "skill" else f" {change.subject}"
    is_plain = change.subject == "skill" or not change.old_name
    was = "" if is_plain else f", was {quote(change.old_name)} in {quote(change.old_path)}"
    repository = f" in {quote(change.repository)}" if with_repository else ""
    where = "" if change.path == "." else f" ({quote(change.path)}{repository})"
    return f"{kind}{subject} {quote(change.qualified_name)}{where}{was}{'' if change.fetched else ', not fetched'}"


def _detail(detail: Detail, quote: Callable[[str], str], most: int) -> str:
    values = ", ".join(map(quote, detail.values[:most]))
    more = f" and {len(detail.values) - most:,} more" if len(detail.values) > most else ""
    place = f" at {quote(detail.place)}" if detail.place else ""
    return f"{detail.label}: {values}{more}{place}" if values else detail.label


def _change_item(change: Change, with_repository: bool) -> str:
    lines = [f"- {_headline(change, code_span, f'**{change.kind.capitalize()}**', with_repository)}"]
    lines += [f"  - {_detail(detail, code_span, _MOST_VALUES)}" for detail in change.details[:_MOST_DETAILS]]
    if len(change.details) > _MOST_DETAILS:
        lines.append(f"  - … and {len(change.details) - _MOST_DETAILS:,} more, which `--format text` lists")
    return "\n".join(lines)


def _finding_item(finding: Finding) -> str:
    place = code_span(f"{place_from(os.path.realpath(os.curdir), finding)}:{finding.line}")
    level = "Note" if finding.severity == "info" else finding.severity.capitalize()
    return f"- **{level}** `{finding.rule}` at {place}: {_prose(finding.message)} {_prose(finding.remedy.sentence)}"


def _prose(text: str) -> str:
    """Leaves only plain words outside code spans, since the sentence may quote a skill anywhere."""

    def safe(token: re.Match[str]) -> str:
        if quoted := token[1] or token[2]:
            return code_span(quoted) + token[3]
        word = token[0].rstrip(".,") or token[0]
        return token[0] if _PLAIN.fullmatch(token[0]) else code_span(word) + token[0][len(word) :]

    return _TOKEN.sub(safe, shorten(text, 2 * MOST_CHARACTERS))
