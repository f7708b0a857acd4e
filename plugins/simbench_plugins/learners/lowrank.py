"""A low-rank metric for many judgements."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from simbench import Mahalanobis, Training, require_memory
from simbench_plugins.learners.priors import Prior, prior_factor


def lowrank(
    train: Training,
    rng: Generator,
    *,
    rank: PositiveInt = 64,
    C: PositiveFloat | None = None,
    loss: Literal["softmax", "logistic"] = "softmax",
    steps: PositiveInt = 200,
    prior: Prior = None,
) -> Mahalanobis:
    """A metric W = LLᵀ, at a cost per step that is linear in items and in constraints.

    Minimises ½‖L − L₀‖² + C Σ loss, from L₀. Without a prior, L₀ is the leading principal axes, and the items are
    scaled to a total variance of 1 so that C does not depend on their units. The problem is not convex.

    rank: the columns of L. With a prior, L has the prior's rank.
    C: the weight of the data against the penalty. By default 8 divided by the number of columns.
    loss: `logistic` takes each constraint alone. `softmax` takes the two of an odd-one-out answer together, and is
        the same on other judgements.
    steps: the most L-BFGS steps.
    prior: "equal" or a saved model, as L₀.
    """
    from simbench_plugins.solvers.factored import Factored

    items, columns = train.vectors.shape
    require_memory(8 * columns * (3 * columns + 2 * items), f"`lowrank` on {columns:,} columns", "Use fewer columns.")
    centre = prior_factor(prior, train)
    spread = (np.sqrt(train.vectors.var(axis=0).sum()) or 1.0) if centre is None else 1.0
    questions = train.groups.get("odd_one_out") if loss == "softmax" else None
    problem = Factored(train.vectors / spread, train.triplets, train.weights, questions)
    factor, converged = problem.solve(C or 8 / columns, problem.axes[:, :rank] if centre is None else centre, steps)
    return Mahalanobis(factor=factor / spread, converged=converged)
