"""The margins as a matrix that knows its sparse columns, such as tags, and the Newton system built on it."""

from functools import cached_property, reduce
from operator import iadd
from typing import Protocol

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from simbench import Array, Indices, require_memory
from simbench_plugins.solvers.solution import kernel

SPARSE = 0.15  # the share of non-zero entries below which a column is cheaper by index
ROWS = 2048


class Linear(Protocol):
    """X, as far as Newton's method needs it. Of symmetric results only the lower triangle counts."""

    def dot(self, w: Array) -> Array:
        """X w"""

    def tdot(self, a: Array) -> Array:
        """Xᵀ a"""

    def gram(self, d: Array) -> Array:
        """Xᵀ diag(d) X"""

    def outer(self, d: Array) -> Array:
        """X diag(d) Xᵀ"""


def gram(X: Array, d: Array) -> Array:
    chunks = (X[at : at + ROWS] * np.sqrt(d[at : at + ROWS])[:, None] for at in range(0, len(X), ROWS))
    return reduce(iadd, (scaled.T @ scaled for scaled in chunks))


def costly_rows(margins: Array, c: Array) -> tuple[Array, Array]:
    """The problem without the constraints that cost nothing, once it is certain to fit in memory."""
    n, facets = margins.shape
    require_memory(4 * n * facets + 32 * min(n, facets) ** 2, f"solving for {n:,} constraints on {facets:,} facets")
    if c.all():
        return margins, c
    return (margins[c > 0], c[c > 0]) if c.any() else (np.zeros((1, facets)), np.ones(1))


class Margins:
    """Dense columns come first. `order` gives each column's place in the original, and `restore` undoes it."""

    def __init__(self, X: Array) -> None:
        X = np.ascontiguousarray(X, dtype=float)
        self.shape = X.shape
        counts, squares = np.zeros((2, X.shape[1]))
        _column_sums(X, counts, squares)
        sparse = counts < SPARSE * len(X)
        sparse &= sparse.sum() > max(16, X.shape[1] / 5)
        self.order: Indices = np.argsort(sparse, kind="stable")
        self.scales: Array = np.sqrt(squares[self.order] / len(X))
        self.width, entries = int((~sparse).sum()), int(counts[sparse].sum())
        self.dense = np.empty((len(X), self.width)) if sparse.any() else X
        self.starts, self.index = np.zeros(len(X) + 1, np.int64), np.empty(entries + 1, np.uint32)
        self.values = np.empty(entries + 1)
        if sparse.any():
            _split(X, self.order, *self.parts)

    @property
    def parts(self) -> tuple[Array, Indices, Indices, Array]:
        return self.dense, self.starts, self.index, self.values

    def restore(self, w: Array) -> Array:
        original = np.empty_like(w)
        original[self.order] = w
        return original

    def dot(self, w: Array) -> Array:
        result = self.dense @ w[: self.width]
        if self.starts[-1]:
            _add_dot(self.starts, self.index, self.values, w, result)
        return result

    def tdot(self, a: Array) -> Array:
        result = np.zeros(self.shape[1])
        result[: self.width] = a @ self.dense
        if self.starts[-1]:
            _add_tdot(self.starts, self.index, self.values, a, result)
        return result

    def gram(self, d: Array) -> Array:
        if self.width == self.shape[1]:
            return gram(self.dense, d)
        result = np.zeros((self.shape[1], self.shape[1]))
        result[: self.width, : self.width] = gram(self.dense, d)
        _add_gram(*self.parts, d, result)
        return result

    @cached_property
    def _transposed_parts(self) -> tuple[Array, Indices, Indices, Array]:
        by_column = np.argsort(self.index[:-1], kind="stable")
        starts = np.searchsorted(self.index[by_column], np.arange(self.shape[1] + 1))
        rows = np.repeat(np.arange(self.shape[0], dtype=np.uint32), np.diff(self.starts))
        return np.empty((self.shape[1], 0)), starts, rows[by_column], self.values[by_column]

    def outer(self, d: Array) -> Array:
        scaled = self.dense * np.sqrt(d[: self.width])
        result = scaled @ scaled.T
        if self.starts[-1]:
            _add_gram(*self._transposed_parts, d, result)
        return result


