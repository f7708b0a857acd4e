"""How probable a model makes the answers."""

import numpy as np

from simbench import Array, Compared, Indices, score_traits

PARTS = 10
PRIOR_DEVIATION = 2.0  # of the scale, for margins of mean size 1. It keeps a few right answers from making it infinite.


@score_traits(label="log loss", rows=("odd_one_out", "constraints"), better="lower", range=(0, None), weighted=True)
def log_loss(test: Compared) -> Array:
    """The mean of −ln P(answer), where a pair is picked as the closest with odds exp(−scale × distance).

    An answer is an odd one out where the data has those, and else a constraint. Guessing scores ln 3 or ln 2.
    The scale is cross-fitted: each tenth of the test triples gets the one that suits the other nine tenths best.
    """
    margins = test.far - test.near
    margins = margins / (np.abs(margins).mean() or 1)
    weights = test.weights / (test.weights.mean() or 1)
    starts = np.flatnonzero(np.diff(test.row, prepend=-1))
    part = _triples(test.triplets[starts]) % PARTS
    overall = _best_scale(margins, starts, test.row, weights, 0)
    scales = np.array([_best_scale(margins, starts, test.row, weights * (part != k), overall) for k in range(PARTS)])
    # The scale is itself uncertain. Where it is near 0, the losses alone would hardly vary, and hide that.
    pull, spread = _moments(margins, starts, test.row, overall)
    doubt = np.sqrt(overall**2 + 1 / (1 / PRIOR_DEVIATION**2 + weights @ spread)) - overall
    return _losses(scales[part[test.row]] * margins, starts) - doubt * (pull - weights @ pull / len(weights))


def _triples(triplets: Indices) -> Indices:
    low, middle, high = np.sort(triplets, axis=1).T
    base = high.max() + 1
    return np.unique((low * base + middle) * base + high, return_inverse=True)[1]


def _losses(margins: Array, starts: Indices) -> Array:
    """ln(1 + Σ exp(−margin)) over each answer's constraints."""
    return np.logaddexp(0, np.logaddexp.reduceat(-margins, starts))


def _moments(margins: Array, starts: Indices, row: Indices, scale: float) -> tuple[Array, Array]:
    """How fast each answer's loss falls as the scale grows, and its second derivative."""
    rivals = np.exp(-scale * margins - _losses(scale * margins, starts)[row])
    mean, square = (np.add.reduceat(rivals * margins**power, starts) for power in (1, 2))
    return mean, square - mean**2


def _best_scale(margins: Array, starts: Indices, row: Indices, weights: Array, scale: float) -> float:
    """Newton's method on the convex loss. The scale is never negative, so a reversed model scores chance."""
    for _ in range(50):
        pull, spread = _moments(margins, starts, row, scale)
        slope = scale / PRIOR_DEVIATION**2 - weights @ pull
        curvature = 1 / PRIOR_DEVIATION**2 + weights @ spread
        previous, scale = scale, max(scale - slope / curvature, 0)
        if abs(scale - previous) <= 1e-4 * scale:
            break
    return scale
