"""Constraints as linear functions of a matrix: the margin of W is ⟨W, uuᵀ − vvᵀ⟩, for the far and near difference."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.matrix import gram


@dataclass(frozen=True)
class Differences:
    """The differences of the distinct compared pairs, and which of them is each constraint's near and far one."""

    vectors: Array
    near: Indices
    far: Indices

    def mapped(self, basis: Array) -> "Differences":
        return replace(self, vectors=self.vectors @ basis)

    def margins(self, factor: Array | None = None) -> Array:
        """The margins of W = factor·factorᵀ, or of the identity."""
        mapped = self.vectors if factor is None else self.vectors @ factor
        distances = np.einsum("ij,ij->i", mapped, mapped)
        return distances[self.far] - distances[self.near]

    def pull(self, alpha: Array) -> Array:
        """Σ α (uuᵀ − vvᵀ)"""
        per_pair = np.bincount(self.far, alpha, len(self.vectors)) - np.bincount(self.near, alpha, len(self.vectors))
        return (self.vectors.T * per_pair) @ self.vectors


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

    def __init__(self, pairs: Differences) -> None:
        self.pairs, self.size = pairs, pairs.vectors.shape[1]

    def dot(self, w: Array) -> Array:
        distances = np.einsum("ij,ij->i", self.pairs.vectors @ unflatten(w, self.size), self.pairs.vectors)
        return distances[self.pairs.far] - distances[self.pairs.near]

    def tdot(self, a: Array) -> Array:
        return flatten(self.pairs.pull(a))

    @cached_property
    def _columns(self) -> Array:
        """Xᵀ, without the factors of the flattening."""
        u, v = (np.ascontiguousarray(self.pairs.vectors[side].T) for side in (self.pairs.far, self.pairs.near))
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
        # ⟨uuᵀ, vvᵀ⟩ = (u·v)², so under the trace penalty X is never needed.
        products = self.pairs.vectors @ self.pairs.vectors.T
        products *= products
        half = products[self.pairs.far] - products[self.pairs.near]
        return half.take(self.pairs.far, axis=1) - half.take(self.pairs.near, axis=1)
