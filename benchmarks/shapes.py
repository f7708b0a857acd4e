"""The solvers on THINGS and on simulated problems of other shapes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.race import Race, start_table
from benchmarks.timing import header, row
from simbench import Array, Indices
from simbench_plugins.datasets.things import things

DIAGONAL = [
    (13, 20, "noisy"),
    (300, 20, "separable"),
    (5000, 20, "noisy"),
    (2000, 100, "noisy"),
    (2000, 100, "separable"),
    (2000, 300, "sparse"),
    (100, 768, "noisy"),
    (2000, 768, "noisy"),
    (5000, 512, "THINGS"),
]
FULL = [(13, 20, "noisy"), (500, 20, "noisy"), (3000, 20, "separable"), (500, 50, "noisy"), (1000, 100, "sparse")]
FULL += [(50, 768, "noisy"), (300, 512, "THINGS")]


def problem(n: int, columns: int, kind: str, seed: int = 0) -> tuple[Array, Indices]:
    rng = np.random.default_rng([seed, n, columns])
    if kind == "THINGS":
        data = things()
        X = np.asarray(data.block("clip").values)
        return X, data.constraints.triplets[rng.choice(len(data.constraints), n, replace=False)]
    items = max(30, n // 2)
    X = (rng.random((items, columns)) < 0.03) * 1.0 if kind == "sparse" else rng.normal(size=(items, columns))
    triplets = np.array([rng.choice(items, 3, replace=False) for _ in range(n)])
    anchor, near, far = X[triplets.T]
    margins = ((anchor - far) ** 2 - (anchor - near) ** 2) @ rng.exponential(size=columns) ** 2
    wrong = margins + (kind != "separable") * 0.7 * margins.std() * rng.normal(size=n) < 0
    triplets[wrong] = triplets[wrong][:, [0, 2, 1]]
    return X, triplets


def races(seed: int = 0) -> Iterator[tuple[str, Race]]:
    learners: list[tuple[str, list[Any], str, list[dict[str, Any]]]] = [
        ("qp", DIAGONAL, "qp", [{}]),
        ("svm", DIAGONAL, "svm", [{"C": 0.01}, {"C": 100}]),
        ("logistic", DIAGONAL, "logistic", [{}]),
        ("logistic, any sign", DIAGONAL, "logistic", [{"nonnegative": False}]),
        ("mlr diagonal", DIAGONAL, "mlr", [{"C": C, "diagonal": True} for C in (1, 10000)]),
        ("mlr Frobenius", FULL, "mlr", [{"C": 1}, {"C": 10000}]),
        ("mlr trace", FULL, "mlr", [{"C": 100, "regularizer": "trace"}]),
    ]
    for family, shapes, learner, settings in learners:
        for n, columns, kind in shapes:
            for options in settings:
                yield family, Race(f"{n} × {columns}, {kind}", *problem(n, columns, kind, seed), learner, options)


def main() -> None:
    ratios = defaultdict(list)
    start_table()
    for family, race in races(seed=1):
        ratios[family].append((race.run(patience=8)[0], f"{race.name}, C = {race.options.get('C', 1)}"))
    header("learner", "problems", "median ratio", "worst ratio", "on")
    for family, found in ratios.items():
        row(
            family, len(found), f"{np.median([ratio for ratio, _ in found]):.1f}", f"{min(found)[0]:.1f}", min(found)[1]
        )
