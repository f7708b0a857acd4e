"""Facet weights under a hinge or a squared hinge loss. `c` is each constraint's cost."""

from collections.abc import Callable

import numpy as np

from simbench import Array
from simbench_plugins.solvers.hinge.coordinates import coordinate_ascent
from simbench_plugins.solvers.hinge.interior import Variable, interior_point
from simbench_plugins.solvers.hinge.orthant import Free, NonNegative, Simplex, Summed
from simbench_plugins.solvers.matrix import Margins, costly_rows
from simbench_plugins.solvers.solution import GAP, Bracket, Solution


def solve_hinge(
    margins: Array, c: Array, *, nonnegative: bool = False, prior: Array | None = None, squared: bool = False
) -> Solution:
    """Minimise ½‖w − prior‖² + Σ c·max(0, 1 − w·x), or with `squared` the same with each hinge squared."""
    margins, c = costly_rows(margins, c)
    prior = np.zeros(margins.shape[1]) if prior is None else prior
    bracket = Bracket()
    if not squared:
        coordinate_ascent(margins, c, prior, nonnegative, _passes(*margins.shape), bracket)
        if bracket.gap <= GAP:
            return bracket.solution()
    X = Margins(margins)
    bracket.weights, centre = bracket.weights[X.order] if bracket.weights.size else prior, prior[X.order]
    start = (lambda: NonNegative(X, centre, c.sum())) if nonnegative else (lambda: Free(X, centre))
    return _finish(start, X, c, bracket, squared=squared)


def solve_sparse_hinge(margins: Array, c: Array) -> Solution:
    """Minimise Σw + Σ c·max(0, 1 − w·x) over w ≥ 0."""
    margins, c = costly_rows(margins, c)
    X = Margins(margins)
    return _finish(lambda: Summed(X, np.zeros(X.shape[1]), c.sum()), X, c, Bracket())


def solve_simplex(margins: Array, c: Array, margin: float) -> Solution:
    """Minimise Σ c·max(0, margin − w·x)² over w ≥ 0 with Σw equal to the number of facets."""
    margins, c = costly_rows(margins, c)
    X = Margins(margins)
    return _finish(lambda: Simplex(X), X, c, Bracket(), b=margin, squared=True)


def _passes(n: int, facets: int) -> float:
    """How many coordinate passes take most of the interior-point method's time. Counted, so that runs repeat."""
    size = min(n, facets)
    step = (n * facets * size + size**3 / 3) / 60 + n * (facets + 40) + 5e4  # in nanoseconds, roughly
    return 9 * step / (n * (15 + facets / 8))


def _finish(
    start: Callable[[], Variable], X: Margins, c: Array, bracket: Bracket, b: float = 1.0, squared: bool = False
) -> Solution:
    # The smaller system first. The one on the facets is the sturdier when their scales differ by many powers of ten.
    n, facets = X.shape
    for by_rows in [False] if n >= facets else [True, False] if facets <= 4000 else [True]:
        if bracket.gap > GAP:
            interior_point(start(), c, bracket, by_rows=by_rows, b=b, squared=squared)
    weights, converged = bracket.solution()
    return Solution(X.restore(weights), converged)
