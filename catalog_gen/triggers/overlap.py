"""Finds differently named skills that compete for the same requests."""

from collections.abc import Sequence
from dataclasses import dataclass

from .ranking import Document


@dataclass(frozen=True)
class Overlap:
    first: int
    second: int
    score: float
    shared: tuple[str, ...]


def overlaps(documents: Sequence[Document]) -> list[Overlap]:
    return []
