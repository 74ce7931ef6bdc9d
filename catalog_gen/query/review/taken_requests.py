"""The example requests that a change sends to the wrong skill."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog_gen.analyse.candidates import Candidate, active_elsewhere, published_candidate
from catalog_gen.model import rules
from catalog_gen.model.findings import Finding
from catalog_gen.model.index import RequestEntry
from catalog_gen.model.review import Comparison
from catalog_gen.model.skills import Skill
from catalog_gen.parse.language.requests import examples_in, is_evals_file
from catalog_gen.query.review.pairing import Pairing
from catalog_gen.query.search.ranking import Match
from catalog_gen.query.search.requests import RequestRanker, offered_here
from catalog_gen.text import count, series, shorten

_MARGIN = 1.2  # A new winner needs this many times the former one's score.
_IF_LOST = "Put those words back, or move the request to the other skill's `evals/`."
_IF_UNWANTED = "Narrow the description, or say there what the skill is not for."


class _Move(NamedTuple):
    request: str
    gained: tuple[str, ...]  # These words lead to the winner now.
    lost: tuple[str, ...]  # These words no longer lead to the former winner.


def unread_requests(comparison: Comparison) -> Iterator[str]:
    """Yields a sentence on each file of requests that the change leaves unreadable."""
    before, after = comparison.before, comparison.after
    for skill in after.listed:
        bundle, old = after.bundles[skill.id], before.bundles.get(skill.id)
        if not old or old.digest != bundle.digest:
            known = examples_in(old).unread if old else ()
            yield from (f"In `{skill.name}`, {each}" for each in examples_in(bundle).unread if each not in known)


def taken_requests(comparison: Comparison) -> Iterator[Finding]:
    """Yields one finding for each pair of skills. A request that never reached its skill is not reported."""
    after = comparison.after
    has_evals = any(is_evals_file(file) for bundle in after.bundles.values() for file in bundle.files)
    if not has_evals and not any(entry.requests for entry in after.elsewhere):
        return
    sides = _Sides(comparison)
    if sides.is_same:
        return
    moves = defaultdict(list)
    for owner in sides.was:
        subject = owner.subject
        requests = examples_in(after.bundles[subject.id]).requests if isinstance(subject, Skill) else subject.requests
        for request in requests:
            if found := sides.move(request, owner):
                moves[owner, found[0]].append(found[1])
    for (owner, winner), own in moves.items():
        yield from _finding(owner, winner, own, sides.is_reworded(winner))


class _Sides:
    def __init__(self, comparison: Comparison) -> None:
        before, after = offered_here(comparison.before), offered_here(comparison.after)
        elsewhere = [published_candidate(e) for e in active_elsewhere(comparison.after) if not e.manual_only]
        self._then, self._now = RequestRanker([*before, *elsewhere]), RequestRanker([*after, *elsewhere])
        paired, by_id = Pairing(comparison).skills, {each.subject.id: each for each in after}
        self._becomes = {each: each for each in elsewhere}
        for old in before:
            if (new := paired.get(old.subject.id)) and new.id in by_id:
                self._becomes[old] = by_id[new.id]
        self.was = {new: old for old, new in self._becomes.items()}
        self.is_same = len(before) == len(after) and not any(map(self.is_reworded, after))

    def is_reworded(self, candidate: Candidate) -> bool:
        return candidate not in self.was or self.was[candidate].wording != candidate.wording

    def move(self, request: RequestEntry, owner: Candidate) -> tuple[Candidate, _Move] | None:
        """Returns the skill that wrongly wins the request, if the change caused that."""
        text = request.text
        winner, match = self._now.first(text, owner)
        if not winner or not match or (winner is owner) == request.should_trigger:
            return None
        former, former_match = self._then.first(text, self.was[owner])
        if (former is self.was[owner]) != request.should_trigger:
            return None
        loser = self._becomes.get(former) if former else None
        # Any edit shifts what is rare a little, which is nobody's doing.
        if not self.is_reworded(winner) and loser and not self.is_reworded(loser):
            return None
        loser_match = self._now.match(text, loser)
        if loser_match and not match.trigger and match.score < _MARGIN * loser_match.score:
            return None
        gained = _only(match, self._then.match(text, self.was.get(winner))) if self.is_reworded(winner) else ()
        lost = _only(former_match, loser_match) if loser and self.is_reworded(loser) else ()
        if match.trigger and self.is_reworded(winner):
            gained = (match.trigger,)
        return winner, _Move(text, gained if gained or lost else match.words, lost)


def _only(match: Match | None, other: Match | None) -> tuple[str, ...]:
    return tuple(word for word in match.words if not other or word not in other.words) if match else ()


def _quoted(texts: Sequence[str]) -> str:
    return series((f"“{text}”" for text in texts), 6)


def _finding(owner: Candidate, winner: Candidate, moves: Sequence[_Move], is_winners: bool) -> Iterator[Finding]:
    """Reports on the skill that was edited, and quotes the request that the most words moved."""
    move = max(moves, key=lambda move: len(move.gained) + len(move.lost))
    number = count(len(moves), "example request")
    if winner is owner:
        blamed, remedy, loser = owner, _IF_UNWANTED, "The former winner"
        message = f"It now wins {number} that it must not"
    elif is_winners:
        blamed, remedy, loser = winner, "", "That skill"
        message = f"It takes {number} from {owner.label}"
    else:
        blamed, remedy, loser = owner, _IF_LOST if move.lost else "", "It"
        message = f"It loses {number} to {winner.label}"
    message += f"{', such as' if len(moves) > 1 else ':'} “{shorten(move.request, 160)}”."
    if move.gained:
        message += f" {'It' if blamed is winner else 'That skill'} wins by {_quoted(move.gained)}."
    if move.lost:
        message += f" {loser} no longer matches {_quoted(move.lost)}."
    if isinstance(skill := blamed.subject, Skill):
        yield rules.REQUEST_TAKEN.on(skill, message, skill.document.span_of("description"), remedy)
