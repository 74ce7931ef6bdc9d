"""Estimates which skill a request would fire. `site_templates/assets/ranking.js` must give the same answers."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .declared import exactness, spelling
from .document import Document
from .weights import FULL_WEIGHT, RARITY_UNIT, Entry, pairs, weigh
from .words import STEM_STEPS, STOP_WORDS, WORD, is_unspaced, terms

__all__ = ["Document", "Match", "browser_index", "rank"]

_LONGEST_REQUEST = 10_000
_ONCE, _REPEATED = 5, 7  # A word that the request repeats is more likely its subject.
_POINTS_PER_SCORE = FULL_WEIGHT * RARITY_UNIT * _ONCE
_FIRM_WEIGHT = 10  # A word in the description reaches this; one passing mention in the body does not.
_WEIGHT_RANGE = 2 * (FULL_WEIGHT + 1)


@dataclass(frozen=True)
class Match:
    position: int  # Index into the documents.
    score: float
    words: tuple[str, ...]  # The request's own words that matched.
    against: tuple[str, ...]  # The request's words that hit a "Not for".
    trigger: str | None  # The declared trigger that matched exactly.


def rank(request: str, documents: Sequence[Document], limit: int) -> list[Match]:
    """The skills that match a request, best first."""
    request = request[:_LONGEST_REQUEST]
    sequence = terms(request)
    repeats = Counter(sequence)
    entries = weigh(documents, sequence) if sequence else {}
    points = _points(sequence, entries)
    exact = _exact_triggers(request, repeats, documents)

    order = sorted(exact, key=lambda at: (-exact[at][0], documents[at].priority, -points.get(at, 0), at))
    order += sorted(points.keys() - exact.keys(), key=lambda at: (-points[at], at))
    matches: list[Match] = []
    # An exact trigger outranks any score, so it takes on the best score below it.
    floor = 1
    scores = {}
    for position in reversed(order):
        floor = scores[position] = max(floor, points.get(position, 0))
    for position in order[: max(0, limit)]:
        weights = {stem: entries[stem].weights.get(position, 0) for stem in repeats if stem in entries}
        matches.append(
            Match(
                position,
                -(-scores[position] * 100 // _POINTS_PER_SCORE) / 100,
                _as_typed(request, {stem for stem, weight in weights.items() if weight > 0}),
                _as_typed(request, {stem for stem, weight in weights.items() if weight < 0}),
                exact[position][1] if position in exact else None,
            )
        )
    return matches


def browser_index(documents: Sequence[Document]) -> dict[str, object]:
    """Everything that `ranking.js` needs, ready for JSON."""
    return {
        "stopWords": sorted(STOP_WORDS),
        "stemSteps": [[list(rule) for rule in step] for step in STEM_STEPS],
        "triggers": [
            [position, document.priority, list(document.triggers)]
            for position, document in enumerate(documents)
            if document.triggers
        ],
        "entries": {key: _packed(entry) for key, entry in sorted(weigh(documents).items())},
    }


def _packed(entry: Entry) -> list[int]:
    """The rarity, then one number for each skill that holds its distance from the previous skill and its weight."""
    numbers, previous = [entry.rarity], 0
    for position, weight in entry.weights.items():
        numbers.append((position - previous) * _WEIGHT_RANGE + weight % _WEIGHT_RANGE)
        previous = position
    return numbers


def _points(sequence: Sequence[str], entries: dict[str, Entry]) -> dict[int, int]:
    """The points of each skill that really matches."""
    points: Counter[int] = Counter()
    hits: Counter[int] = Counter()
    firm: set[int] = set()
    for key, repeats in Counter([*sequence, *pairs(sequence)]).items():
        if entry := entries.get(key):
            worth = entry.rarity * (_REPEATED if repeats > 1 else _ONCE)
            for position, weight in entry.weights.items():
                points[position] += worth * weight
                hits[position] += weight > 0
                if weight >= _FIRM_WEIGHT:
                    firm.add(position)
    # Passing mentions make a match only when they cover most of the request.
    size = len(set(sequence))
    return {at: total for at, total in points.items() if total > 0 and (at in firm or 2 * hits[at] > size)}


def _exact_triggers(request: str, stems: Collection[str], documents: Sequence[Document]) -> dict[int, tuple[int, str]]:
    """The exactness and text of the best trigger of each skill that has an exact one."""
    spelled = spelling(request)
    best: dict[int, tuple[int, str]] = {}
    for position, document in enumerate(documents):
        for trigger in document.triggers:
            level = exactness(spelling(trigger), spelled, stems)
            if level > best.get(position, (0, ""))[0]:
                best[position] = (level, trigger)
    return best


def _as_typed(request: str, stems: set[str]) -> tuple[str, ...]:
    """The request's words that have these stems, spelled as in the request."""
    found: dict[str, str] = {}
    for word in WORD.findall(unicodedata.normalize("NFKC", request)) if stems else ():
        if is_unspaced(word) and len(word) > 2:
            # Overlapping character pairs read better joined up again.
            kept = (
                letter if word[max(0, at - 1) : at + 1] in stems or word[at : at + 2] in stems else " "
                for at, letter in enumerate(word)
            )
            found.update((run, run) for run in "".join(kept).split())
        elif not stems.isdisjoint(terms(word)):
            found.setdefault(word.lower(), word)
    return tuple(found.values())
