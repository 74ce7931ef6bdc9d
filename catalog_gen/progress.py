"""Progress on stderr: a bar in a terminal, plain lines elsewhere."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

T = TypeVar("T")


def info(sentence: str) -> None:
    print(sentence, file=sys.stderr, flush=True)


def warn(sentence: str) -> None:
    """Prints a warning about this run on this machine. It is not a finding, and no part of the output."""
    info(f"Warning: {sentence}")


def track(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    if sys.stderr.isatty():
        with click.progressbar(items, total, label, file=sys.stderr) as bar:
            yield from bar
        return
    info(label)
    step = max(total // 4, 1000)
    for done, item in enumerate(items, 1):
        yield item
        if done % step == 0 and total - done > step // 2:
            info(f"{label}: {done / total:.0%}")
