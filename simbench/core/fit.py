"""One fit on arrays, without a spec."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.core.constraints import Constraints
from simbench.core.distances import Fitted, Standalone
from simbench.core.errors import SimbenchError
from simbench.core.plugin import Plugin
from simbench.core.space import Space, checked_vectors
from simbench.core.training import Training


def training(X: ArrayLike, triplets: ArrayLike, weights: ArrayLike | None = None, seed: int = 0) -> Training:
    """What a learner would be given for these arrays. A data frame's columns name the facets."""
    constraints = Constraints(triplets, weights)
    vectors = checked_vectors(X, constraints)
    if not constraints.weights.any():
        raise SimbenchError("all weights are 0, so there is nothing to learn from.")
    names = list(map(str, getattr(X, "columns", range(vectors.shape[1]))))
    space = Space(vectors, constraints, columns=names, facet_names=names)
    return Training(space, np.arange(len(constraints)), constraints.weights.copy(), seed=seed)


def fit(
    name: str | Callable[..., Any],
    X: ArrayLike,
    triplets: ArrayLike,
    weights: ArrayLike | None = None,
    seed: int = 0,
    **options: Any,
) -> Any:
    """Fit a learner on items × columns and rows of (anchor, near, far). `weights` count in full.

    The result is the learner's distance. It has `.weights` (a vector, or the matrix W) and `.score(X, triplets)`, and
    called with two arrays of vectors it gives their squared distances.
    """
    learner = Plugin("learner", name, options).check("")
    distance = learner(training(X, triplets, weights, seed), np.random.default_rng(seed))
    return distance if isinstance(distance, Standalone) else Fitted(distance)
