"""Runs a command, and says what it cost."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import click
import psutil

_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    memory: float  # the peak of all its processes together, in bytes
    size: float  # of the site, in bytes


def environment(scratch: Path) -> dict[str, str]:
    """A home and a cache of its own, and the programs installed beside this Python."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    own = {"HOME": str(scratch / "home"), "CATALOG_GEN_CACHE": str(scratch / "cache"), "PATH": path}
    # An installed program has its bytecode, so a checkout must be allowed to write it.
    return os.environ | own | {"NO_MKDOCS_2_WARNING": "1", "PYTHONDONTWRITEBYTECODE": ""}


def measure(command: Sequence[str], folder: Path) -> Cost:
    """Runs in `folder`, and takes `folder/site` for the site."""
    os.sync()  # or this run would pay for what the last one wrote
    peaks, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as output:
        cpu, started = _children_cpu(), time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment(folder), stdout=output, stderr=output)
        sampler = threading.Thread(target=_sample_memory, args=(process.pid, peaks, ended))
        sampler.start()
        status = process.wait()
        wall = time.perf_counter() - started
        ended.set()
        sampler.join()
        if status:
            output.seek(0)
            raise click.ClickException(f"`{' '.join(command)}` failed:\n{output.read().decode()[-2000:]}")
    size = sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file())
    return Cost(wall, _children_cpu() - cpu, max(peaks), size)


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*map(astuple, costs), strict=True)))


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory(process: psutil.Process) -> int:
    """On Linux, a page that processes share is divided among them, so it counts once."""
    return int(process.memory_full_info().pss if sys.platform == "linux" else process.memory_info().rss)


def _sample_memory(pid: int, peaks: list[int], ended: threading.Event) -> None:
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            peaks.append(sum(map(_memory, (process, *process.children(recursive=True)))))
