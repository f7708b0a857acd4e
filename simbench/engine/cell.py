"""One cell's work, as a worker does it: subset, fit, score."""

import time
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError, describe
from simbench.base.hashing import seed_from
from simbench.core.study import Algorithm
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance
from simbench.data.folds import Fold, counted, subset
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.audit import drowning_facets
from simbench.engine.insights.explainer import Explainer, Fitted, restored
from simbench.engine.samplings import Sampling
from simbench.engine.scoring import Scoring, Sitting
from simbench.engine.tuning import fit_algorithm
from simbench.features.pipeline import Pipeline
from simbench.features.transforms import Blocks


class Job(NamedTuple):
    """Positions in the work's lists. `size` is None for the whole training set. `detailed` keeps model and outcomes.

    explained, mapped: what to find out about the model beside its scores.
    finished: the cell, if it has its scores already. Its model is fitted again only if it cannot be restored.
    """

    algorithm: int
    sampling: int
    fold: int
    size: int | None
    detailed: bool
    timeout: float | None
    explained: bool = False
    mapped: bool = False
    finished: Cell | None = None


@dataclass
class Cell:
    """`values` is what JSON can hold. `arrays` has the test outcomes and the model's state.

    A cell with neither values nor an error is not applicable.
    """

    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    error: str = ""


