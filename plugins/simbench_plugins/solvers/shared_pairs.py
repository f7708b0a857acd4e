"""Margins as differences of rows in a table of the compared pairs, for constraints that share few of those."""

import numpy as np

from simbench import Array, Constraints, Indices, Pairs, Training, require_memory
from simbench_plugins.solvers.solution import kernel

SHARING = 4  # the constraints for each pair from which the table pays
FEW = 1_000_000  # values in the margins, below which finding the pairs costs more than it saves


class SharedPairs:
    """X = table[far] − table[near], with the methods of `Margins` that Newton's method on the facets needs."""

    def __init__(self, table: Array, near: Indices, far: Indices) -> None:
        self.table = table - table[0]  # a common offset would drown the differences in rounding
        self.near, self.far = near.astype(np.int64), far.astype(np.int64)
        self.shape, self.order = (len(near), table.shape[1]), np.arange(table.shape[1])
        squares = np.einsum("ij,ij->j", self.table, self._spread(np.ones(len(near))))
        self.scales: Array = np.sqrt(np.maximum(squares, 0) / len(near))

    @staticmethod
    def of(train: Training) -> SharedPairs | None:
        """None unless pairs recur often, as they do in constraints from ratings."""
        facets = len(train.facet_names)
        if len(train) * facets < FEW:
            return None
        left, right, (near, far) = Constraints(train.triplets).pairs
        if SHARING * len(left) > len(train) or facets > len(train):
            return None
        require_memory(24 * len(left) * facets, f"{len(left):,} pairs on {facets:,} facets")
        return SharedPairs(Pairs(train.vectors, left, right).map(train.facets), near, far)

    def restore(self, w: Array) -> Array:
        return w

    def dot(self, w: Array) -> Array:
        distances = self.table @ w
        return distances[self.far] - distances[self.near]

    def tdot(self, a: Array) -> Array:
        return (np.bincount(self.far, a, len(self.table)) - np.bincount(self.near, a, len(self.table))) @ self.table

    def gram(self, d: Array) -> Array:
        return self.table.T @ self._spread(d)

    def _spread(self, d: Array) -> Array:
        """For each pair, the sum of d·x over the constraints in which it is far, less those in which it is near."""
        result = np.zeros(self.table.shape)
        _add_spread(np.ascontiguousarray(self.table), self.near, self.far, d, result)
        return result


@kernel("void(f8[:, ::1], i8[::1], i8[::1], f8[::1], f8[:, ::1])")
def _add_spread(table: Array, near: Indices, far: Indices, d: Array, result: Array) -> None:
    for t in range(len(d)):
        a, b, factor = near[t], far[t], d[t]
        for j in range(table.shape[1]):
            result[b, j] += factor * (table[b, j] - table[a, j])
        for j in range(table.shape[1]):
            result[a, j] -= factor * (table[b, j] - table[a, j])
