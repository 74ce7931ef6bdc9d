"""Corrects commit times by the commits around them. A build asks no clock, so that its output stays the same."""

from bisect import bisect_right
from collections.abc import Sequence

_FIRST_GIT_RELEASE = 1_112_832_000  # April 2005


def in_order(times: Sequence[int]) -> list[int]:
    """Puts the times of a line of commits in order, oldest first.

    A commit whose clock was wrong takes the time of a neighbour.
    """
    corrected: list[int] = []
    for at, time in enumerate(times):
        first = bisect_right(corrected, time)
        count = len(corrected) - first
        if count and _were_ahead(corrected, first, times, at):
            corrected[first:] = [time] * count
        corrected.append(max([time, *corrected[-1:]]))
    return corrected


def _were_ahead(corrected: Sequence[int], first: int, times: Sequence[int], at: int) -> bool:
    """The commits from `first` on are dated after the one at `at`. Either they are ahead, or it is behind."""
    time, latest = times[at], corrected[-1]
    if time < _FIRST_GIT_RELEASE or (at + 1 < len(times) and times[at + 1] >= latest):
        return False
    as_many_on = at + len(corrected) - first - 1
    are_outvoted = as_many_on < len(times) and times[as_many_on] < latest
    stand_apart = first > 0 and corrected[first] - time > latest - corrected[first]
    return are_outvoted or stand_apart
