"""What a skill's page says of the other skills of its name, besides its traced copies."""

from itertools import islice

from catalog_gen.analyse.precedence import winning_rule
from catalog_gen.model.skills import Skill
from catalog_gen.render.pages.comparison import MOST_COPIES, comparison, contest, hidden, is_copy_and_original
from catalog_gen.render.pages.views import Context, Views


def namesakes_of(views: Views, skill: Skill) -> Context:
    snapshot, precedence = views.snapshot, views.snapshot.precedence[skill.id]
    winner, lead = snapshot.skills.get(snapshot.shadowed_by(skill)), snapshot.lead(skill)
    winner = None if winner and is_copy_and_original(snapshot, winner, skill) else winner
    losers, overriders = (
        [other for other in snapshot.each(ids) if not is_copy_and_original(snapshot, skill, other)]
        for ids in (precedence.overrides, precedence.overridden_in)
    )
    overrides = [other for other in losers if snapshot.lead(other) is not lead]
    forms, shipped = views.equivalents[lead], views.outcomes.shipped_copy(lead)
    # The lead's page has room for all, so that each can be reached.
    others = list(islice((form for form in forms if form is not skill), None if skill is lead else MOST_COPIES))
    is_shadowed = winner is not None and snapshot.lead(winner) is not lead
    pair = None
    if winner and is_shadowed:
        pair = winner, skill
    elif overrides:
        pair = skill, overrides[0]
    is_contested = bool(winner or losers)
    is_hidden = hidden(views, skill)
    return {
        "hidden_by": is_hidden,
        "has_namesakes": bool(is_contested or is_hidden or overriders or others),
        "winner": views.skill(winner) if winner and is_shadowed else None,
        "winning_rule": winning_rule(winner, skill) if winner else "",
        "overrides": list(map(views.skill, overrides[:3])),
        "overrides_more": len(overrides) > 3,
        "overridden_in": list(map(views.skill, overriders)),
        "contest": contest(views, winner or skill) if is_contested else None,
        "contest_diff": comparison(views, *pair) if pair else None,
        "override_diff": comparison(views, overriders[0], skill) if overriders else None,
        "variant_of": views.skill(lead) if precedence.variant_of else None,
        "variant_diff": comparison(views, lead, skill) if precedence.variant_of else None,
        "shipped": views.skill(shipped) if shipped.plugins and not skill.plugins else None,
        "forms": [(views.skill(form), snapshot.are_identical(skill, form), bool(form.plugins)) for form in others],
        "form_count": len(forms) - 1,
    }
