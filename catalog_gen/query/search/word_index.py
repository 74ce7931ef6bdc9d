"""Merges the skills' counted words into one index. `match` asks it directly; the browser gets it in shards."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Protocol

from msgspec import Struct

from catalog_gen.parse.language.terms import Terms
from catalog_gen.parse.language.words import is_unspaced, stems, words
from catalog_gen.query.search.declared import filed_under
from catalog_gen.query.search.tuning import TUNING as T

# These weigh an occurrence in the name, description, triggers and tags, and body triggers, which make up the head.
_HEAD_WORTH = (2.5, 1.0, 1.0, 0.5)
_OPENING_WORTH = 0.25
_LENGTH_DISCOUNT = 0.5
_REST_WEIGHT = 16  # This is the most. One mention in the opening weighs about 60.
_LONG_REST = 20_000  # This many characters halve the weight, since a long text has most words somewhere.
_EXCLUSION_WEIGHT = 220  # A one-word exclusion cancels about one word of the description.
_SHORT_WORD = 5  # So many words are one letter from a short one that it is corrected only to a word of a name.


class Indexed(Struct, frozen=True):
    terms: Terms
    names: tuple[str, ...]
    triggers: tuple[str, ...] = ()
    priority: int = 0
    is_shadowed: bool = False
    former_names: tuple[str, ...] = ()


class Occurrences(Struct, omit_defaults=True):
    """Records where one stem occurs."""

    forms: dict[str, list[int]] = {}  # It maps each form of the word to its postings.
    before: dict[str, list[int]] = {}  # It maps the next stem to the positions that have the pair.
    against: list[tuple[int, int]] = []  # Each position comes with a negative weight.


def prefix_of(word: str) -> str:
    return word[: 1 if is_unspaced(word) else T.prefix]


def name_key(name: str) -> str:
    """Runs a name's words together, so that case and punctuation do not count."""
    return "".join(words(name))


def _with_stems(found: list[str]) -> dict[str, str]:
    return dict(zip(found, stems(found), strict=True))


class Searchable(Protocol):
    """Ranking needs this of an index, which is a `WordIndex` or its published shards."""

    size: int
    shadowed: list[int]

    @property
    def in_heads(self) -> Container[str]: ...
    @property
    def by_prefix(self) -> Mapping[str, list[str]]: ...
    @property
    def by_length(self) -> Mapping[int, list[str]]: ...
    @property
    def names_by_length(self) -> Mapping[int, list[str]]: ...
    @property
    def renamed(self) -> Mapping[str, list[tuple[int, str]]]: ...
    @property
    def triggers(self) -> Mapping[str, list[tuple[int, int, int, str]]]: ...
    def stem(self, word: str) -> str | None: ...
    def named(self, text: str, or_longer: bool) -> Mapping[str, list[int]]: ...
    def entries(self, wanted: Iterable[str]) -> dict[str, Occurrences]: ...


