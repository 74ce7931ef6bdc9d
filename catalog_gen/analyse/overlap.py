"""Finds skills that compete for the same requests."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from catalog_gen.analyse.boilerplate import repeated
from catalog_gen.analyse.candidates import Candidate, active_elsewhere, local_candidate, published_candidate
from catalog_gen.analyse.clashes import can_meet, competing, rows_can_meet
from catalog_gen.memo import Memo
from catalog_gen.model.index import SkillEntry
from catalog_gen.model.skills import Skill
from catalog_gen.model.snapshot import Inspected, Overlap
from catalog_gen.model.texts import DerivedTrigger
from catalog_gen.parse.language.prose import plain
from catalog_gen.parse.language.wording import Wording, summary, wording_of
from catalog_gen.parse.language.words import WORD, is_unspaced, terms

# Chance resemblances multiply with the size of the catalog, so the bar rises from the first value to the second.
_LEAST_SIMILARITY = (0.4, 0.6)
_LEAST_SHARED_TERMS = 3
_MOST_PHRASES = 5

# These bound the work for each skill, whatever the size of the catalog.
_KEY_TERMS = 10  # A skill is looked up by its rarest terms only...
_CROWD = 30  # ...and never by one that more skills than this are looked up by.
_NEIGHBOURS = 5

# Even in a catalog of two, the words that both share must count for something.
_IMAGINED_SKILLS = 20
_CLAUSE_END = re.compile(r"[,;:()\"“”，。；：、（）—]|[.!?](?: |$)| - ")
_NAME_PARTS = re.compile(r"[-_ ]")


class Seen(NamedTuple):
    """What an agent sees of a skill when it chooses one. The body is loaded only afterwards."""

    name: str
    summary: str
    triggers: tuple[str, ...]


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    score: float  # Cosine similarity, up to 1.
    shared: tuple[str, ...]


def overlaps_among(snapshot: Inspected, memo: Memo) -> tuple[Overlap, ...]:
    found: dict[frozenset[Skill], Overlap] = {}  # A skill and all its variants count once.
    for first, second, shared in _similar(snapshot, memo):
        if rows_can_meet(snapshot, first, second):
            found.setdefault(frozenset(map(snapshot.primary, (first, second))), Overlap(first.id, second.id, shared))
    return tuple(found.values())


def overlaps_in_collections(snapshot: Inspected, memo: Memo) -> dict[str, tuple[Overlap, ...]]:
    """A collection's skills all load together. Each also stands for the copies that are worded as it is."""
    similar = list(_similar(snapshot, memo)) if snapshot.collections else []
    overlaps = {}
    for name, collection in snapshot.collections.items():
        worded = [(like, skill) for skill in snapshot.each(collection.skills) for like in (snapshot.row(skill), skill)]
        members = {(like.name, like.facts.description): skill.id for like, skill in worded}
        found: dict[frozenset[str], Overlap] = {}
        for first, second, shared in similar:
            one, other = (members.get((skill.name, skill.facts.description)) for skill in (first, second))
            if one and other and one != other:
                found.setdefault(frozenset((one, other)), Overlap(one, other, shared))
        overlaps[name] = tuple(found.values())
    return overlaps


def overlaps_elsewhere(snapshot: Inspected) -> Iterator[tuple[Skill, Candidate, tuple[str, ...]]]:
    """Yields each local skill that overlaps a skill of another repository, with the phrases that they share."""
    if not snapshot.elsewhere:
        return
    skills = list(filter(snapshot.has_row, _originals(snapshot)))
    every = [local_candidate(snapshot, skill) for skill in skills]
    every += map(published_candidate, active_elsewhere(snapshot))
    seen = [seen_of(each.wording) for each in every]
    in_plugins = {at: each.subject for at, each in enumerate(every) if each.tier == "plugin"}
    dismissed = set(map(frozenset, snapshot.settings.dismissed_overlaps))
    for pair in (*_namesakes(in_plugins, seen, Memo()), *similar_pairs(seen)):
        if pair.first < len(skills) <= pair.second:
            skill, other = skills[pair.first], every[pair.second]
            if can_meet(skill, other) and not name_pairs(skill, other.subject) & dismissed:
                yield skill, other, pair.shared