@dataclass
class Work:
    """Everything that the jobs of a run share. It goes to each worker once."""

    seed: int
    ids: Sequence[str]
    constraints: Constraints
    features: Mapping[str, tuple[Pipeline, Blocks]]
    samplings: Sequence[Sampling]
    algorithms: Sequence[Algorithm]
    guessing: bool
    scoring: Scoring
    explainer: Explainer
    _fold: tuple[int, int] | None = None
    _shared: dict[Any, Any] = field(default_factory=dict)

    def run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]] = nullcontext) -> Cell:
        """Do a job. The fit runs inside `watch`. Whatever a plugin raises fails this cell alone."""
        try:
            return self._run(job, watch)
        except BdbQuit:  # somebody has left the debugger
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            return Cell(error=(describe(error) or type(error).__name__) + _place(error))

    def _once(self, job: Job, key: Any, make: Callable[[], Any]) -> Any:
        """A fold's features, facets and derived constraints are made once for all its learners."""
        if self._fold != (job.sampling, job.fold):
            self._fold, self._shared = (job.sampling, job.fold), {}
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def _features(self, job: Job, name: str) -> tuple[Pipeline, Space]:
        def fit() -> tuple[Pipeline, Space]:
            (pipeline, started), fold = self.features[name], self.samplings[job.sampling].folds[job.fold]
            pipeline, space = pipeline.fit(started, self.ids, fold.table(self.constraints), fold.train, self.seed)
            return pipeline, replace(space, guessing=self.guessing)

        return self._once(job, ("features", name), fit)

    def _explained(self, job: Job, cell: Cell, distance: Distance) -> Cell:
        candidate = self.algorithms[job.algorithm].candidates[cell.values["choice"]]
        fold, started = self.samplings[job.sampling].folds[job.fold], self.features[candidate.features][1]
        (pipeline, space), table = self._features(job, candidate.features), fold.table(self.constraints)
        test = self._once(job, "test", partial(Side, table, fold.test))
        fitted = Fitted(candidate, distance, pipeline, started, space, Side(table, fold.train), test)
        self.explainer.add_to(cell, job, fitted, self.scoring, partial(self._once, job))
        return cell

    def _training_side(self, job: Job) -> Side:
        sampling, only = self.samplings[job.sampling], self.algorithms[job.algorithm].only
        table, rows = sampling.folds[job.fold].table(self.constraints), sampling.folds[job.fold].train
        if only:
            rows = rows[table.groups[only[0]][rows] == only[1]]
        elif job.size is not None:
            rng = np.random.default_rng(seed_from(self.seed, "subset", rows, None if sampling.nested else job.size))
            rows = subset(table, rows, sampling.design.subsets, job.size, rng)
        return Side.to_learn(table, rows)

    def _applies(self, algorithm: Algorithm, sampling: Sampling, train: Side) -> bool:
        for candidate in algorithm.candidates:
            traits, (_, blocks) = candidate.learner.traits, self.features[candidate.features]
            if not blocks and (sampling.design.new_items or not traits.runs_bare):
                return False
        return (algorithm.is_baseline and len(algorithm.candidates) == 1) or len(train.constrained[1]) > 0

    def _run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]]) -> Cell:
        algorithm, sampling = self.algorithms[job.algorithm], self.samplings[job.sampling]
        fold, cell, known = sampling.folds[job.fold], Cell(), job.finished
        if known and (saved := restored(algorithm.candidates[known.values["choice"]].learner, known)) is not None:
            return self._explained(job, Cell(dict(known.values), dict(known.arrays)), saved)
        train = self._once(job, ("train", job.size, algorithm.only), partial(self._training_side, job))
        test = self._once(job, "test", partial(Side, train.table, fold.test))
        if not self._applies(algorithm, sampling, train):
            return cell
        spaces = {}
        for candidate in algorithm.candidates:
            spaces[candidate.features] = self._features(job, candidate.features)[1]
            candidate.learner.load()  # so that importing counts for neither the fit's time nor its timeout
        with watch():
            start = time.perf_counter()
            inner = sampling.design.inner
            choice, distance, left_out = fit_algorithm(algorithm, spaces, train, inner, self.seed, self.scoring)
            cell.values["fit_seconds"] = time.perf_counter() - start
        space = spaces[algorithm.candidates[choice].features]
        sitting = partial(self.scoring.sitting, space, distance)
        trained, tested = sitting(train), sitting(test)
        cell.values["scores"] = {name: [trained.mean(name), tested.mean(name)] for name in self.scoring.traits}
        counts = _counts(trained), _counts(tested)
        cell.values |= {name: [each[name] for each in counts] for name in counts[0]}
        unused = self._once(job, ("unused", job.size, algorithm.only), partial(_unused, fold, train))
        cell.values["unused_accuracy"] = sitting(unused).shares.satisfied if len(unused.rows) else np.nan
        cell.values |= {"converged": bool(distance.converged), "choice": choice, "left_out": left_out}
        if job.detailed:
            kept = {name: score for name, score in self.scoring.traits.items() if not score.values_of}
            recorded = tested
            if fold.rated and self.scoring.has_constraints and tested.shares.constraints > sampling.most_recorded:
                recorded = sitting(self._once(job, "recorded", partial(sampling.recorded, self.constraints, job.fold)))
            outcomes = {name: (tested if kept[name].rows == "ratings" else recorded).values(name) for name in kept}
            cell.values |= {"facets": list(space.facet_names), "columns": list(space.columns)}
            cell.values["drowned_by"] = drowning_facets(space, train, distance) if algorithm.is_baseline else []
            cell.arrays = {f"outcomes.{name}": outcomes[name].values.astype(np.float32) for name in kept}
            state = {name: np.asarray(value) for name, value in (distance.state() or {}).items()}
            cell.arrays |= {f"model.{name}": value for name, value in state.items() if value.dtype.kind in "biuf"}
            cell.values["kind"] = distance.kind
        return self._explained(job, cell, distance) if job.explained or job.mapped else cell


def _unused(fold: Fold, train: Side) -> Side:
    return Side.to_learn(train.table, np.setdiff1d(fold.train, train.rows, assume_unique=True))


def _counts(sitting: Sitting) -> dict[str, float]:
    side, has_constraints = sitting.side, sitting.scoring.has_constraints
    return {
        "tied": sitting.shares.tied if has_constraints else np.nan,
        "n_constraints": sitting.shares.constraints if has_constraints else np.nan,
        "n_pairs": np.nan if isinstance(side.table, Constraints) else len(counted(side.table, side.rows)),
    }


def _place(error: BaseException) -> str:
    """The deepest line of a fault that is in the plugin's own file: the first one that simbench called into."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.endswith("functools.py")
    ]
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    if isinstance(error, SimbenchError) or not outside:
        return ""
    last = [frame for frame in outside if frame.filename == outside[0].filename][-1]
    return f" ({Path(last.filename).name}, line {last.lineno})"
