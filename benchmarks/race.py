"""One of our learners against the fastest peer that reaches the same objective within 1e-3.

Both sides start from the items and the triplets. Each peer runs at the loosest of its tolerances that gets there.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import simbench
from benchmarks.timing import Timed, apart, duration, header, row
from simbench import Array, Indices


@dataclass(frozen=True)
class Race:
    """A learner with its options, on items and triplets."""

    name: str
    X: Array
    triplets: Indices
    learner: str
    options: dict[str, Any]
    facets: Callable[[Array, Array], Array] = lambda left, right: (left - right) ** 2

    @property
    def full(self) -> bool:
        return self.learner == "mlr" and not self.options.get("diagonal")

    @property
    def cost(self) -> float:
        return self.options.get("C", 1) / (len(self.triplets) if self.learner == "mlr" else 1)

    def margins(self) -> Array:
        anchor, near, far = self.X[self.triplets.T]
        return self.facets(anchor, far) - self.facets(anchor, near)

    def ours(self) -> Array:
        return simbench.fit(self.learner, self.X, self.triplets, **self.options).weights

    def value(self, w: Array) -> float:
        """The objective at the feasible point nearest to w."""
        if self.full:
            values, axes = np.linalg.eigh(w)
            factor = axes * np.sqrt(np.maximum(values, 0))
            anchor, near, far = (self.X @ factor)[self.triplets.T]
            w, margins = np.maximum(values, 0), ((anchor - far) ** 2 - (anchor - near) ** 2).sum(axis=1)
        else:
            w = np.maximum(w, 0) if self.options.get("nonnegative", self.learner != "svm") else w
            margins = self.margins() @ (w / w.mean() if self.learner == "qp" else w)
        slack = np.logaddexp(0, -margins) if self.learner == "logistic" else np.maximum(1 - margins, 0)
        if self.learner == "qp":
            return slack @ slack
        return (w.sum() if self.options.get("regularizer") == "trace" else w @ w / 2) + self.cost * slack.sum()

    def in_cvxpy(self, solver: str, **settings: Any) -> Array:
        if self.full:
            anchor, near, far = self.X[self.triplets.T]
            u, v, w = anchor - far, anchor - near, cp.Variable((self.X.shape[1],) * 2, PSD=True)
            # Of the ways to state this, sparse rows of uuᵀ − vvᵀ took cvxpy the least time and memory.
            rows = vstack(
                [csr_array((np.outer(a, a) - np.outer(b, b)).reshape(1, -1)) for a, b in zip(u, v, strict=True)]
            )
            margins, trace = rows @ cp.vec(w, order="C"), cp.trace(w)
        else:
            rows = self.margins()
            w = cp.Variable(rows.shape[1], nonneg=self.options.get("nonnegative", self.learner != "svm"))
            margins, trace = rows @ w, cp.sum(w)
        if self.learner == "qp":
            problem = cp.Problem(cp.Minimize(cp.sum_squares(cp.pos(1 - margins))), [trace == w.size])
        else:
            loss = cp.logistic(-margins) if self.learner == "logistic" else cp.pos(1 - margins)
            penalty = trace if self.options.get("regularizer") == "trace" else cp.sum_squares(w) / 2
            problem = cp.Problem(cp.Minimize(penalty + self.cost * cp.sum(loss)))
        problem.solve(solver=solver, **settings)
        return np.asarray(w.value, dtype=float)

    def in_sklearn(self, model: Any) -> Array:
        """Every other row is negated, which gives two classes and leaves the objective as it is."""
        signs = np.resize([1.0, -1.0], len(self.triplets))
        return model.fit(self.margins() * signs[:, None], signs).coef_[0]

    def peers(self) -> Iterator[tuple[str, list[Callable[[], Array]]]]:
        """Each peer's attempts, from the loosest tolerance."""
        shared = {"C": self.cost, "fit_intercept": False, "max_iter": 10**7, "random_state": 0}
        tolerances = (3, 1, 0.3, 0.1, 0.03, 1e-2, 3e-3, 1e-3, 1e-4, 1e-5, 1e-6)
        if self.learner == "svm":
            yield "LIBLINEAR", [partial(self.in_sklearn, LinearSVC(loss="hinge", tol=t, **shared)) for t in tolerances]
        if self.learner == "logistic" and not self.options.get("nonnegative", True):
            for solver in ("lbfgs", "newton-cholesky", "liblinear"):
                models = [LogisticRegression(solver=solver, tol=t, **shared) for t in tolerances[3:]]
                yield f"scikit-learn {solver}", [partial(self.in_sklearn, model) for model in models]
        steps = (1e-2, 1e-3, 1e-4, 1e-5, 1e-7)
        if not self.full and self.learner != "logistic":
            gaps = [{"eps_duality_gap_rel": t, "eps_rel": t / 100} for t in (1e-3, 1e-5, 1e-9)]
            yield "PIQP", [partial(self.in_cvxpy, "PIQP", **gap) for gap in gaps]
            yield "PIQP dense", [partial(self.in_cvxpy, "PIQP", backend="dense", **gap) for gap in gaps]
        yield "SCS", [partial(self.in_cvxpy, "SCS", eps_abs=t, eps_rel=t) for t in steps]
        if not self.full or self.X.shape[1] <= 60:  # beyond that, its dense Hessian of the cone fills the memory
            yield "Clarabel", [partial(self.in_cvxpy, "CLARABEL", tol_gap_rel=t, tol_feas=t / 10) for t in steps[1:]]

    def run(self, patience: float = 12.0) -> tuple[float, Timed, Timed | None]:
        """Print the row. The ratio is a lower bound if no peer got there within the limit."""
        warnings.simplefilter("ignore")
        self.ours()
        ours = apart(self.ours, 600)
        assert ours, f"{self.name} failed"
        optimum, winner, best = self.value(ours.result), "", None
        limit = min(patience, 150 * ours.seconds + 1)
        for name, attempts in self.peers():
            for attempt in attempts:
                timed = apart(attempt, min(limit, 1.5 * best.seconds + 1) if best else limit)
                if not timed or (best and timed.seconds > best.seconds):
                    break
                if (value := self.value(timed.result)) <= optimum * (1 + 1e-3) + 1e-6:
                    assert optimum <= value * (1 + 1e-3) + 1e-6, f"{self.name}: {name} found a better optimum"
                    winner, best = name, timed
                    break
        ratio = (best.seconds if best else limit) / ours.seconds
        options = " ".join(f"{key}={value}" for key, value in self.options.items())
        peer = f"{winner}, {duration(best.seconds)}" if best else f"none within {duration(limit)}"
        row(f"{self.learner} {options}", self.name, duration(ours.seconds), peer, f"{'' if best else '> '}{ratio:.1f}")
        return ratio, ours, best


def start_table() -> None:
    assert {"PIQP", "SCS", "CLARABEL"} <= set(cp.installed_solvers()), "install benchmarks/requirements.txt"
    header("learner", "problem", "simbench", "fastest peer", "ratio")
