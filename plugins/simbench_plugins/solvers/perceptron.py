"""The 2012 paper's gradient updates (equations 6 and 7), from many starts."""

import numpy as np

from simbench import Array
from simbench_plugins.solvers.solution import kernel, padded


def solve_updates(margins: Array, weights: Array, starts: Array, rate: float, epochs: int) -> Array:
    """The weighting that violates the least weight of constraints, of all that the starts reach after any epoch."""
    X, steps = padded(margins), (rate * weights).astype(np.float32)
    current, costs = padded(starts), weights.astype(np.float32)
    best, least = current[0].copy(), np.inf
    for _ in range(epochs):
        _epoch(X, steps, current, margins.shape[1])
        violated = (current @ X.T <= 0) @ costs
        if violated.min() < least:
            best, least = current[violated.argmin()].copy(), float(violated.min())
        if not least:
            break
    best = best[: margins.shape[1]].astype(float)
    return best / best.mean()


@kernel("void(f4[:, ::1], f4[::1], f4[:, ::1], i8)")
def _epoch(X: Array, steps: Array, weightings: Array, facets: int) -> None:
    """On each violated constraint: w += η·x, clip at 0, and rescale so that the weights sum to their number.

    Rescaling changes no margin's sign, so the next step is scaled by `size`, the weights' mean, instead.
    """
    zero, tiny = np.float32(0), np.float32(1e-25)  # below that, products become subnormal and slow
    for k in range(len(weightings)):
        size = np.float32(1)
        for t in range(len(X)):
            margin = zero
            for j in range(X.shape[1]):
                margin += weightings[k, j] * X[t, j]
            if margin <= 0:
                step, total = steps[t] * size, zero
                for j in range(X.shape[1]):
                    moved = weightings[k, j] + step * X[t, j]
                    moved = moved if moved > tiny else zero
                    weightings[k, j] = moved
                    total += moved
                size = total / np.float32(facets)
            if not 1e-3 < size < 1e3 or t == len(X) - 1:
                for j in range(facets):
                    weightings[k, j] = weightings[k, j] / size if size > 0 else 1
                size = np.float32(1)
