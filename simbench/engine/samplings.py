"""Drawing a study's folds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest, seed_from
from simbench.base.limits import MAX_FOLDS
from simbench.core.plugin import Plugin, defaults
from simbench.core.study import Study
from simbench.core.validation import key_path
from simbench.data.constraints import Constraints
from simbench.data.folds import Design, Fold, checked_fold


@dataclass(frozen=True)
class Sampling:
    """`table` is its part of the resolved spec."""

    name: str
    folds: Sequence[Fold]
    hashes: Sequence[str]
    design: Design
    nested: bool
    table: dict = field(default_factory=dict)


def draw_samplings(study: Study, constraints: Constraints) -> list[Sampling]:
    """The spec's samplings, or else those of the samplers that are a default for such data."""
    samplings, tables = [], study.spec.samplings
    for name, sampler in (study.samplers or defaults("sampler", constraints)).items():
        with located(key_path("samplings", name)):
            folds = _folds(sampler, constraints, study.spec.seed)
        hashes = [digest(fold.train, fold.test, fold.grouping) for fold in folds]
        nested = name not in tables or tables[name].subsets == "nested"
        samplings.append(Sampling(name, folds, hashes, Design.by(folds[0].grouping), nested, sampler.written()))
    return samplings


def _folds(sampler: Plugin, constraints: Constraints, seed: int) -> list[Fold]:
    rng = np.random.default_rng(seed_from(seed, "folds"))
    folds = list(itertools.islice(sampler(constraints, rng), MAX_FOLDS + 1))
    if not 0 < len(folds) <= MAX_FOLDS:
        raise SimbenchError(f"{sampler.name} must give 1 to {MAX_FOLDS:,} folds.")
    return [checked_fold(fold, constraints) for fold in folds]
