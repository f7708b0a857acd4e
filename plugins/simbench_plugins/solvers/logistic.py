"""Newton's method for ½‖w − prior‖² + Σ c·log(1 + exp(−w·x)), with or without w ≥ 0."""

import numpy as np
from scipy.linalg.blas import dsymv
from scipy.special import expit

from simbench import Array, Indices, require_memory
from simbench_plugins.solvers.descent import descend
from simbench_plugins.solvers.matrix import Cholesky, Margins, costly_rows
from simbench_plugins.solvers.shared_pairs import SharedPairs
from simbench_plugins.solvers.solution import TIGHT_GAP, Bracket, Solution

MAX_STEPS = 200
FAINT = 1e-3  # a curvature of the loss that hardly counts beside the penalty


def softplus(values: Array) -> Array:
    """log(1 + exp(x)), several times faster than np.logaddexp."""
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def solve_logistic(rows: Array | SharedPairs, c: Array, prior: Array, nonnegative: bool) -> Solution:
    if not isinstance(rows, SharedPairs):
        rows, c = costly_rows(rows, c)
    X = rows if isinstance(rows, SharedPairs) else Margins(rows)
    floor, prior = 0.0 if nonnegative else -np.inf, prior[X.order]
    w, pull = np.zeros(len(prior)), c.sum() * X.scales.max() ** 2
    if isinstance(X, Margins) and not nonnegative and pull >= FAINT:
        # It gets about as many operations as Newton's method would take, and leaves the hard problems to that.
        w, converged = descend(X, c, prior, passes=30 + min(X.shape))
        if converged:
            return Solution(X.restore(w), True)
    # With few constraints the smaller system is on the rows, unless large margins would drown the penalty in it.
    wide = rows[:, X.order] if isinstance(rows, np.ndarray) and 2 * len(c) < X.shape[1] and pull < 1e9 else None
    require_memory(32 * X.shape[1] ** 2 * (wide is None), f"a Newton step on {X.shape[1]:,} facets")
    margins, bracket = X.dot(w), Bracket()

    def objective(w: Array, margins: Array) -> float:
        return (w - prior) @ (w - prior) / 2 + c @ softplus(-margins)

    value = objective(w, margins)
    for taken in range(MAX_STEPS):
        wrong = expit(-margins)
        pulled = prior + X.tdot(c * wrong)
        ideal = np.maximum(pulled, floor)  # the weights that these multipliers call for
        if not taken and ideal @ ideal <= 1e-12 * value and pull < FAINT:
            return Solution(X.restore(ideal), True)  # so small a step is lost in rounding, but its direction counts
        bracket.add(w, value, value - (w - ideal) @ (w - ideal) / 2 - w @ (ideal - pulled))
        if taken and bracket.gap <= TIGHT_GAP:
            break
        curvature = c * wrong * (1 - wrong)
        hessian = _ByFacets(X.gram(curvature)) if wide is None else _ByRows(wide * np.sqrt(curvature)[:, None])
        direction = _bounded_step(hessian, w - pulled, w) if nonnegative else -hessian.solve(slice(None), w - pulled)
        change, step = X.dot(direction), 1.0
        while (trial := objective(w + step * direction, margins + step * change)) > value + 1e-14 * value:
            step /= 2
        if step < 1e-12:
            break
        w, margins, value = np.maximum(w + step * direction, floor), margins + step * change, trial
    weights, converged = bracket.solution()
    return Solution(X.restore(weights), converged)


class _ByFacets:
    """The Hessian I + XᵀDX, from the lower triangle of XᵀDX."""

    def __init__(self, lower: Array) -> None:
        self.lower = lower
        lower.flat[:: len(lower) + 1] += 1
        self.diagonal = lower.diagonal().copy()

    def __matmul__(self, vector: Array) -> Array:
        return dsymv(1.0, self.lower.T, vector)

    def solve(self, free: Indices | slice, rhs: Array) -> Array:
        return Cholesky(self.lower[free][:, free])(rhs)


class _ByRows:
    """The Hessian I + BᵀB, which is solved with Woodbury's identity."""

    def __init__(self, B: Array) -> None:
        self.B, self.diagonal = B, 1 + np.einsum("ij,ij->j", B, B)

    def __matmul__(self, vector: Array) -> Array:
        return vector + self.B @ vector @ self.B

    def solve(self, free: Indices | slice, rhs: Array) -> Array:
        B = self.B[:, free]
        return rhs - Cholesky(B @ B.T + np.eye(len(B)))(B @ rhs) @ B


def _bounded_step(hessian: _ByFacets | _ByRows, gradient: Array, w: Array) -> Array:
    """Lower the quadratic model within w + step ≥ 0, by guessing which weights end at 0 and correcting the guess."""
    held = (w == 0) & (gradient > 0)
    # A short step along the scaled gradient always descends, should the guesses circle.
    best = np.maximum(-gradient / hessian.diagonal, -w)
    best *= min(1.0, -(gradient @ best) / max(hessian @ best @ best, 1e-300))
    lowest = gradient @ best + hessian @ best @ best / 2
    for _ in range(10):
        step, free = np.where(held, -w, 0.0), np.flatnonzero(~held)
        if len(free):
            step[free] = -hessian.solve(free, (gradient + hessian @ step)[free])
        feasible = np.maximum(step, -w)
        if (value := gradient @ feasible + hessian @ feasible @ feasible / 2) < lowest:
            best, lowest = feasible, value
        guess = np.where(held, gradient + hessian @ step > 0, step < -w)
        if (guess == held).all():
            break
        held = guess
    return best
