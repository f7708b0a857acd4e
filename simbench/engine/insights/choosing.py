"""Which cells are explained, and the second pass that explains those which turn out to lead."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from simbench.core.states import STOCK
from simbench.engine.cell import Cell, Job
from simbench.engine.insights.explainer import INSIGHT, MAP, restored

if TYPE_CHECKING:
    from simbench.engine.plan import Plan, Position

BEST = 3  # of many algorithms, so many are explained under each sampling


class Chosen:
    """explained: by algorithm and sampling, the cells whose importance and misses go into the cube.
    mapped: for the best algorithm of each sampling, its first cell under the sampling where it trains on most.

    Neither depends on what a cache happens to hold.
    """

    def __init__(self, plan: Plan, cells: Mapping[Position, Cell]) -> None:
        self.explainer, last = plan.explainer, len(plan.sizes) - 1
        self.explained: dict[tuple[int, int], list[Position]] = {}
        self.mapped: list[Position] = []
        score = self.explainer.score
        if score is None:
            return
        leaders = set()
        for s, sampling in enumerate(plan.samplings):
            means = {}
            for a in range(len(plan.study.algorithms)):
                own = [cells[a, s, f, last] for f in range(len(sampling.folds))]
                tested = np.array([cell.values["scores"][score.name][1] for cell in own if cell.values], dtype=float)
                if np.isfinite(tested).any() and not any(cell.error for cell in own):
                    means[a] = score.sign * np.nanmean(tested)
            ranked = sorted(means, key=lambda a: -means[a])
            leaders.update(ranked[:1])
            for a in ranked if self.explainer.at_once else ranked[:BEST]:
                places = [(a, s, f, last) for f in range(self.explainer.folds[s])]
                self.explained[a, s] = [place for place in places if cells[place].values]
        for a in sorted(leaders):
            first = [(a, s, 0, last) for s in range(len(plan.samplings)) if cells[a, s, 0, last].values]
            self.mapped += sorted(first, key=lambda place: -plan.samplings[place[1]].sizes[0])[:1]

    def lacking(self, cells: Mapping[Position, Cell]) -> dict[Position, tuple[bool, bool]]:
        """The cells that are yet to be explained, or mapped, or both."""
        wanted = [place for places in self.explained.values() for place in places]
        unexplained = dict.fromkeys(place for place in wanted if not self.explainer.has_explained(cells[place]))
        unmapped = dict.fromkeys(place for place in self.mapped if MAP not in cells[place].values)
        return {place: (place in unexplained, place in unmapped) for place in sorted(unexplained | unmapped, key=_fold)}


def _fold(place: Position) -> tuple[int, int]:
    return place[1:3]


def revisits(
    plan: Plan, keys: Mapping[Position, str], jobs: Mapping[str, Job], done: Mapping[str, Cell]
) -> dict[str, Job]:
    """Jobs that carry their finished cell, so that its model need not be fitted again if it can be restored."""
    cells, found = {place: done[key] for place, key in keys.items()}, dict[str, Job]()
    for place, (explained, mapped) in Chosen(plan, cells).lacking(cells).items():
        key = keys[place]
        job = found.get(key, jobs[key]._replace(explained=False, finished=done[key]))
        found[key] = job._replace(explained=job.explained or explained, mapped=job.mapped or mapped)
    return found


def can_run_here(plan: Plan, jobs: Iterable[Job]) -> bool:
    """Whether these only map saved models, with no code of the user's own files. That is not worth starting a worker."""

    def is_light(job: Job) -> bool:
        assert job.finished is not None
        candidate = plan.study.algorithms[job.algorithm].candidates[job.finished.values["choice"]]
        features = plan.study.features[candidate.features]
        plugins = [step.plugin for step in (*features.transforms, *features.facets)]
        plugins += [] if job.finished.values["kind"] in STOCK else [candidate.learner]
        if job.explained or any(plugin.is_local for plugin in plugins):
            return False
        return restored(candidate.learner, job.finished) is not None

    return all(map(is_light, jobs))


def merged(job: Job, again: Cell) -> Cell:
    """A revisit's finished cell with what that found. Its scores stay, whatever became of a second fit."""
    assert job.finished is not None
    values, arrays = dict(job.finished.values), dict(job.finished.arrays)
    for part in [INSIGHT] * job.explained + [MAP] * job.mapped:
        values[part] = again.values.get(part, {"fault": again.error})
        arrays = {name: each for name, each in arrays.items() if not name.startswith(f"{part}.")}
        arrays |= {name: each for name, each in again.arrays.items() if name.startswith(f"{part}.")}
    return Cell(values, arrays)
