"""One cell's work, as a worker does it: subset, fit, score."""

import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError, describe
from simbench.base.hashing import seed_from
from simbench.core.study import Algorithm
from simbench.data.constraints import Fold
from simbench.data.space import Space
from simbench.data.splits import subset
from simbench.engine.scoring import Questions, questions_of, score
from simbench.engine.tuning import fit_algorithm
from simbench.features.data import Prepared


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
    """`values` is what JSON can hold. `arrays` has the test outcomes and the model's state."""

    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    error: str = ""


@dataclass(frozen=True)
class Sampling:
    name: str
    folds: Sequence[Fold]
    nested: bool


@dataclass
class Work:
    """Everything that the jobs of a run share. It goes to each worker once."""

    data: Prepared
    samplings: Sequence[Sampling]
    algorithms: Sequence[Algorithm]
    files: Mapping[str, bytes]
    _fold: tuple[int, int] | None = None
    _spaces: dict[str, Space] = field(default_factory=dict)

    @cached_property
    def questions(self) -> dict[str, Questions]:
        return questions_of(self.data.constraints)

    def run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]] = nullcontext) -> Cell:
        """Do a job. The fit runs inside `watch`. Whatever a plugin raises fails this cell alone."""
        try:
            return self._run(job, watch)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            return Cell(error=(describe(error) or type(error).__name__) + _place(error))

    def _space(self, job: Job, name: str) -> Space:
        """A fold's features and facets are made once for all its learners and sizes."""
        if self._fold != (job.sampling, job.fold):
            self._fold, self._spaces = (job.sampling, job.fold), {}
        if name not in self._spaces:
            self._spaces[name] = self.data.space(name, self.samplings[job.sampling].folds[job.fold].train)[0]
        return self._spaces[name]

    def _run(self, job: Job, watch: Callable[[], AbstractContextManager[Any]]) -> Cell:
        algorithm, sampling = self.algorithms[job.algorithm], self.samplings[job.sampling]
        fold, rows = sampling.folds[job.fold], sampling.folds[job.fold].train
        if job.size is not None:
            seed = seed_from(self.data.seed, "subset", fold.train, None if sampling.nested else job.size)
            rows = subset(self.data.constraints, fold, job.size, np.random.default_rng(seed))
        spaces = {candidate.features: self._space(job, candidate.features) for candidate in algorithm.candidates}
        for candidate in algorithm.candidates:
            candidate.learner.load()  # so that importing counts for neither the fit's time nor its timeout
        cell = Cell()
        with watch(), _timed(cell.values):
            choice, distance = fit_algorithm(algorithm, spaces.__getitem__, rows, fold.grouping, self.data.seed)
        space = spaces[algorithm.candidates[choice].features]
        train, test = (score(space, distance, part, self.questions) for part in (rows, fold.test))
        unused = np.setdiff1d(fold.train, rows, assume_unique=True)
        cell.values |= {name: [train.scores[name], test.scores[name]] for name in test.scores}
        cell.values |= {
            "unused_accuracy": float(space.judge(distance, unused).satisfied.mean()) if len(unused) else np.nan,
            "converged": bool(getattr(distance, "converged", True)),
            "choice": choice,
        }
        if job.detailed:
            cell.values |= {"facets": list(space.facet_names), "columns": list(space.columns)}
            cell.arrays = {f"outcomes.{name}": hits.astype(np.float32) for name, hits in test.outcomes.items()}
            state = {name: np.asarray(value) for name, value in getattr(distance, "state", dict)().items()}
            cell.arrays |= {f"model.{name}": value for name, value in state.items() if value.dtype.kind in "biuf"}
        return cell


def _place(error: BaseException) -> str:
    """The deepest line of a fault that is in the plugin's own file: the first one that the kernel called into."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    if isinstance(error, SimbenchError) or not outside:
        return ""
    last = [frame for frame in outside if frame.filename == outside[0].filename][-1]
    return f" ({Path(last.filename).name}, line {last.lineno})"


@contextmanager
def _timed(values: dict[str, Any]) -> Iterator[None]:
    start = time.perf_counter()
    yield
    values["fit_seconds"] = time.perf_counter() - start
