"""L-BFGS-B on the dual of full MLR with the Frobenius penalty.

Maximise Σα − ½‖W‖² + ½‖prior‖² over 0 ≤ α ≤ c, where W is the positive part of prior + Σ α (uuᵀ − vvᵀ).
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import Bounds, minimize

from simbench import Array
from simbench_plugins.solvers.graph import PairGraph
from simbench_plugins.solvers.solution import GAP, Bracket


class _Enough(Exception):
    pass


def dual_ascent(points: Array, graph: PairGraph, c: Array, prior: Array, evaluations: int, bracket: Bracket) -> None:
    """Narrow the bracket, whose weights are a factor of W, in at most so many evaluations.

    W is found in single precision and judged in double, where its error enters the dual value only squared. The
    bound that counts is computed in double precision throughout.
    """
    lengths = _lengths(points, graph)
    movable = lengths > 0
    best_alpha = np.where(movable, 0.0, c)
    lengths[~movable] = 1
    unit = np.median(1 / lengths)  # the norm of a W that gives one typical constraint a margin of 1
    scale, size = unit / lengths, np.abs(points).max() or 1.0
    prior_norm, best_dual, spent = (prior**2).sum(), -np.inf, 0

    def evaluate(alpha: Array, shrunk: Array) -> tuple[float, Array]:
        pull = graph.pull(shrunk, alpha * (size**2 / unit))
        values, axes = eigh(pull + (prior / unit).astype(pull.dtype), driver="evd", check_finite=False)
        factor = axes[:, values > 0].astype(float) * np.sqrt(unit * values[values > 0].astype(float))
        margins = graph.margins(points @ factor)
        norm, overlap = ((factor.T @ factor) ** 2).sum(), (prior @ factor * factor).sum() if prior_norm else 0.0
        stretch = _best_stretch(margins, c, norm, overlap)
        primal = (stretch**2 * norm + prior_norm) / 2 - stretch * overlap + c @ np.maximum(1 - stretch * margins, 0)
        bracket.add(np.sqrt(stretch) * factor, primal)
        return (norm + prior_norm) / 2 - overlap + alpha @ (1 - margins), 1 - margins

    def negated(x: Array, shrunk: Array) -> tuple[float, Array]:
        nonlocal best_alpha, best_dual, spent, evaluations
        dual, slope = evaluate(x * scale, shrunk)
        spent += 1
        if dual > best_dual:
            best_alpha, best_dual = x * scale, dual
        if best_dual >= (1 - 0.98 * GAP) * bracket.upper:
            # Near-ties in test data still flip at this gap, and the next digit comes cheaply.
            evaluations = min(evaluations, spent + spent // 5)
        if best_dual >= (1 - GAP / 10) * bracket.upper or spent >= evaluations:
            raise _Enough
        return -dual / unit**2, -slope * scale / unit**2

    exact = points / size
    for shrunk in (exact.astype(np.float32), exact):
        with suppress(_Enough):
            bounds = Bounds(np.where(movable, 0, c / scale), c / scale)
            options = {"maxfun": evaluations, "maxiter": evaluations, "ftol": 0, "gtol": 0, "maxcor": 10}
            minimize(negated, best_alpha / scale, (shrunk,), "L-BFGS-B", jac=True, bounds=bounds, options=options)
        best_dual = evaluate(best_alpha, exact)[0]
        bracket.lower = max(bracket.lower, best_dual)
        if bracket.gap <= GAP or spent >= evaluations:
            return


def _lengths(points: Array, graph: PairGraph) -> Array:
    """‖uuᵀ − vvᵀ‖ of each constraint, from ‖u‖², ‖v‖² and u·v."""
    lengths = np.empty(len(graph.near))
    for start in range(0, len(lengths), 512):
        anchor, near, far = points[graph.triplets[start : start + 512].T]
        u, v = anchor - far, anchor - near
        # Written with the sum and difference, so that u = ±v gives exactly 0.
        plus, minus = u + v, u - v
        products = [np.einsum("ij,ij->i", a, b) for a, b in ((plus, plus), (minus, minus), (plus, minus))]
        lengths[start : start + 512] = np.sqrt((products[0] * products[1] + products[2] ** 2) / 2)
    return lengths


def _best_stretch(margins: Array, c: Array, norm: float, overlap: float) -> float:
    """The s near 1 that minimises the objective of s·W. Dual points leave many margins just short of 1."""
    close = np.abs(margins - 1) < 0.1
    if not norm or not close.any():
        return 1.0
    order = np.argsort(margins[close])
    sorted_margins, pulls = margins[close][order], (c * margins)[close][order]
    # Between two kinks the objective is a parabola; this is its lowest point with the first k constraints violated.
    below = (c * margins)[margins <= 0.9].sum()
    lowest = (overlap + below + np.concatenate([[0], np.cumsum(pulls)])) / norm
    kinks = np.concatenate([[1 / 0.9], 1 / sorted_margins])
    return max(float(np.minimum(lowest, kinks).max()), 1 / 1.1)
