"""A skill's example requests, each with the skill that it would reach."""

from typing import NamedTuple
from urllib.parse import urlencode

from catalog_gen.analyse.candidates import local_candidate
from catalog_gen.model.skills import Skill
from catalog_gen.parse.language.requests import MOST_REQUESTS, examples_in
from catalog_gen.render.pages.views import Context, SkillView, Views
from catalog_gen.text import shorten

_PLACES_SHOWN = 5


class RankedSkill(NamedTuple):
    skill: SkillView
    words: tuple[str, ...]  # These words of the request matched.
    is_own: bool


class RequestView(NamedTuple):
    text: str
    url: str
    should_trigger: bool
    ranking: list[RankedSkill]

    @property
    def misses(self) -> bool:
        """Whether the request goes where its author did not mean it to."""
        return self.should_trigger != bool(self.ranking and self.ranking[0].is_own)


def requests_of(views: Views, skill: Skill) -> Context:
    snapshot, examples = views.snapshot, examples_in(views.snapshot.bundles[skill.id])
    rows = []
    if examples.requests:
        own = snapshot.row(skill)
        winner = snapshot.skills[snapshot.shadowed_by(own) or own.id]  # It stands in for a shadowed copy.
        owner = local_candidate(snapshot, snapshot.row(winner))
        page = views.urls.href(views.urls.page("try"))
        for request in examples.requests:
            ranking = [
                RankedSkill(views.skill(snapshot.skills[each.subject.id]), match.words, each.subject.id == own.id)
                for each, match in views.ranker.ranking(request.text, owner, _PLACES_SHOWN)
            ]
            url = f"{page}?{urlencode({'request': request.text})}"
            rows.append(RequestView(shorten(request.text, 240), url, request.should_trigger, ranking))
    notes = list(examples.unread)
    if examples.left_out:
        notes.append(f"Only the first {MOST_REQUESTS} are read, which leaves out {examples.left_out:,}.")
    if rows and skill.facts.user_only:
        notes.append("It is manual only, so no request reaches it.")
    return {"requests": rows, "request_notes": notes}