def _originals(snapshot: Inspected) -> list[Skill]:
    return [skill for skill in competing(snapshot) if not snapshot.is_traced(skill)]


def name_pairs(first: Skill, second: Skill | SkillEntry) -> set[frozenset[str]]:
    return {frozenset((a, b)) for a in (first.name, first.qualified_name) for b in (second.name, second.qualified_name)}


def _similar(snapshot: Inspected, memo: Memo) -> Iterator[tuple[Skill, Skill, tuple[str, ...]]]:
    dismissed = set(map(frozenset, snapshot.settings.dismissed_overlaps))
    skills = _originals(snapshot)
    seen = tuple(memo(_seen_of, skill, snapshot.derived_triggers[skill.id]) for skill in skills)
    in_plugins = {at: skill for at, skill in enumerate(skills) if skill.tier == "plugin" and snapshot.has_row(skill)}
    for pair in (*_namesakes(in_plugins, seen, memo), *memo(similar_pairs, seen)):
        first, second = skills[pair.first], skills[pair.second]
        if not name_pairs(first, second) & dismissed:
            yield first, second, pair.shared


def _namesakes(skills: Mapping[int, Skill | SkillEntry], seen: Sequence[Seen], memo: Memo) -> Iterator[Pair]:
    """Two plugins' skills of one name both load, each under its prefix. Each is compared with the first few."""
    earlier: defaultdict[str, list[int]] = defaultdict(list)
    for second, skill in skills.items():
        for first in earlier[skill.name][:_NEIGHBOURS]:
            score, shared = memo(_likeness, *(_prefixed(skills[at], seen[at]) for at in (first, second)))
            if score >= _LEAST_SIMILARITY[0] and skills[first].qualified_name != skill.qualified_name:
                yield Pair(first, second, score, shared)
                break
        earlier[skill.name].append(second)


def _prefixed(skill: Skill | SkillEntry, seen: Seen) -> Seen:
    return seen._replace(name=skill.qualified_name.replace(":", "-"))


def _likeness(first: Seen, second: Seen) -> tuple[float, tuple[str, ...]]:
    texts = ["; ".join((each.summary, *each.triggers)) for each in (first, second)]
    one, other = _vectors(dict(enumerate(texts))).values()
    score = _cosine(one, other)
    if score < 1 and _are_editions(first.name, second.name, one, other):
        return 0, ()
    return score, _shared_phrases(texts[0], texts[1], one)


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    return round(math.fsum(one[stem] * other[stem] for stem in one.keys() & other.keys()), 2)


def _seen_of(skill: Skill, derived_triggers: tuple[DerivedTrigger, ...]) -> Seen:
    return seen_of(wording_of(skill, derived_triggers))


def seen_of(wording: Wording) -> Seen:
    return Seen(wording.name, plain(summary(wording)), wording.triggers)


def similar_pairs(skills: Sequence[Seen]) -> list[Pair]:
    """Returns pairs of positions, the most similar first. Of several copies of a skill, the first stands for all."""
    texts = _own_texts(skills)
    vectors = _vectors(texts)
    low, high = _LEAST_SIMILARITY
    least = min(high, max(low, 0.3 + math.log10(len(texts) or 1) / 12))

    found = []
    for first, second in sorted(set(_candidates(vectors))):
        one, other = vectors[first], vectors[second]
        common = one.keys() & other.keys()
        score = _cosine(one, other)
        if score < least or len(common) < min(_LEAST_SHARED_TERMS, max(len(one), len(other))):
            continue
        if skills[first].name == skills[second].name:
            continue
        if score < 1 and _are_editions(skills[first].name, skills[second].name, one, other):
            continue
        found.append(Pair(first, second, score, _shared_phrases(texts[first], texts[second], one)))
    return sorted(found, key=lambda overlap: -overlap.score)


def _own_texts(skills: Sequence[Seen]) -> dict[int, str]:
    """Returns each skill's summary and triggers without boilerplate, by its position."""
    positions: dict[Seen, int] = {}
    for position, skill in enumerate(skills):
        positions.setdefault(skill, position)
    sentences = {
        position: [part.rstrip(".") for part in key.summary.split(". ")] for key, position in positions.items()
    }
    common = repeated((skills[position].name, sentence) for position, own in sentences.items() for sentence in own)
    return {
        position: "; ".join([*(part for part in own if part not in common), *skills[position].triggers])
        for position, own in sentences.items()
    }


