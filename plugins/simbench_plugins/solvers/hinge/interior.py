"""Mehrotra's interior-point method for  penalty(w) + Σ c·loss(b − Xw),  with w in a cone.

With slacks, s = Xw + ξ − b ≥ 0 has the multiplier α. The hinge also has ξ ≥ 0, with the multiplier c − α; the squared
hinge has ξ = α / 2c. All of these are eliminated, so a step solves one system of the size of w or of α.
"""

from typing import Protocol

import numpy as np

from simbench import Array
from simbench_plugins.solvers.matrix import Linear, NewtonSystem
from simbench_plugins.solvers.solution import TIGHT_GAP, Bracket

MAX_STEPS = 100


class Variable(Protocol):
    """The weights, with their penalty, their cone and its multiplier z."""

    degree: int

    def centre(self, mu: float) -> None:
        """Choose z so that the start is on the central path at μ."""

    def margins(self) -> Array:
        """X w"""

    def values(self, alpha: Array) -> tuple[Array, float, float, float]:
        """The weights, their penalty, a factor that makes α feasible, and the penalty's conjugate at that α."""

    def linearise(self, alpha: Array) -> tuple[Linear, Array, Array]:
        """X, the diagonal P and the predictor's right-hand side k of the Newton system."""

    def solve(self, system: NewtonSystem, k: Array, h: Array, target: float | None) -> tuple[Array, float]:
        """Take the predictor, or the corrector toward `target`. Give dα, and 1 / the longest step in the cone."""

    def product(self, step: float) -> float:
        """⟨w, z⟩ after such a step."""

    def advance(self, step: float) -> None: ...


def interior_point(
    w: Variable, c: Array, bracket: Bracket, *, by_rows: bool, b: float = 1.0, squared: bool = False
) -> None:
    """Narrow the bracket. It keeps the best point, so a breakdown near the end loses nothing."""
    n = len(c)
    shortfall = b - w.margins()
    # Wide slacks at the start save the hinge many short steps on separable problems.
    xi = np.maximum(shortfall, 0) + (1 if squared else 10) * max(b, np.abs(shortfall).mean())
    # u = (s, ξ) and v = (α, c − α) are the complementary pairs; the squared hinge has only the first.
    u = xi - shortfall if squared else np.concatenate([xi - shortfall, xi])
    v = 2 * c * xi if squared else np.concatenate([c, c]) / 2
    w.centre(u @ v / len(u))
    for _ in range(MAX_STEPS):
        alpha, shortfall = v[:n], b - w.margins()
        violation = np.maximum(shortfall, 0)
        weights, penalty, feasible, conjugate = w.values(alpha)
        primal = penalty + c @ (violation**2 if squared else violation)
        dual = feasible * b * alpha.sum() - conjugate - (feasible**2 * alpha @ (alpha / c) / 4 if squared else 0)
        bracket.add(weights, primal, dual)
        mu = (u @ v + w.product(0)) / (len(u) + w.degree)
        if bracket.gap <= TIGHT_GAP or not mu > 1e-14 * bracket.upper / len(u):
            return
        ratio = u / v
        theta = ratio + 0.5 / c if squared else ratio[:n] + ratio[n:]
        residual = (alpha / (2 * c) if squared else u[n:]) - shortfall - u[:n]
        try:
            X, P, k = w.linearise(alpha)
            system = NewtonSystem(X, P, theta, by_rows)
            target, e = None, -u
            for corrected in (False, True):
                d_alpha, reach = w.solve(system, k, (e if squared else e[:n] - e[n:]) - residual, target)
                dv = d_alpha if squared else np.concatenate([d_alpha, -d_alpha])
                du = e - ratio * dv
                reach = max(reach, -(du / u).min(), -(dv / v).min())
                step = min(1.0, 0.99 / max(reach, 1e-9))
                if not corrected:
                    predicted = ((u + step * du) @ (v + step * dv) + w.product(step)) / (len(u) + w.degree)
                    target = mu * min(1.0, predicted / mu) ** 3
                    e = (target - du * dv) / v - u
            w.advance(step)
        except np.linalg.LinAlgError:
            return
        u, v = u + step * du, v + step * dv
