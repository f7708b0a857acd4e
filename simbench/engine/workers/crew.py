"""The runs that this process has taken on, with their worker processes. Executors call only what is here."""

import platform
import threading
from dataclasses import dataclass, field
from importlib import metadata
from typing import NamedTuple

from simbench.engine.cell import Cell, Job
from simbench.engine.workers.worker import Worker


class Parcel(NamedTuple):
    """A run's pickled work, and the package versions that its cells are cached under."""

    work: bytes
    versions: dict[str, str]


class Refusal(NamedTuple):
    address: str
    cause: str


@dataclass
class Crew:
    """One run's work and its worker processes, in whichever process the executor runs jobs."""

    work: bytes
    refusal: Refusal | None = None
    idle: list[Worker] = field(default_factory=list)
    busy: set[Worker] = field(default_factory=set)


_crews: dict[str, Crew] = {}
_lock = threading.RLock()


def install(run: str, parcel: Parcel, address: str = "") -> None:
    """Take on a run's work, or refuse it if other versions here would put wrong cells in its cache."""
    crew = Crew(parcel.work)
    for package, version in parcel.versions.items():
        found = next((each.version for each in metadata.distributions(name=package)), "none")
        if package != "python" and found != version:
            cause = f"the worker on {platform.node()} has {package} {found}, not {version}. Install that."
            crew = Crew(b"", Refusal(address, cause))
    with _lock:
        _crews.setdefault(run, crew)


def refusal_of(run: str) -> Refusal | None:
    return _crews[run].refusal if run in _crews else None


def release(run: str) -> None:
    with _lock:
        if crew := _crews.pop(run, None):
            for worker in [*crew.idle, *crew.busy]:
                worker.stop()


def execute(run: str, job: Job, parcel: Parcel | None = None) -> Cell | Refusal | None:
    """Do a job, or give None if this process does not have the run's work yet."""
    with _lock:
        if parcel is not None and run not in _crews:
            # An executor that must be sent the work cannot be told when a run ends, so the next one clears up.
            for other in [name for name, crew in _crews.items() if name != run and not crew.busy]:
                release(other)
            install(run, parcel)
        if (crew := _crews.get(run)) is None:
            return None
        if crew.refusal:
            return crew.refusal
        worker = crew.idle.pop() if crew.idle else Worker(crew.work)
        crew.busy.add(worker)
    cell = worker.run(job)
    with _lock:
        crew.busy.remove(worker)
        if worker.alive:
            crew.idle.append(worker)
    return cell
