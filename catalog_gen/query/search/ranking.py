"""Ranks skills for a search or a request, by BM25F. `site_templates/assets/ranking.js` must give the same answers."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from catalog_gen.parse.language.words import DOTNET, WORD, is_meaningful, is_number, is_unspaced, words
from catalog_gen.query.search.declared import exactness, spelling
from catalog_gen.query.search.reading import Reading, misspelt_names, read_word
from catalog_gen.query.search.tuning import TUNING as T
from catalog_gen.query.search.word_index import Occurrences, Searchable, name_key


class Correction(NamedTuple):
    typed: str
    used: str
    is_renamed: bool = False  # What was typed is a former name, and was searched for too.


@dataclass(frozen=True)
class Match:
    position: int  # Index into the documents.
    score: float
    strength: float  # From 0 to 1, whatever else matched.
    words: tuple[str, ...]  # The request's own words that matched, as corrected.
    against: tuple[str, ...]  # The request's words that hit a "Not for".
    trigger: str | None  # The declared trigger that matched exactly.


@dataclass
class _Tally:
    points: int = 0
    level: int = 0  # goes before the points
    priority: int = 0
    trigger: str | None = None
    is_firm: bool = False
    hits: int = 0
    words: set[str] = field(default_factory=set)
    against: set[str] = field(default_factory=set)


def rank(
    request: str, index: Searchable, limit: int, among: Container[int] | None = None, typing: bool = False
) -> tuple[list[Match], list[Correction]]:
    """The matches, best first, and what was read as something else."""
    request = request[: T.longest_request]
    meant, said = _other_names(request, index, among)
    if said and not said[0].is_renamed:
        request, typing = said[0].used, False
    every = words(request)
    sequence = list(filter(is_meaningful, every))
    is_short = len(set(sequence)) <= T.short_request
    if not is_short:
        sequence = [word for word in sequence if not is_number(word)]
    unfinished = every[-1] if typing and every and not request[-1].isspace() else None
    for is_lenient in (True,) if is_short else (False, True):
        readings = {word: read_word(word, index, is_lenient, word == unfinished) for word in dict.fromkeys(sequence)}
        tallies, ideal = _score([readings[word] for word in sequence], index, is_short)
        _lift_names(tallies, every, readings, index, unfinished is not None)
        for position in meant:
            tallies[position].level = max(tallies[position].level, T.other_name)
        _lift_triggers(tallies, request, readings.keys(), index)
        found = {at: each for at, each in tallies.items() if among is None or at in among}
        if found := {at: each for at, each in found.items() if each.level or (each.points > 0 and each.is_firm)}:
            break

    for position in found.keys() & index.shadowed:
        found[position].points = found[position].points * T.shadowed // 100

    def place(at: int) -> tuple[int, ...]:
        """What is not a skill follows the skills, unless it was named."""
        each = found[at]
        return each.level != T.name, at >= index.size, -each.level, each.priority, -each.points, at

    order = sorted(found, key=place)
    # A level outranks any score, so it takes on the best score below it.
    scores, best = {}, 1
    for position in reversed(order):
        best = max(best, found[position].points)
        scores[position] = math.ceil(best * 100 / (T.full_weight * T.rarity_unit * T.once)) / 100
        best = 1 if position >= index.size and found[position].level != T.name else best
    corrections = {each.typed: each.used for each in readings.values() if found and each.typed != each.used}
    matches = [
        Match(
            position,
            scores[position],
            1 if (each := found[position]).level > T.trigger else min(100, max(1, 100 * each.points // ideal)) / 100,
            _as_typed(request, each.words, corrections),
            _as_typed(request, each.against, corrections),
            each.trigger,
        )
        for position in order[: max(0, limit)]
    ]
    return matches, [*said, *(Correction(typed, used) for typed, used in corrections.items())]


def _other_names(request: str, index: Searchable, among: Container[int] | None) -> tuple[list[int], list[Correction]]:
    """The skills that the request names by a former name or with a typo, and what to say of that."""
    typed = request.strip(" ")
    renamed = [(at, name) for at, name in index.renamed.get(name_key(request), ()) if among is None or at in among]
    if renamed:
        names = dict.fromkeys(name for _, name in renamed)
        return [at for at, _ in renamed], [Correction(typed, name, True) for name in names]
    near = [
        (at, name)
        for name in misspelt_names(request, index)
        for at in index.named(name_key(name), False).get(name_key(name), ())
        if at < index.size and (among is None or at in among)
    ]
    return [at for at, _ in near], [Correction(typed, name) for _, name in near[:1]]


def _score(sequence: Sequence[Reading], index: Searchable, is_short: bool) -> tuple[defaultdict[int, _Tally], int]:
    """Also gives the points of a strong match: one with the request's rarest words in its name."""
    entries = index.entries(stem for reading in sequence for stem in reading.stems)
    keys = [reading.stems[0] if reading.stems else reading.typed for reading in sequence]
    alike = defaultdict(list)
    for key, reading in zip(keys, sequence, strict=True):
        alike[key].append(reading)
    tallies: defaultdict[int, _Tally] = defaultdict(_Tally)
    rarities, worths = {}, []
    for key, readings in alike.items():
        reading, typed = readings[0], {each.typed for each in readings}
        entry = entries[key] if reading.stems else Occurrences()
        weights, rarities[key] = _weigh(entry, index.size)
        if is_short and reading.is_known:
            places = [divmod(each // T.amounts, T.parts) for word in typed for each in entry.forms.get(word, ())]
            _discount_other_forms(weights, {position for position, _ in places})
            skills = _skills_with_word(places, index.size)
            if len(sequence) == 1 and len(skills) <= T.few:
                tallies.update({at: _Tally(level=T.rare_word) for at in skills if weights[at] > 0})
        for stem in reading.stems[1:]:
            _add_completion(weights, _weigh(entries[stem], index.size)[0])
        worth = _worth(rarities[key], len(readings))
        worths.append(worth)
        for position, weight in weights.items():
            tally = tallies[position]
            tally.points += worth * weight
            tally.hits += weight > 0
            # Passing mentions make a match only when they cover most of the request.
            tally.is_firm |= weight >= T.firm_weight or 2 * tally.hits > len(alike)
            (tally.words if weight > 0 else tally.against).update(typed)
    for (first, second), count in Counter(pairwise(keys)).items():
        if first in entries:
            worth = _worth(min(rarities[first], rarities[second]), count)
            for position in entries[first].before.get(second, ()):
                tallies[position].points += worth * T.pair_weight
    rarest = sorted(worths, reverse=True)[: 2 * T.short_request]
    return tallies, max(sum(rarest) * T.strong_weight, 1)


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
    """How strongly a stem points to each document, and how much it tells skills apart."""
    amounts: defaultdict[int, int] = defaultdict(int)
    weights: dict[int, int] = {}
    in_heads = set()
    for postings in entry.forms.values():
        for posting in postings:
            place, amount = divmod(posting, T.amounts)
            position, part = divmod(place, T.parts)
            if part < T.rest:
                amounts[position] += amount
            else:
                weights[position] = max(weights.get(position, 0), amount if part == T.rest else T.file_weight)
            if part == T.head and position < size:
                in_heads.add(position)
    weights |= {position: T.full_weight * amount // (amount + T.unit) for position, amount in amounts.items()}
    scale = min(size, T.body_scale)
    in_bodies = sum(position < size for position in amounts) * scale / max(size, 1)
    rarity = math.ceil(T.rarity_unit * (_idf(len(in_heads), size) + _idf(in_bodies, scale)) / 2)
    return weights | dict(entry.against), rarity


def _idf(count: float, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))


def _share(weight: int, percent: int) -> int:
    return max(1, weight * percent // 100)


def _lift_names(
    tallies: defaultdict[int, _Tally], every: list[str], readings: dict[str, Reading], index: Searchable, typing: bool
) -> None:
    """Puts first the names that the request is, or starts."""
    as_typed = "".join(every)
    corrected = "".join(readings[word].used if word in readings else word for word in every)
    # "go" and "java" are words in their own right, and do not mean "google" or "javascript".
    is_start = len(every) > 1 or (as_typed not in index.in_heads and (typing or not index.stem(as_typed)))
    for text in filter(None, {as_typed, corrected}):
        for name, positions in index.named(text, is_start).items():
            for position in positions:
                tallies[position].level = max(tallies[position].level, T.name if name == text else T.name_start)


def _lift_triggers(tallies: defaultdict[int, _Tally], request: str, own: Collection[str], index: Searchable) -> None:
    spelled = spelling(request)
    for position, _, priority, trigger in sorted(each for word in ("", *own) for each in index.triggers.get(word, ())):
        if exact := exactness(spelling(trigger), spelled, own):
            tally = tallies[position]
            if T.trigger + exact > tally.level:
                tally.level, tally.priority, tally.trigger = T.trigger + exact, priority, trigger
            tally.trigger = tally.trigger or trigger


def _as_typed(request: str, folded: Iterable[str], corrections: dict[str, str]) -> tuple[str, ...]:
    """These words of the request, spelled as they are there unless they were corrected."""
    found: dict[str, str] = {}
    wanted = set(folded)
    for word in WORD.findall(unicodedata.normalize("NFKC", DOTNET.sub(" dotnet", request))) if wanted else ():
        if is_unspaced(word) and len(word) > 2:
            # Overlapping character pairs read better joined up again.
            kept = (
                letter if word[max(0, at - 1) : at + 1] in wanted or word[at : at + 2] in wanted else " "
                for at, letter in enumerate(word)
            )
            found.update((run, run) for run in "".join(kept).split())
        elif not wanted.isdisjoint(words(word)):
            shown = corrections.get(words(word)[0], word)
            found.setdefault(shown.lower(), ".NET" if word == "dotnet" and word not in request else shown)
    return tuple(found.values())
