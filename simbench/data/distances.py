"""The one type of distance, its stock kinds, and the adapter for whatever else a learner returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.limits import require_memory
from simbench.base.types import Array, Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.pairs import PairFunction, Pairs
from simbench.data.space import Space, checked_vectors

Terms = tuple[Array | None, Array | None]


class Distance:
    """What a learner learned. A subclass needs only `over`.

    draws: set if it stands for so many distances at once, whose scores are averaged.
    weights, factor: facet weights or the matrix W, and the L of W = LLᵀ, where it has those.
    columns: those of the data frame that `simbench.fit` was given.
    needs_features: whether `simbench.fit` fitted it on features.
    """

    converged = True
    draws: int | None = None
    weights: Any = None
    factor: Any = None
    columns: Sequence[Any] | None = None
    needs_features = False

    def over(self, pairs: Pairs) -> Array:
        """Its value on each pair; with `draws`, one column for each."""
        raise NotImplementedError

    def unknown(self, pairs: Pairs) -> Mask | None:
        """The pairs that it can say nothing about. A constraint with such a pair is a tie."""
        return None

    def state(self) -> dict[str, Array] | None:
        """Named arrays that its class takes as keywords, if it can be saved."""
        return None

    def terms(self, left: Array, right: Array, facets: PairFunction) -> Terms:
        """What each facet and what each column adds to each pair's distance."""
        return None, None if self.factor is None else (left - right) @ self.factor @ self.factor.T * (left - right)

    def points(self, vectors: Array, items: Indices) -> Array | None:
        """Coordinates whose Euclidean distances order pairs as it does, if there are any beside `factor`'s."""
        return None

    @property
    def kind(self) -> str:
        return type(self).__name__

    def measure(self, pairs: Pairs) -> Array:
        """`over`, checked, with NaN for the unknown pairs."""
        values, unknown = np.asarray(self.over(pairs)), self.unknown(pairs)
        if values.shape != ((len(pairs), self.draws) if self.draws else (len(pairs),)):
            raise SimbenchError(f"the distances of {len(pairs)} pairs came back in the shape {values.shape}.")
        if not np.isfinite(values if unknown is None else values[~unknown]).all():
            raise SimbenchError("the distance gave NaN or infinite values.")
        return values if unknown is None else np.where(unknown, np.nan, values.T).T

    def __call__(self, left: ArrayLike, right: ArrayLike) -> Array:
        """The distance from each row of `left` to the same row of `right`, which count as new items."""
        both = np.broadcast_arrays(np.atleast_2d(self._in_order(left)), np.atleast_2d(self._in_order(right)))
        vectors, rows = np.concatenate(both, dtype=float), np.arange(len(both[0]))
        return self.measure(Pairs(vectors, rows, rows + len(rows), items=np.full(len(vectors), -1)))

    def score(self, X: ArrayLike | None, triplets: ArrayLike) -> float:
        """The share of triplets (anchor, near, far) that it satisfies, as rows of X or, without features, as items."""
        if X is None and self.needs_features:
            raise SimbenchError("it was fitted on features, so X cannot be None.")
        constraints = Constraints(triplets)
        return float(Space(given_vectors(self._in_order(X), constraints), constraints).judge(self).satisfied.mean())

    def _in_order(self, X: Any) -> Any:
        if self.columns is None or not hasattr(X, "columns") or list(X.columns) == list(self.columns):
            return X
        if missing := [name for name in self.columns if name not in X.columns]:
            raise SimbenchError(f'X lacks the column "{missing[0]}", which the distance was fitted on.')
        return X[list(self.columns)]


class WeightedFacets(Distance):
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

    def terms(self, left: Array, right: Array, facets: PairFunction) -> Terms:
        return facets(left, right) * self.weights, None


class Mahalanobis(Distance):
    """The squared distance (a − b)ᵀW(a − b), given W or a `factor` L (columns × rank) with W = LLᵀ."""

    def __init__(
        self, weights: ArrayLike | None = None, converged: bool = True, *, factor: ArrayLike | None = None
    ) -> None:
        if (weights is None) == (factor is None):
            raise SimbenchError("Mahalanobis takes either the matrix W or its factor.")
        self.factor: Array = _root(np.asarray(weights, dtype=float)) if factor is None else np.asarray(factor, float)
        self.converged = converged

    @cached_property
    def weights(self) -> Array:
        return self.factor @ self.factor.T

    def over(self, pairs: Pairs) -> Array:
        if self.factor.ndim != 2 or len(self.factor) != pairs.vectors.shape[1]:
            raise SimbenchError(f"a factor of shape {self.factor.shape} does not fit {pairs.vectors.shape[1]} columns.")
        # Centring keeps a large common offset from drowning the differences in rounding.
        return pairs.map(_squared_length, (pairs.vectors - pairs.vectors[pairs.left[:1]].sum(axis=0)) @ self.factor)

    def state(self) -> dict[str, Array]:
        return {"factor": self.factor}


class Adapted(Distance):
    """A function of two arrays of vectors, or any object with `over`. Its own attributes show through."""

    def __init__(self, source: Any) -> None:
        if not hasattr(source, "over") and not callable(source):
            raise SimbenchError(f"a learner must return a distance, such as WeightedFacets, not {type(source)}.")
        self.source = source
        for name in ("over", "unknown", "state", "terms", "points", "converged", "draws", "weights", "factor"):
            if hasattr(source, name):
                setattr(self, name, getattr(source, name))

    def over(self, pairs: Pairs) -> Array:
        return pairs.map(self.source)

    @property
    def kind(self) -> str:
        return type(self.source).__name__

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("source"), name)


def as_distance(result: Any) -> Distance:
    """Whatever a learner returned. Nothing after this asks what attributes it has."""
    return result if isinstance(result, Distance) else Adapted(result)


def given_vectors(X: ArrayLike | None, constraints: Constraints) -> Array:
    """A Python caller's items. None stands for as many items as the constraints name, without features."""
    if X is not None:
        return checked_vectors(X, constraints)
    if not len(constraints):
        raise SimbenchError("there are no triplets.")
    require_memory(64 * constraints.n_items, f"{constraints.n_items:,} items", "Number them from 0, without gaps.")
    return np.empty((constraints.n_items, 0))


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
