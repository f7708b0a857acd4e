"""Any mix of loss, penalty, shape and bounds, stated in cvxpy. Slow, but independent of the other solvers."""

import warnings
from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat

from simbench import Array, Mahalanobis, SimbenchError, Training, WeightedFacets, find_all, import_extra, require_memory
from simbench_plugins.learners.fallback import usable
from simbench_plugins.learners.priors import Prior, prior_factor, prior_weights

Bounds = dict[str, float]


def convex(
    train: Training,
    rng: Generator,
    *,
    loss: Literal["hinge", "squared_hinge", "logistic"] = "hinge",
    penalty: Literal["frobenius", "trace", "none"] = "frobenius",
    shape: Literal["diagonal", "full"] = "diagonal",
    C: PositiveFloat = 1.0,
    mean: bool = False,
    margin: PositiveFloat = 1.0,
    nonnegative: bool = True,
    normalise: bool = False,
    lower: Bounds = {},  # noqa: B006
    upper: Bounds = {},  # noqa: B006
    fixed: Bounds = {},  # noqa: B006
    prior: Prior = None,
    solver: str | None = None,
) -> WeightedFacets | Mahalanobis:
    """Minimise penalty + C Σ loss in cvxpy, with weights pinned or capped by name.

    loss: max(0, margin − m), its square, or log(1 + exp(−m)), of each constraint's margin m.
    penalty: ½‖W − prior‖², the trace (for facet weights, Σ|w|), or none.
    shape: one weight per facet, or a positive semidefinite matrix on the columns.
    C: the weight of the loss.
    mean: divide the loss by the constraints' total weight, as `mlr` does.
    margin: where the hinges reach 0.
    nonnegative: keep facet weights at 0 or above.
    normalise: make the weights sum to their number, as `qp` does.
    lower: the least weight of facets, by name or pattern, as in { tempo = 0.5 }. For a matrix, of its diagonal.
    upper: the greatest weight, likewise.
    fixed: the exact weight, likewise.
    prior: "equal" or a saved model, for the Frobenius penalty.
    solver: a solver that cvxpy knows; by default Clarabel, or SCS for a matrix of more than 60 columns.
    """
    import_extra("cvxpy", "convex")
    import cvxpy as cp  # a statement, so that a worker runs it before the clock starts

    full = shape == "full"
    names = train.columns if full else train.facet_names
    require_memory(150 * len(train) * len(names) ** (1 + full) / (1 + full), "cvxpy's form of this problem")
    if prior and penalty != "frobenius":
        raise SimbenchError('a prior needs penalty = "frobenius".')
    # The variable is the weights times their columns' scales, which general solvers need when those differ widely.
    unit = 1.0
    if full:
        anchor, near, far = train.vectors[train.triplets.T]
        scales = _scales(np.vstack([anchor - near, anchor - far]))
        u, v = (anchor - far) / scales, (anchor - near) / scales
        scaled = cp.Variable((len(names),) * 2, PSD=True)
        W, root = cp.multiply(scaled, 1 / np.outer(scales, scales)), prior_factor(prior, train)
        margins = cp.sum(cp.multiply(u @ scaled, u) - cp.multiply(v @ scaled, v), axis=1)
        diagonal, centre = (
            cp.multiply(scaled[range(len(names)), range(len(names))], scales**-2),
            0 if root is None else root @ root.T,
        )
    else:
        scales = _scales(train.margins)
        unit = scales.min() if normalise else unit  # weights with a fixed sum cannot shrink large margins
        scales = scales / unit
        scaled = cp.Variable(len(names), nonneg=nonnegative)
        W = diagonal = cp.multiply(scaled, 1 / scales)
        margins, centre = (train.margins / scales) @ scaled, prior_weights(prior, train)

    costs = C * train.weights / (train.weights.sum() if mean else 1)
    slack = cp.pos((margin - margins) / unit)
    losses = {"hinge": slack, "squared_hinge": cp.square(slack), "logistic": cp.logistic(-margins)}
    loss_unit = {"hinge": unit, "squared_hinge": unit**2, "logistic": 1}[loss]
    trace = cp.sum(diagonal) if full or nonnegative else cp.norm1(diagonal)
    penalties = {"frobenius": cp.sum_squares(W - centre) / 2, "trace": trace, "none": 0}
    rules = [cp.sum(diagonal) == len(names)] if normalise else []
    rules += [diagonal[find_all("facet", [pattern], names)] >= value for pattern, value in lower.items()]
    rules += [diagonal[find_all("facet", [pattern], names)] <= value for pattern, value in upper.items()]
    rules += [diagonal[find_all("facet", [pattern], names)] == value for pattern, value in fixed.items()]
    problem = cp.Problem(cp.Minimize(penalties[penalty] / loss_unit + costs @ losses[loss]), rules)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # `converged` says if it is inaccurate
        problem.solve(solver=solver or (cp.SCS if full and len(names) > 60 else cp.CLARABEL))
    if scaled.value is None:
        raise SimbenchError(f"cvxpy finds the problem {problem.status}. Do the bounds contradict each other?")
    converged = problem.status == cp.OPTIMAL
    if not full:
        return usable(WeightedFacets(np.asarray(W.value), converged), train)
    values, axes = np.linalg.eigh(np.asarray(scaled.value, dtype=float))
    return usable(
        Mahalanobis(factor=axes * np.sqrt(np.maximum(values, 0)) / scales[:, None], converged=converged), train
    )


def _scales(values: Array) -> Array:
    return np.maximum(np.sqrt((values**2).mean(axis=0)), 1)
