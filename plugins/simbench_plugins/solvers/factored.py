"""L-BFGS on the factor L of W = LLᵀ. A step projects each item once, then visits each compared pair once."""

import numpy as np
from scipy.optimize import minimize

from simbench import Array, Indices
from simbench_plugins.solvers.graph import PairGraph
from simbench_plugins.solvers.solution import Solution

RESIDUAL = 1e-4  # converged once ten steps together lower the objective by less than this share


class Factored:
    """½‖L − centre‖² + Σ cost·log(1 + Σ exp(−margin)), with one term for each question.

    The inner sum is over a question's constraints: one for the logistic loss, or the two of an odd-one-out answer,
    which makes it the softmax loss of the three pairs.
    """

    def __init__(self, points: Array, triplets: Indices, weights: Array, questions: Indices | None = None) -> None:
        self.graph, self.points = PairGraph(triplets), (points - points.mean(axis=0)).astype(np.float32)
        self.questions = np.arange(len(triplets)) if questions is None else np.unique(questions, return_inverse=True)[1]
        self.costs = np.bincount(self.questions, weights) / np.bincount(self.questions)
        variances, self.axes = np.linalg.eigh((self.points.T @ self.points).astype(float) / len(points))
        self.variances, self.axes = np.maximum(variances[::-1], 0), self.axes[:, ::-1]
        self.points = self.points @ self.axes.astype(np.float32)

    def solve(self, C: float, centre: Array, steps: int, start: Array | None = None) -> Solution:
        """`start` warms the search, as along a path of penalties."""
        start, total = centre if start is None else start, C * self.costs.sum()
        if not total:
            return Solution(centre, True)
        # Along each principal axis, scale by the curvature that loss and penalty have there.
        scale = 1 / np.sqrt(1 / total + self.variances)[:, None]
        turned = self.axes.T @ centre
        costs = self.costs / self.costs.sum()
        history: list[float] = []

        def objective(x: Array) -> tuple[float, Array]:
            factor = x.reshape(centre.shape) * scale
            placed = self.points @ factor.astype(np.float32)
            odds = np.exp(np.minimum(-self.graph.margins(placed), 500))
            sums = 1 + np.bincount(self.questions, odds)
            forces = self.graph.forces(placed, odds * (self.costs / sums)[self.questions])
            offset = factor - turned
            gradient = (offset - 2 * C * (self.points.T @ forces)) / total
            return (offset**2).sum() / 2 / total + costs @ np.log(sums), (gradient * scale).ravel()

        def settled() -> bool:
            return len(history) > 10 and history[-11] - history[-1] <= RESIDUAL * history[-1]

        def watch(intermediate_result: dict[str, float]) -> None:
            history.append(intermediate_result["fun"])
            if settled():
                raise StopIteration

        options = {"maxiter": steps, "ftol": 1e-9, "gtol": 0, "maxcor": 8}
        x = (self.axes.T @ start / scale).ravel()
        result = minimize(objective, x, method="L-BFGS-B", jac=True, callback=watch, options=options)
        return Solution(self.axes @ (result.x.reshape(centre.shape) * scale), settled() or len(history) < steps)
