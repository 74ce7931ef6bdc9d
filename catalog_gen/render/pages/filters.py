"""What a report can be narrowed by."""

from msgspec import Struct


class Filter(Struct, frozen=True):
    name: str  # in the URL too
    choices: list[tuple[str, str]]  # each value, and its label
