"""The 2012 paper's gradient descent (section 2.1.1)."""

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from simbench import Training, WeightedFacets
from simbench_plugins.learners.fallback import usable

STEP_SIZES = (
    0.01,
    10.0,
)  # the weights' mean is 1, so a far smaller step does nothing, and a far larger one erases them


def gradient(
    train: Training, rng: Generator, *, rate: PositiveFloat = 0.1, restarts: PositiveInt = 50, epochs: PositiveInt = 20
) -> WeightedFacets:
    """Facet weights by w += rate·x on each violated constraint, keeping w ≥ 0 and Σw equal to the number of facets.

    The result is the weighting that satisfies the most training constraints, of all restarts after any epoch.

    rate: the step width η. Margins whose root mean square is outside 0.01 to 10 are first scaled into that range.
    restarts: how many random starts.
    epochs: how many passes over the constraints each start gets.
    """
    from simbench_plugins.solvers.perceptron import solve_updates

    shuffled = train.subset(rng.permutation(len(train)))
    starts = 1 - rng.random((restarts, len(train.facet_names)))
    starts /= starts.mean(axis=1, keepdims=True)
    size = np.sqrt(np.mean(shuffled.margins**2)) or 1.0
    margins = shuffled.margins * (np.clip(size, *STEP_SIZES) / size)
    return usable(WeightedFacets(solve_updates(margins, shuffled.weights, starts, rate, epochs)), train)
