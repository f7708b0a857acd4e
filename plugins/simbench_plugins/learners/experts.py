"""The models that `auto` blends. Each yields its fits along a path of penalties, from the strongest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import nnls

from simbench import Array, Training
from simbench_plugins.learners.blend import Blend
from simbench_plugins.solvers.factored import Factored
from simbench_plugins.solvers.logistic import solve_logistic

Expert = Callable[[Training, Iterable[float]], Iterator[Blend]]

RANK = 64
MOST_MARGINS = 10_000_000  # beyond so many values, more constraints hardly change one weight per facet


def nothing(train: Training) -> Blend:
    """The distance that is 0 everywhere, with the centre and spread that all experts share."""
    vectors = train.vectors
    empty = np.empty((vectors.shape[1], 0))
    centre = vectors.mean(axis=0)
    unweighted = np.zeros(len(train.facet_names))
    return Blend(unweighted, np.zeros(len(centre)), empty, empty, centre, _spread(vectors - centre, centre), unweighted)


def summarised(blend: Blend, train: Training) -> Blend:
    """With the non-negative facet weights whose margins are nearest to its own, by least squares."""
    sample = _thinned(train, 2000)
    scales = _spread(sample.margins)
    weights = nnls(sample.margins / scales, sample.gaps(blend), maxiter=100 * len(scales))[0]
    return replace(blend, weights=weights / scales)


def _thinned(train: Training, most: int) -> Training:
    return train.subset(np.arange(0, len(train), -(-len(train) // max(most, 1))))


def experts(train: Training, zero: Blend) -> list[Expert]:
    found: list[Expert] = [partial(_weighted, zero, "on_facets", rescaled) for rescaled in (False, True)]
    found += [partial(_weighted, zero, "absolute", True)] if train.squared_facets else []
    return [*found, partial(_metric, zero, "linear"), partial(_metric, zero, "angular")]


def _spread(values: Array, offset: Array | float = 0.0) -> Array:
    """A scale for each column that is free of its unit. Unlike the deviation, it does not blow up a rare tag."""
    spread = np.sqrt(np.sqrt((values**2).mean(axis=0)) * np.abs(values).max(axis=0))
    return np.where(spread > 1e-12 * np.abs(offset), spread, np.inf)


def _weighted(zero: Blend, term: str, rescaled: bool, train: Training, path: Iterable[float]) -> Iterator[Blend]:
    """Non-negative logistic weights, on the facets or on the columns' absolute differences."""
    train = _thinned(train, MOST_MARGINS // len(getattr(zero, term)))
    if term == "on_facets":
        margins = train.margins
    else:
        anchor, near, far = train.vectors[train.triplets.T]
        margins = np.abs(anchor - far) - np.abs(anchor - near)
    scales = _spread(margins) if rescaled else np.ones(margins.shape[1])
    scales = scales * (np.sqrt(((margins / scales) ** 2).sum(axis=1).mean()) or 1.0)
    scaled, weights = margins / scales, None
    for C in path:
        weights, converged = solve_logistic(scaled, C * train.weights, np.zeros(len(scales)), True, weights)
        yield replace(zero, **{term: weights / scales}, converged=converged)


def _metric(zero: Blend, term: str, train: Training, path: Iterable[float]) -> Iterator[Blend]:
    """A low-rank metric that is held near the Euclidean one, on the columns or on the items' directions."""
    points = train.vectors if term == "linear" else zero.directions(train.vectors)
    size = np.sqrt(points.var(axis=0).sum()) or 1.0
    problem = Factored(points / size, train.triplets, train.weights, train.groups.get("odd_one_out"))
    factor = None
    for C in path:
        factor, converged = problem.solve(10 * C / points.shape[1], problem.axes[:, :RANK], 200, factor)
        yield replace(zero, **{term: factor / size}, converged=converged)
