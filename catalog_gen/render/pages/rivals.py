"""The reports on skills that share a name or a trigger."""

from collections import defaultdict

from msgspec import Struct

from catalog_gen import limits
from catalog_gen.analyse.clashes import competing
from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model import rules
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Snapshot
from catalog_gen.render.pages.comparison import Comparison, Contest, comparison, contest, hidden
from catalog_gen.render.pages.views import Context, SkillView, Views

_OPEN_DIFFS = 5


class OverrideRow(Struct, frozen=True):
    contest: Contest
    in_one_project: bool


def _rivals_of(snapshot: Snapshot, winner: Skill) -> list[Skill]:
    """What it overrides, besides its own variants."""
    losers = snapshot.each(snapshot.precedence[winner.id].overrides)
    return [skill for skill in losers if snapshot.lead(skill) is not snapshot.lead(winner)]


def overrides(views: Views) -> Context:
    snapshot, rows = views.snapshot, []
    for skill in snapshot.active:
        if losers := _rivals_of(snapshot, skill):
            rows.append(OverrideRow(contest(views, skill), bool(snapshot.precedence[losers[0].id].overridden_in)))
    return {"rows": rows}


class LoserView(Struct, frozen=True):
    skill: SkillView
    rule: str
    comparison: Comparison | None  # None where it is left to the skill's page
    is_open: bool


class ShadowingRow(Struct, frozen=True):
    contest: Contest
    losers: list[LoserView]
    variants: list[tuple[SkillView, bool]]  # with whether it is identical


def shadowing(views: Views) -> Context:
    """A card for each winner. A variant is set out like any loser only if an agent reads it beside another copy."""
    snapshot, rows, diffs = views.snapshot, {}, 0
    warned = {f.skill for f in snapshot.findings if f.rule == rules.SHADOWED.name and f.severity != "info"}
    for skill in snapshot.shadowed:
        winner = snapshot.skills[snapshot.precedence[skill.id].shadowed_by]
        if winner not in rows:
            rows[winner] = ShadowingRow(contest(views, winner), [], [])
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


class CopyView(Struct, frozen=True):
    skill: SkillView
    is_like_first: bool  # said only where others have drifted
    comparison: Comparison | None
    is_open: bool


class CopiesRow(Struct, frozen=True):
    name: str
    has_drifted: bool
    state: str
    copies: list[CopyView]


def copy_groups(snapshot: Snapshot) -> list[tuple[bool, list[Skill]]]:
    """Same-named skills that never meet, with whether they have drifted; drifted ones first."""
    groups = defaultdict(list)
    for skill in snapshot.active:
        if skill.id in snapshot.copies and snapshot.has_row(skill):
            groups[skill.name].append(skill)
    rows = [(not all(snapshot.are_identical(group[0], copy) for copy in group), group) for group in groups.values()]
    return sorted(rows, key=lambda row: not row[0])


def copies(views: Views) -> Context:
    rows, diffs = [], 0
    for has_drifted, (first, *others) in copy_groups(views.snapshot):
        copies = [CopyView(views.skill(first), False, None, False)]
        for copy in others:
            same = views.snapshot.are_identical(first, copy)
            diffs += not same
            compared = comparison(views, first, copy) if not same and diffs <= limits.INLINE_DIFFS else None
            copies.append(CopyView(views.skill(copy), same and has_drifted, compared, diffs <= _OPEN_DIFFS))
        state = "identical" if not has_drifted else "drifted" if first.tier == "project" else "different"
        rows.append(CopiesRow(first.name, has_drifted, state, copies))
    return {"rows": rows}


class TriggerRow(Struct, frozen=True):
    trigger: str
    clashes: bool
    is_tied: bool
    skills: list[SkillView]


def triggers(views: Views) -> Context:
    snapshot = views.snapshot
    claims = sorted(snapshot.claims.values(), key=lambda claim: (not claim.is_tied, not claim.rivals))
    return {
        "declared": [TriggerRow(c.trigger, bool(c.rivals), c.is_tied, views.skills(c.skills)) for c in claims],
        "derived": [(views.skill(skill), snapshot.cues[skill.id]) for skill in competing(snapshot)],
    }
