"""A run's second pass, which explains and maps the models that turn out to lead."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from simbench.base.hashing import digest
from simbench.engine.cache import Cache
from simbench.engine.cell import Cell, Job
from simbench.engine.insights.choosing import Chosen
from simbench.engine.insights.explainer import INSIGHT, MAP, restored
from simbench.engine.plan import Plan, Position
from simbench.engine.workers.dispatch import dispatch
from simbench.features.states import STOCK


@dataclass(frozen=True)
class Revisits:
    """`keys` and `jobs` are those of the plan's cells. `cache` keeps what this pass finds, so a cell never changes."""

    plan: Plan
    keys: Mapping[Position, str]
    jobs: Mapping[str, Job]
    cache: Cache
    processes: int | None
    fresh: bool

    def run(self, done: Mapping[str, Cell], executor: Any) -> dict[str, Cell]:
        """Those of the finished cells that lacked something, with it."""
        plan, jobs, found = self.plan, self._needed(done), dict[str, Cell]()
        entries = {key: digest(key, plan.scoring.metric, _parts(job)) for key, job in jobs.items()}
        for key in () if self.fresh else jobs:
            if cell := self.cache.get(entries[key], detailed=True):
                found[key] = cell
        if pending := {key: job for key, job in jobs.items() if key not in found}:
            is_current = not plan.code.is_outdated_here()
            is_light = is_current and all(map(self._is_light, pending.values()))
            where = (None, 0) if is_light else (executor, self.processes)
            with closing(dispatch(plan.work(), plan.code, pending.items(), *where)) as cells:
                for key, cell in cells:
                    found[key] = _findings(cell, _parts(jobs[key]))
                    if is_current and not cell.error:
                        self.cache.put(entries[key], found[key])
        return {key: _joined(done[key], found[key], _parts(job)) for key, job in jobs.items()}

    def _needed(self, done: Mapping[str, Cell]) -> dict[str, Job]:
        cells, needed = {place: done[key] for place, key in self.keys.items()}, dict[str, Job]()
        for place, (explained, mapped) in Chosen(self.plan, cells).lacking(cells).items():
            key = self.keys[place]
            job = needed.get(key, self.jobs[key]._replace(explained=False, finished=done[key]))
            needed[key] = job._replace(explained=job.explained or explained, mapped=job.mapped or mapped)
        return needed

    def _is_light(self, job: Job) -> bool:
        """Whether it only maps a saved model, with no code of the user's own files. That is not worth a worker."""
        assert job.finished is not None
        candidate = self.plan.study.algorithms[job.algorithm].candidates[job.finished.values["choice"]]
        features = self.plan.study.features[candidate.features]
        plugins = [step.plugin for step in (*features.transforms, *features.facets)]
        plugins += [] if job.finished.values["kind"] in STOCK else [candidate.learner]
        if job.explained or any(plugin.is_local for plugin in plugins):
            return False
        return restored(candidate.learner, job.finished) is not None


def _parts(job: Job) -> tuple[str, ...]:
    return (INSIGHT,) * job.explained + (MAP,) * job.mapped


def _findings(cell: Cell, parts: tuple[str, ...]) -> Cell:
    arrays = {name: each for name, each in cell.arrays.items() if name.partition(".")[0] in parts}
    values = {part: cell.values.get(part, {"fault": cell.error}) for part in parts}
    return Cell(values, arrays or {"nothing": np.empty(0)})  # the cache takes an entry without arrays for a summary


def _joined(cell: Cell, found: Cell, parts: tuple[str, ...]) -> Cell:
    """The cell's scores stay, whatever became of a second fit."""
    arrays = {name: each for name, each in cell.arrays.items() if name.partition(".")[0] not in parts}
    return Cell(cell.values | found.values, arrays | found.arrays)
