"""Constraints as linear functions of a matrix: the margin of W is ⟨W, uuᵀ − vvᵀ⟩, for the far and near difference."""

from functools import cached_property, lru_cache

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.graph import PairGraph
from simbench_plugins.solvers.matrix import gram
from simbench_plugins.solvers.solution import kernel


@lru_cache(maxsize=8)
def triangle(size: int) -> tuple[Indices, Indices, Array]:
    """Rows, columns and factors that turn symmetric matrices into vectors with the same inner products."""
    rows, columns = np.triu_indices(size)
    return rows, columns, np.where(rows == columns, 1.0, np.sqrt(2))


def flatten(matrix: Array) -> Array:
    rows, columns, factors = triangle(len(matrix))
    return matrix[rows, columns] * factors


def unflatten(vector: Array, size: int) -> Array:
    rows, columns, factors = triangle(size)
    matrix = np.empty((size, size))
    matrix[rows, columns] = matrix[columns, rows] = vector / factors
    return matrix


class Lifted:
    """The matrix X with one flattened uuᵀ − vvᵀ per row, written out only where a product needs it."""

    def __init__(self, points: Array, graph: PairGraph) -> None:
        self.points, self.graph, self.size = points, graph, points.shape[1]

    def dot(self, w: Array) -> Array:
        return self.graph.margins(self.points, self.points @ unflatten(w, self.size))

    def tdot(self, a: Array) -> Array:
        return flatten(self.graph.pull(self.points, a))

    @cached_property
    def _columns(self) -> Array:
        """Xᵀ, without the factors of the flattening."""
        anchor, near, far = self.points[self.graph.triplets.T]
        u, v = np.ascontiguousarray((anchor - far).T), np.ascontiguousarray((anchor - near).T)
        columns, start = np.empty((self.size * (self.size + 1) // 2, u.shape[1])), 0
        for i in range(self.size):
            np.subtract(u[i:] * u[i], v[i:] * v[i], out=columns[start : start + self.size - i])
            start += self.size - i
        return columns

    def gram(self, d: Array) -> Array:
        factors = triangle(self.size)[2]
        return gram(self._columns.T, d) * factors * factors[:, None]

    def outer(self, d: Array) -> Array:
        if (d != 1).any():
            return gram(self._columns, d * triangle(self.size)[2] ** 2)
        # ⟨uuᵀ, vvᵀ⟩ = (u·v)², so under the trace penalty the items' inner products are enough.
        result = np.zeros((len(self.graph.triplets),) * 2)
        _row_products(self.points @ self.points.T, self.graph.triplets.astype(np.uint32, order="C"), result)
        return result


@kernel("void(f8[:, ::1], u4[:, ::1], f8[:, ::1])")
def _row_products(inner: Array, triplets: Indices, result: Array) -> None:
    u, v = np.empty(len(inner)), np.empty(len(inner))
    for s in range(len(triplets)):
        for item in range(len(inner)):
            u[item] = inner[triplets[s, 0], item] - inner[triplets[s, 2], item]
            v[item] = inner[triplets[s, 0], item] - inner[triplets[s, 1], item]
        for t in range(s + 1):
            a, near, far = triplets[t, 0], triplets[t, 1], triplets[t, 2]
            result[s, t] = (u[a] - u[far]) ** 2 - (u[a] - u[near]) ** 2 - (v[a] - v[far]) ** 2 + (v[a] - v[near]) ** 2
