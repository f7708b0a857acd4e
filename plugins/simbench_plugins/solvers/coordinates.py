"""Dual coordinate ascent for the hinge (Hsieh and others, 2008), which is quickest when the penalty is strong."""

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.matrix import Margins
from simbench_plugins.solvers.solution import GAP, Bracket, kernel


def coordinate_ascent(X: Margins, c: Array, prior: Array, nonnegative: bool, passes: float, bracket: Bracket) -> None:
    """Narrow the bracket for ½‖w − prior‖² + Σ c·hinge, in at most the work of so many passes over X.

    Each round checks the gap on all rows, then sweeps those whose α can still move.
    """
    n, floor = len(c), 0.0 if nonnegative else -np.inf
    alpha, pull, lengths = np.zeros(n), prior.copy(), np.empty(n)
    _squared_lengths(*X.parts, lengths)
    alpha[lengths == 0] = c[lengths == 0]
    rows, spent, effort = np.flatnonzero(lengths), 0.0, 2.0
    while True:
        spent += 2 + _sweeps(*X.parts, lengths, c, alpha, pull, floor, rows, int(effort * n), int(spent)) / n
        w = np.maximum(pull, floor)
        shortfall = 1 - X.dot(w)
        penalty = (w - prior) @ (w - prior) / 2
        bracket.add(w, penalty + c @ np.maximum(shortfall, 0), penalty + alpha @ shortfall)
        # Give up early if the gap, falling as it has, would not close within the budget.
        hopeless = spent > passes / 10 and np.log(max(bracket.gap, GAP)) / np.log(GAP) < (spent / passes) ** 0.7 / 1.5
        if bracket.gap <= GAP or spent >= passes or hopeless:
            return
        slack = np.abs(shortfall[(alpha > 0) & (alpha < c)]).sum() / max(((alpha > 0) & (alpha < c)).sum(), 1)
        settled = ((alpha == 0) & (shortfall < -3 * slack)) | ((alpha == c) & (shortfall > 3 * slack))
        rows, effort = np.flatnonzero(~settled & (lengths > 0)), max(2.0, spent / 4)


@kernel("void(f8[:, ::1], i8[::1], u4[::1], f8[::1], f8[::1])")
def _squared_lengths(dense: Array, starts: Indices, index: Indices, values: Array, lengths: Array) -> None:
    for t in range(len(lengths)):
        total = 0.0
        for j in range(dense.shape[1]):
            total += dense[t, j] * dense[t, j]
        for e in range(starts[t], starts[t + 1]):
            total += values[e] * values[e]
        lengths[t] = total


@kernel("i8(f8[:, ::1], i8[::1], u4[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8[::1], f8, i8[::1], i8, i8)")
def _sweeps(
    dense: Array,
    starts: Indices,
    index: Indices,
    values: Array,
    lengths: Array,
    c: Array,
    alpha: Array,
    pull: Array,
    floor: float,
    rows: Indices,
    budget: int,
    state: int,
) -> int:
    """Update the α of `rows` in random order, keeping pull = prior + Xᵀα. Gives the number of rows visited."""
    visited, active, threshold = 0, len(rows), np.inf
    while visited < budget and active:
        for i in range(active - 1, 0, -1):
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            other = (state * (i + 1)) >> 31
            rows[i], rows[other] = rows[other], rows[i]
        visited += active
        kept, worst = 0, 0.0
        for i in range(active):
            t = rows[i]
            margin = 0.0
            for j in range(dense.shape[1]):
                margin += dense[t, j] * (pull[j] if pull[j] > floor else floor)
            for e in range(starts[t], starts[t + 1]):
                margin += values[e] * max(pull[index[e]], floor)
            moved = min(max(alpha[t] + (1 - margin) / lengths[t], 0.0), c[t])
            change, alpha[t] = moved - alpha[t], moved
            if change != 0:
                worst = max(worst, abs(1 - margin))
                for j in range(dense.shape[1]):
                    pull[j] += change * dense[t, j]
                for e in range(starts[t], starts[t + 1]):
                    pull[index[e]] += change * values[e]
            if change != 0 or abs(1 - margin) <= threshold:
                rows[kept] = t
                kept += 1
        active, threshold = kept, worst
        if worst < 1e-5:
            break
    return visited
