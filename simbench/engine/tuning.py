"""Fitting one algorithm on one side of a fold, with its tuning."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simbench.base.errors import describe
from simbench.base.hashing import seed_from
from simbench.base.types import Array, Indices
from simbench.core.spec import Weighting
from simbench.core.study import Algorithm, Candidate
from simbench.data.distances import Distance, as_distance
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.data.training import Training
from simbench.engine.scoring import Scoring


class Fit(NamedTuple):
    """`choice` is the candidate's place. `left_out` says which others raised, and what."""

    choice: int
    distance: Distance
    left_out: str


class _SideTraining(Training):
    """A side's constraints, which are not derived from ratings unless the learner looks at them."""

    def __init__(self, side: Side, space: Space, weighting: Weighting | None, inner: str, seed: int) -> None:
        self._side, self._features, self._weighting = side, space, weighting
        self._describe(space, inner, seed)

    @cached_property
    def _space(self) -> Space:  # type: ignore[override]
        return self._side.within(self._features)[0]

    @cached_property
    def _rows(self) -> Indices:  # type: ignore[override]
        return self._side.constrained[1]

    @cached_property
    def weights(self) -> Array:  # type: ignore[override]
        constraints, rows = self._side.constrained
        weighting = self._weighting or ("sqrt" if constraints.votes else "full")
        weights = constraints.weights[rows]
        return np.ones_like(weights) if weighting == "none" else np.sqrt(weights) if weighting == "sqrt" else weights


def fit_algorithm(
    algorithm: Algorithm, spaces: Mapping[str, Space], side: Side, inner: str, seed: int, scoring: Scoring
) -> Fit:
    """Choose among the algorithm's candidates by the leading score on inner folds, and fit that one on the whole side.

    A candidate that raises is left out, unless it is the last. Every fit's seed comes from the spec's seed and its
    training rows alone, so algorithms that are compared share their random numbers.
    """

    def training(candidate: Candidate) -> Training:
        return _SideTraining(side, spaces[candidate.features], candidate.weighting, inner, seed)

    def fit(candidate: Candidate, train: Training, rows: Indices) -> Distance:
        return as_distance(candidate.learner(train, np.random.default_rng(seed_from(seed, "fit", rows))))

    candidates, faults = algorithm.candidates, dict[int, str]()
    folds = training(candidates[0]).inner_folds() if len(candidates) > 1 else []
    tests = [Side(side.constrained[0], side.constrained[1][fold.test]) for fold in folds]
    merit, sign = np.zeros(len(candidates)), scoring.traits[scoring.metric].sign
    for index, candidate in enumerate(candidates) if folds else ():
        train, rows = training(candidate), side.constrained[1]
        try:
            for fold, test in zip(folds, tests, strict=True):
                distance = fit(candidate, train.subset(fold.train), rows[fold.train])
                values, weights = scoring.sitting(spaces[candidate.features], distance, test).values(scoring.metric)
                merit[index] += sign * (values @ weights)
        except Exception as error:
            merit[index], faults[index] = -np.inf, describe(error)
            if len(faults) == len(candidates):
                raise
    *better, last = (int(index) for index in np.argsort(-_levelled(merit), kind="stable") if index not in faults)

    def final(index: int) -> Fit:
        distance = fit(candidates[index], training(candidates[index]), side.rows)
        return Fit(index, distance, "; ".join(f"{candidates[k].choice}: {why}" for k, why in sorted(faults.items())))

    for index in better:
        try:
            return final(index)
        except Exception as error:
            faults[index] = describe(error)
    return final(last)


def _levelled(merit: Array) -> Array:
    """Without the differences that only rounding makes, whatever the score's units."""
    return (merit / (np.abs(merit[np.isfinite(merit)]).max(initial=0) or 1)).round(10)