def _vectors(texts: dict[int, str]) -> dict[int, dict[str, float]]:
    """Returns a unit TF-IDF vector for each text."""
    counts = {position: Counter(terms(text)) for position, text in texts.items()}
    spread = Counter(chain.from_iterable(counts.values()))
    rarity = {stem: math.log((len(texts) + _IMAGINED_SKILLS) / users) for stem, users in spread.items()}
    vectors = {}
    for position, count in counts.items():
        vector = {stem: rarity[stem] * math.sqrt(times) for stem, times in count.items()}
        length = math.hypot(*vector.values())
        vectors[position] = {stem: weight / length for stem, weight in vector.items()}
    return vectors


def _candidates(vectors: dict[int, dict[str, float]]) -> Iterator[tuple[int, int]]:
    """Pairs each skill with the few that share most of its key terms."""
    spread = Counter(chain.from_iterable(vectors.values()))
    keys = {}
    for position, vector in vectors.items():
        shared = (stem for stem in vector if spread[stem] > 1)
        keys[position] = sorted(shared, key=vector.__getitem__, reverse=True)[:_KEY_TERMS]
    users: defaultdict[str, list[int]] = defaultdict(list)
    for position, stems in keys.items():
        for stem in stems:
            users[stem].append(position)
    for position, stems in keys.items():
        votes = Counter(chain.from_iterable(users[stem] for stem in stems if len(users[stem]) <= _CROWD))
        del votes[position]
        for neighbour, count in votes.most_common(_NEIGHBOURS):
            if count >= min(2, len(stems)):
                yield min(position, neighbour), max(position, neighbour)


def _are_editions(name: str, other_name: str, vector: dict[str, float], other: dict[str, float]) -> bool:
    """Returns whether the names mark members of one family, like `queue-sdk-java` and `queue-sdk-go`.

    Their descriptions are alike by design, and a request names the one that it wants.
    """
    parts, other_parts = _NAME_PARTS.split(name), _NAME_PARTS.split(other_name)
    own, others = set(terms(name)), set(terms(other_name))
    marks, other_marks = own - others - other.keys(), others - own - vector.keys()
    if not marks or not other_marks:
        return False
    if parts[0] == other_parts[0] and len(set(parts) & set(other_parts)) > 1:
        return True
    # With less of the name in common, the descriptions must confirm that the differing words matter.
    confirmed = bool(marks & vector.keys()) + bool(other_marks & other.keys())
    differing = sum(part != other_part for part, other_part in zip_longest(parts, other_parts))
    return not set(parts).isdisjoint(other_parts) and confirmed >= (1 if differing == 1 else 2)


def _shared_phrases(text: str, other: str, weights: dict[str, float]) -> tuple[str, ...]:
    """Returns the weightiest runs of words in one text whose terms also follow one another in the other."""
    other_terms = terms(other)
    known, links = set(other_terms), set(pairwise(other_terms))
    runs: dict[tuple[str, ...], str] = {}
    for clause in _CLAUSE_END.split(text):
        run: list[str] = []
        start = 0
        for begin, end, stem in _located_terms(clause):
            if run and (run[-1], stem) not in links:
                run = []
            if stem in known:
                if run:
                    # The longer run replaces its own beginning.
                    runs.pop(tuple(run), None)
                else:
                    start = begin
                run.append(stem)
                runs.setdefault(tuple(run), clause[start:end])
    phrases: list[str] = []
    covered: set[str] = set()
    for stems in sorted(runs, key=lambda stems: -sum(weights.get(stem, 0) for stem in stems)):
        if not covered.issuperset(stems):
            covered.update(stems)
            phrases.append(runs[stems])
    return tuple(phrases[:_MOST_PHRASES])


def _located_terms(text: str) -> Iterator[tuple[int, int, str]]:
    for word in WORD.finditer(text):
        spans = [word.span()]
        if is_unspaced(word[0]) and len(word[0]) > 2:
            spans = [(at, at + 2) for at in range(word.start(), word.end() - 1)]
        for start, end in spans:
            for stem in terms(text[start:end]):
                yield start, end, stem
