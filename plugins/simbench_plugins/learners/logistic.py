"""Logistic regression on the margins."""

from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Training, WeightedFacets
from simbench_plugins.learners.fallback import usable
from simbench_plugins.learners.priors import Prior, prior_weights


def logistic(
    train: Training, rng: Generator, *, C: PositiveFloat = 1.0, nonnegative: bool = True, prior: Prior = None
) -> WeightedFacets:
    """Facet weights that make the judgements likely, each weighed by its votes.

    Minimises ½‖w − prior‖² + C Σ log(1 + exp(−w·x)) over the constraints' margins x.

    C: the weight of the data against the penalty.
    nonnegative: keep w ≥ 0.
    prior: "equal" or a saved model, to regularise toward in place of zero.
    """
    from simbench_plugins.solvers.logistic import solve_logistic
    from simbench_plugins.solvers.shared_pairs import SharedPairs

    margins = SharedPairs.of(train) or train.margins
    solution = solve_logistic(margins, C * train.weights, prior_weights(prior, train), nonnegative)
    return usable(WeightedFacets(*solution), train)
