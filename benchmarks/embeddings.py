"""`embedding` against cblearn, on the same triplets of two studies without features."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import simbench
from benchmarks.peers import accuracy, fit_apart
from benchmarks.timing import best_of, duration, header, row
from simbench import Indices

SIDES, SEEDS = ("train", "test"), range(5)
SAME = {"loss": "tste", "dimensions": 5, "penalty": 0}  # the objective of the first of cblearn's set-ups
THEIRS = [("TSTE", 5), ("TSTE", 3), ("TSTE", 10), ("CKL", 3), ("CKL", 5), ("STE", 5), ("GNMDS", 5), ("SOE", 5)]
ONE_START = {"SOE": {"n_init": 1}}  # as the others have


def studies() -> Iterator[tuple[str, Indices, Indices]]:
    """Each study's name, and its triplets to train on and to test."""
    folder = Path(os.environ["SIMBENCH_DATA"])
    train, test = (json.loads((folder / f"materials/answers_processed_{side}.json").read_text()) for side in SIDES)
    both = np.array(train["answers"])[:, [[0, 1, 2], [0, 2, 1]]].reshape(-1, 3)
    asked, votes = np.array(test["answers_diff"]), np.array(test["agreement_diff"])
    majority = np.where(votes[:, :1] > votes[:, 1:], asked, asked[:, [0, 2, 1]])
    yield "materials", np.repeat(both, np.ravel(train["agreement"]), axis=0), majority

    lines = np.loadtxt(folder / "aset400/filtered-survey.txt", usecols=(0, 3, 4, 5), dtype=int, comments=None)
    artists = np.sort(lines[:, 1:])
    lines = lines[(artists[:, 0] >= 0) & np.diff(artists).all(axis=1)]
    triplets, trial = (np.unique(each, return_inverse=True)[1] for each in (lines[:, 1:], lines[:, 0]))
    tested = np.random.default_rng(0).permutation(trial.max() + 1)[trial] % 5 == 0
    yield "aset400", triplets[~tested], triplets[tested]


def main() -> None:
    simbench.fit("embedding", None, [[0, 1, 2]])
    header("study", "set-up", "time", "test accuracy", "cblearn's t-STE in 5 dimensions takes")
    for study, train, test in studies():
        setups = [(f"cblearn.embedding:{n}", {"n_components": d} | ONE_START.get(n, {})) for n, d in THEIRS]
        theirs = fit_apart(setups, train)
        scores = [accuracy(each.result, test) for each in theirs]
        for k in sorted({0, int(np.argmax(scores))}):
            name = "cblearn {}, {} dimensions".format(*THEIRS[k]) + " (its best)" * (scores[k] == max(scores))
            row(study, name, duration(theirs[k].seconds), f"{scores[k]:.2%}", "")
        for name, options in (("the same t-STE", SAME), ("defaults", {})):
            ours = [best_of(partial(simbench.fit, "embedding", None, train, seed=k, **options), 0.2) for k in SEEDS]
            seconds, found = np.mean([each.seconds for each in ours]), [each.result.score(None, test) for each in ours]
            spread = f"{np.mean(found):.2%} ({min(found):.2%} to {max(found):.2%})"
            row(study, f"`embedding`, {name}", duration(seconds), spread, f"{theirs[0].seconds / seconds:.0f} times")
