"""Scores the documents that have a request's words, by BM25F. `ranking.js` must give the same points."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from catalog_gen.query.search.reading import Reading
from catalog_gen.query.search.tuning import TUNING as T
from catalog_gen.query.search.word_index import Occurrences, Searchable


@dataclass
class Tally:
    """Collects the evidence for one document."""

    points: int = 0
    level: int = 0  # A higher level wins, whatever the points.
    priority: int = 0
    trigger: str | None = None
    is_firm: bool = False  # It has more than a passing mention of some word.
    hits: int = 0
    words: set[str] = field(default_factory=set)
    against: set[str] = field(default_factory=set)

    def lift(self, level: int) -> None:
        self.level = max(self.level, level)

    def add(self, typed: set[str], worth: int, weight: int, request_length: int) -> None:
        self.points += worth * weight
        if weight > 0:
            self.hits += 1
            self.words |= typed
        else:
            self.against |= typed
        # Passing mentions make a match only when they cover most of the request.
        if weight >= T.firm_weight or 2 * self.hits > request_length:
            self.is_firm = True


Tallies = defaultdict[int, Tally]


def score(sequence: Sequence[Reading], index: Searchable, is_short: bool) -> tuple[Tallies, int]:
    """Scores the documents, and also returns the score of a strong match.

    That is a match with the request's rarest words in its name.
    """
    entries = index.entries(stem for reading in sequence for stem in reading.stems)
    keys = [reading.stems[0] if reading.stems else reading.typed for reading in sequence]
    by_key = defaultdict(list)
    for key, reading in zip(keys, sequence, strict=True):
        by_key[key].append(reading)

    tallies: Tallies = defaultdict(Tally)
    rarities, worths = {}, []
    for key, readings in by_key.items():
        reading, typed = readings[0], {each.typed for each in readings}
        entry = entries[key] if reading.stems else Occurrences()
        weights, rarity = _weigh(entry, index.size)
        _favour_whole_names(weights, {reading.used, key}, index)
        if is_short and reading.is_known:
            places = _places(entry, typed)
            _discount_other_forms(weights, {position for position, _ in places})
            if len(sequence) == 1:
                _lift_rare_word(tallies, weights, _skills_with_word(places, index.size))
        for stem in reading.stems[1:]:
            _add_completion(weights, _weigh(entries[stem], index.size)[0])
        if 1 < len(by_key) <= T.one_sentence and reading.used in T.general_verbs:
            rarity = _share(rarity, T.general_verb)

        worth = _worth(rarity, len(readings))
        for position, weight in weights.items():
            tallies[position].add(typed, worth, weight, len(by_key))
        rarities[key] = rarity
        worths.append(worth)

    _add_pairs(tallies, keys, entries, rarities)
    rarest = sorted(worths, reverse=True)[: 2 * T.short_request]
    return tallies, max(sum(rarest) * T.strong_weight, 1)


def _favour_whole_names(weights: dict[int, int], spellings: set[str], index: Searchable) -> None:
    """A word that is a skill's whole name says more than one that is part of a name."""
    named = {position for word in spellings for position in index.named(word, False).get(word, ())}
    for position in named:
        if weights.get(position, 0) > 0:
            weights[position] += T.whole_name_weight


def _places(entry: Occurrences, typed: set[str]) -> list[tuple[int, int]]:
    """Returns the positions and parts that have the word as it was typed."""
    postings = (posting for word in typed for posting in entry.forms.get(word, ()))
    return [divmod(posting // T.amounts, T.parts) for posting in postings]


def _lift_rare_word(tallies: Tallies, weights: dict[int, int], skills: set[int]) -> None:
    if len(skills) <= T.few:
        for position in skills:
            if weights[position] > 0:
                tallies[position].lift(T.rare_word)


def _add_pairs(tallies: Tallies, keys: list[str], entries: Mapping[str, Occurrences], rarities: dict[str, int]) -> None:
    """Rewards words that follow each other as they do in the request."""
    for (first, second), count in Counter(pairwise(keys)).items():
        if first in entries:
            worth = _worth(min(rarities[first], rarities[second]), count)
            for position in entries[first].before.get(second, ()):
                tallies[position].points += worth * T.pair_weight


def _worth(rarity: int, times: int) -> int:
    return rarity * (T.repeated if times > 1 else T.once)


def _discount_other_forms(weights: dict[int, int], with_typed_form: set[int]) -> None:
    for position, weight in weights.items():
        if weight >= 0 and position not in with_typed_form:
            weights[position] = _share(weight, T.other_form)


def _skills_with_word(places: list[tuple[int, int]], size: int) -> set[int]:
    """Bundled files count only if no skill has the word in its own text."""
    in_skills = [(position, part) for position, part in places if position < size]
    in_own_text = {position for position, part in in_skills if part != T.file}
    return in_own_text or {position for position, _ in in_skills}


def _add_completion(weights: dict[int, int], of_longer_word: dict[int, int]) -> None:
    for position, weight in of_longer_word.items():
        if weight > 0:
            weights[position] = max(weights.get(position, 0), _share(weight, T.completion))


def _weigh(entry: Occurrences, size: int) -> tuple[dict[int, int], int]:
    """Returns how strongly a stem points to each document, and how rare it is."""
    heads: Counter[int] = Counter()
    openings: Counter[int] = Counter()
    weights: dict[int, int] = {}
    for postings in entry.forms.values():
        for posting in postings:
            place, amount = divmod(posting, T.amounts)
            position, part = divmod(place, T.parts)
            if part == T.head:
                heads[position] += amount
            elif part == T.opening:
                openings[position] += amount
            else:
                weights[position] = max(weights.get(position, 0), amount if part == T.rest else T.file_weight)
    having_it = heads.keys() | openings.keys()
    for position in having_it:
        amount = heads[position] + min(openings[position], T.most_opening)
        weights[position] = T.full_weight * amount // (amount + T.unit)

    scale = min(size, T.body_scale)
    in_heads = sum(position < size for position in heads)
    in_bodies = sum(position < size for position in having_it) * scale / max(size, 1)
    rarity = math.ceil(T.rarity_unit * (_idf(in_heads, size) + _idf(in_bodies, scale)) / 2)
    return weights | dict(entry.against), rarity


def _idf(count: float, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _share(weight: int, percent: int) -> int:
    return max(1, weight * percent // 100)
