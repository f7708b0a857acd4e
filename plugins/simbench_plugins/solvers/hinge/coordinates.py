"""Dual coordinate ascent for the hinge (Hsieh and others, 2008), which is quickest when the penalty is strong."""

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.solution import GAP, Bracket, kernel, padded


def coordinate_ascent(X: Array, c: Array, prior: Array, nonnegative: bool, passes: float, bracket: Bracket) -> None:
    """Narrow the bracket for ½‖w − prior‖² + Σ c·hinge, in at most the work of so many passes over X.

    The search runs in single precision, and its result is judged in double.
    """
    floor, alpha = 0.0 if nonnegative else -np.inf, np.zeros(len(c))
    w = _ascend(padded(X), c, padded(prior), floor, passes, 0.98 * GAP, alpha)[: len(prior)].astype(float)
    pull = alpha @ X
    move = np.maximum(pull, floor - prior)
    primal = (w - prior) @ (w - prior) / 2 + c @ np.maximum(1 - X @ w, 0)
    bracket.add(w, primal, alpha.sum() - pull @ (prior + move) + move @ move / 2)


@kernel("i8(f4[:, ::1], f8[::1], f8[::1], f8[::1], f4[::1], f4, i8[::1], f8, i8)")
def _sweep(
    X: Array,
    steps: Array,
    c: Array,
    alpha: Array,
    pull: Array,
    floor: float,
    rows: Indices,
    threshold: float,
    state: int,
) -> int:
    """Update the α of `rows` in random order, keeping pull = prior + Xᵀα.

    Rows that rest at a bound by more than `threshold` are dropped. Gives how many are left, at the front.
    """
    for i in range(len(rows) - 1, 0, -1):
        state = (state * 1103515245 + 12345) & 0x7FFFFFFF
        other = (state * (i + 1)) >> 31
        rows[i], rows[other] = rows[other], rows[i]
    kept = 0
    for t in rows:
        margin = np.float32(0)
        for j in range(X.shape[1]):
            margin += X[t, j] * (pull[j] if pull[j] > floor else floor)
        moved = min(max(alpha[t] + (1 - margin) * steps[t], 0.0), c[t])
        change, alpha[t] = np.float32(moved - alpha[t]), moved
        if change != 0:
            for j in range(X.shape[1]):
                pull[j] += change * X[t, j]
        rows[kept] = t
        kept += (change != 0) | (abs(1 - margin) <= threshold)
    return kept


@kernel("f4[::1](f4[:, ::1], f8[::1], f4[::1], f4, f8, f8, f8[::1])")
def _ascend(X: Array, c: Array, prior: Array, floor: float, passes: float, gap: float, alpha: Array) -> Array:
    """Each round sweeps the rows whose α can still move, then checks the gap on all rows.

    The weights are the mean over the round's later sweeps, which averages out the noise of the random order.
    """
    n, width = X.shape
    steps, shortfall, rows = np.zeros(n), np.zeros(n), np.arange(n)
    pull, w = prior.copy(), prior.copy()
    for t in range(n):
        length = np.float32(0)
        for j in range(width):
            length += X[t, j] * X[t, j]
        steps[t] = 1 / length if length > 0 else np.inf
    active, visited, threshold = n, 0, np.inf
    while True:
        end, count = visited + max(n, visited // 4), 0
        while count == 0 or (visited < end and active):
            visited += active + 1
            active = _sweep(X, steps, c, alpha, pull, floor, rows[:active], threshold, visited)
            count += 1
            share = np.float32(3 / (count + 2))
            for j in range(width):
                w[j] += share * (max(pull[j], floor) - w[j])
        primal = dual = loose = free = 0.0
        for j in range(width):
            primal += (w[j] - prior[j]) ** 2 / 2
            dual += (prior[j] ** 2 - max(pull[j], floor) ** 2) / 2
        for t in range(n):
            margin = np.float32(0)
            for j in range(width):
                margin += X[t, j] * w[j]
            shortfall[t] = 1 - margin
            primal += c[t] * max(shortfall[t], 0.0)
            dual += alpha[t]
            inside = (alpha[t] > 0) & (alpha[t] < c[t])
            loose, free = loose + inside * abs(shortfall[t]), free + inside
        visited += n // 2
        if shortfall.max() < 0.1:  # then stretching w until no margin is short may cost far less
            stretch, stretched = np.float32((1 + 1e-5) / (1 - shortfall.max())), 0.0
            for j in range(width):
                stretched += (stretch * w[j] - prior[j]) ** 2 / 2
            if dual >= (1 - gap / 10) * stretched:
                for j in range(width):
                    w[j] *= stretch
                return w
            primal = min(primal, max(stretched, dual / (1 - 2 * gap)))  # progress, but no reason to stop
        found, spent = 1 - max(dual, 0.0) / primal, visited / n / passes
        # Give up early if the gap, falling as it has, would not close within the budget.
        if not found > gap or spent >= 1 or (spent > 0.1 and np.log(found) / np.log(gap) < spent / 1.5):
            return w
        active, threshold = 0, 3 * loose / max(free, 1.0)
        for t in range(n):
            rows[active] = t
            resting = ((alpha[t] == 0) & (shortfall[t] < -threshold)) | (
                (alpha[t] == c[t]) & (shortfall[t] > threshold)
            )
            active += not resting
