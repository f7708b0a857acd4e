"""Pairs of items, kept as indices until the last moment."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices

PairFunction = Callable[[Array, Array], Array]

TABLE_LIMIT = 4_000_000  # facet values that are worth keeping for all learners of a fold
CHUNK = 65_536  # values gathered at once, so that they stay in the processor's cache


def squared_differences(left: Array, right: Array) -> Array:
    """The default facets: one per column."""
    difference = left - right
    return np.multiply(difference, difference, out=difference)


class Pairs:
    """The items `left[i]` and `right[i]`, as rows of `vectors`, and the feature set's `facets` function.

    items: for each row of `vectors`, its item's place in the dataset, or -1 for one that is new to a saved model.
    """

    def __init__(
        self,
        vectors: Array,
        left: Indices,
        right: Indices,
        facets: PairFunction = squared_differences,
        items: Indices | None = None,
    ) -> None:
        self.items: Indices = np.arange(len(vectors)) if items is None else items
        self.vectors, self.left, self.right, self.facets = vectors, left, right, facets
        self._within: tuple[Pairs, Indices] | None = None

    def __len__(self) -> int:
        return len(self.left)

    def take(self, rows: Indices) -> Pairs:
        part = Pairs(self.vectors, self.left[rows], self.right[rows], self.facets, self.items)
        part._within = self, rows
        return part

    def map(self, function: PairFunction, vectors: Array | None = None) -> Array:
        """Apply `function(left vectors, right vectors)` in chunks. `vectors` replaces the items' own."""
        vectors = self.vectors if vectors is None else vectors
        step = max(128, CHUNK // max(vectors.shape[1], 1))
        parts = []
        for start in range(0, max(len(self), 1), step):
            left, right = self.left[start : start + step], self.right[start : start + step]
            parts.append(np.asarray(function(vectors[left], vectors[right]), dtype=float))
            if parts[-1].shape[:1] != left.shape:
                raise SimbenchError(f"the distances of {len(left)} pairs came back in the shape {parts[-1].shape}.")
        return np.concatenate(parts)

    @cached_property
    def n_facets(self) -> int:
        return self.facets(self.vectors[:1], self.vectors[:1]).shape[1]

    @cached_property
    def table(self) -> Array | None:
        """Every facet of every pair, unless that is too much to keep."""
        return self.map(self.facets) if len(self) * self.n_facets <= TABLE_LIMIT else None

    def weighted(self, weights: Array) -> Array:
        """The sum of each pair's facets, under one weighting or under each column of `weights`."""
        whole, rows = self._within or (self, slice(None))
        if len(weights) != whole.n_facets:
            raise SimbenchError(f"there are {len(weights)} weights for {whole.n_facets} facets.")
        if whole.table is not None:
            return whole.table[rows] @ weights
        return self.map(lambda left, right: self.facets(left, right) @ weights)
