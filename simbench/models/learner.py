"""Any learner as a scikit-learn estimator on rows of triplets."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.pairs import Pairs
from simbench.data.space import TIE
from simbench.engine.fit import fit
from simbench.features.coordinates import Coordinates


class Learner(BaseEstimator):
    """A learner for `cross_val_score` and `GridSearchCV`. Its options are parameters, like `name`, `items` and `seed`.

    A sample is a triplet (anchor, first, second): three rows of `items`, three item numbers if there are no features,
    or three vectors, as in metric-learn's arrays of shape (n, 3, columns). Without `y` the first is the nearer. `y`
    holds cblearn's responses: True or 1 where it is, False or −1 where the second is, and ±k for k such answers.
    """

    def __init__(self, name: str | Callable[..., Any] = "auto", items: Any = None, seed: int = 0, **options: Any):
        self.name, self.items, self.seed, self.options = name, items, seed, options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"name": self.name, "items": self.items, "seed": self.seed, **self.options}

    def set_params(self, **params: Any) -> Learner:
        self.options = self.options | params
        for key in ("name", "items", "seed"):
            setattr(self, key, self.options.pop(key, getattr(self, key)))
        return self

    def fit(self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Learner:
        """Sets `distance_`, which is what `simbench.fit` gives."""
        samples, items = np.asarray(X), self.items
        if samples.ndim == 3 and items is None:
            items = np.unique(np.concatenate(samples), axis=0)
        self.known_: Array = np.empty((0, 0)) if items is None else np.asarray(items, dtype=float)
        triplets, places = self._rows(samples, 3)[1:]
        if places.min(initial=0) < 0:
            raise SimbenchError("a triplet holds a vector that is not among `items`. Leave `items` out.")
        triplets, responses = places[triplets], _responses(y, sample_weight, len(samples))
        ordered = np.where(responses[:, None] < 0, triplets[:, [0, 2, 1]], triplets)[responses != 0]
        self.distance_ = fit(self.name, items, ordered, np.abs(responses[responses != 0]), self.seed, **self.options)
        if items is None:
            self.known_ = np.empty((triplets.max() + 1, 0))
        self._coordinates = Coordinates(self.distance_, self.known_)
        self._boolean = y is not None and np.asarray(y).dtype == bool
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The second distance less the first; 0 for a tie, or an item that the learner knows nothing of."""
        check_is_fitted(self, "distance_")
        vectors, rows, items = self._rows(np.asarray(X), 3)
        first, second = (self._measure(vectors, rows[:, 0], rows[:, side], items) for side in (1, 2))
        return np.where(np.abs(second - first) > TIE * np.abs(first), second - first, 0.0)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """1 where the first is nearer, −1 where the second is, and 0 for a tie. Booleans, if `y` was."""
        signs = np.sign(self.decision_function(X)).astype(int)
        return signs > 0 if self._boolean else signs

    def score(self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> float:
        """The share of answers that it predicts. A tie counts as half."""
        signs = np.sign(self.decision_function(X))
        responses = _responses(y, sample_weight, len(signs))
        return float(0.5 + signs @ responses / np.abs(responses).sum() / 2)

    def transform(self, X: ArrayLike | None = None) -> Array:
        """Coordinates of vectors, of a list of item numbers, or by default of all items.

        Without features a table of triplets gives all items too, as in cblearn.
        """
        check_is_fitted(self, "distance_")
        if X is None or (np.ndim(X) == 2 and not self.known_.shape[1]):
            X = np.arange(len(self.known_))
        vectors, rows, items = self._rows(np.asarray(self.distance_._in_order(X))[:, None], 1)
        return self._coordinates(vectors, items)[rows[:, 0]]

    def pair_distance(self, pairs: ArrayLike) -> Array:
        """For rows of two items or two vectors, the distance without its square, as in metric-learn."""
        check_is_fitted(self, "distance_")
        vectors, rows, items = self._rows(np.asarray(pairs), 2)
        points = self._coordinates.own(vectors, items)
        if points is not None:
            return np.linalg.norm(points[rows[:, 0]] - points[rows[:, 1]], axis=1)
        squares = self._measure(vectors, rows[:, 0], rows[:, 1], items)
        return np.sign(squares) * np.sqrt(np.abs(squares))

    def get_metric(self) -> Callable[..., float]:
        """A function of two vectors or item numbers, as for `metric=` in scikit-learn. A later fit leaves it alone."""
        from copy import copy

        check_is_fitted(self, "distance_")
        frozen = copy(self)

        def metric(u: ArrayLike, v: ArrayLike, squared: bool = False) -> float:
            pair = np.array([[u, v]]) if frozen.known_.shape[1] else np.reshape([u, v], (1, 2))
            return float(frozen.pair_distance(pair)[0] ** (2 if squared else 1))

        return metric

    def _measure(self, vectors: Array, left: Indices, right: Indices, items: Indices) -> Array:
        values = self.distance_.measure(Pairs(vectors, left, right, items=items))
        return values.mean(axis=1) if self.distance_.draws else values

    def _rows(self, samples: np.ndarray, width: int) -> tuple[Array, Indices, Indices]:
        """The samples' items as vectors, the samples as rows of those, and each one's number, or −1 if it is new."""
        known = self.known_
        if samples.ndim == 3 and samples.shape[1:] == (width, known.shape[1]):
            vectors, rows = np.unique(np.concatenate(samples, dtype=float), axis=0, return_inverse=True)
            numbers = {(vector + 0.0).tobytes(): row for row, vector in enumerate(known)}  # −0 + 0 is 0
            items = np.array([numbers.get((vector + 0.0).tobytes(), -1) for vector in vectors])
            return vectors, rows.reshape(-1, width), items
        if (
            samples.shape[1:] != (width,)
            or samples.dtype.kind not in "iuf"
            or (samples % 1).any()
            or (samples < 0).any()
        ):
            vectors_too = f", or {width} vectors of {known.shape[1]} columns" if known.shape[1] else ""
            raise SimbenchError(f"each sample must be {width} item numbers, counted from 0{vectors_too}.")
        items, rows = np.unique(samples.astype(int), return_inverse=True)
        if not known.shape[-1]:
            return np.empty((len(items), 0)), rows.reshape(-1, width), items
        if items.max(initial=0) >= len(known):
            raise SimbenchError(f"a sample names row {items[-1]}, but `items` has rows 0 to {len(known) - 1}.")
        return known[items], rows.reshape(-1, width), items


def _responses(y: ArrayLike | None, weights: ArrayLike | None, count: int) -> Array:
    """Each sample's weight, negative where the second item is the nearer."""
    given = np.ones(count, dtype=bool) if y is None else np.asarray(y)
    if given.shape != (count,) or given.dtype.kind not in "biuf" or not np.isfinite(given).all():
        raise SimbenchError(f"y must be {count} booleans or signed counts: one for each triplet.")
    if given.dtype != bool and (given == 0).any() and np.isin(given, (0, 1)).all():
        raise SimbenchError("y holds only 0 and 1, and 0 means undecided. If it means the second item, pass y == 1.")
    responses = np.where(given, 1.0, -1.0) if given.dtype == bool else given.astype(float)
    if weights is not None and (np.shape(weights) != (count,) or not (np.asarray(weights) >= 0).all()):
        raise SimbenchError(f"sample_weight must be {count} numbers, none negative: one for each triplet.")
    return responses if weights is None else responses * np.asarray(weights)
