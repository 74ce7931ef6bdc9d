"""Ranks skills for a search or a request. `site_templates/assets/ranking.js` must give the same answers."""

import math
import re
import sys
import unicodedata
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from catalog_gen.parse.language.words import DOTNET, WORD, is_meaningful, is_number, is_unspaced, words
from catalog_gen.query.search.declared import exactness, spelling
from catalog_gen.query.search.reading import Reading, compounds, is_joined, misspelt_names, read_word
from catalog_gen.query.search.scoring import Tallies, Tally, score
from catalog_gen.query.search.tuning import TUNING as T
from catalog_gen.query.search.word_index import Searchable, name_key

_EVERY_POSITION = range(sys.maxsize)
_COMMAND = re.compile(r"[/$]([^ /]+)(?: |$)")  # It is matched against a `spelling`.


class Correction(NamedTuple):
    typed: str
    used: str
    is_renamed: bool = False  # What was typed is a former name, and was searched for too.


@dataclass(frozen=True)
class Match:
    position: int  # It is an index into the documents.
    score: float
    strength: float  # It runs from 0 to 1, and does not depend on the other matches.
    words: tuple[str, ...]  # These words of the request matched, as corrected.
    against: tuple[str, ...]  # These words of the request hit a "Not for".
    trigger: str | None  # This declared trigger matched exactly.


class _Scored(NamedTuple):
    found: dict[int, Tally]
    ideal: int  # A strong match has this many points.
    corrections: dict[str, str]


def rank(
    request: str,
    index: Searchable,
    limit: int,
    among: Container[int] = _EVERY_POSITION,
    typing: bool = False,
    former_names: bool = True,
) -> tuple[list[Match], list[Correction]]:
    """Returns the matches, best first, and the corrections. Turn off `former_names` for an agent, which knows none."""
    request = request[: T.longest_request]
    typed = request.strip(" ")

    called = _called(request, index, among)
    renamed = _renamed(request, index, among) if former_names and not called else {}
    misspelt = {} if called or renamed else _misspelt(request, index, among)
    name_corrections = [Correction(typed, name, True) for name in dict.fromkeys(renamed.values())]
    if misspelt:
        request, typing = next(iter(misspelt.values())), False
        name_corrections.append(Correction(typed, request))

    found, ideal, corrections = _find(request, index, among, typing, [*called, *renamed, *misspelt])
    for position in called:
        found[position].lift(T.command)
    for position in misspelt:
        found[position].lift(T.other_name)
    if renamed and _former_name_wins(request, renamed, found, ideal, index.size):
        for position in renamed:
            found[position].lift(T.other_name)
    for position in found.keys() & index.shadowed:
        found[position].points = found[position].points * T.shadowed // 100

    order = _best_first(found, index.size)
    scores = _shown_scores(order, found, index.size)
    matches = []
    for position in order[: max(0, limit)]:
        tally = found[position]
        matched, against = _as_typed(request, tally.words, corrections), _as_typed(request, tally.against, corrections)
        matches.append(
            Match(position, scores[position], _strength(tally, ideal) / 100, matched, against, tally.trigger)
        )
    return matches, [*name_corrections, *(Correction(word, used) for word, used in corrections.items())]


def _skills_named(name: str, index: Searchable, among: Container[int]) -> list[int]:
    key = name_key(name)
    return [at for at in index.named(key, False).get(key, ()) if at < index.size and at in among]


def _called(request: str, index: Searchable, among: Container[int]) -> list[int]:
    """Returns the skills that the request calls as a command: `/name` or `$name`, with any arguments."""
    command = _COMMAND.match(spelling(request))
    return _skills_named(command[1], index, among) if command else []


def _renamed(request: str, index: Searchable, among: Container[int]) -> dict[int, str]:
    """Returns the skills whose former name the request is, with their current names."""
    return {at: name for at, name in index.renamed.get(name_key(request), ()) if at in among}


def _misspelt(request: str, index: Searchable, among: Container[int]) -> dict[int, str]:
    """Returns the skills whose name is one typo from the request, with that name."""
    found: dict[int, str] = {}
    for name in misspelt_names(request, index):
        for position in _skills_named(name, index, among):
            found.setdefault(position, name)
    return found


