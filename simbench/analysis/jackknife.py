"""The sampling error of cross-validated scores, by leaving out whole groups or items. See docs/statistics.md.

A score is Σ c_r h_r over the test rows r, with shares c that sum to 1. Leaving out a cluster of rows moves it, to first
order, by Σ c_r (h_r − score) over that cluster, so one pass over the rows gives every pair's variance.
"""

from dataclasses import dataclass

import numpy as np

from simbench.analysis.results import Results
from simbench.analysis.scores import final
from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints, codes

# Each answer is tested in one fold and trains the others, which ties the folds together in a way that no resampling
# of outcomes can see. benchmarks/significance.py measures the false alarms with and without this factor on variances.
TRAINING_ALLOWANCE = 1.75


@dataclass(frozen=True)
class Estimates:
    """Scores by algorithm (NaN if a fold failed) with their variances, and the variances of their differences."""

    scores: Array
    variances: Array
    between: Array
    units: int
    unit: str


def estimate(results: Results, sampling: str, metric: str) -> Estimates:
    """Estimate the mean over folds of a metric's test scores at the largest size."""
    outcomes = results.details.outcomes[sampling, "accuracy" if metric == "weighted_accuracy" else metric]
    fold, rows, unit = (outcomes[name].values for name in ("test_fold", "constraint", "unit"))
    weights = np.ones(len(rows)) if metric == "accuracy" else outcomes["weight"].values
    totals = np.bincount(fold, weights)
    shares = weights / np.where(totals > 0, totals * np.count_nonzero(totals), 1)[fold]
    hits = outcomes["hit"].sel(algorithm=results.labels("algorithm")).values
    scores = final(results.cube.sel(sampling=[sampling]), metric)["mean"].to_numpy()
    if (np.abs([row @ shares for row in hits] - scores) > 1e-5).any():
        raise SimbenchError("outcomes are kept for all folds at the largest size. Select neither folds nor sizes.")

    grouping = str(results.cube["grouping"].sel(sampling=sampling).item())
    name = "triple" if grouping == "constraint" else grouping
    if not totals.any():
        return Estimates(scores, scores, np.add.outer(scores, scores), 0, name)
    kinds = _clusters(results.constraints, rows, unit, name)
    spreads = [_spread(hits, scores, shares, clusters) for clusters in kinds]
    # Inclusion and exclusion count each two rows that share anything once. By chance that can come out too low.
    signs = (1, -1, 1)[: len(kinds)]
    covariance, overlap = (sum(sign * each[k] for sign, each in zip(signs, spreads, strict=True)) for k in (0, 1))
    candidates = [(covariance, overlap), spreads[-1], *([] if name == "item" else spreads[:1])]
    matrices = np.array([matrix / (1 - lost if lost < 1 - 1e-9 else np.nan) for matrix, lost in candidates])
    matrices *= TRAINING_ALLOWANCE
    own = np.diagonal(matrices, axis1=1, axis2=2)
    between = (own[:, :, None] + own[:, None, :] - 2 * matrices).max(axis=0)
    return Estimates(scores, own.max(axis=0), np.maximum(between, 0), len(np.unique(kinds[0])), name)


def _clusters(constraints: Constraints, rows: Indices, unit: Indices, grouping: str) -> list[Indices]:
    """Each row's clusters (ways × rows), of up to three kinds: to add, to take away, and to add."""
    triple = constraints.group("triple")[rows][None]
    if grouping == "triple":
        return [triple]
    if grouping == "item":
        items = np.sort(constraints.triplets[rows], axis=1).T
        pairs = items[[0, 0, 1]] * constraints.n_items + items[[1, 2, 2]]
        return [items, codes(pairs).reshape(3, -1), triple]
    return [unit[None], codes(triple * len(constraints) + unit)[None], triple]


def _spread(hits: Array, scores: Array, shares: Array, clusters: Indices) -> tuple[Array, float]:
    """The summed products of the clusters' effects on the scores, and the part of them that centring takes away."""

    def summed(values: Array) -> Array:
        return np.sum([np.bincount(way, values, effects.shape[1]) for way in clusters], axis=0)

    effects = np.empty((len(hits), clusters.max() + 1))
    for k, score in enumerate(scores):
        effects[k] = summed(shares * (hits[k] - score))
    return effects @ effects.T, float(np.square(summed(shares)).sum())
