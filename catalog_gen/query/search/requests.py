"""Which skill an example request would reach, by what an agent sees when it chooses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from catalog_gen.analyse.candidates import Candidate, local_candidate
from catalog_gen.analyse.clashes import can_meet
from catalog_gen.model.snapshot import Compared
from catalog_gen.parse.language.terms import read_terms
from catalog_gen.parse.language.words import WordCounter
from catalog_gen.query.search.ranking import Match, rank
from catalog_gen.query.search.rows import SearchRows
from catalog_gen.query.search.word_index import Indexed, Occurrences, WordIndex

_MOST_SKILLS_PER_WORD = 100  # A commoner word is ignored, which bounds the work for a request.


def documents_of(candidates: Iterable[Candidate]) -> list[Indexed]:
    counter = WordCounter()
    return [
        Indexed(
            read_terms(each.wording, counter),
            (each.name, each.subject.qualified_name),
            each.wording.triggers,
            each.wording.priority,
        )
        for each in candidates
    ]


def offered_here(snapshot: Compared) -> list[Candidate]:
    return [
        local_candidate(snapshot, skill)
        for skill in SearchRows(snapshot).active().values()
        if not skill.facts.user_only
    ]


class _ManyRequests(WordIndex):
    """This index answers without going through every skill, so it completes and corrects nothing."""

    def __init__(self, skills: Sequence[Indexed]) -> None:
        super().__init__(skills)
        self.by_prefix, self.by_length, self.names_by_length = {}, {}, {}
        self._entries = {
            stem: entry if sum(map(len, entry.forms.values())) <= _MOST_SKILLS_PER_WORD else Occurrences()
            for stem, entry in super().entries().items()
        }

    def stem(self, word: str) -> str | None:
        return self.stems.get(word)

    def named(self, text: str, or_longer: bool) -> dict[str, list[int]]:
        return {text: self.names[text]} if text in self.names else {}

    def entries(self, wanted: Iterable[str] | None = None) -> dict[str, Occurrences]:
        return self._entries


@dataclass(frozen=True)
class _LoadedTogether:
    """Contains the positions of a skill and of those that can load beside it."""

    candidates: Sequence[Candidate]
    owner: Candidate

    def __contains__(self, position: object) -> bool:
        assert isinstance(position, int)
        other = self.candidates[position]
        return other.subject is self.owner.subject or can_meet(self.owner, other)


class RequestRanker:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._candidates = candidates
        self._positions = {each: position for position, each in enumerate(candidates)}

    @cached_property
    def _index(self) -> WordIndex:
        return _ManyRequests(documents_of(self._candidates))

    def first(self, request: str, owner: Candidate) -> tuple[Candidate, Match] | tuple[None, None]:
        """Returns the best match among the skills that can load beside the request's owner."""
        best = self.ranking(request, owner, 1)
        return best[0] if best else (None, None)

    def ranking(self, request: str, owner: Candidate, limit: int) -> list[tuple[Candidate, Match]]:
        matches, _ = rank(request, self._index, limit, _LoadedTogether(self._candidates, owner))
        return [(self._candidates[match.position], match) for match in matches]

    def match(self, request: str, candidate: Candidate | None) -> Match | None:
        matches = rank(request, self._index, 1, {self._positions[candidate]})[0] if candidate else []
        return matches[0] if matches else None