def _find(request: str, index: Searchable, among: Container[int], typing: bool, named: list[int]) -> _Scored:
    """Scores what matches, and the `named` skills even if they have none of the words."""
    every = words(request)
    sequence = list(filter(is_meaningful, every))
    is_short = len(set(sequence)) <= T.short_request
    if not is_short:
        sequence = [word for word in sequence if not is_number(word)]
    unfinished = every[-1] if typing and every and not request[-1].isspace() else None
    joined = compounds(every, index)

    # A task's words are completed and corrected only if nothing matches them as they are.
    for is_lenient in (True,) if is_short else (False, True):
        readings = {word: read_word(word, index, is_lenient, word == unfinished) for word in dict.fromkeys(sequence)}
        tallies, ideal = score([*(readings[word] for word in sequence), *joined], index, is_short)
        _lift_names(tallies, every, readings, index, unfinished is not None)
        _lift_triggers(tallies, request, readings.keys(), index)
        found = {at: tally for at, tally in tallies.items() if at in among and _is_match(tally)}
        found |= {at: tallies[at] for at in named}
        if found:
            corrections = {each.typed: each.used for each in readings.values() if each.typed != each.used}
            return _Scored(found, ideal, corrections)
    return _Scored({}, ideal, {})


def _is_match(tally: Tally) -> bool:
    return tally.level > 0 or (tally.points > 0 and tally.is_firm)


def _former_name_wins(request: str, renamed: Container[int], found: dict[int, Tally], ideal: int, size: int) -> bool:
    """Ordinary words mean themselves while some other skill fits them. Words joined as in a name mean the name."""
    if is_joined(request):
        return True
    others = (tally for at, tally in found.items() if at < size and at not in renamed)
    return all(_strength(tally, ideal) < T.fitting for tally in others)


def _strength(tally: Tally, ideal: int) -> int:
    """Returns a match's strength as a percentage."""
    if tally.level > T.trigger:
        return 100
    return min(100, max(1, 100 * tally.points // ideal))


def _best_first(found: dict[int, Tally], size: int) -> list[int]:
    """Sorts the matches. Other pages follow the skills, unless the request names them."""

    def place(at: int) -> tuple[int, ...]:
        tally = found[at]
        return tally.level < T.name, at >= size, -tally.level, tally.priority, -tally.points, at

    return sorted(found, key=place)


def _shown_scores(order: list[int], found: dict[int, Tally], size: int) -> dict[int, float]:
    """A level outranks any points, so a match takes on the best score below it."""
    scores, best = {}, 1
    for position in reversed(order):
        best = max(best, found[position].points)
        scores[position] = math.ceil(best * 100 / (T.full_weight * T.rarity_unit * T.once)) / 100
        if position >= size and found[position].level < T.name:
            best = 1  # A page's points do not raise the skills above it.
    return scores


def _lift_names(
    tallies: Tallies, every: list[str], readings: dict[str, Reading], index: Searchable, typing: bool
) -> None:
    """Puts first the names that the request is, or starts."""
    as_typed = "".join(every)
    corrected = "".join(readings[word].used if word in readings else word for word in every)
    # "go" and "java" are words in their own right, and do not mean "google" or "javascript".
    is_start = len(every) > 1 or (as_typed not in index.in_heads and (typing or not index.stem(as_typed)))
    for text in filter(None, {as_typed, corrected}):
        for name, positions in index.named(text, is_start).items():
            for position in positions:
                tallies[position].lift(T.name if name == text else T.name_start)


def _lift_triggers(tallies: Tallies, request: str, own: Collection[str], index: Searchable) -> None:
    spelled = spelling(request)
    for position, _, priority, trigger in sorted(each for word in ("", *own) for each in index.triggers.get(word, ())):
        if exact := exactness(spelling(trigger), spelled, own):
            tally = tallies[position]
            if T.trigger + exact > tally.level:
                tally.level, tally.priority, tally.trigger = T.trigger + exact, priority, trigger
            tally.trigger = tally.trigger or trigger


def _as_typed(request: str, folded: Iterable[str], corrections: dict[str, str]) -> tuple[str, ...]:
    """Spells the words as the request does, unless they were corrected."""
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
