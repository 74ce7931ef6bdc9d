"""Reuses the results of calls whose inputs have not changed since the last build."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._now: dict[tuple[Hashable, ...], Any] = {}
        self._before: dict[tuple[Hashable, ...], Any] = {}

    def __call__(self, work: Callable[..., T], *inputs: Hashable) -> T:
        key = work, *inputs
        if (result := self._now.get(key)) is None:
            if (result := self._before.pop(key, None)) is None:
                result = work(*inputs)
            self._now[key] = result
        return result

    def next_round(self) -> None:
        """Drops what the last round did not use."""
        self._now, self._before = {}, self._now
