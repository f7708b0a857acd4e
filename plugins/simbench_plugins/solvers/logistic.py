"""Newton's method for ½‖w − prior‖² + Σ c·log(1 + exp(−w·x)), with or without w ≥ 0."""

import numpy as np
from scipy.special import expit

from simbench import Array, require_memory
from simbench_plugins.solvers.matrix import Cholesky, Margins, costly_rows
from simbench_plugins.solvers.solution import TIGHT_GAP, Bracket, Solution

MAX_STEPS = 200


def softplus(values: Array) -> Array:
    """log(1 + exp(x)), several times faster than np.logaddexp."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def solve_logistic(margins: Array, c: Array, prior: Array, nonnegative: bool, start: Array | None = None) -> Solution:
    """`start` warms the search, as along a path of penalties."""
    require_memory(48 * len(prior) ** 2, f"a Newton step on {len(prior):,} facets")
    margins, c = costly_rows(margins, c)
    X = Margins(margins)
    floor, prior = 0.0 if nonnegative else -np.inf, prior[X.order]
    w = np.zeros(len(prior)) if start is None else start[X.order]
    margins, bracket = X.dot(w), Bracket()

    def objective(w: Array, margins: Array) -> float:
        return (w - prior) @ (w - prior) / 2 + c @ softplus(-margins)

    value = objective(w, margins)
    for _ in range(MAX_STEPS):
        wrong = expit(-margins)
        pulled = prior + X.tdot(c * wrong)
        ideal = np.maximum(pulled, floor)  # the weights that these multipliers call for
        bracket.add(w, value, value - (w - ideal) @ (w - ideal) / 2 - w @ (ideal - pulled))
        if bracket.gap <= TIGHT_GAP:
            break
        gradient, hessian = w - pulled, X.gram(c * wrong * (1 - wrong))
        hessian.flat[:: len(w) + 1] += 1
        direction = _bounded_step(hessian, gradient, w) if nonnegative else -Cholesky(hessian)(gradient)
        change, step = X.dot(direction), 1.0
        while (trial := objective(w + step * direction, margins + step * change)) > value + 1e-14 * value:
            step /= 2
        if step < 1e-12:
            break
        w, margins, value = np.maximum(w + step * direction, floor), margins + step * change, trial
    weights, converged = bracket.solution()
    return Solution(X.restore(weights), converged)


def _bounded_step(lower: Array, gradient: Array, w: Array) -> Array:
    """Lower the quadratic model within w + step ≥ 0, by guessing which weights end at 0 and correcting the guess."""
    hessian = np.tril(lower) + np.tril(lower, -1).T
    held = (w == 0) & (gradient > 0)
    # A short step along the scaled gradient always descends, should the guesses circle.
    best = np.maximum(-gradient / hessian.diagonal(), -w)
    best *= min(1.0, -(gradient @ best) / max(best @ hessian @ best, 1e-300))
    lowest = gradient @ best + best @ hessian @ best / 2
    for _ in range(10):
        step, free = np.where(held, -w, 0.0), np.flatnonzero(~held)
        if len(free):
            rows = hessian[free]
            step[free] = -Cholesky(rows[:, free])(gradient[free] + rows @ step)
        feasible = np.maximum(step, -w)
        if (value := gradient @ feasible + feasible @ hessian @ feasible / 2) < lowest:
            best, lowest = feasible, value
        guess = np.where(held, gradient + hessian @ step > 0, step < -w)
        if (guess == held).all():
            break
        held = guess
    return best