class WordIndex:
    def __init__(self, skills: Sequence[Indexed], others: Sequence[Indexed] = ()) -> None:
        """Only skills have a say in what is rare or long, so a site's pages do not change their order."""
        self.size, self.documents = len(skills), [*skills, *others]
        self.shadowed = [position for position, skill in enumerate(skills) if skill.is_shadowed]
        fields = zip(*(skill.terms.lengths for skill in skills), strict=True)
        self._averages = [sum(field) / max(1, len(field) - field.count(0)) or 1.0 for field in fields] or [1.0] * 6

    @cached_property
    def in_heads(self) -> Counter[str]:
        return Counter(chain.from_iterable(chain.from_iterable(each.terms.head for each in self.documents)))

    @cached_property
    def _words(self) -> set[str]:
        found = set(self.in_heads)
        for terms in (each.terms for each in self.documents):
            found.update(" ".join([*terms.opening.values(), *terms.rest.values(), *terms.files.values()]).split())
        return found

    def _in_order(self, found: Iterable[str]) -> list[str]:
        """Sorts words by how many heads have them, and then by length."""
        return sorted(sorted(sorted(found), key=len), key=self.in_heads.__getitem__, reverse=True)

    @cached_property
    def _ordered(self) -> list[str]:
        return self._in_order(self._words)

    def stem(self, word: str) -> str | None:
        """Returns a word's stem, or None for a word that no document has."""
        return stems([word])[0] if word in self._words else None

    @cached_property
    def stems(self) -> dict[str, str]:
        """Maps every word to its stem."""
        return _with_stems(self._ordered)

    @cached_property
    def by_prefix(self) -> dict[str, list[str]]:
        grouped = defaultdict(list)
        for word in self._ordered:
            grouped[prefix_of(word)].append(word)
        return dict(grouped)

    @cached_property
    def by_length(self) -> dict[int, list[str]]:
        """Groups the words that a typo may be corrected to."""
        in_names = {word for each in self.documents for word in each.terms.head[0]}
        grouped = defaultdict(list)
        for word in self._in_order(self.in_heads):
            if (len(word) > _SHORT_WORD or word in in_names) and word.isalpha():
                grouped[len(word)].append(word)
        return dict(grouped)

    @cached_property
    def names(self) -> dict[str, list[int]]:
        """Maps the key of each name to the positions that have it."""
        grouped = defaultdict(list)
        for position, document in enumerate(self.documents):
            for name in filter(None, dict.fromkeys(map(name_key, document.names))):
                grouped[name].append(position)
        return dict(grouped)

    @cached_property
    def names_by_length(self) -> dict[int, list[str]]:
        """Groups the skills' names by the length of their keys."""
        grouped = defaultdict(list)
        for name in dict.fromkeys(name for skill in self.documents[: self.size] for name in skill.names):
            grouped[len(name_key(name))].append(name)
        return dict(grouped)

    @cached_property
    def renamed(self) -> dict[str, list[tuple[int, str]]]:
        """Maps the key of each former name to the skill's position and its current name."""
        grouped = defaultdict(list)
        for position, document in enumerate(self.documents):
            for key in sorted(set(map(name_key, document.former_names)) - {"", *map(name_key, document.names)}):
                grouped[key].append((position, document.names[0]))
        return dict(grouped)

    def named(self, text: str, or_longer: bool) -> dict[str, list[int]]:
        if or_longer:
            return {name: at for name, at in self.names.items() if name.startswith(text)}
        return {text: self.names[text]} if text in self.names else {}

    @cached_property
    def triggers(self) -> dict[str, list[tuple[int, int, int, str]]]:
        """Maps each word of a trigger to the skill's position, the trigger's number, its priority and its text."""
        grouped = defaultdict(list)
        for position, document in enumerate(self.documents):
            for number, trigger in enumerate(document.triggers):
                grouped[filed_under(trigger)].append((position, number, document.priority, trigger))
        return dict(grouped)

    def entries(self, wanted: Iterable[str] | None = None) -> dict[str, Occurrences]:
        """Returns the occurrences of every stem or, far faster, of the few that are `wanted`."""
        entries = {stem: Occurrences() for stem in (self.stems.values() if wanted is None else wanted)}
        if wanted is None:
            stem_of = self.stems
        else:
            initials = {stem[0] for stem in entries}  # A stem keeps its word's first letter.
            stem_of = _with_stems(sorted(word for word in self._words if word[0] in initials))
        postings: dict[str, list[int]] = {word: [] for word, stem in stem_of.items() if stem in entries}
        kept = set(postings)
        for position, document in enumerate(self.documents):
            for part, amount, group in self._groups(document.terms):
                posting = (position * T.parts + part) * T.amounts + min(amount, T.amounts - 1)
                lists = map(postings.__getitem__, group if wanted is None else kept.intersection(group))
                deque(map(list.append, lists, repeat(posting)), 0)  # A loop would take three times as long.
            for first, second in document.terms.pairs:
                if first in entries:
                    entries[first].before.setdefault(second, []).append(position)
            for stem, length in document.terms.excluded.items():
                if stem in entries:  # One word of a long exclusion is weak evidence that the exclusion applies.
                    entries[stem].against.append((position, -math.ceil(_EXCLUSION_WEIGHT / math.sqrt(1 + length))))
        for word, found in postings.items():
            entries[stem_of[word]].forms[word] = found
        return entries

    def _groups(self, terms: Terms) -> Iterator[tuple[int, int, list[str]]]:
        """Yields a document's words, with the part that they are in and their amount."""
        worths = [
            T.unit * worth / (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * length / average)
            for worth, length, average in zip(
                (*_HEAD_WORTH, _OPENING_WORTH), terms.lengths, self._averages, strict=False
            )
        ]
        head: defaultdict[str, float] = defaultdict(float)
        for counts, worth in zip(terms.head, worths, strict=False):
            for word, count in counts.items():
                head[word] += count * worth
        by_amount = defaultdict(list)
        for word, amount in head.items():
            by_amount[round(amount) or 1].append(word)
        for amount, group in by_amount.items():
            yield T.head, amount, group
        for count, text in terms.opening.items():
            yield T.opening, round(count * worths[-1]) or 1, text.split()
        most = _REST_WEIGHT / (1 + terms.lengths[-1] / _LONG_REST)
        for count, text in terms.rest.items():
            yield T.rest, T.file_weight + math.ceil(most * count / (count + 2)), text.split()
        for number, text in terms.files.items():
            yield T.file, number, text.split()
