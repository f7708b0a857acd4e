"""Dask: connecting, and sending a run's work to each worker once, late joiners included."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from typing import Any

from simbench.base.errors import SimbenchError, import_extra

distributed: Any = import_extra("distributed", "dask")

CONNECT_SECONDS = 3


def connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SimbenchError(f"no Dask scheduler answers at {address} ({error}). Start one: dask scheduler") from None


class Delivery(distributed.WorkerPlugin):
    def __init__(self, run: str, parcel: Any, install: Callable[..., None], release: Callable[..., None]) -> None:
        self.name, self.parcel, self.install, self.release = run, parcel, install, release

    def setup(self, worker: Any) -> None:
        self.install(self.name, self.parcel)

    def teardown(self, worker: Any) -> None:
        self.release(self.name)


@contextmanager
def on_cluster(client: Any, run: str, *delivery: Any) -> Iterator[Executor]:
    try:
        client.register_plugin(Delivery(run, *delivery), name=run)
        yield client.get_executor(pure=False)
    finally:
        with suppress(Exception):  # the scheduler may be gone, and that error is already on its way
            client.unregister_worker_plugin(run)
