"""A low-rank metric for many judgements."""

from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from simbench import Mahalanobis, Training, require_memory
from simbench_plugins.learners.fallback import usable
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
    from simbench_plugins.solvers.smooth.lbfgs import Effort
    from simbench_plugins.solvers.smooth.losses import Comparisons
    from simbench_plugins.solvers.smooth.points import Axes, Layout, Placing

    items, columns = train.vectors.shape
    size = min(items, columns)
    require_memory(24 * size**2 + 32 * items * columns, f"`lowrank` on {columns:,} columns", "Use fewer columns.")
    centre = prior_factor(prior, train)
    spread = (np.sqrt(train.vectors.var(axis=0).sum()) or 1.0) if centre is None else 1.0
    points = (train.vectors - train.vectors.mean(axis=0)) / spread
    axes = Axes.of(points, least=rank)
    centre = axes.axes[:, :rank] if centre is None else centre
    questions = train.groups.get("odd_one_out") if loss == "softmax" else None
    asked = Comparisons.of(train.triplets, train.weights, questions)
    start = Layout(np.zeros((len(axes.variances), centre.shape[1])), np.empty((0, centre.shape[1])))
    placing = Placing(asked, axes, (points @ centre).astype(np.float32))
    change, _, converged = placing.solve(start, 1 / (C or 8 / columns), 0.0, Effort(steps, 10, 1e-4))
    return usable(Mahalanobis(factor=(centre + axes.axes @ change) / spread, converged=converged), train)
