"""Metric learning to rank (the 2011 paper, section 4.3; the 2012 paper, equation 11)."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Mahalanobis, SimbenchError, Training, WeightedFacets
from simbench_plugins.learners.fallback import usable
from simbench_plugins.learners.priors import Prior, prior_factor, prior_weights


def mlr(
    train: Training,
    rng: Generator,
    *,
    C: PositiveFloat = 1.0,
    regularizer: Literal["frobenius", "trace"] = "frobenius",
    diagonal: bool = False,
    prior: Prior = None,
) -> Mahalanobis | WeightedFacets:
    """A Mahalanobis metric by metric learning to rank with the AUC loss (McFee and Lanckriet, 2010).

    Minimises R(W) + (C/n) Σ max(0, 1 − margin) over positive semidefinite W, where n is the constraints' total weight.
    The P·M constraints of a ranking weigh 1/(P·M) each.

    C: the cost of violating all constraints.
    regularizer: R is ½‖W − prior‖² or the trace of W.
    diagonal: learn only non-negative facet weights (DMLR).
    prior: "equal" or a saved model, to regularise toward in place of zero. Only with the Frobenius norm.
    """
    from simbench_plugins.solvers.hinge.facets import solve_hinge, solve_sparse_hinge
    from simbench_plugins.solvers.hinge.metric import solve_metric

    trace, weights = regularizer == "trace", train.weights
    if trace and prior:
        raise SimbenchError('a prior needs regularizer = "frobenius".')
    if "ranking" in train.groups:
        _, ranking, sizes = np.unique(train.groups["ranking"], return_inverse=True, return_counts=True)
        weights = weights / sizes[ranking]
    costs = C * weights / (weights.sum() or 1)
    if diagonal and trace:
        return usable(WeightedFacets(*solve_sparse_hinge(train.margins, costs)), train)
    if diagonal:
        return usable(
            WeightedFacets(*solve_hinge(train.margins, costs, nonnegative=True, prior=prior_weights(prior, train))),
            train,
        )
    root = prior_factor(prior, train)
    centre = None if root is None else root @ root.T
    factor, converged = solve_metric(train.vectors, train.triplets, costs, trace=trace, prior=centre)
    return usable(Mahalanobis(factor=factor, converged=converged), train)
