"""Estimates which skill a request would fire."""

from collections.abc import Sequence
from dataclasses import dataclass

from .derive import Cue
from .words import terms


@dataclass(frozen=True)
class Document:
    name: str
    description: str
    when_to_use: str
    triggers: tuple[str, ...]
    cues: tuple[Cue, ...]
    tags: tuple[str, ...]
    body: str
    priority: int


@dataclass(frozen=True)
class Match:
    position: int
    score: float
    words: tuple[str, ...]
    against: tuple[str, ...]
    trigger: str | None


def rank(request: str, documents: Sequence[Document], limit: int) -> list[Match]:
    wanted = set(terms(request))
    hits = [sorted(wanted.intersection(terms(f"{d.name} {d.description}"))) for d in documents]
    matches = [Match(i, float(len(hit)), tuple(hit), (), None) for i, hit in enumerate(hits) if hit]
    return sorted(matches, key=lambda match: -match.score)[:limit]


def browser_index(documents: Sequence[Document]) -> dict[str, object]:
    return {}
