"""What a skill's page says of the other skills of its name, besides its traced copies."""

from itertools import islice

from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model.skills import Skill
from catalog_gen.render.pages.comparison import (
    MOST_COPIES,
    comparison,
    hidden,
    is_copy_and_original,
    name_conflict,
    without_copies,
)
from catalog_gen.render.pages.views import Context, Views


def namesakes_of(views: Views, skill: Skill) -> Context:
    snapshot = views.snapshot
    precedence = snapshot.precedence[skill.id]
    winner = snapshot.skills.get(snapshot.shadowed_by(skill))
    if winner and is_copy_and_original(snapshot, winner, skill):
        winner = None
    losers = without_copies(snapshot, skill, precedence.overrides)
    overriders = without_copies(snapshot, skill, precedence.overridden_in)
    others = _other_variants(views, skill)
    hidden_by = hidden(views, skill)
    return {
        "hidden_by": hidden_by,
        "has_namesakes": any((winner, losers, hidden_by, overriders, others)),
        "overridden_in": list(map(views.skill, overriders)),
        "override_diff": comparison(views, overriders[0], skill) if overriders else None,
        **_shadowing(views, skill, winner, losers),
        **_variants(views, skill, others),
    }


def _other_variants(views: Views, skill: Skill) -> list[Skill]:
    """Lists all of them on the primary copy's page, so that each can be reached, and a few elsewhere."""
    main = views.snapshot.primary(skill)
    others = (variant for variant in views.equivalents[main] if variant is not skill)
    return list(islice(others, None if skill is main else MOST_COPIES))


def _shadowing(views: Views, skill: Skill, winner: Skill | None, losers: list[Skill]) -> Context:
    """Says which skill wins over this one, and which lose to it. Its own variants count as neither."""
    snapshot = views.snapshot
    main = snapshot.primary(skill)
    overrides = [other for other in losers if snapshot.primary(other) is not main]
    shown_winner, diff = None, None
    if winner and snapshot.primary(winner) is not main:
        shown_winner, diff = views.skill(winner), comparison(views, winner, skill)
    elif overrides:
        diff = comparison(views, skill, overrides[0])
    return {
        "winner": shown_winner,
        "winning_rule": winning_rule(winner, skill) if winner else "",
        "overrides": list(map(views.skill, overrides[:3])),
        "overrides_more": len(overrides) > 3,
        "conflict": name_conflict(views, winner or skill) if winner or losers else None,
        "conflict_diff": diff,
    }


def _variants(views: Views, skill: Skill, others: list[Skill]) -> Context:
    snapshot = views.snapshot
    main = snapshot.primary(skill)
    is_variant = bool(snapshot.precedence[skill.id].variant_of)
    shipped = views.outcomes.shipped_copy(main)
    return {
        "variant_of": views.skill(main) if is_variant else None,
        "variant_diff": comparison(views, main, skill) if is_variant else None,
        "shipped": views.skill(shipped) if shipped.plugins and not skill.plugins else None,
        "equivalents": [
            (views.skill(each), snapshot.are_identical(skill, each), bool(each.plugins)) for each in others
        ],
        "equivalent_count": len(views.equivalents[main]) - 1,
    }
