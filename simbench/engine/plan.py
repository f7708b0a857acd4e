"""From a study and its data to folds, sizes and the cells to fill."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest, seed_from
from simbench.base.limits import MAX_CELLS, MAX_FOLDS
from simbench.core.plugin import Plugin
from simbench.core.study import Study
from simbench.core.validation import key_path
from simbench.data.constraints import Constraints, Fold
from simbench.engine.cell import Job, Sampling, Work
from simbench.engine.fingerprint import Fingerprints
from simbench.engine.scoring import GROUP_SCORES, Questions, questions_of
from simbench.features.data import Data, load_data

Position = tuple[int, int, int, int]


@dataclass(frozen=True)
class Plan:
    study: Study
    data: Data
    samplers: dict[str, Plugin]
    samplings: Sequence[Sampling]
    sizes: Sequence[int]

    @property
    def constraints(self) -> Constraints:
        return self.data.prepared.constraints

    @cached_property
    def questions(self) -> dict[str, Questions]:
        return questions_of(self.constraints)

    @cached_property
    def hashes(self) -> dict[str, str]:
        return self.data.hashes()

    @cached_property
    def code(self) -> Fingerprints:
        return Fingerprints()

    @cached_property
    def fold_hashes(self) -> list[list[str]]:
        return [[digest(fold.train, fold.test, fold.grouping) for fold in each.folds] for each in self.samplings]

    @property
    def n_cells(self) -> int:
        return len(self.study.algorithms) * len(self.sizes) * sum(len(each.folds) for each in self.samplings)

    def cells(self) -> Iterator[tuple[Position, str, Job]]:
        """Each cell's place in the cube, its cache key and its job. A fold's cells come together, largest first."""
        algorithms, keys = self.study.algorithms, self._algorithm_keys()
        for s, sampling in enumerate(self.samplings):
            for f, fold in enumerate(sampling.folds):
                for z, label in reversed(list(enumerate(self.sizes))):
                    size = label if label < len(fold.train) else None
                    rows = digest(self.fold_hashes[s][f], size, size and sampling.nested)
                    for a, algorithm in enumerate(algorithms):
                        job = Job(a, s, f, size, label == self.sizes[-1], algorithm.timeout)
                        yield (a, s, f, z), digest(keys[a], rows), job

    def work(self) -> Work:
        """What the workers need. The files are known once `cells` has hashed them."""
        return Work(self.data.prepared, self.samplings, self.study.algorithms, self.code.files)

    def _algorithm_keys(self) -> list[str]:
        """The dataset, the samplers and per-item transforms count by what they made; other code by its source."""
        prepared = self.data.prepared
        features = {
            name: digest(
                [(key, block.values, list(block.columns)) for key, block in prepared.blocks[name].items()],
                [(step.identity, self.code.of(step.plugin)) for step in each.per_fold],
                {digest(step.identity, self.code.of(step.plugin)) for step in each.facets},
            )
            for name, each in prepared.features.items()
        }
        for each in prepared.features.values():
            for step in each.per_item:  # workers need their files too, and the cube their versions
                self.code.of(step.plugin)
        shared = digest(self.code.kernel, self.hashes["judgements"], prepared.seed)
        return [
            digest(shared, [(self.code.of(c.learner), features[c.features], c.weighting) for c in each.candidates])
            for each in self.study.algorithms
        ]


def make_plan(study: Study) -> Plan:
    """Load the data and draw the folds. Whatever would fail every cell fails here, before any work starts."""
    data = load_data(study)
    constraints, spec = data.prepared.constraints, study.spec
    default = "items" if constraints.safe_grouping == "item" else "groups"
    samplers = dict(study.samplers) or {default: Plugin("sampler", f"simbench-triplets:{default}")}
    with located(study.name):
        samplings = []
        for name, sampler in samplers.items():
            with located(key_path("samplings", name)):
                folds = _folds(sampler, constraints, spec.seed)
            samplings.append(
                Sampling(name, folds, name not in spec.samplings or spec.samplings[name].subsets == "nested")
            )
        largest = max(len(fold.train) for sampling in samplings for fold in sampling.folds)
        sizes = sorted({largest if size == "all" else min(size, largest) for size in spec.sizes})
        plan = Plan(study, data, samplers, samplings, sizes)
        places = len(study.algorithms) * len(sizes) * len(samplings) * max(len(each.folds) for each in samplings)
        if places > MAX_CELLS:
            raise SimbenchError(f"its cube would have {places:,} cells, and at most {MAX_CELLS:,} are allowed.")
        if spec.metric in GROUP_SCORES and spec.metric not in plan.questions:
            raise SimbenchError(f"metric: {spec.metric} needs judgements of that kind, and this data has none.")
        smallest = min((fold.train for sampling in samplings for fold in sampling.folds), key=len)
        for name in study.features:
            data.prepared.space(name, smallest)
    return plan


def _folds(sampler: Plugin, constraints: Constraints, seed: int) -> list[Fold]:
    rng = np.random.default_rng(seed_from(seed, "folds"))
    folds = list(itertools.islice(sampler(constraints, rng), MAX_FOLDS + 1))
    if not 0 < len(folds) <= MAX_FOLDS:
        raise SimbenchError(f"{sampler.name} must give 1 to {MAX_FOLDS:,} folds.")
    return [checked_fold(fold, constraints) for fold in folds]


def checked_fold(fold: Fold, constraints: Constraints) -> Fold:
    """The fold with ascending rows, once it is certain that its sides are neither empty nor overlapping."""
    if not isinstance(fold, Fold):
        raise SimbenchError(f"a sampler must give simbench.Fold objects, not {type(fold)}.")
    train, test = np.zeros((2, len(constraints)), dtype=bool)
    if len(fold.train) and len(fold.test):
        train[fold.train] = test[fold.test] = True
    if not (train.any() and test.any()) or (train & test).any():
        raise SimbenchError("a fold needs training and test constraints, and none that is both.")
    if fold.grouping != "item":
        constraints.group(fold.grouping)
    return replace(fold, train=np.flatnonzero(train), test=np.flatnonzero(test))
