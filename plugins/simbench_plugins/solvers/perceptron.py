"""The 2012 paper's gradient updates (equations 6 and 7), from many starts."""

import numpy as np

from simbench import Array
from simbench_plugins.solvers.solution import kernel


def solve_updates(margins: Array, weights: Array, starts: Array, rate: float, epochs: int) -> Array:
    """The weighting that violates the least weight of constraints, of all that the starts reach after any epoch."""
    X, steps = margins.astype(np.float32), (rate * weights).astype(np.float32)
    current, costs = starts.astype(np.float32), weights.astype(np.float32)
    best, least = current[0].copy(), np.inf
    for _ in range(epochs):
        _epoch(X, steps, current)
        violated = (current @ X.T <= 0) @ costs
        if violated.min() < least:
            best, least = current[violated.argmin()].copy(), violated.min()
        if not least:
            break
    return best / best.mean(dtype=float).astype(float)


@kernel("void(f4[:, ::1], f4[::1], f4[:, ::1])")
def _epoch(X: Array, steps: Array, weightings: Array) -> None:
    """On each violated constraint: w += η·x, clip at 0, and rescale so that the weights sum to their number."""
    facets, zero = X.shape[1], np.float32(0)
    for w in weightings:
        for t in range(len(X)):
            margin = zero
            for j in range(facets):
                margin += w[j] * X[t, j]
            if margin <= 0:
                step, total = steps[t], zero
                for j in range(facets):
                    moved = w[j] + step * X[t, j]
                    w[j] = moved if moved > zero else zero
                    total += w[j]
                factor, shift = (np.float32(facets) / total, zero) if total > 0 else (zero, np.float32(1))
                for j in range(facets):
                    w[j] = w[j] * factor + shift
