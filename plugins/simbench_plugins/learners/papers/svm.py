"""The 2011 paper's SC03 (equation 7), and the 2012 paper's SVMlight (equation 10)."""

from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Training, WeightedFacets
from simbench_plugins.learners.fallback import usable
from simbench_plugins.learners.priors import Prior, prior_weights


def svm(
    train: Training, rng: Generator, *, C: PositiveFloat = 1.0, nonnegative: bool = False, prior: Prior = None
) -> WeightedFacets:
    """Large-margin facet weights (Schultz and Joachims, 2003).

    Minimises ½‖w − prior‖² + C Σ max(0, 1 − w·x) over the constraints' margins x.

    C: the cost of a violated constraint.
    nonnegative: keep w ≥ 0, as the 2011 paper states it. SVMlight, which both papers ran, does not.
    prior: "equal" or a saved model, to regularise toward in place of zero.
    """
    from simbench_plugins.solvers.hinge.facets import solve_hinge

    centre = prior_weights(prior, train)
    return usable(
        WeightedFacets(*solve_hinge(train.margins, C * train.weights, nonnegative=nonnegative, prior=centre)), train
    )
