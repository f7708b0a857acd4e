"""Facet weights under a hinge or a squared hinge loss. `c` is each constraint's cost."""

from collections.abc import Callable

import numpy as np

from simbench import Array, require_memory
from simbench_plugins.solvers.coordinates import coordinate_ascent
from simbench_plugins.solvers.interior import Variable, interior_point
from simbench_plugins.solvers.matrix import Margins
from simbench_plugins.solvers.orthant import Free, NonNegative, Simplex, Summed
from simbench_plugins.solvers.solution import GAP, Bracket, Solution


def solve_hinge(
    margins: Array, c: Array, *, nonnegative: bool = False, prior: Array | None = None, squared: bool = False
) -> Solution:
    """Minimise ½‖w − prior‖² + Σ c·max(0, 1 − w·x), or with `squared` the same with each hinge squared."""
    X, c = costly_rows(margins, c)
    prior = np.zeros(X.shape[1]) if prior is None else prior[X.order]
    bracket = Bracket()
    if not squared:
        coordinate_ascent(X, c, prior, nonnegative, _passes_of_interior_point(X), bracket)
    start = (lambda: NonNegative(X, prior, c.sum())) if nonnegative else (lambda: Free(X, prior))
    return _finish(start, X, c, bracket, squared=squared)


def solve_sparse_hinge(margins: Array, c: Array) -> Solution:
    """Minimise Σw + Σ c·max(0, 1 − w·x) over w ≥ 0."""
    X, c = costly_rows(margins, c)
    return _finish(lambda: Summed(X, np.zeros(X.shape[1]), c.sum()), X, c, Bracket())


def solve_simplex(margins: Array, c: Array, margin: float) -> Solution:
    """Minimise Σ c·max(0, margin − w·x)² over w ≥ 0 with Σw equal to the number of facets."""
    X, c = costly_rows(margins, c)
    return _finish(lambda: Simplex(X), X, c, Bracket(), b=margin, squared=True)


def costly_rows(margins: Array, c: Array) -> tuple[Margins, Array]:
    """The problem without the constraints that cost nothing."""
    require_memory(32 * min(margins.shape) ** 2, f"a Newton step on {margins.shape[1]:,} facets")
    if not c.any():
        return Margins(np.zeros((1, margins.shape[1]))), np.ones(1)
    return (Margins(margins), c) if c.all() else (Margins(margins[c > 0]), c[c > 0])


def _passes_of_interior_point(X: Margins) -> float:
    """About how many coordinate passes take as long as the interior-point method. Counted, so that runs repeat."""
    n, facets = X.shape
    step = (n * X.row_cost * min(n, X.width) + min(n, facets) ** 3 / 2) / 8 + 8 * n * (X.row_cost + 40) + 5e5
    return 12 * step / (n * (X.row_cost + 60))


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
