"""Fitting one algorithm on given rows, with its tuning."""

from collections.abc import Mapping

import numpy as np

from simbench.base.hashing import seed_from
from simbench.base.types import Array, Indices
from simbench.core.spec import Weighting
from simbench.core.study import Algorithm, Candidate
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance, as_distance
from simbench.data.space import Space
from simbench.data.training import Training


def loss_weights(constraints: Constraints, rows: Indices, weighting: Weighting | None) -> Array:
    weighting = weighting or ("sqrt" if constraints.votes else "full")
    weights = constraints.weights[rows]
    return {"none": np.ones_like, "sqrt": np.sqrt, "full": np.asarray}[weighting](weights)  # type: ignore[operator]


def fit_algorithm(
    algorithm: Algorithm, spaces: Mapping[str, Space], rows: Indices, inner: str, seed: int
) -> tuple[int, Distance]:
    """Choose among the algorithm's candidates on inner folds, and fit that one on all the rows.

    Every fit's seed comes from the spec's seed and its training rows alone, so algorithms that are compared share
    their random numbers, and nothing else in the spec can change them.
    """

    def training(candidate: Candidate, own: Indices) -> Training:
        space = spaces[candidate.features]
        return Training(space, own, loss_weights(space.constraints, own, candidate.weighting), inner, seed)

    def fit(candidate: Candidate, own: Indices) -> Distance:
        rng = np.random.default_rng(seed_from(seed, "fit", own))
        return as_distance(candidate.learner(training(candidate, own), rng))

    candidates = algorithm.candidates
    satisfied = np.zeros(len(candidates))
    for fold in training(candidates[0], rows).inner_folds() if len(candidates) > 1 else ():
        for index, candidate in enumerate(candidates):
            distance = fit(candidate, rows[fold.train])
            satisfied[index] += spaces[candidate.features].judge(distance, rows[fold.test]).satisfied.sum()
    best = int(satisfied.argmax())
    return best, fit(candidates[best], rows)
