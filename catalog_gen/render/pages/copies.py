"""Who has which version: the table on an original's page, and the Copies report."""

import posixpath
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from catalog_gen.model.origins import CopyOrigin
from catalog_gen.model.skills import Skill
from catalog_gen.query.install.copy_commands import SITE_PLACEHOLDER
from catalog_gen.query.install.plugin_commands import InstallCommand
from catalog_gen.query.install.updates import update_of
from catalog_gen.render.copy_diffs import compared_with
from catalog_gen.render.diff import Diff
from catalog_gen.render.owners import NO_OWNER, shown_owner
from catalog_gen.render.pages.filters import Filter
from catalog_gen.render.pages.views import Context, SkillView, Views
from catalog_gen.text import count

# The worst come first. The last two compare an unpublished skill with its commonest version.
_TONES = {
    "removed": "error",
    "outdated": "warning",
    "edited": "info",
    "unknown": "not-scanned",
    "current": "loaded",
    "different": "info",
    "same": "loaded",
}
_RANKS = {status: rank for rank, status in enumerate(_TONES)}


class CopyRow(Struct, frozen=True):
    skill: SkillView
    owner: str
    status: str
    tone: str
    origin: CopyOrigin | None
    original: SkillView | None  # If nobody publishes the skill, this is the commonest version.
    date: str  # It dates the version that the copy equals or was edited from.
    age: str
    diff: Diff | None
    diff_title: str
    update: InstallCommand | None

    @property
    def diff_anchor(self) -> str:
        return f"cg-diff-{self.diff.key}" if self.diff else ""

    @property
    def diff_url(self) -> str:
        """A diff is printed once, on the original's page if there is one."""
        return f"{(self.original or self.skill).url}#{self.diff_anchor}"


def copies_of(views: Views, skill: Skill) -> Context:
    """Returns the context for a skill's page: what it is a copy of, and its own copies."""
    snapshot = views.snapshot
    is_copy = skill.id in snapshot.origins or skill.id in snapshot.copy_of
    own = _row(views, skill) if is_copy else None
    rows = _rows(views, views.copies.get(skill.id, ()))
    diffs: dict[str, list[CopyRow]] = {}
    for row in [*rows, *([own] if own and not own.original else [])]:
        if row.diff:
            diffs.setdefault(row.diff_anchor, []).append(row)
    return {
        "copied": own,
        "copies": rows,
        "copy_tally": _tally(rows),
        "copy_repositories": len({row.skill.repository for row in rows}),
        "copy_diffs": list(diffs.values()),
        "is_published": skill.id in snapshot.originals,
    }


def copies_report(views: Views) -> Context:
    snapshot = views.snapshot
    rows = _rows(views, snapshot.each(snapshot.origins))
    unpublished = [
        (views.skill(snapshot.skills[id]), _rows(views, copies))
        for id, copies in views.copies.items()
        if id not in snapshot.originals and id not in snapshot.origins
    ]
    statuses = Filter("status", [(status, status) for status in dict.fromkeys(row.status for row in rows)])
    return {
        "rows": rows,
        "tally": _tally(rows),
        "filters": [statuses] if rows else [],
        "unpublished": sorted(unpublished, key=lambda group: (-len(group[1]), group[0].name)),
    }


def _tally(rows: list[CopyRow]) -> str:
    return ", ".join(f"{number:,} {status}" for status, number in Counter(row.status for row in rows).items())


def _rows(views: Views, copies: Iterable[Skill]) -> list[CopyRow]:
    def order(row: CopyRow) -> tuple[int, int, str, str]:
        return _RANKS[row.status], -row.origin.behind if row.origin else 0, row.skill.name, row.skill.repository

    return sorted((_row(views, copy) for copy in copies), key=order)


def _row(views: Views, copy: Skill) -> CopyRow:
    snapshot = views.snapshot
    origin, provenance = snapshot.origins.get(copy.id), snapshot.provenance[copy.id]
    original, diff = compared_with(snapshot, copy), views.copy_diffs.of(copy)
    status: str = origin.status if origin else "same" if diff and diff.identical else "different"
    traced_to = original if origin and original and original.id == origin.id else None
    return CopyRow(
        skill=views.skill(copy),
        owner=shown_owner(copy, provenance).name or NO_OWNER,
        status=status,
        tone=_TONES[status],
        origin=origin,
        original=views.skill(original) if original else None,
        date=_date(views, copy, origin, traced_to),
        age=_age(origin) if origin else "",
        diff=diff if diff and not diff.identical else None,
        diff_title=_diff_title(origin),
        update=_update(views, copy, traced_to) if traced_to else None,
    )


def _date(views: Views, copy: Skill, origin: CopyOrigin | None, original: Skill | None) -> str:
    if origin and origin.version:
        return origin.version.date
    dated = original if origin else copy
    return views.snapshot.provenance[dated.id].last_change if dated else ""


def _diff_title(origin: CopyOrigin | None) -> str:
    if origin and origin.original and (origin.version or origin.id):
        return "What it is missing" if origin.status == "outdated" else "Its edits"
    return "Differences"


def _update(views: Views, copy: Skill, original: Skill) -> InstallCommand | None:
    provenance = views.snapshot.provenance[copy.id]
    if provenance.in_submodule:  # Its path does not start from the top of the repository.
        return None
    folder = posixpath.dirname(provenance.path) or copy.location.folder
    command, note = update_of(views.snapshot.origins[copy.id], views.add_arguments(original), folder, copy.tier)
    needs_site_url = f" {SITE_PLACEHOLDER}/" in command
    return InstallCommand("Update", command, note, needs_site_url=needs_site_url) if command else None


def _age(origin: CopyOrigin) -> str:
    if not (original := origin.original):
        return ""
    if original.removed_on:
        return f"The original was removed on {original.removed_on}"
    if origin.status == "outdated":
        return f"{count(origin.behind, 'version')} behind"
    if origin.status == "current":
        return "The newest version"
    if origin.behind:
        return f"The original has changed since: {count(origin.behind, 'version')} behind"
    return "The original has not changed since" if original.versions else "No history is known, so it may only be old"
