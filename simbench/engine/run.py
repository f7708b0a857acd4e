"""A plan's cells: take from the cache what it has, and do the rest."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing
from simbench.engine.cache import Cache
from simbench.engine.cell import Cell, Job
from simbench.engine.insights.revisits import Revisits
from simbench.engine.plan import Plan, Position
from simbench.engine.workers.dispatch import dispatch

Progress = Callable[[int, int], None]


def output_folder(stem: str, out: str | os.PathLike[str] | None) -> Path:
    return Path("results", stem) if out is None else Path(out)


class Ledger:
    """A plan's cells by their keys: those that are `done`, at first from the cache, and the jobs still `pending`."""

    def __init__(self, plan: Plan, folder: Path, jobs: int | None, fresh: bool) -> None:
        plan.check_priors()
        self._cache = Cache(folder / "cache")
        self._keys, needed = dict[Position, str](), dict[str, Job]()
        for position, key, job in plan.cells():
            self._keys[position] = key
            if key not in needed or job.detailed > needed[key].detailed:
                needed[key] = job
        self.done: dict[str, Cell] = {}
        for key, job in () if fresh else needed.items():
            if cell := self._cache.get(key, job.detailed):
                self.done[key] = cell
        self.pending = {key: job for key, job in needed.items() if key not in self.done}
        self.total = len(needed)
        self._revisits = Revisits(plan, self._keys, needed, Cache(folder / "cache" / "insights"), jobs, fresh)
        if self.pending:
            plan.try_features()
        runs_here = jobs == 0 or any(features.per_item for features in plan.study.features.values())
        self._is_trusted = not (self.pending and runs_here and plan.code.is_outdated_here())

    def enter(self, key: str, cell: Cell) -> None:
        if self._is_trusted and not cell.error:
            self._cache.put(key, cell)
        self.done[key] = cell
        del self.pending[key]

    def cells(self, executor: Any = None) -> dict[Position, Cell]:
        """Once nothing is pending. The models that turn out to lead are explained and mapped first."""
        self.done |= self._revisits.run(self.done, executor)
        return {position: self.done[key] for position, key in self._keys.items()}


def fill(
    plan: Plan,
    folder: Path,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    executor: Any = None,
    progress: Progress = lambda done, total: None,
    meanwhile: Callable[[], None] = lambda: None,
) -> dict[Position, Cell]:
    """`progress` is told how many cells are done and how many there are: first after reading the cache.

    `meanwhile` is called while workers do the first cells.
    """
    ledger = Ledger(plan, folder, jobs, fresh)
    check_run(folder, jobs)
    progress(len(ledger.done), ledger.total)
    if ledger.pending:
        pending = list(ledger.pending.items())
        with closing(dispatch(plan.work(), plan.code, pending, executor, jobs, meanwhile=meanwhile)) as cells:
            for key, cell in cells:
                ledger.enter(key, cell)
                progress(len(ledger.done), ledger.total)
    return ledger.cells(executor)


def check_run(folder: Path, jobs: int | None) -> None:
    """Refuse a run that could not start or keep its results, and prepare its cache."""
    if jobs is not None and jobs < 0:
        raise SimbenchError(f"jobs must be 0 or more, not {jobs}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SimbenchError(f"{folder}: cannot write there ({error.strerror}). Choose another with --out.") from None
    if not (ignored := folder / "cache" / ".gitignore").exists():
        with replacing(ignored, durable=False) as partial:
            partial.write_text("*\n")
