"""Running jobs on any `concurrent.futures.Executor`: local threads, Dask, or the caller's own.

The executor only ever runs `execute`, which hands the job to a worker process. So faults, timeouts and thread limits
behave the same everywhere.
"""

import itertools
import pickle
import queue
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from simbench.base.errors import SimbenchError, describe
from simbench.base.signals import deferred, terminable
from simbench.engine.cell import Cell, Job
from simbench.engine.fingerprint import Code
from simbench.engine.workers.crew import Parcel, Refusal, execute, install, release

IN_FLIGHT = 2000


def dispatch(
    work: Any,
    code: Code,
    jobs: Iterable[tuple[str, Job]],
    executor: Any,
    processes: int | None,
    most: int = IN_FLIGHT,
    meanwhile: Callable[[], None] = lambda: None,
) -> Generator[tuple[str, Cell]]:
    """Yield each job's key and cell as it finishes. Closing the generator stops all work.

    `work.run(job)` gives a cell. At `most` so many jobs are under way. `meanwhile` is called while the first are.
    """
    if processes == 0 and executor is None:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            yield from ((key, work.run(job)) for key, job in jobs)
        return
    if not processes:
        import loky

        processes = loky.cpu_count()  # it knows a container's quota too
    run, parcel = uuid.uuid4().hex, Parcel(pickle.dumps((work, code.files), pickle.HIGHEST_PROTOCOL), code.versions)
    waiting = iter(jobs)
    running: dict[Future[Cell | Refusal | None], tuple[str, Job]] = {}
    finished: queue.SimpleQueue[Future[Cell | Refusal | None]] = queue.SimpleQueue()
    with terminable(), _opened(executor, processes, run, parcel) as pool:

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
                if not done:
                    with deferred():
                        meanwhile()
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
                elif isinstance(cell, Refusal) and cell.address:  # a cluster has other workers
                    pool.avoid(cell)
                    submit(key, job)
                elif isinstance(cell, Refusal):
                    yield key, Cell(error=cell.cause)
                else:
                    yield key, cell
        finally:
            for future in running:
                future.cancel()


def _window(executor: Any, processes: int, done: int) -> int:
    return IN_FLIGHT if executor is None or _dask_client(executor) else min(IN_FLIGHT, processes + done // 2)


def _dask_client(executor: Any) -> Any:
    client = getattr(executor, "_client", executor)
    return client if hasattr(client, "register_plugin") else None


@contextmanager
def _opened(executor: Any, processes: int, run: str, parcel: Parcel) -> Iterator[Any]:
    if client := _dask_client(executor):
        from simbench.engine.workers.cluster import on_cluster

        with on_cluster(client, dict(getattr(executor, "_kwargs", {})), run, parcel) as cluster:
            yield cluster
        return
    pool = executor or ThreadPoolExecutor(processes)
    install(run, parcel._replace(versions={}))
    try:
        yield pool
    finally:
        release(run)
        if executor is None:
            pool.shutdown(cancel_futures=True)
