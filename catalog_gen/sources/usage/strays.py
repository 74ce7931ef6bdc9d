"""Finds the dates that lie far from the rest of the counts, as a mistyped year or a wrong clock leaves them."""

from collections import Counter
from collections.abc import Iterable

from catalog_gen.model.usage import RECENT_DAYS, Count

_MONTH = 31
_NEARLY_A_YEAR = 300
_DECADE = 3650
_FEW_DAYS = 3


def stray_days(counts: Iterable[Count]) -> set[int]:
    """A build has no clock to ask, so the run with the most days is taken to be right."""
    uses = Counter[int]()
    for each in counts:
        uses[each.day] += each.amount
    runs = _runs(sorted(uses))
    if not runs:
        return set()
    main = max(runs, key=lambda run: (len(run), sum(uses[day] for day in run)))
    at, strays = runs.index(main), set[int]()
    first, last = main[0], main[-1]
    for run in reversed(runs[:at]):
        if _is_far(run, first - run[-1]):
            strays.update(run)
        else:
            first = run[0]
    for run in runs[at + 1 :]:
        # Less will do here, since a later date would push all the rest out of the last 30 days.
        is_slight = len(run) <= _FEW_DAYS and len(run) * _FEW_DAYS <= len(main)
        if is_slight or _is_far(run, run[0] - last):
            strays.update(run)
        else:
            last = run[-1]
    return strays


def _runs(days: list[int]) -> list[list[int]]:
    """Splits the days wherever more than a month passes."""
    runs: list[list[int]] = []
    for day in days:
        if not runs or day - runs[-1][-1] > _MONTH:
            runs.append([])
        runs[-1].append(day)
    return runs


def _is_far(run: list[int], gap: int) -> bool:
    """A long run after a long gap is collecting that was taken up again."""
    return gap > (_NEARLY_A_YEAR if len(run) < RECENT_DAYS else _DECADE)
