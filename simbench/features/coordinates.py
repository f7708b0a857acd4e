"""Coordinates for the items of any distance: its own if it has some, else by classical scaling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.distances import Distance, WeightedFacets
from simbench.data.pairs import PairFunction, Pairs, squared_differences

LANDMARKS = 500


@dataclass(frozen=True)
class Coordinates:
    """`known` has a vector for each item of the dataset that the distance was fitted on."""

    distance: Distance
    known: Array
    facets: PairFunction = squared_differences

    def own(self, vectors: Array, items: Indices) -> Array | None:
        """Points whose Euclidean distances order all pairs as the distance does, if it has such."""
        distance, points = self.distance, self.distance.points(vectors, items)
        if points is not None:
            return points
        if distance.factor is not None:
            return (vectors - self.known.mean(axis=0)) @ distance.factor
        if isinstance(distance, WeightedFacets) and self.facets is squared_differences and distance.weights.min() >= 0:
            return (vectors - self.known.mean(axis=0)) * np.sqrt(distance.weights)
        return None

    def __call__(self, vectors: Array, items: Indices) -> Array:
        """A row for each item; NaN for one that the distance does not know."""
        points = self.own(vectors, items)
        if points is not None:
            return points
        landmarks, means, axes = self._scaling
        return (means - self._to(landmarks, vectors, items)) @ axes / 2

    @cached_property
    def _scaling(self) -> tuple[Indices, Array, Array]:
        """Take the distance as a squared Euclidean one among landmarks, and place all items by their distances to
        those (de Silva and Tenenbaum, 2004).
        """
        everyone = np.arange(len(self.known))
        unknown = self.distance.unknown(Pairs(self.known, everyone, everyone, self.facets))
        placed = everyone if unknown is None else everyone[~unknown]
        landmarks = placed[np.linspace(0, len(placed) - 1, min(len(placed), LANDMARKS)).astype(int)]
        return landmarks, *scaling(self._to(landmarks, self.known[landmarks], landmarks))

    def _to(self, landmarks: Indices, vectors: Array, items: Indices) -> Array:
        left, right = np.indices((len(items), len(landmarks))).reshape(2, -1)
        vectors, places = np.vstack([vectors, self.known[landmarks]]), np.concatenate([items, landmarks])
        values = self.distance.measure(Pairs(vectors, left, right + len(items), self.facets, places))
        return (values.mean(axis=1) if self.distance.draws else values).reshape(len(items), len(landmarks))


def scaling(squares: Array) -> tuple[Array, Array]:
    """Classical scaling of landmarks. An item at the squared distances d from them lies at (means − d) @ axes / 2."""
    means = squares.mean(axis=0)
    values, axes = np.linalg.eigh((means + means[:, None] - means.mean() - squares) / 2)
    used = np.flatnonzero(values > 1e-9 * values[-1])[::-1]
    return means, axes[:, used] / np.sqrt(values[used])


def principal(points: Array) -> tuple[Array, Array]:
    """The points turned so that each axis has more variance than the next, and each axis's share of the variance."""
    placed = np.isfinite(points).all(axis=1)
    centred = points - points[placed].mean(axis=0)
    _, lengths, axes = np.linalg.svd(centred[placed], full_matrices=False)
    used = lengths >= 1e-6 * lengths.max(initial=0)
    turned = centred @ axes[used].T
    signs = np.where(np.nansum(turned**3, axis=0) < 0, -1, 1)  # the same on every machine
    return turned * signs, lengths[used] ** 2 / (lengths @ lengths or 1)