class Cholesky:
    """Solves with a symmetric positive definite matrix, nudging its diagonal if rounding has made it indefinite."""

    def __init__(self, matrix: Array) -> None:
        for nudge in (0, 1e-14, 1e-11, 1e-8):
            matrix.flat[:: len(matrix) + 1] *= 1 + nudge
            self.factor, failed = dpotrf(matrix.T, lower=False, clean=False)
            if not failed:
                return
        raise np.linalg.LinAlgError("the Newton system is singular")

    def __call__(self, rhs: Array) -> Array:
        return dpotrs(self.factor, rhs)[0]


class NewtonSystem:
    """Solves P dw − Xᵀ dα = k and X dw + θ dα = h, for diagonal P and θ, by eliminating dα or, `by_rows`, dw."""

    def __init__(self, X: Linear, P: Array, theta: Array, by_rows: bool) -> None:
        self.X, self.P, self.theta, self.by_rows = X, P, theta, by_rows
        matrix = X.outer(1 / P) if by_rows else X.gram(1 / theta)
        matrix.flat[:: len(matrix) + 1] += theta if by_rows else P
        self.solve = Cholesky(matrix)

    def __call__(self, k: Array, h: Array) -> tuple[Array, Array]:
        if self.by_rows:
            d_alpha = self.solve(h - self.X.dot(k / self.P))
            return (k + self.X.tdot(d_alpha)) / self.P, d_alpha
        dw = self.solve(k + self.X.tdot(h / self.theta))
        return dw, (h - self.X.dot(dw)) / self.theta


@kernel("void(f8[:, ::1], f8[::1], f8[::1])")
def _column_sums(X: Array, counts: Array, squares: Array) -> None:
    for t in range(X.shape[0]):
        for j in range(X.shape[1]):
            counts[j] += X[t, j] != 0
            squares[j] += X[t, j] * X[t, j]


@kernel("void(f8[:, ::1], i8[::1], f8[:, ::1], i8[::1], u4[::1], f8[::1])")
def _split(X: Array, order: Indices, dense: Array, starts: Indices, index: Indices, values: Array) -> None:
    end = 0
    for t in range(X.shape[0]):
        for j in range(dense.shape[1]):
            dense[t, j] = X[t, order[j]]
        for j in range(dense.shape[1], X.shape[1]):
            index[end], values[end] = j, X[t, order[j]]  # written always and kept if not 0, which needs no branch
            end += values[end] != 0
        starts[t + 1] = end


@kernel("void(i8[::1], u4[::1], f8[::1], f8[::1], f8[::1])")
def _add_dot(starts: Indices, index: Indices, values: Array, w: Array, result: Array) -> None:
    for t in range(len(result)):
        total = 0.0
        for e in range(starts[t], starts[t + 1]):
            total += values[e] * w[index[e]]
        result[t] += total


@kernel("void(i8[::1], u4[::1], f8[::1], f8[::1], f8[::1])")
def _add_tdot(starts: Indices, index: Indices, values: Array, a: Array, result: Array) -> None:
    for t in range(len(a)):
        for e in range(starts[t], starts[t + 1]):
            result[index[e]] += values[e] * a[t]


@kernel("void(f8[:, ::1], i8[::1], u4[::1], f8[::1], f8[::1], f8[:, ::1])")
def _add_gram(dense: Array, starts: Indices, index: Indices, values: Array, d: Array, result: Array) -> None:
    for t in range(len(d)):
        for e in range(starts[t], starts[t + 1]):
            i, factor = index[e], d[t] * values[e]
            for j in range(dense.shape[1]):
                result[i, j] += factor * dense[t, j]
            for f in range(starts[t], e + 1):
                result[i, index[f]] += factor * values[f]
