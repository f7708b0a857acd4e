"""Facet weights as the variable of the interior-point method: free, non-negative, or non-negative with a fixed sum."""

import numpy as np

from simbench import Array
from simbench_plugins.solvers.matrix import Margins, NewtonSystem


class Free:
    """The penalty is ½‖w − prior‖²."""

    degree = 0

    def __init__(self, X: Margins, prior: Array) -> None:
        self.X, self.prior, self.w = X, prior, prior.copy()

    def centre(self, mu: float) -> None:
        pass

    def margins(self) -> Array:
        return self.X.dot(self.w)

    def values(self, alpha: Array) -> tuple[Array, float, float, float]:
        self.pull = self.X.tdot(alpha)
        move = np.maximum(self.pull, -self.prior) if self.degree else self.pull
        offset = self.w - self.prior
        return self.w, offset @ offset / 2, 1.0, self.pull @ (self.prior + move) - move @ move / 2

    def linearise(self, alpha: Array) -> tuple[Margins, Array, Array]:
        return self.X, np.ones(len(self.w)), self.pull + self.prior - self.w

    def solve(self, system: NewtonSystem, k: Array, h: Array, target: float | None) -> tuple[Array, float]:
        self.dw, d_alpha = system(k, h)
        return d_alpha, 0.0

    def product(self, step: float) -> float:
        return 0.0

    def advance(self, step: float) -> None:
        self.w = self.w + step * self.dw


class NonNegative(Free):
    """The same with w ≥ 0."""

    def __init__(self, X: Margins, prior: Array, total_cost: float) -> None:
        super().__init__(X, prior)
        self.degree = len(prior)
        # Start where margins are near 1, unless the penalty cannot afford that.
        affordable = self._affordable(total_cost / self.degree)
        self.w = np.maximum(prior, 0) + 1 / np.maximum(X.scales * np.sqrt(self.degree), 1 / affordable)

    def _affordable(self, penalty: float) -> float:
        return np.sqrt(penalty)

    def centre(self, mu: float) -> None:
        self.z = mu / self.w

    def linearise(self, alpha: Array) -> tuple[Margins, Array, Array]:
        return self.X, 1 + self.z / self.w, self.pull + self.prior - self.w

    def solve(self, system: NewtonSystem, k: Array, h: Array, target: float | None) -> tuple[Array, float]:
        centring = 0.0 if target is None else (target - self.dw * self.dz) / self.w
        self.dw, d_alpha = self._direction(system, k + centring, h, target is None)
        relative = self.dw / self.w
        self.dz: Array = centring - self.z * (1 + relative)
        return d_alpha, -min(relative.min(), (self.dz / self.z).min())

    def _direction(self, system: NewtonSystem, k: Array, h: Array, first: bool) -> tuple[Array, Array]:
        return system(k, h)

    def product(self, step: float) -> float:
        return float((self.w + step * self.dw) @ (self.z + step * self.dz) if step else self.w @ self.z)

    def advance(self, step: float) -> None:
        self.w, self.z = self.w + step * self.dw, self.z + step * self.dz


class Summed(NonNegative):
    """The penalty is Σw, the trace of a diagonal W."""

    def _affordable(self, penalty: float) -> float:
        return penalty

    def values(self, alpha: Array) -> tuple[Array, float, float, float]:
        self.pull = self.X.tdot(alpha)
        return self.w, self.w.sum(), 1 / max(1.0, self.pull.max()), 0.0

    def linearise(self, alpha: Array) -> tuple[Margins, Array, Array]:
        return self.X, self.z / self.w, self.pull - 1


class Simplex(NonNegative):
    """No penalty, and the weights sum to their number. ν is that sum's multiplier."""

    def __init__(self, X: Margins) -> None:
        self.X, self.degree, self.nu = X, X.shape[1], 0.0
        # Equal weights, but for columns so large that they would swamp the others.
        start = 1 / np.maximum(X.scales, 1)
        self.w = start / start.mean()

    def values(self, alpha: Array) -> tuple[Array, float, float, float]:
        self.pull = self.X.tdot(alpha)
        return self.w, 0.0, 1.0, self.degree * self.pull.max()

    def linearise(self, alpha: Array) -> tuple[Margins, Array, Array]:
        return self.X, self.z / self.w, self.pull + self.nu

    def _direction(self, system: NewtonSystem, k: Array, h: Array, first: bool) -> tuple[Array, Array]:
        if first:
            self.response = system(np.ones(self.degree), np.zeros(len(h)))
        dw, d_alpha = system(k, h)
        self.d_nu = (self.degree - self.w.sum() - dw.sum()) / self.response[0].sum()
        return dw + self.d_nu * self.response[0], d_alpha + self.d_nu * self.response[1]

    def advance(self, step: float) -> None:
        super().advance(step)
        self.nu += step * self.d_nu
