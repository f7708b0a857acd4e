"""L-BFGS for ½‖w − prior‖² + Σ c·log(1 + exp(−w·x)) without bounds, at one pass over the margins a step."""

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.matrix import Margins
from simbench_plugins.solvers.solution import GAP, Solution, kernel

MEMORY = 20
BLOCK = 32_768  # values
PARTS = "f8[:, ::1], i8[::1], u4[::1], f8[::1]"


def descend(X: Margins, c: Array, prior: Array, passes: int) -> Solution:
    """From w = 0, in the order of X's columns. Half the gradient's squared length is the duality gap."""
    w, inverse_curvatures = np.zeros(len(prior)), 1 / (1 + c.sum() * X.scales**2 / 4)
    converged = _descend(*X.parts, np.ascontiguousarray(c, dtype=float), prior, inverse_curvatures, passes, w)
    return Solution(w, converged)


@kernel(f"f8({PARTS}, f8[::1], f8[::1], f8[::1], f8[::1])")
def _objective(
    dense: Array, starts: Indices, index: Indices, values: Array, c: Array, prior: Array, w: Array, gradient: Array
) -> float:
    """Rows go in blocks that stay in the processor's cache between their two visits."""
    gradient[:] = w - prior
    value, width = (gradient * gradient).sum() / 2, dense.shape[1]
    size = max(8, BLOCK // (width + 1))
    for first in range(0, len(c), size):
        block = dense[first : first + size]
        pulls = block @ w[:width] if width else np.zeros(len(block))
        for k in range(len(block)):
            t, margin = first + k, pulls[k]
            for e in range(starts[t], starts[t + 1]):
                margin += values[e] * w[index[e]]
            odds = np.exp(-abs(margin))
            value += c[t] * (max(-margin, 0.0) + np.log(1 + odds))
            pulls[k] = c[t] * (odds if margin > 0 else 1.0) / (1 + odds)
        for k in range(len(block) if starts[-1] else 0):
            for e in range(starts[first + k], starts[first + k + 1]):
                gradient[index[e]] -= pulls[k] * values[e]
        if width:
            gradient[:width] -= pulls @ block
    return value


@kernel("f8(f8[::1], f8[::1])")
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@kernel(f"b1({PARTS}, f8[::1], f8[::1], f8[::1], i8, f8[::1])")
def _descend(
    dense: Array,
    starts: Indices,
    index: Indices,
    values: Array,
    c: Array,
    prior: Array,
    diagonal: Array,
    passes: int,
    w: Array,
) -> bool:
    gradient, slope = np.empty(len(w)), np.empty(len(w))
    moves, changes = np.empty((MEMORY, len(w))), np.empty((MEMORY, len(w)))
    curvatures, alpha = np.empty(MEMORY), np.empty(MEMORY)
    value = _objective(dense, starts, index, values, c, prior, w, gradient)
    stored, stride, length = 0, 1.0, 1.0
    for _ in range(passes):
        move, first = -length * gradient, max(stored - MEMORY, 0)
        for step in range(stored - 1, first - 1, -1):
            k = step % MEMORY
            alpha[k] = _dot(moves[k], move) / curvatures[k]
            for j in range(len(w)):
                move[j] -= alpha[k] * changes[k, j]
        move *= stride * diagonal
        for step in range(first, stored):
            k = step % MEMORY
            factor = alpha[k] - _dot(changes[k], move) / curvatures[k]
            for j in range(len(w)):
                move[j] += factor * moves[k, j]
        reached = _objective(dense, starts, index, values, c, prior, w + move, slope)
        if not reached <= value + 1e-4 * _dot(gradient, move):
            length /= 4
            continue
        w += move
        if _dot(slope, slope) / 2 <= GAP * reached:
            return True
        k = stored % MEMORY
        moves[k], changes[k] = move, slope - gradient
        curvatures[k] = _dot(move, changes[k])
        if not curvatures[k] > 0:  # lost in rounding
            break
        stored, stride, length = stored + 1, curvatures[k] / _dot(changes[k], diagonal * changes[k]), 1.0
        value, gradient, slope = reached, slope, gradient
    return False
