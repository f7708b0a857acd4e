"""A full positive semidefinite W under the hinge loss."""

import numpy as np

from simbench import Array, Indices, SimbenchError, require_memory
from simbench_plugins.solvers.graph import PairGraph
from simbench_plugins.solvers.hinge.dual import dual_ascent
from simbench_plugins.solvers.hinge.interior import interior_point
from simbench_plugins.solvers.hinge.semidefinite import Semidefinite
from simbench_plugins.solvers.solution import GAP, Bracket, Solution

MAX_EVALUATIONS = 5000


def solve_metric(
    vectors: Array, triplets: Indices, c: Array, *, trace: bool = False, prior: Array | None = None
) -> Solution:
    """Minimise ½‖W − prior‖², or tr W, plus Σ c·max(0, 1 − margin). The solution is a factor L with W = LLᵀ."""
    graph, c = PairGraph(triplets[c > 0]), c[c > 0]
    points = vectors - vectors[triplets[0, 0]]
    basis = _span(points, graph) if prior is None else None
    points = points if basis is None else points @ basis
    n, d = len(c), points.shape[1]
    if not n or not d:
        return Solution(np.zeros((vectors.shape[1], 0)), prior is None)
    what = f"full MLR with {n:,} constraints on {vectors.shape[1]:,} columns"
    require_memory(64 * d * d + 32 * points.size + 400 * n, what)
    entries = d * (d + 1) // 2
    system = min(n, entries)
    implicit = trace and n <= entries
    memory = 24 * system**2 + (8 * len(points) ** 2 if implicit else 8 * n * (entries + 5 * d))
    try:
        require_memory(memory, what)
        fits = True
    except SimbenchError:
        if trace:
            raise
        fits = False

    bracket = Bracket()
    target = None if trace else np.zeros((d, d)) if prior is None else prior
    if target is not None:
        # In about half the time that the interior-point method would take. Counted, so that runs repeat.
        interior = 15 * (n * entries * (system + 100) + system**3 / 3 + 100 * d**3 + 2e7)
        evaluations = int(interior / 2 / (len(points) * d * d * 2 + 10 * d**3 + 3e4 * d + 8e3 * n + 1e7))
        if evaluations >= 30 or not fits:
            dual_ascent(
                points, graph, c, target, min(evaluations, MAX_EVALUATIONS) if fits else MAX_EVALUATIONS, bracket
            )
    if bracket.gap > GAP and fits:
        for by_rows in [False] if n > entries else [True, False] if entries <= 2000 else [True]:
            if bracket.gap > GAP:
                interior_point(Semidefinite(points, graph, target, c.sum()), c, bracket, by_rows=by_rows)
    factor, converged = bracket.solution()
    return Solution(factor if basis is None else basis @ factor, converged)


def _span(points: Array, graph: PairGraph) -> Array | None:
    """An orthonormal basis that holds every compared difference, and so the optimum, if that is worth having."""
    varying = np.flatnonzero(points.any(axis=0))
    if len(graph.left) >= len(varying) and len(points) > len(varying):
        return None if len(varying) == points.shape[1] else np.eye(points.shape[1])[:, varying]
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    # The edges of a spanning forest give all other differences as sums.
    edges = coo_array(
        (np.ones(len(graph.left)), np.array([graph.left, graph.right], np.int32)), shape=(len(points),) * 2
    )
    left, right = minimum_spanning_tree(edges).nonzero()
    return np.linalg.qr((points[left] - points[right]).T)[0]
