"""The 2012 paper's quadratic programme (section 2.1.2)."""

from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Training, WeightedFacets
from simbench_plugins.learners.fallback import usable


def qp(train: Training, rng: Generator, *, margin: PositiveFloat = 1.0) -> WeightedFacets:
    """Facet weights with the least squared slack (Stober and Nürnberger, 2011).

    Minimises Σ max(0, margin − w·x)² over w ≥ 0 with Σw equal to the number of facets.

    margin: by how much the far distance should exceed the near one.
    """
    from simbench_plugins.solvers.hinge.facets import solve_simplex

    return usable(WeightedFacets(*solve_simplex(train.margins, train.weights, margin)), train)
