"""A process that does jobs one at a time, so that a crash or a timeout costs one cell and nothing else."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import Any

from simbench.engine.cell import Cell, Job
from simbench.engine.workers.serving import FITTING

# One thread each: the cores are used by cells, and sums keep the same order whatever `--jobs` is.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS"], "1"
)
START = """
import json, sys
sys.path[:] = json.loads(sys.argv[1])
from simbench.engine.workers.serving import serve
serve()
"""


class Worker:
    """The parent's end. The process is a fresh interpreter that does not rerun __main__.

    It has a process group of its own, so Ctrl-C reaches only the parent, which then stops it.
    """

    def __init__(self, work: bytes) -> None:
        self._work: bytes | None = work
        self._scratch = tempfile.TemporaryDirectory(prefix="simbench-")
        watched, self._lifeline = os.pipe()
        apart: dict[str, Any] = {"process_group": 0, "pass_fds": [watched]}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        arguments = [json.dumps(list(map(str, sys.path))), self._scratch.name, str(watched)]
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", START, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            **apart,
        )
        os.close(watched)
        self.alive, self._stopping = True, threading.Lock()

    def run(self, job: Job) -> Cell:
        timer = None
        try:
            if self._work is not None:
                pickle.dump(self._work, self._process.stdin)
                self._work = None
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            while not isinstance(answer := pickle.load(self._process.stdout), Cell):
                if answer == FITTING:
                    timer = threading.Timer(job.timeout or 0, self.stop)
                    timer.daemon = True
                    timer.start()
                elif timer:
                    timer.cancel()
            return answer
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            if timer and not self.alive:
                return Cell(error=f"the fit passed its timeout of {job.timeout:g} s.")
            cause = self._cause()
            return Cell(error=f"the worker process died ({cause}). The learner crashed, exited or ran out of memory.")
        finally:
            if timer:
                timer.cancel()

    def _cause(self) -> str | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        code = self._process.returncode
        self.stop()
        return signal.strsignal(-code) if code and code < 0 else f"exit status {code}"

    def stop(self) -> None:
        """End the process at once, with any that a learner started."""
        with self._stopping:
            if not self.alive:
                return
            self.alive = False
            with suppress(OSError):
                if sys.platform == "win32":
                    subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True)
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            os.close(self._lifeline)
            for pipe in (self._process.stdin, self._process.stdout):
                with suppress(OSError):
                    pipe.close()
            self._scratch.cleanup()
