"""One fit on arrays, without a spec."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from simbench.base.errors import SimbenchError
from simbench.core.plugin import bind_now
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance, as_distance, given_vectors
from simbench.data.space import Space
from simbench.data.training import Training

# Between these operation counts, NumPy's and SciPy's thread pools cost each other more than they gain.
TOO_SMALL_TO_THREAD, SMALL_FOR_THREADS = 2e5, 1e10


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is repeated only when the number of modules has changed."""
    return ThreadpoolController()


def training(X: ArrayLike | None, triplets: ArrayLike, weights: ArrayLike | None = None, seed: int = 0) -> Training:
    """What a learner would be given for these arrays. A data frame's columns name the facets."""
    constraints = Constraints(triplets, weights)
    vectors = given_vectors(X, constraints)
    if not constraints.weights.any():
        raise SimbenchError("all weights are 0, so there is nothing to learn from.")
    names = list(map(str, getattr(X, "columns", range(vectors.shape[1]))))
    space = Space(vectors, constraints, columns=names, facet_names=names)
    return Training(space, np.arange(len(constraints)), constraints.weights.copy(), seed=seed)


def fit(
    name: str | Callable[..., Any],
    X: ArrayLike | None,
    triplets: ArrayLike,
    weights: ArrayLike | None = None,
    seed: int = 0,
    **options: Any,
) -> Distance:
    """Fit a learner on items × columns and rows of (anchor, near, far). `weights` count in full.

    The result is the learner's distance. It has `.weights` (a vector, or the matrix W) and `.score(X, triplets)`, and
    called with two arrays of vectors it gives their squared distances. X may be None for a learner that needs no
    features, and the triplets then number the items from 0.
    """
    learner = bind_now("learner", name, options)
    if X is None and not learner.traits.runs_bare:
        raise SimbenchError(f"{learner.name} needs features, so X cannot be None.")
    learner.load()
    train = training(X, triplets, weights, seed)
    small = SMALL_FOR_THREADS > len(train) * len(train.columns) ** 2 > TOO_SMALL_TO_THREAD
    with _thread_pools(len(sys.modules)).limit(limits=1) if small else nullcontext():
        distance = as_distance(learner(train, np.random.default_rng(seed)))
    distance.columns = getattr(X, "columns", None)
    distance.needs_features = X is not None and not learner.traits.featureless
    return distance
