"""The distance that `auto` returns where there are features: a sum of terms."""

from collections.abc import Callable
from typing import Any

import numpy as np

from simbench import Array, Distance, Pairs
from simbench_plugins.learners.placed.distance import Embedding, squared_lengths
from simbench_plugins.solvers.smooth.tails import PLAIN


def directions(vectors: Array, centre: Array, spread: Array | float = 1.0) -> Array:
    """(x − centre) / spread, at length 1."""
    scaled = (vectors - centre) / spread
    lengths = np.linalg.norm(scaled, axis=1, keepdims=True)
    return scaled / np.where(lengths > 0, lengths, 1.0)


class Blend(Distance):
    """on_facets: weights on the feature set's facets.
    absolute: weights on the columns' absolute differences.
    cosine: the weight of the squared distance between the items' directions from `centre`.
    placed: embeddings by name. One whose name ends in `angular` sees the directions, with the columns over `spread`.
    weights: the facet weights that come nearest to the whole sum. They are for reading, and no part of it.

    In its state, the arrays of an embedding are named NAME_projection and so on.
    """

    def __init__(
        self,
        on_facets: Array,
        absolute: Array,
        centre: Array,
        spread: Array,
        weights: Array,
        cosine: Any = 0.0,
        **arrays: Array,
    ) -> None:
        self.on_facets, self.absolute, self.centre, self.spread = on_facets, absolute, centre, spread
        self.weights, self.cosine = weights, float(cosine)
        self.placed: dict[str, Embedding] = {}
        states: dict[str, dict[str, Any]] = {}
        for key, value in arrays.items():
            name, _, part = key.rpartition("_")
            if name:
                states.setdefault(name, {})[part] = value
            else:  # format 1 has the plain factors `linear` and `angular`
                origin, offsets = centre * (key == "linear"), np.empty((0, value.shape[1]))
                self.placed[key] = Embedding(value, origin, np.empty(0, int), offsets, PLAIN)
        self.placed |= {name: Embedding(**state) for name, state in states.items()}

    def over(self, pairs: Pairs) -> Array:
        total = pairs.weighted(self.on_facets) if self.on_facets.any() else np.zeros(len(pairs))
        if self.absolute.any():
            total += pairs.map(lambda left, right: np.abs(left - right) @ self.absolute)
        if self.cosine:
            total += self.cosine * pairs.map(squared_lengths, directions(pairs.vectors, self.centre))
        for name, term in self.placed.items():
            total += term.between(self.seen_by(name, pairs.vectors), pairs)
        return total

    def seen_by(self, name: str, vectors: Array) -> Array:
        return directions(vectors, self.centre, self.spread) if name.endswith("angular") else vectors

    def terms(self, left: Array, right: Array, facets: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        by_column = np.abs(left - right) * self.absolute
        by_column += self.cosine * (directions(left, self.centre) - directions(right, self.centre)) ** 2
        for name, term in self.placed.items():
            if len(term.projection):
                by_column += term.by_column(self.seen_by(name, left) - self.seen_by(name, right))
        return facets(left, right) * self.on_facets, by_column

    def state(self) -> dict[str, Array]:
        own = ("on_facets", "absolute", "centre", "spread", "weights", "cosine")
        state = {name: np.asarray(getattr(self, name)) for name in own}
        for name, term in self.placed.items():
            state |= {f"{name}_{part}": value for part, value in term.state().items()}
        return state
