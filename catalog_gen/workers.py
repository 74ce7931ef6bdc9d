"""The one way to work in parallel: forked children, which share all that this process has worked out."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

from catalog_gen.errors import CatalogError

T = TypeVar("T")
# Each child costs memory, and more than this many wait for the disk.
_MOST_CHILDREN = 8
_jobs: Sequence[Callable[[], Any]] = ()  # Set only in a child.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """A fork is unsafe on macOS, and beside other threads, such as those of `serve`."""
    is_alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and is_alone


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    """Cuts work into pieces that are each worth a job."""
    return [items[at : at + size] for at in range(0, len(items), size)]


@contextmanager
def in_parallel(jobs: Sequence[Callable[[], T]], is_worth_it: bool) -> Iterator[Iterator[T]]:
    """Starts the jobs, and yields their results in order. Without children, each job runs when its result is asked for.

    A job must give its whole effect in its result or on disk, since a child's memory is lost.
    """
    if not (jobs and is_worth_it and cores() > 1 and can_fork()):
        yield (job() for job in jobs)
        return
    children = min(len(jobs), cores(), _MOST_CHILDREN)
    pool = ProcessPoolExecutor(children, multiprocessing.get_context("fork"), _set_up, (jobs,))
    try:
        yield _checked(pool.map(_run, range(len(jobs))))
    finally:
        pool.shutdown(cancel_futures=True)


def _checked(results: Iterator[T]) -> Iterator[T]:
    try:
        yield from results
    except BrokenProcessPool:
        raise CatalogError("A process of the build was killed, perhaps for lack of memory. Build again.") from None


def _run(number: int) -> Any:
    return _jobs[number]()


def _set_up(jobs: Sequence[Callable[[], Any]]) -> None:
    global _jobs
    _jobs = jobs
    gc.freeze()  # The collector would write to every inherited object, and so copy the parent's memory.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Otherwise the children of a killed build would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
