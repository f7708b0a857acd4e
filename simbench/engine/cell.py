"""One cell's work, as a worker does it: subset, fit, score."""

import time
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError, describe
from simbench.base.hashing import seed_from
from simbench.base.types import Indices
from simbench.core.study import Algorithm, Candidate
from simbench.data.constraints import Constraints
from simbench.data.folds import subset
from simbench.data.space import Space
from simbench.engine.samplings import Sampling
from simbench.engine.scoring import Questions, questions_of, score
from simbench.engine.tuning import fit_algorithm
from simbench.features.pipeline import Pipeline
from simbench.features.transforms import Blocks


class Job(NamedTuple):
    """Positions in the work's lists. `size` is None for the whole training set. `detailed` keeps model and outcomes."""

    algorithm: int
    sampling: int
    fold: int
    size: int | None
    detailed: bool
    timeout: float | None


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
    _fold: tuple[int, int] | None = None
    _spaces: dict[str, Space] = field(default_factory=dict)

    @cached_property
    def questions(self) -> dict[str, Questions]:
        return questions_of(self.constraints)

    def run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]] = nullcontext) -> Cell:
        """Do a job. The fit runs inside `watch`. Whatever a plugin raises fails this cell alone."""
        try:
            return self._run(job, watch)
        except BdbQuit:  # somebody has left the debugger
            raise KeyboardInterrupt from None
        except (Exception, SystemExit) as error:
            return Cell(error=(describe(error) or type(error).__name__) + _place(error))

    def _space(self, job: Job, name: str) -> Space:
        """A fold's features and facets are made once for all its learners and sizes."""
        if self._fold != (job.sampling, job.fold):
            self._fold, self._spaces = (job.sampling, job.fold), {}
        if name not in self._spaces:
            pipeline, started = self.features[name]
            train = self.samplings[job.sampling].folds[job.fold].train
            self._spaces[name] = pipeline.fit(started, self.ids, self.constraints, train, self.seed)[1]
        return self._spaces[name]

    def _training_rows(self, job: Job) -> Indices:
        sampling, only = self.samplings[job.sampling], self.algorithms[job.algorithm].only
        rows = sampling.folds[job.fold].train
        if only:
            return rows[self.constraints.groups[only[0]][rows] == only[1]]
        if job.size is None:
            return rows
        rng = np.random.default_rng(seed_from(self.seed, "subset", rows, None if sampling.nested else job.size))
        return subset(self.constraints, rows, sampling.design.subsets, job.size, rng)

    def _applies(self, candidate: Candidate, sampling: Sampling) -> bool:
        traits, (_, blocks) = candidate.learner.traits, self.features[candidate.features]
        return bool(blocks) or (traits.runs_bare and not sampling.design.new_items)

    def _run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]]) -> Cell:
        algorithm, sampling = self.algorithms[job.algorithm], self.samplings[job.sampling]
        fold, rows, cell = sampling.folds[job.fold], self._training_rows(job), Cell()
        if not len(rows) or not all(self._applies(each, sampling) for each in algorithm.candidates):
            return cell
        spaces = {candidate.features: self._space(job, candidate.features) for candidate in algorithm.candidates}
        for candidate in algorithm.candidates:
            candidate.learner.load()  # so that importing counts for neither the fit's time nor its timeout
        with watch():
            start = time.perf_counter()
            choice, distance = fit_algorithm(algorithm, spaces, rows, sampling.design.inner, self.seed)
            cell.values["fit_seconds"] = time.perf_counter() - start
        space = spaces[algorithm.candidates[choice].features]
        train, test = (score(space, distance, part, self.questions) for part in (rows, fold.test))
        unused = np.setdiff1d(fold.train, rows, assume_unique=True)
        cell.values |= {name: [train.scores[name], test.scores[name]] for name in test.scores}
        cell.values |= {
            "unused_accuracy": float(space.judge(distance, unused).satisfied.mean()) if len(unused) else np.nan,
            "converged": bool(distance.converged),
            "choice": choice,
        }
        if job.detailed:
            cell.values |= {"facets": list(space.facet_names), "columns": list(space.columns)}
            cell.arrays = {f"outcomes.{name}": hits.astype(np.float32) for name, hits in test.outcomes.items()}
            state = {name: np.asarray(value) for name, value in (distance.state() or {}).items()}
            cell.arrays |= {f"model.{name}": value for name, value in state.items() if value.dtype.kind in "biuf"}
        return cell


def _place(error: BaseException) -> str:
    """The deepest line of a fault that is in the plugin's own file: the first one that simbench called into."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    if isinstance(error, SimbenchError) or not outside:
        return ""
    last = [frame for frame in outside if frame.filename == outside[0].filename][-1]
    return f" ({Path(last.filename).name}, line {last.lineno})"
