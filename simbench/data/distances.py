"""The stock distances. Any function from two arrays of item vectors to one number a row is a distance too."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.types import Array
from simbench.data.constraints import Constraints
from simbench.data.pairs import Pairs
from simbench.data.space import Space, checked_vectors


class Measure(Protocol):
    """A distance that sees all pairs at once, to use the feature set's facets or to project each item only once."""

    def over(self, pairs: Pairs) -> Array: ...


Distance = Callable[[Array, Array], Array] | Measure


class Standalone:
    """Use of a distance outside a benchmark, where the facets are the columns' squared differences."""

    columns: Sequence[Any] | None = None  # those of the data frame that it was fitted on

    def over(self, pairs: Pairs) -> Array:
        raise NotImplementedError

    def _in_order(self, X: Any) -> Any:
        if self.columns is None or not hasattr(X, "columns") or list(X.columns) == list(self.columns):
            return X
        if missing := [name for name in self.columns if name not in X.columns]:
            raise SimbenchError(f'X lacks the column "{missing[0]}", which the distance was fitted on.')
        return X[list(self.columns)]

    def __call__(self, left: ArrayLike, right: ArrayLike) -> Array:
        """The distance from each row of `left` to the same row of `right`."""
        both = np.broadcast_arrays(np.atleast_2d(self._in_order(left)), np.atleast_2d(self._in_order(right)))
        rows = np.arange(len(both[0]))
        return self.over(Pairs(np.concatenate(both, dtype=float), rows, rows + len(rows)))

    def score(self, X: ArrayLike, triplets: ArrayLike) -> float:
        """The share of triplets (anchor, near, far), as rows of X, that it satisfies."""
        constraints = Constraints(triplets)
        return float(Space(checked_vectors(self._in_order(X), constraints), constraints).judge(self).satisfied.mean())


class WeightedFacets(Standalone):
    """The weighted sum of facet distances (the 2012 paper, equation 3)."""

    def __init__(self, weights: ArrayLike, converged: bool = True) -> None:
        self.weights: Array = np.asarray(weights, dtype=float)
        self.converged = converged
        if self.weights.ndim != 1:
            raise SimbenchError(f"WeightedFacets takes one weight per facet, not the shape {self.weights.shape}.")

    def over(self, pairs: Pairs) -> Array:
        return pairs.weighted(self.weights)

    def state(self) -> dict[str, Array]:
        return {"weights": self.weights}


class Mahalanobis(Standalone):
    """The squared distance (a − b)ᵀW(a − b), given W or a `factor` L (columns × rank) with W = LLᵀ."""

    def __init__(
        self, weights: ArrayLike | None = None, converged: bool = True, *, factor: ArrayLike | None = None
    ) -> None:
        if (weights is None) == (factor is None):
            raise SimbenchError("Mahalanobis takes either the matrix W or its factor.")
        self.factor: Array = _root(np.asarray(weights, dtype=float)) if factor is None else np.asarray(factor, float)
        self.converged = converged

    @property
    def weights(self) -> Array:
        """The matrix W."""
        return self.factor @ self.factor.T

    def over(self, pairs: Pairs) -> Array:
        if self.factor.ndim != 2 or len(self.factor) != pairs.vectors.shape[1]:
            raise SimbenchError(f"a factor of shape {self.factor.shape} does not fit {pairs.vectors.shape[1]} columns.")
        # Centring keeps a large common offset from drowning the differences in rounding.
        return pairs.map(_squared_length, (pairs.vectors - pairs.vectors[pairs.left[:1]].sum(axis=0)) @ self.factor)

    def state(self) -> dict[str, Array]:
        return {"factor": self.factor}


class Fitted(Standalone):
    """Any other distance, with the conveniences of the stock ones. Its own attributes show through."""

    def __init__(self, distance: Distance) -> None:
        self.distance = distance

    def over(self, pairs: Pairs) -> Array:
        return Space.measure(self.distance, pairs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("distance"), name)


def _squared_length(left: Array, right: Array) -> Array:
    difference = left - right
    return np.einsum("ij,ij->i", difference, difference)


def _root(matrix: Array) -> Array:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not np.isfinite(matrix).all():
        raise SimbenchError(f"W must be a square matrix of finite numbers (its shape is {matrix.shape}).")
    values, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
    if values[0] < -1e-4 * np.abs(values).max() - 1e-12:
        raise SimbenchError(f"W is not positive semidefinite: it has the eigenvalue {values[0]:.3g}.")
    return vectors[:, values > 0] * np.sqrt(values[values > 0])
