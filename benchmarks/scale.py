"""Growth from 100,000 to a million odd-one-out answers on 10,000 items × 512 columns, and all of THINGS."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import simbench
from benchmarks.timing import best_of, command, duration, header, row
from simbench.core.study import Study, load_study
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.scoring import choose_scores
from simbench_plugins.datasets.simulated import simulated
from simbench_plugins.datasets.tables import tables

SPEC = """
[dataset]
use = "tables"
items = "items.npy"
judgements = "answers.csv"
kind = "odd-one-out"
[samplings.groups]
folds = 3
[algorithms.euclidean]
[algorithms.lowrank]
"""
THINGS = """
[dataset]
use = "things"
[features.clip]
transforms = ["unit_length"]
[algorithms]
svm = {}
qp = {}
logistic = {}
lowrank = {}
auto = {}
"""


def scored(study: Study, X: np.ndarray, given: simbench.Constraints) -> list[float]:
    """Every default score of one model on all answers, with nothing worked out before."""
    constraints = given.replace()
    scoring, side = choose_scores(study, constraints), Side(constraints, np.arange(len(constraints)))
    sitting = scoring.sitting(Space(X, constraints), simbench.WeightedFacets(np.ones(512)), side)
    return [sitting.mean(name) for name in scoring.traits]


def stages(answers: int, folder: Path) -> dict[str, float]:
    data = simulated(items=10_000, columns=512, judgements=answers)
    X, given = np.hstack([data.block(name).values for name in data.blocks]), data.constraints
    folder.mkdir()
    np.save(folder / "items.npy", X)
    shown = given.triplets[np.unique(given.group("odd_one_out"), return_index=True)[1]]
    pd.DataFrame(shown, columns=["first", "second", "odd"]).to_csv(folder / "answers.csv", index=False)
    np.save(folder / "narrow.npy", X[:, :2])
    (folder / "spec.toml").write_text(SPEC)
    run = command("simbench", "spec.toml", "--jobs", 2, cwd=folder)
    cube = folder / "results/spec/cube.nc"
    calls = {
        "pandas.read_csv": lambda: pd.read_csv(folder / "answers.csv"),
        "loading": lambda: tables(items=folder / "narrow.npy", judgements=folder / "answers.csv", kind="odd-one-out"),
        "consolidation": lambda: simbench.judgements.consolidate(given.replace()),
        "sampling": lambda: simbench.group_folds(given.replace(), np.random.default_rng(0), "triple", 3),
        "scoring": partial(scored, load_study(folder / "spec.toml"), X, given),
        "report": lambda: simbench.report.write_report(cube, folder / "report.html"),
    }
    return {"whole run": run.seconds, "memory": run.megabytes} | {k: best_of(v, 1).seconds for k, v in calls.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = (stages(answers, folder / str(answers)) for answers in (100_000, 1_000_000))
        print(f"The largest process takes {small.pop('memory'):.0f} MB and {large.pop('memory'):.0f} MB.")
        header("stage", "100,000 answers", "1,000,000 answers", "growth")
        for stage in small:
            row(stage, duration(small[stage]), duration(large[stage]), f"{large[stage] / small[stage]:.1f}")

        header("neighbours among 25,000 items × 512 columns", "first query", "later ones")
        for learner in ("svm", "lowrank", "auto"):
            dataset = {"use": "simulated", "items": 25_000, "columns": 512}
            query = partial(simbench.fit_model({"dataset": dataset, "algorithms": {learner: {}}}).neighbours, "song7")
            row(learner, duration(best_of(query, 1e-9).seconds), duration(best_of(query).seconds))

        header("learner", "all of THINGS: 254,608 × 512", "largest process")
        (folder / "things.toml").write_text(THINGS)
        for learner in ("svm", "qp", "logistic", "lowrank", "auto"):
            timed = command("simbench", "fit", "things.toml", "--algorithm", learner, cwd=folder)
            row(learner, duration(timed.seconds), f"{timed.megabytes:.0f} MB")
