"""A positive semidefinite W as the variable of the interior-point method.

W = RΛRᵀ and its multiplier Z = R⁻ᵀΛR⁻¹ are kept as their Nesterov-Todd scaling R and the diagonal Λ, and steps are
taken in that scaled space (Vandenberghe, 2010), which stays accurate as W loses rank.
"""

import numpy as np

from simbench import Array
from simbench_plugins.solvers.graph import PairGraph
from simbench_plugins.solvers.hinge.lifted import Lifted, flatten, triangle, unflatten
from simbench_plugins.solvers.matrix import NewtonSystem


class Semidefinite:
    """The penalty is ½‖W − prior‖², or the trace of W where `prior` is None."""

    def __init__(self, points: Array, graph: PairGraph, prior: Array | None, total_cost: float) -> None:
        self.points, self.graph, self.prior, self.degree = points, graph, prior, points.shape[1]
        # Start where margins are near 1, unless the penalty cannot afford that.
        affordable = (total_cost / self.degree) ** (1.0 if prior is None else 0.5)
        start = 1 / np.maximum(2 * points.var(axis=0) * np.sqrt(self.degree), 1 / affordable)
        self.R, self.lam = np.diag(np.sqrt(start + (0 if prior is None else prior.diagonal()))), np.ones(self.degree)

    def centre(self, mu: float) -> None:
        self.R, self.lam = self.R / mu**0.25, self.lam * mu**0.5

    def margins(self) -> Array:
        return self.graph.margins(self.points @ (self.R * np.sqrt(self.lam)))

    def values(self, alpha: Array) -> tuple[Array, float, float, float]:
        factor, self.pull = self.R * np.sqrt(self.lam), self.graph.pull(self.points, alpha)
        if self.prior is None:
            trace, top = (factor**2).sum(), max(1.0, np.linalg.eigvalsh(self.pull)[-1])
            if 1e4 * trace < alpha.sum():
                # The penalty is negligible here, and rounding keeps α from being feasible. So bound the optimum
                # among all W of up to a hundred times this trace.
                return factor, trace, 1.0, 100 * trace * (top - 1)
            return factor, trace, 1 / top, 0.0
        self.offset = factor @ factor.T - self.prior
        positive = np.maximum(np.linalg.eigvalsh(self.pull + self.prior), 0)
        return factor, (self.offset**2).sum() / 2, 1.0, (positive @ positive - (self.prior**2).sum()) / 2

    def linearise(self, alpha: Array) -> tuple[Lifted, Array, Array]:
        if self.prior is None:
            self.turn = None
            X = Lifted(self.points @ self.R, self.graph)
            k = X.tdot(alpha) - flatten(self.R.T @ self.R)
            return X, np.ones(len(k)), k
        # Along R's singular vectors the penalty's Hessian is diagonal too.
        left, singular, self.turn = np.linalg.svd(self.R)
        basis, (rows, columns, _) = left * singular, triangle(self.degree)
        X = Lifted(self.points @ basis, self.graph)
        return X, 1 + (singular[rows] * singular[columns]) ** 2, X.tdot(alpha) - flatten(basis.T @ self.offset @ basis)

    def solve(self, system: NewtonSystem, k: Array, h: Array, target: float | None) -> tuple[Array, float]:
        centring = np.zeros((self.degree, self.degree))
        if target is not None:
            second_order = self.dW @ self.dZ
            centring = np.diag(target / self.lam) - (second_order + second_order.T) / np.add.outer(self.lam, self.lam)
            k = k + flatten(centring if self.turn is None else self.turn @ centring @ self.turn.T)
        dw, d_alpha = system(k, h)
        dW = unflatten(dw, self.degree)
        self.dW: Array = dW if self.turn is None else self.turn.T @ dW @ self.turn
        self.dZ: Array = centring - np.diag(self.lam) - self.dW
        scale = np.sqrt(np.outer(self.lam, self.lam))
        values = np.linalg.eigvalsh(self.dW / scale)
        # The predictor has dW + dZ = −Λ, so one spectrum gives both limits.
        lowest_dual = -1 - values[-1] if target is None else np.linalg.eigvalsh(self.dZ / scale)[0]
        return d_alpha, -1.05 * min(values[0], lowest_dual)

    def product(self, step: float) -> float:
        if not step:
            return float(self.lam @ self.lam)
        return float(np.vdot(np.diag(self.lam) + step * self.dW, np.diag(self.lam) + step * self.dZ))

    def advance(self, step: float) -> None:
        root = np.linalg.cholesky(np.diag(self.lam) + step * self.dW)
        squares, axes = np.linalg.eigh(root.T @ (np.diag(self.lam) + step * self.dZ) @ root)
        if squares[0] <= 0:
            raise np.linalg.LinAlgError("the step left the cone")
        self.R, self.lam = self.R @ (root @ (axes / squares**0.25)), np.sqrt(squares)
