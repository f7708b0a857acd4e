"""How often `simbench.compare` calls equally good learners different, and how often it finds a real gap.

    python benchmarks/significance.py [RUNS] [FIRST_SEED]

Each run simulates new items and 430 odd-one-out answers (860 constraints) that depend on two blocks of features, and
fits the same learner to each block. The blocks count equally, or not at all, or the first counts more.
"""

import sys

import numpy as np
import pandas as pd
from scipy.stats import t
from threadpoolctl import threadpool_limits

import simbench
from simbench.analysis.jackknife import TRAINING_ALLOWANCE
from simbench.analysis.results import Results
from simbench.core.study import load_study
from simbench.engine.assemble import assemble
from simbench.engine.plan import make_plan

COLUMNS = 8
ANSWERS = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])
SAMPLERS = ("groups", "items")
# The name of each case, the number of items, and how much each block counts.
CASES = (
    ("equal", 30, [1, 1]),
    ("equal", 100, [1, 1]),
    ("equal", 300, [1, 1]),
    ("equal", 1000, [1, 1]),
    ("noise", 1000, [0, 0]),
    ("gap", 1000, [1.24, 1]),
)


def two_blocks(*, seed: int, items: int, counts: list[float]) -> simbench.Dataset:
    """Simulated answers by a noisy weighted distance over the blocks `first` and `second`."""
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(items, 2 * COLUMNS))
    weights = np.outer(counts, 0.6 ** np.arange(COLUMNS)).ravel()
    shown = np.array([rng.choice(items, 3, replace=False) for _ in range(430)])
    distances = (vectors[shown[:, ANSWERS[:, 0]]] - vectors[shown[:, ANSWERS[:, 1]]]) ** 2 @ weights
    odd = (distances - 1.6 * rng.gumbel(size=shown.shape)).argmin(axis=1)
    blocks = {"first": simbench.Block(vectors[:, :COLUMNS]), "second": simbench.Block(vectors[:, COLUMNS:])}
    answers = np.take_along_axis(shown, ANSWERS[odd], axis=1)
    return simbench.Dataset([str(k) for k in range(items)], blocks, simbench.judgements.odd_one_out(answers))


def ridge(train: simbench.Training, rng: np.random.Generator) -> simbench.WeightedFacets:
    """Least-squares weights that bring every margin near 1."""
    margins = np.asarray(train.margins)
    return simbench.WeightedFacets(np.linalg.solve(margins.T @ margins + np.eye(COLUMNS), margins.sum(axis=0)))


class InMemory(Results):
    """A run without workers, cache or file, which would take most of the time here."""

    def __init__(self, spec: dict) -> None:
        plan = make_plan(load_study(spec))
        jobs, work = {position: job for position, _, job in plan.cells()}, plan.work()
        cube, self.details = assemble(plan, {position: work.run(job) for position, job in jobs.items()})
        super().__init__(cube)


def trial(seed: int, items: int, counts: list[float]):
    """One simulated study's comparison under each sampler."""
    spec = {
        "seed": seed,
        "dataset": {"use": f"{__file__}:two_blocks", "seed": seed, "items": items, "counts": counts},
        "features": {name: {"blocks": name} for name in ("first", "second")},
        "samplings": {name: {} for name in SAMPLERS},
        "algorithms": {"ridge": {"use": f"{__file__}:ridge"}},
    }
    return simbench.compare(InMemory(spec), against="ridge second")


def main(runs: int = 200, first_seed: int = 0) -> None:
    print("case   items  sampler  mean gap  called different  without the allowance")
    for case, items, counts in CASES:
        trials = pd.concat(trial(seed, items, counts) for seed in range(first_seed, first_seed + runs))
        for sampler, rows in trials.groupby("sampling"):
            freedom = rows["units"] - 1
            plain = 2 * t.sf(t.isf(rows["p"] / 2, freedom) * TRAINING_ALLOWANCE**0.5, freedom) < 0.05
            print(
                f"{case:6} {items:5}  {sampler:7} {100 * rows['difference'].mean():9.1f} "
                f"{rows['significant'].mean():17.1%} {plain.mean():22.1%}",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*map(int, sys.argv[1:]))
