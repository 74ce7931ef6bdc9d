"""Weighs how strongly each term points to each skill: BM25F, rounded to integers so that JavaScript agrees exactly."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from .document import Document, pitch
from .words import term, terms, words

FULL_WEIGHT = 31
RARITY_UNIT = 100

# The worth of one occurrence in each field: name, description, triggers and tags, cues from the body, body.
_FIELD_WORTH = (2.5, 1.0, 1.0, 0.5, 0.25)
_LENGTH_DISCOUNT = 0.5
_SATURATION = 1.2
_PAIR_WEIGHT = 6
_BODY_READ = 5000  # Characters. Reading more costs time and index size and ranks little better.

# Lowercases ASCII and turns its punctuation into spaces, several times faster than a regex can split.
_SPACED = bytes(
    ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else code if code > 127 or code in b"+#" else 32
    for code in range(256)
)


@dataclass(frozen=True)
class Entry:
    """What a term, or a pair of neighbouring terms, says about the catalog."""

    rarity: int
    weights: dict[int, int]  # By position. Negative where the term is in the skill's "Not for" list only.


def pairs(sequence: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(sequence)]


class _Vocabulary(dict[bytes, tuple[str, ...]]):
    """Remembers the wanted terms in each chunk of text, so that no word is looked at twice."""

    def __init__(self, wanted: Collection[str] | None) -> None:
        self.wanted = wanted
        self.starts = tuple({stem[:-1].encode() or stem.encode() for stem in wanted or ()})

    def __missing__(self, chunk: bytes) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        # Stemming changes no letter but a stem's last, so most words can be ruled out without it.
        if self.wanted is None or chunk.startswith(self.starts) or not chunk.isalnum():
            stems = filter(None, map(term, words(chunk.decode())))
            found = tuple(stems if self.wanted is None else filter(self.wanted.__contains__, stems))
        self[chunk] = found
        return found

    def read(self, text: str) -> Iterator[str]:
        chunks = text.encode(errors="replace").translate(_SPACED).split()
        return chain.from_iterable(filter(None, map(self.__getitem__, chunks)))


def weigh(documents: Sequence[Document], request: Sequence[str] | None = None) -> dict[str, Entry]:
    """An entry for every term and pair in the catalog or, far faster, only for those among a request's terms."""
    vocabulary = _Vocabulary(None if request is None else frozenset(request))
    wanted_pairs = None if request is None else frozenset(pairwise(request))
    fields = [_fields(document) for document in documents]
    averages = [sum(map(len, column)) / max(1, sum(map(bool, column))) for column in zip(*fields, strict=True)]
    weights: defaultdict[str, dict[int, int]] = defaultdict(dict)
    advertised: Counter[str] = Counter()

    for position, (document, texts) in enumerate(zip(documents, fields, strict=True)):
        counts: dict[str, float] = {}
        *head, body = (
            (text, worth / (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * len(text) / (average or 1)))
            for text, worth, average in zip(texts, _FIELD_WORTH, averages, strict=True)
        )
        for text, worth in head:
            for stem in vocabulary.read(text) if text else ():
                counts[stem] = counts.get(stem, 0.0) + worth
        claimed = set(counts)
        advertised.update(claimed)
        text, worth = body
        for stem in vocabulary.read(text):
            counts[stem] = counts.get(stem, 0.0) + worth
        for stem, count in counts.items():
            weights[stem][position] = round(FULL_WEIGHT * count / (count + _SATURATION)) or 1

        for cue in document.cues:
            if cue.kind == "exclusion":
                # One word of a long exclusion is weak evidence that the exclusion applies.
                penalty = -math.ceil(FULL_WEIGHT / math.sqrt(1 + len(words(cue.text))))
                for stem in vocabulary.read(cue.text):
                    if stem not in claimed:
                        weights[stem][position] = min(penalty, weights[stem].get(position, 0))

        if wanted_pairs is None or (len(claimed) > 1 and any(map(claimed.issuperset, wanted_pairs))):
            for first, second in _trigger_pairs(document):
                if first != second and {first, second} <= claimed:
                    weights[f"{first} {second}"][position] = _PAIR_WEIGHT

    total = len(documents)
    entries = {}
    for key, found in weights.items():
        # Bodies mention nearly everything, so a term's rarity is judged half by descriptions alone.
        rarity = _rarity(len(found), total) + _rarity(len(found) if " " in key else advertised[key], total)
        entries[key] = Entry(math.ceil(RARITY_UNIT * rarity / 2), found)
    return entries


def _fields(document: Document) -> tuple[str, ...]:
    return (
        document.name,
        pitch(document),
        " ".join(document.triggers + document.tags),
        " ".join([cue.text for cue in document.cues if cue.origin == "body" and cue.kind != "exclusion"]),
        document.body[:_BODY_READ],
    )


def _trigger_pairs(document: Document) -> Iterator[tuple[str, str]]:
    cues = (cue.text for cue in document.cues if cue.kind == "phrase" or (cue.kind == "condition" and cue.origin != "body"))
    for text in (document.name, *document.triggers, *cues):
        yield from pairwise(terms(text))


def _rarity(count: int, total: int) -> float:
    return math.log(1 + (total - count + 0.5) / (count + 0.5))
