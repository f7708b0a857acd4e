"""Dask: connecting, sending a run's work to each worker once, and keeping its jobs from workers that refuse it."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from simbench.base.errors import SimbenchError, import_extra
from simbench.engine.workers.crew import Parcel, Refusal, install, refusal_of, release

distributed: Any = import_extra("distributed", "dask")

CONNECT_SECONDS = 3
LOOK_AGAIN_SECONDS = 0.5


def connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SimbenchError(f"no Dask scheduler answers at {address} ({error}). Start one: dask scheduler") from None


class Delivery(distributed.WorkerPlugin):
    """Dask gives it to workers that join later too."""

    def __init__(self, run: str, parcel: Parcel) -> None:
        self.name, self.parcel = run, parcel

    def setup(self, worker: Any) -> None:
        install(self.name, self.parcel, worker.address)

    def teardown(self, worker: Any) -> None:
        release(self.name)


class Cluster(Executor):
    """Submits with the options of the caller's executor, such as `workers`, `resources` and `retries`."""

    def __init__(self, client: Any, options: dict[str, Any]) -> None:
        self.client, self.options = client, options | {"pure": False}
        self.refused: set[str] = set()
        self._executor, self._looked = client.get_executor(**self.options), 0.0

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        if self.refused and time.monotonic() > self._looked + LOOK_AGAIN_SECONDS:
            while not (willing := self.candidates() - self.refused):
                time.sleep(LOOK_AGAIN_SECONDS)
            # Without the caller's own restrictions it is only a preference, so that no job is tied to a dead worker.
            loose = self.options.get("allow_other_workers") or not {"workers", "resources"} & self.options.keys()
            preference = {"workers": sorted(willing), "allow_other_workers": bool(loose)}
            self._executor, self._looked = self.client.get_executor(**self.options | preference), time.monotonic()
        return self._executor.submit(function, *arguments, **keywords)

    def candidates(self) -> set[str]:
        """The addresses of the workers that the caller's options allow, by address, name or host."""
        known = self.client.run(_names, on_error="ignore")
        wanted = None if self.options.get("allow_other_workers") else self.options.get("workers")
        wanted = [wanted] if isinstance(wanted, str | int) else wanted
        return {address for address, names in known.items() if not wanted or names.intersection(wanted)}

    def avoid(self, refusal: Refusal) -> None:
        if refusal.address not in self.refused:
            print(f"No cells go to {refusal.address}: {refusal.cause}", file=sys.stderr, flush=True)
            self.refused.add(refusal.address)
            self._looked = 0.0


def _names(dask_worker: Any) -> set[Any]:
    address = dask_worker.address
    return {address, address.partition("://")[2], dask_worker.name, dask_worker.ip}


@contextmanager
def on_cluster(client: Any, options: dict[str, Any], run: str, parcel: Parcel) -> Iterator[Cluster]:
    try:
        client.register_plugin(Delivery(run, parcel), name=run)
        cluster = Cluster(client, options)
        candidates = cluster.candidates()
        answers = client.run(refusal_of, run, on_error="ignore")
        refusals = [refusal for address, refusal in answers.items() if refusal and address in candidates]
        if refusals and len(refusals) == len(candidates):
            raise SimbenchError(refusals[0].cause)
        for refusal in refusals:
            cluster.avoid(refusal)
        yield cluster
    finally:
        with suppress(Exception):  # the scheduler may be gone, and that error is already on its way
            client.unregister_worker_plugin(run)
