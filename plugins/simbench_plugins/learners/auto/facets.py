"""The models of `auto` that weigh facets. All inner folds are solved at once, on one table of the compared pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simbench import Array, Distance, Indices, Pairs
from simbench_plugins.learners.selection import InnerFolds
from simbench_plugins.solvers.smooth.lbfgs import Effort
from simbench_plugins.solvers.smooth.losses import Comparisons
from simbench_plugins.solvers.smooth.weights import nearest_weights, solve_weights
from simbench_plugins.solvers.solution import Solution

PairFunction = Callable[[Array, Array], Array]

MOST_VALUES = 20_000_000  # beyond so many in the table, more constraints hardly change one weight per facet
CHUNK = 100_000
ROUGH, FINE, SUMMARY = Effort(60, 3, 5e-4), Effort(500, 5, 2e-4), Effort(100, 5, 1e-3)


@dataclass(frozen=True)
class Weighing:
    penalty: float


class FacetTable:
    """Each facet's value on each pair, centred and in units of its largest value."""

    def __init__(self, inner: InnerFolds, vectors: Array, facets: PairFunction) -> None:
        self.inner, self._vectors, self._facets = inner, vectors, facets
        self._width = facets(vectors[:1], vectors[:1]).shape[1]
        step = -(-len(inner.whole.asked.left) * self._width // MOST_VALUES)
        whole, *trains = (side.thinned(step).asked for side in (inner.whole, *inner.trains))
        keys, (own, *places) = self._union([whole, *trains])
        self._keys = keys
        self.table, self.units = self._values(keys)
        self.table -= self.table.mean(axis=0)
        self.variances = np.einsum("ij,ij->j", self.table, self.table).astype(float) / len(keys)
        self.variances[self.variances < 1e-10] = 0
        self.all = Comparisons.side_by_side([whole], [own])
        if trains:
            self.folds = Comparisons.side_by_side(trains, _interleaved(places))
            tests = [test.asked for test in inner.tests]
            test_keys, places = self._union(tests)
            self.tests = Comparisons.side_by_side(tests, _interleaved(places))
            same = np.array_equal(keys, test_keys)
            self.test_table = self.table if same else self._values(test_keys, self.units)[0]

    def equal_margins(self) -> Array:
        """The held-out margins under equal weights."""
        if not self.inner.tests:
            return np.empty(0)
        largest = self.units.max()
        distances = self.test_table @ (self.units / largest).astype(np.float32)
        return largest * self.tests.margins(np.repeat(distances, len(self.inner.tests))).astype(float)

    def nearest(self, distance: Distance) -> Array:
        """The non-negative weights whose margins are nearest to a distance's, by least squares on a sample."""
        sample = slice(None, None, -(-len(self.all.near) // 2000))
        rows = np.concatenate([self.all.near[sample], self.all.far[sample]])
        left, right = np.divmod(self._keys[rows], len(self._vectors))
        near, far = np.split(distance.over(Pairs(self._vectors, left, right, self._facets, self.inner.items)), 2)
        margins = self.table[self.all.far[sample]] - self.table[self.all.near[sample]]
        lengths, size = np.linalg.norm(margins, axis=0), np.linalg.norm(far - near) or 1.0
        lengths[lengths == 0] = 1
        return nearest_weights(margins / lengths, (far - near) / size, SUMMARY) * size / lengths / self.units

    def _union(self, parts: list[Comparisons]) -> tuple[Indices, list[Indices]]:
        """The distinct pairs as left·items + right, and the places of each part's pairs among them."""
        keys = [part.left.astype(np.int64) * len(self._vectors) + part.right for part in parts]
        distinct = np.unique(np.concatenate(keys))
        return distinct, [np.searchsorted(distinct, each) for each in keys]

    def _values(self, keys: Indices, units: Array | None = None) -> tuple[Array, Array]:
        """The facets of these pairs in single precision, and in `units`; by default each facet's largest value."""
        pairs, step = Pairs(self._vectors, *np.divmod(keys, len(self._vectors))), max(1, CHUNK // self._width)
        table, size = np.empty((len(keys), self._width), np.float32), 0.0
        for start in range(0, len(keys), step):
            values = pairs.take(np.arange(start, min(start + step, len(keys)))).map(self._facets)
            size = size or np.abs(values).max()  # keeps features of any unit within single precision's range
            table[start : start + step] = values / (size or 1)
        if units is None:
            units = np.maximum(table.max(axis=0), -table.min(axis=0)).astype(float) * size
            units[units <= 1e-30 * size] = size or 1
        table *= (size / units).astype(np.float32)
        return table, units


def _interleaved(places: list[Indices]) -> list[Indices]:
    return [len(places) * own + fold for fold, own in enumerate(places)]


class Weigher:
    """The penalty is ½‖w‖², on the facets as they are or `rescaled`, at a total variance of the margins of 1."""

    def __init__(self, table: FacetTable, rescaled: bool) -> None:
        self.table = table
        # The root of deviation times range is free of a facet's unit and, unlike the deviation, spares a rare tag.
        scales = table.variances**0.25 if rescaled else table.units.min() / table.units
        scales = np.where(table.variances > 0, scales, 1.0)
        self.stiffness = np.minimum(scales**2 * (2 * (table.variances / scales**2).sum() or 1.0), 1e20)

    def on_folds(self, setup: Weighing, last: Array | None) -> tuple[Array, Array]:
        """One column of weights for each inner fold, and the held-out margins."""
        table = self.table
        start = np.zeros((len(table.units), len(table.inner.trains))) if last is None else last
        weights = self._solve(table.folds, setup, start, ROUGH).weights
        return weights, table.tests.margins((table.test_table @ weights).ravel())

    def fitted(self, setup: Weighing, last: Array | None) -> Solution:
        """The weights from all constraints, in the facets' own units."""
        table = self.table
        start = np.zeros((len(table.units), 1)) if last is None else last.mean(axis=1, keepdims=True)
        weights, converged = self._solve(table.all, setup, start, FINE)
        return Solution(weights[:, 0] * (table.variances > 0) / table.units, converged)

    def _solve(self, asked: Comparisons, setup: Weighing, start: Array, effort: Effort) -> Solution:
        table = self.table
        return solve_weights(table.table, table.variances, asked, setup.penalty * self.stiffness, start, effort)
