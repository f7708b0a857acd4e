"""A process that does jobs one at a time, so that a crash or a timeout costs one cell and nothing else."""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from simbench.core import local_files
from simbench.core.plugin import Plugin
from simbench.engine.cell import Cell, Job

# One thread each: the cores are used by cells, and sums keep the same order whatever `--jobs` is.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)
_starting = threading.Lock()


class Worker:
    """The parent's end. The process is a fresh interpreter, as on macOS and Windows, that does not rerun __main__."""

    def __init__(self, work: bytes) -> None:
        from loky.backend.process import LokyProcess

        self._work: bytes | None = work
        self._scratch = tempfile.TemporaryDirectory(prefix="simbench-")
        self._pipe, theirs = multiprocessing.Pipe()
        watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        arguments = (theirs, watched, self._scratch.name)
        self._process = LokyProcess(target=_serve, args=arguments, daemon=True, env=ONE_THREAD)
        with _starting, _deaf_to_interrupts():
            multiprocessing.current_process().daemon = False  # a Dask worker is one, and those may have no children
            self._process.start()
        theirs.close()
        watched.close()
        self.alive = True

    def run(self, job: Job) -> Cell:
        try:
            if self._work is not None:
                self._pipe.send_bytes(self._work)
                self._work = None
            self._pipe.send(job)
            while not isinstance(answer := self._pipe.recv(), Cell):
                if answer == "fitting" and not self._pipe.poll(job.timeout):
                    self.stop()
                    return Cell(error=f"the fit passed its timeout of {job.timeout:g} s.")
        except (EOFError, OSError):
            self._process.join(1)
            code = self._process.exitcode
            self.stop()
            cause = signal.strsignal(-code) if code and code < 0 else f"exit status {code}"
            return Cell(error=f"the worker process died ({cause}). The learner crashed, exited or ran out of memory.")
        return answer

    def stop(self) -> None:
        """End the process at once, with any that a learner started."""
        import psutil

        self.alive = False
        with suppress(psutil.Error):
            if self._process.is_alive():
                process = psutil.Process(self._process.pid)
                for each in [process, *process.children(recursive=True)]:
                    each.kill()
        self._process.join(1)
        self._scratch.cleanup()


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """A process started inside inherits a blocked SIGINT, so Ctrl-C during its imports prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    from multiprocessing import resource_tracker as standard_tracker

    from loky.backend import resource_tracker

    for tracker in (resource_tracker, standard_tracker):
        tracker.ensure_running()  # starting one unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Relocating(pickle.Unpickler):
    """Reads the work from this run's own parent, never from a file, and points its plugins to this worker's copies."""

    def __init__(self, content: bytes, copies: Path) -> None:
        super().__init__(io.BytesIO(content))
        self.copies = copies

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(Plugin, copies=self.copies) if found is Plugin else found


def _serve(pipe: Connection, lifeline: Connection, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_parent(lifeline)
    multiprocessing.current_process().daemon = False  # a learner may start processes of its own

    @contextmanager
    def watched() -> Iterator[None]:
        pipe.send("fitting")
        yield
        pipe.send("fitted")

    with suppress(EOFError, OSError):
        copies = Path(scratch).resolve()
        work, files = _Relocating(pipe.recv_bytes(), copies).load()
        local_files.unpack(files, copies)
        while True:
            job = pipe.recv()
            try:
                cell = work.run(job, watched) if job.timeout else work.run(job)
            except KeyboardInterrupt:  # this process ignores Ctrl-C, so the learner raised it
                cell = Cell(error="KeyboardInterrupt")
            sys.stdout.flush()
            pipe.send(cell)


def _end_with_parent(lifeline: Connection) -> None:
    """Exit when the lifeline closes. Compiled code can keep a thread from running, so Linux sends a signal too."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
