"""Drawing a study's folds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located, unknown
from simbench.base.hashing import digest, seed_from
from simbench.base.limits import MAX_FOLDS
from simbench.core.plugin import Plugin, defaults
from simbench.core.study import Study
from simbench.core.validation import key_path
from simbench.data.constraints import Constraints
from simbench.data.design import Design, design_of
from simbench.data.folds import Fold, Unsplittable, checked_fold, counted
from simbench.data.side import Side

RECORDED = 200_000  # outcomes of constraints from ratings that a sampling keeps. Its scores count all of them.


@dataclass(frozen=True)
class Sampling:
    """`sizes` are those of its folds' training sets, and `table` is its part of the resolved spec."""

    name: str
    folds: Sequence[Fold]
    hashes: Sequence[str]
    sizes: Sequence[int]
    design: Design
    nested: bool
    table: dict[str, Any]

    @property
    def most_recorded(self) -> int:
        """How many outcomes the cube keeps of the constraints that a fold's ratings imply."""
        return max(RECORDED // len(self.folds), 100)

    def recorded(self, constraints: Constraints, f: int) -> Side:
        """A fold's test side, as far as the cube keeps its outcomes."""
        fold = self.folds[f]
        return Side(fold.table(constraints), fold.test, self.most_recorded)


def draw_samplings(study: Study, constraints: Constraints) -> list[Sampling]:
    """The spec's samplings, or else those of the samplers that are a default for such data and that it allows."""
    samplings, refusals, tables = [], [], study.spec.samplings
    for name, sampler in (study.samplers or defaults("sampler", constraints)).items():
        with located(key_path("samplings", name)):
            try:
                folds = _folds(sampler, constraints, study.spec.seed)
            except Unsplittable as error:
                if study.samplers:
                    raise
                refusals.append(f"{name}: {error}")
                continue
        design = design_of(constraints, folds)
        hashes = [digest(fold.train, fold.test, *["rated"] * fold.rated, design.unit) for fold in folds]
        sizes = [len(counted(fold.table(constraints), fold.train)) for fold in folds]
        nested = name not in tables or tables[name].subsets == "nested"
        samplings.append(Sampling(name, folds, hashes, sizes, design, nested, sampler.written()))
    if not samplings:
        raise SimbenchError(f"no usual sampling can split these judgements. {' '.join(refusals)}")
    if study.spec.ranked not in (None, *(names := [each.name for each in samplings])):
        raise SimbenchError(f"ranked: {unknown('sampling', str(study.spec.ranked), names)}")
    return samplings


def _folds(sampler: Plugin, constraints: Constraints, seed: int) -> list[Fold]:
    rng = np.random.default_rng(seed_from(seed, "folds"))
    folds = [checked_fold(fold, constraints) for fold in itertools.islice(sampler(constraints, rng), MAX_FOLDS + 1)]
    if not 0 < len(folds) <= MAX_FOLDS or len({fold.rated for fold in folds}) > 1:
        raise SimbenchError(f"{sampler.name} must give 1 to {MAX_FOLDS:,} folds, all of constraints or all of ratings.")
    return folds
