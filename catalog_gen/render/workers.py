"""Other processes, for work that is worth starting them."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import TypeVar

from catalog_gen.collector import collect_rarely

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pool_of(workers: int) -> Executor | None:
    """None where processes cannot help."""
    if workers and cores() > 1:
        # Spawned on every system: forking is unsafe beside the threads of `serve`.
        with suppress(OSError, NotImplementedError):
            context = multiprocessing.get_context("spawn")
            return ProcessPoolExecutor(min(workers, cores(), 32), context, _set_up)
    return None


@contextmanager
def meanwhile(work: Callable[[], T], is_long: bool) -> Iterator[Callable[[], T]]:
    """Does long work in another process while the block runs. Yields a function that gives the result."""
    if not (pool := pool_of(int(is_long))):
        yield work
        return

    def result() -> T:
        try:
            return running.result()
        except BrokenProcessPool:
            return work()

    with pool:
        running = pool.submit(work)
        yield result


def _set_up() -> None:
    collect_rarely()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Otherwise the workers of a killed build would wait for work for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
