"""The solvers on the first training set of the 2012 data, and the whole 2012 experiment."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.race import Race, start_table
from benchmarks.timing import best_of, command, duration, header, row
from simbench import Array, Training
from simbench.core.plugin import Plugin
from simbench.core.study import load_study
from simbench.data.space import Space
from simbench.engine.plan import make_plan

SPECS = Path(__file__).parent.parent / "specs"


@dataclass(frozen=True)
class OnFacets(Race):
    """A race on a spec's facets, which both sides get ready-made."""

    space: Any = None
    rows: Any = None

    def margins(self) -> Array:
        return self.space.margins(self.rows)

    def ours(self) -> Array:
        train = Training(self.space, self.rows, np.ones(len(self.rows)))
        return Plugin("learner", self.learner, self.options)(train, np.random.default_rng(0)).weights


def first_fold() -> tuple[dict[str, Space], Any]:
    plan = make_plan(load_study(SPECS / "ismir2012.toml"))
    rows = plan.samplings[1].folds[0].train
    return {name: plan.fitted(name, rows)[1] for name in plan.study.features}, rows


def main() -> None:
    spaces, rows = first_fold()
    X, triplets = spaces["all"].vectors, spaces["all"].constraints.triplets[rows]
    start_table()
    for name in ("coarse", "fine"):
        label = f"772 × {len(spaces[name].facet_names)}"
        OnFacets(label, X, triplets, "qp", {}, space=spaces[name], rows=rows).run()
    for learner, options in [
        ("svm", {"C": 1}),
        ("svm", {"C": 100}),
        ("logistic", {}),
        ("logistic", {"nonnegative": False}),
        ("mlr", {"C": 10000, "diagonal": True}),
        ("mlr", {"C": 10000, "diagonal": True, "regularizer": "trace"}),
        ("mlr", {"C": 10000, "regularizer": "trace"}),
        ("mlr", {"C": 10}),
        ("mlr", {"C": 10000}),
    ]:
        race = Race("772 × 197", X, triplets, learner, options)
        _, ours, peer = race.run(patience=30)
    assert peer
    print(f"\nMemory of the last row: {ours.megabytes:.0f} MB against {peer.megabytes:.0f} MB.")

    scs = best_of(lambda: race.in_cvxpy("SCS")).seconds
    print(f"One such fit in cvxpy with SCS takes {duration(scs)} by default, {duration(peer.seconds)} at its loosest.")
    header("run", "time", "in SCS fits (default, loosest)", "largest process")
    with tempfile.TemporaryDirectory() as folder:
        first_use = {"NUMBA_CACHE_DIR": f"{folder}/numba", "SIMBENCH_CACHE": f"{folder}/cache"}
        for label, spec, more in [
            ("ismir2012, first use: compiling included", "ismir2012", []),
            ("ismir2012, cold", "ismir2012", ["--fresh"]),
            ("ismir2012, cached", "ismir2012", []),
            ("ismir2011, cold", "ismir2011", []),
            ("demo, cold", "demo", []),
        ]:
            with patch.dict(os.environ, first_use):
                timed = command("simbench", SPECS / f"{spec}.toml", "--jobs", 2, *more, cwd=folder)
            fits = f"{timed.seconds / scs:.1f}, {timed.seconds / peer.seconds:.1f}"
            row(label, duration(timed.seconds), fits, f"{timed.megabytes:.0f} MB")
