"""Running jobs on any `concurrent.futures.Executor`: local threads, Dask, or the caller's own.

The executor only ever runs `execute`, which hands the job to a worker process. So faults, timeouts and thread limits
behave the same everywhere.
"""

import itertools
import pickle
import platform
import queue
import threading
import uuid
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from simbench.base.errors import SimbenchError, describe
from simbench.engine.cell import Cell, Job
from simbench.engine.fingerprint import Code
from simbench.engine.worker import Worker

IN_FLIGHT = 2000


class Parcel(NamedTuple):
    """A run's pickled work, and the package versions that its cells are cached under."""

    work: bytes
    versions: dict[str, str]


@dataclass
class Crew:
    """One run's work and its worker processes, in whichever process the executor runs jobs."""

    work: bytes
    idle: list[Worker] = field(default_factory=list)
    busy: set[Worker] = field(default_factory=set)


_crews: dict[str, Crew] = {}
_lock = threading.RLock()


def install(run: str, parcel: Parcel) -> None:
    """Take on a run's work, unless other versions here would put wrong cells in its cache."""
    for package, version in parcel.versions.items():
        found = next((each.version for each in metadata.distributions(name=package)), "none")
        if package != "python" and found != version:
            raise SimbenchError(f"the worker on {platform.node()} has {package} {found}, not {version}. Install that.")
    with _lock:
        _crews.setdefault(run, Crew(parcel.work))


def release(run: str) -> None:
    with _lock:
        if crew := _crews.pop(run, None):
            for worker in [*crew.idle, *crew.busy]:
                worker.stop()


def execute(run: str, job: Job, parcel: Parcel | None = None) -> Cell | None:
    """Do a job, or give None if this process does not have the run's work yet."""
    with _lock:
        if parcel is not None and run not in _crews:
            # An executor that must be sent the work cannot be told when a run ends, so the next one clears up.
            for other in [name for name, crew in _crews.items() if name != run and not crew.busy]:
                release(other)
            install(run, parcel)
        if (crew := _crews.get(run)) is None:
            return None
        worker = crew.idle.pop() if crew.idle else Worker(crew.work)
        crew.busy.add(worker)
    cell = worker.run(job)
    with _lock:
        crew.busy.remove(worker)
        if worker.alive:
            crew.idle.append(worker)
    return cell


def dispatch(
    work: Any, code: Code, jobs: Iterable[tuple[str, Job]], executor: Any, processes: int | None, most: int = IN_FLIGHT
) -> Generator[tuple[str, Cell], None, None]:
    """Yield each job's key and cell as it finishes. Closing the generator stops all work.

    `work.run(job)` gives a cell. At `most` so many jobs are under way.
    """
    if processes == 0 and executor is None:
        with threadpool_limits(1):
            yield from ((key, work.run(job)) for key, job in jobs)
        return
    import loky

    processes = processes or loky.cpu_count()
    run, parcel = uuid.uuid4().hex, Parcel(pickle.dumps((work, code.files), pickle.HIGHEST_PROTOCOL), code.versions)
    waiting = iter(jobs)
    running: dict[Future[Cell | None], tuple[str, Job]] = {}
    finished: queue.SimpleQueue[Future[Cell | None]] = queue.SimpleQueue()
    with _opened(executor, processes, run, parcel) as pool:

        def submit(key: str, job: Job, *extra: Parcel) -> None:
            try:
                future = pool.submit(execute, run, job, *extra)
            except RuntimeError as error:  # it is shut down or broken
                raise SimbenchError(f"the executor takes no more jobs ({error}). Run again to go on.") from None
            running[future] = key, job
            future.add_done_callback(finished.put)

        try:
            for done in itertools.count():
                # Few at first, since an executor that lacks the work is sent it with each job that it returns.
                room = min(most, _window(executor, processes, done)) - len(running)
                for key, job in itertools.islice(waiting, max(0, room)):
                    submit(key, job)
                if not running:
                    return
                future = finished.get()
                key, job = running.pop(future)
                try:
                    cell = future.result()
                except CancelledError:
                    raise SimbenchError("the executor dropped its jobs. Run again to go on from here.") from None
                except Exception as error:
                    cell = Cell(error=describe(error))
                if cell is None:
                    submit(key, job, parcel)
                else:
                    yield key, cell
        finally:
            for future in running:
                future.cancel()


def _window(executor: Any, processes: int, done: int) -> int:
    if executor is None:
        return 8 * processes
    return IN_FLIGHT if _dask_client(executor) else min(IN_FLIGHT, processes + done // 2)


def _dask_client(executor: Any) -> Any:
    client = getattr(executor, "_client", executor)
    return client if hasattr(client, "register_plugin") else None


@contextmanager
def _opened(executor: Any, processes: int, run: str, parcel: Parcel) -> Iterator[Executor]:
    if client := _dask_client(executor):
        from simbench.engine.cluster import on_cluster

        with on_cluster(client, run, parcel, install, release) as pool:
            yield pool
        return
    pool = executor or ThreadPoolExecutor(processes)
    _crews[run] = Crew(parcel.work)
    try:
        yield pool
    finally:
        release(run)
        if executor is None:
            pool.shutdown(cancel_futures=True)
