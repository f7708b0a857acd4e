"""The distance between placed items."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from simbench import Array, Distance, Indices, Pairs, SimbenchError
from simbench_plugins.solvers.smooth.tails import Tail


class Embedding(Distance):
    """An item sits at (x − centre)·projection, plus its offset if training saw it. The distance is tail(‖z − z′‖²).

    projection: columns × dimensions. Without rows, features play no part, and other items than `items` are unknown.
    items: the dataset's index of the item that each row of `offsets` belongs to, ascending.
    """

    def __init__(
        self, projection: Array, centre: Array, items: Indices, offsets: Array, tail: ArrayLike, converged: bool = True
    ) -> None:
        self.projection, self.centre, self.items, self.offsets = projection, centre, items, offsets
        self.tail, self.converged = Tail(*np.asarray(tail, dtype=float).tolist()), converged

    def scaled(self, share: float) -> Embedding:
        """A multiple of this distance."""
        tail = self.tail._replace(height=share * self.tail.height)
        return Embedding(self.projection, self.centre, self.items, self.offsets, tail, self.converged)

    def points(self, vectors: Array, items: Indices) -> Array:
        """Each item's coordinates, or NaN if it is unknown."""
        return np.where(self._placed(items)[:, None], self._guessed(vectors, items), np.nan)

    def over(self, pairs: Pairs) -> Array:
        return self.between(pairs.vectors, pairs)

    def between(self, vectors: Array, pairs: Pairs) -> Array:
        """The same with other vectors for the pairs' items."""
        return self.tail(pairs.map(squared_lengths, self._guessed(vectors, pairs.items)))

    def unknown(self, pairs: Pairs) -> Array:
        placed = self._placed(pairs.items)
        return ~(placed[pairs.left] & placed[pairs.right])

    def _placed(self, items: Indices) -> Array:
        return np.isin(items, self.items) | bool(len(self.projection))

    def _guessed(self, vectors: Array, items: Indices) -> Array:
        """The coordinates, with an unknown item at the centre."""
        points = np.zeros((len(items), self.projection.shape[1]))
        if len(self.projection):
            if vectors.shape[1] != len(self.projection):
                raise SimbenchError(f"it was fitted on {len(self.projection)} columns, not {vectors.shape[1]}.")
            points += (vectors - self.centre) @ self.projection
        seen = np.isin(items, self.items)
        points[seen] += self.offsets[np.searchsorted(self.items, items[seen])]
        return points

    def terms(self, left: Array, right: Array, facets: Callable[[Array, Array], Array]) -> tuple[None, Array | None]:
        return None, self.by_column(left - right) if len(self.projection) else None

    def by_column(self, differences: Array) -> Array:
        """What each column would add to each pair's distance if there were no offsets."""
        parts = differences @ self.projection @ self.projection.T * differences
        squares = np.maximum(parts.sum(axis=1, keepdims=True), 1e-300)
        return parts * (self.tail(squares) / squares)

    def state(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(getattr(self, name)) for name in ("projection", "centre", "items", "offsets", "tail")}


def squared_lengths(left: Array, right: Array) -> Array:
    difference = left - right
    return np.einsum("ij,ij->i", difference, difference)
