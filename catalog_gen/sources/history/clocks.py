"""Corrects commit times by the commits around them. A build asks no clock, so that its output stays the same."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

_FIRST_GIT_RELEASE = 1_112_832_000  # April 2005
_FIRST_SKILLS = 1_735_689_600  # January 2025
_LONGEST_PAUSE = 5 * 365 * 24 * 60 * 60
_FEW_COMMITS = 3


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
    latest = latest_credible(corrected)
    return [min(time, latest) for time in corrected]


def latest_credible(times: Iterable[int]) -> int:
    """Returns the latest time, apart from a few that are years after all the others.

    No later commit can contradict those, so only the gap tells. A repository that is older than skills may really
    have lain idle for years before it got one.
    """
    last = sorted(set(times))[-_FEW_COMMITS - 1 :]
    for earlier, later in pairwise(last):
        if earlier >= _FIRST_SKILLS and later - earlier > _LONGEST_PAUSE:
            return earlier
    return max(last, default=0)


def _were_ahead(corrected: Sequence[int], first: int, times: Sequence[int], at: int) -> bool:
    """The commits from `first` on are dated after the one at `at`. Either they are ahead, or it is behind."""
    time, latest = times[at], corrected[-1]
    if time < _FIRST_GIT_RELEASE or (at + 1 < len(times) and times[at + 1] >= latest):
        return False
    as_many_on = at + len(corrected) - first - 1
    are_outvoted = as_many_on < len(times) and times[as_many_on] < latest
    stand_apart = first > 0 and corrected[first] - time > latest - corrected[first]
    return are_outvoted or stand_apart
