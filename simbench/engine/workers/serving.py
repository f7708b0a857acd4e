"""What runs inside a worker process. It reads pickles from its own parent's pipe, and never from a file."""

import io
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from simbench.base.terminal import guarded
from simbench.core import local_files
from simbench.core.plugin import Plugin
from simbench.engine.cell import Cell

FITTING, FITTED = "fitting", "fitted"


class _Relocating(pickle.Unpickler):
    """Points a run's plugins to this worker's copies of its files."""

    def __init__(self, content: bytes, copies: Path) -> None:
        super().__init__(io.BytesIO(content))
        self.copies = copies

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(Plugin, copies=self.copies) if found is Plugin else found


def serve() -> None:
    """Take the work, then answer jobs until the parent goes. The arguments are those that `Worker` gives."""
    *_, scratch, lifeline = sys.argv
    _end_with_parent(int(lifeline))
    # The standard streams are the parent's pipes. A plugin reads nothing, and what it prints goes with the errors.
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(answer: Any) -> None:
        answers.write(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))
        answers.flush()

    @contextmanager
    def watched() -> Iterator[None]:
        send(FITTING)
        yield
        send(FITTED)

    with guarded(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        copies = Path(scratch).resolve()
        work, files = _Relocating(pickle.load(jobs), copies).load()
        local_files.unpack(files, copies)
        while True:
            job = pickle.load(jobs)
            try:
                cell = work.run(job, watched) if job.timeout else work.run(job)
            except KeyboardInterrupt:  # Ctrl-C does not reach this process, so the learner raised it
                cell = Cell(error="KeyboardInterrupt")
            sys.stdout.flush()
            send(cell)
    os._exit(0)


def _end_with_parent(lifeline: int) -> None:
    """Exit when the lifeline closes. Compiled code can keep a thread from running, so Linux sends a signal too.

    On Windows, which has no lifeline, it ends after its present job.
    """
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def watch() -> None:
        os.read(lifeline, 1)
        os._exit(1)

    if sys.platform != "win32":
        threading.Thread(target=watch, daemon=True).start()
