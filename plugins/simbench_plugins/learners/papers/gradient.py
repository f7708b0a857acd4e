"""The 2012 paper's gradient descent (section 2.1.1)."""

from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from simbench import Training, WeightedFacets


def gradient(
    train: Training, rng: Generator, *, rate: PositiveFloat = 0.1, restarts: PositiveInt = 50, epochs: PositiveInt = 20
) -> WeightedFacets:
    """Facet weights by w += rate·x on each violated constraint, keeping w ≥ 0 and Σw equal to the number of facets.

    The result is the weighting that satisfies the most training constraints, of all restarts after any epoch.

    rate: the step width η.
    restarts: how many random starts.
    epochs: how many passes over the constraints each start gets.
    """
    from simbench_plugins.solvers.perceptron import solve_updates

    shuffled = train.subset(rng.permutation(len(train)))
    starts = 1 - rng.random((restarts, len(train.facet_names)))
    starts /= starts.mean(axis=1, keepdims=True)
    return WeightedFacets(solve_updates(shuffled.margins, shuffled.weights, starts, rate, epochs))
