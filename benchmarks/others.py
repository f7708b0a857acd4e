"""`gradient` against a plain NumPy loop, and `lowrank` against metric-learn's SCML."""

import numpy as np

from benchmarks.paper import SPECS, first_fold
from benchmarks.peers import accuracy, fit_apart
from benchmarks.timing import best_of, duration, header, row
from simbench import Array, Training
from simbench.core.study import load_study
from simbench.engine.plan import make_plan
from simbench_plugins.learners.lowrank import lowrank
from simbench_plugins.learners.papers.gradient import gradient


def plain_updates(margins: Array, rng: np.random.Generator, restarts: int = 50, epochs: int = 20) -> float:
    best = 0.0
    for w in rng.random((restarts, margins.shape[1])):
        w /= w.mean()
        for _ in range(epochs):
            for x in margins:
                if w @ x <= 0:
                    w = np.maximum(w + 0.1 * x, 0)
                    w *= len(w) / w.sum()
            best = max(best, (margins @ w > 0).mean())
    return best


def main() -> None:
    spaces, rows = first_fold()
    header("gradient, 50 restarts", "simbench", "NumPy loop", "ratio", "training accuracy")
    for name in ("coarse", "fine"):
        train, rng = Training(spaces[name], rows, np.ones(len(rows))), np.random.default_rng(0)
        gradient(train, rng)
        ours = best_of(lambda train=train, rng=rng: gradient(train, rng))
        plain = best_of(lambda train=train, rng=rng: plain_updates(rng.permutation(train.margins), rng))
        times = duration(ours.seconds), duration(plain.seconds), f"{plain.seconds / ours.seconds:.0f}"
        row(f"772 × {len(train.facet_names)}", *times, f"{train.score(ours.result):.1%} and {plain.result:.1%}")

    plan = make_plan(load_study(SPECS / "things.toml"))
    fold = plan.samplings[0].folds[0]
    space = plan.fitted("clip", fold.train)[1]
    train, test = (Training(space, part, np.ones(len(part))) for part in (fold.train, fold.test))
    header(f"THINGS, {len(train):,} constraints", "time", "test constraints satisfied")
    ours = best_of(lambda: lowrank(train, np.random.default_rng(0)))
    row("lowrank", duration(ours.seconds), f"{test.score(ours.result):.1%}")
    # SCML's default of 80 bases per column would hold 229,000 × 40,960 distances, which is 75 GB.
    (scml,) = fit_apart([("metric_learn:SCML", {"n_basis": 512})], plan.constraints.triplets[fold.train], space.vectors)
    satisfied = accuracy(scml.result, plan.constraints.triplets[fold.test])
    row("SCML, 512 bases", duration(scml.seconds), f"{satisfied:.1%}")
