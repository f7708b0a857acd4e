"""Timing calls and commands, and printing rows of Markdown."""

import multiprocessing
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Timed(NamedTuple):
    """`megabytes` is by how much the peak memory grew, or for a command that of its largest process."""

    seconds: float
    result: Any = None
    megabytes: float = 0.0


def best_of(call: Callable[[], Any], seconds: float = 0.5) -> Timed:
    """The quickest of as many calls as fit into so many seconds."""
    times: list[float] = []
    while sum(times) < seconds and len(times) < 50:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return Timed(min(times), result)


def apart(call: Callable[[], Any], limit: float) -> Timed | None:
    """Time a call in a forked process. None if it fails or passes the limit."""
    ours, theirs = multiprocessing.Pipe()

    def work() -> None:
        before = psutil.Process().memory_info().rss
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        try:
            timed = best_of(call)
        except Exception:
            return theirs.send(None)
        theirs.send(timed._replace(megabytes=_peak("self") - before / 1e6))

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    timed = ours.recv() if ours.poll(limit) else None
    process.kill()
    process.join()
    return timed


def command(*words: Any, cwd: Any = None, check: bool = True, repeats: int = 1) -> Timed:
    """Time a program of this environment, and watch the memory of its processes."""
    arguments = [Path(sys.executable).with_name(words[0]), *map(str, words[1:])]
    runs, peaks = [], [0.0]

    def watch(process: subprocess.Popen[bytes], ended: threading.Event) -> None:
        while not ended.wait(0.25):
            with suppress(psutil.Error, OSError, StopIteration):
                peaks.extend(map(_peak, [process.pid, *(c.pid for c in psutil.Process(process.pid).children(True))]))

    for _ in range(repeats):
        start, ended = time.perf_counter(), threading.Event()
        process = subprocess.Popen(arguments, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        threading.Thread(target=watch, args=(process, ended)).start()
        status = process.wait()
        runs.append(time.perf_counter() - start)
        ended.set()
        if check and status:
            raise RuntimeError(f"{arguments} failed")
    return Timed(min(runs), None, max(peaks))


def _peak(process: int | str) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return int(next(line for line in lines if line.startswith("VmHWM")).split()[1]) * 1024 / 1e6


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: Any) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
