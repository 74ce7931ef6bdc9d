"""The reports on skills that share a name or a trigger."""

from msgspec import Struct

from catalog_gen import limits
from catalog_gen.analyse.clashes import competing
from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model import rules
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.render.pages.comparison import (
    CopyComparison,
    NameConflict,
    comparison,
    hidden,
    is_copy_and_original,
    name_conflict,
    without_copies,
)
from catalog_gen.render.pages.views import Context, SkillView, Views

_OPEN_DIFFS = 5


class OverrideRow(Struct, frozen=True):
    conflict: NameConflict
    in_one_project: bool


def _overridden_by(snapshot: Snapshot, winner: Skill) -> list[Skill]:
    """Returns the skills that it overrides, except its variants and what the Copies report covers."""
    losers = without_copies(snapshot, winner, snapshot.precedence[winner.id].overrides)
    if winner.id in snapshot.origins:
        losers = [skill for skill in losers if skill.id not in snapshot.originals]
    return [skill for skill in losers if snapshot.primary(skill) is not snapshot.primary(winner)]


def overrides(views: Views) -> Context:
    snapshot, rows = views.snapshot, []
    for skill in snapshot.active:
        if losers := _overridden_by(snapshot, skill):
            rows.append(OverrideRow(name_conflict(views, skill), bool(snapshot.precedence[losers[0].id].overridden_in)))
    return {"rows": rows}


class LoserView(Struct, frozen=True):
    skill: SkillView
    rule: str
    comparison: CopyComparison | None  # It is None where only the skill's page has room for it.
    is_open: bool


class ShadowingRow(Struct, frozen=True):
    conflict: NameConflict
    losers: list[LoserView]
    variants: list[tuple[SkillView, bool]]  # Each comes with whether it is identical.


def shadowing(views: Views) -> Context:
    """Makes a card for each winner. A variant counts as a loser only if an agent reads it beside another copy."""
    snapshot, rows, diffs = views.snapshot, {}, 0
    warned = {f.skill for f in snapshot.findings if f.rule == rules.SHADOWED.name and f.severity != "info"}
    for skill in snapshot.shadowed:
        winner = snapshot.skills[snapshot.precedence[skill.id].shadowed_by]
        if is_copy_and_original(snapshot, winner, skill) or not snapshot.shadowed_by(skill):
            continue
        if winner not in rows:
            rows[winner] = ShadowingRow(name_conflict(views, winner), [], [])
        same = snapshot.are_identical(winner, skill)
        if snapshot.precedence[skill.id].variant_of and skill.id not in warned:
            rows[winner].variants.append((views.skill(skill), same))
            continue
        diffs += not same
        compared = comparison(views, winner, skill) if same or diffs <= limits.INLINE_DIFFS else None
        is_open = diffs <= _OPEN_DIFFS and not rows[winner].losers
        rows[winner].losers.append(LoserView(views.skill(skill), winning_rule(winner, skill), compared, is_open))
    return {
        "hidden": [row for skill in snapshot.listed if (row := hidden(views, skill))],
        "rows": sorted(rows.values(), key=lambda row: not row.losers),
    }


class TriggerRow(Struct, frozen=True):
    trigger: str
    clashes: bool
    is_tied: bool
    skills: list[SkillView]


def triggers(views: Views) -> Context:
    snapshot = views.snapshot
    claims = sorted(snapshot.claims.values(), key=lambda claim: (not claim.is_tied, not claim.competing))
    return {
        "declared": [TriggerRow(c.trigger, bool(c.competing), c.is_tied, views.skills(c.skills)) for c in claims],
        "derived": [(views.skill(skill), snapshot.derived_triggers[skill.id]) for skill in competing(snapshot)],
    }
