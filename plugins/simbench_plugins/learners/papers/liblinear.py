"""The 2012 paper's LIBLINEAR (section 2.1.3)."""

import warnings

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Training, WeightedFacets, require_memory
from simbench_plugins.learners.estimator import as_classes
from simbench_plugins.learners.fallback import usable


def liblinear(train: Training, rng: Generator, *, C: PositiveFloat = 1.0) -> WeightedFacets:
    """Facet weights from LIBLINEAR's default classifier on (x, +1) and (−x, −1) (Cheng and Hüllermeier, 2008).

    Minimises ½‖w‖² + 2C Σ max(0, 1 − w·x)², since each constraint counts twice. Weights can be negative.

    C: the cost of a violated example.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    from simbench_plugins.solvers.hinge.facets import solve_hinge
    from simbench_plugins.solvers.solution import GAP

    require_memory(56 * len(train) * len(train.facet_names), "LIBLINEAR's copies of the margins", "Use `svm`.")
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        w = LinearSVC(C=C, fit_intercept=False, dual=False, tol=1e-5).fit(*as_classes(train)).coef_[0]
    costs, slack = 2 * C * train.weights, np.maximum(1 - train.margins @ w, 0)
    residual = w - 2 * (costs * slack) @ train.margins
    if residual @ residual / 2 <= GAP * (w @ w / 2 + costs @ slack**2):  # the duality gap
        return usable(WeightedFacets(w), train)
    # LIBLINEAR stops short when columns differ much in scale, so the same objective goes to a sturdier solver.
    return usable(WeightedFacets(*solve_hinge(train.margins, costs, squared=True)), train)
