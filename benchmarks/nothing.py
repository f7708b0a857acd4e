"""How often a default run claims that the features explain something: on nothing, and on a real effect.

Each run writes simulated files, lets `simbench init` write the spec, and reads the verdict of the answer.
That rests on the sampling `items`, so most runs leave the other default out. The first of each kind check that this
changes nothing.
"""

import contextlib
import io
import itertools
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial.distance import cdist

import simbench
from benchmarks.timing import header, row
from simbench.analysis.claim import claim
from simbench.cli import main as command

KINDS = ("triplets", "odd-one-out", "votes", "rankings", "ratings", "matrix", "labels")
ITEMS = (12, 30, 300)
NOTHING, EFFECT = 100, 18  # runs of each kind
COLUMNS, PEOPLE, ANSWERS = 10, 4, 400
NOISE = 0.3  # on each perceived distance, whose own deviation is about 1


class Listeners:
    """Simulated people. With `points` they judge by the distances between those, and without at random."""

    def __init__(self, rng: Generator, items: int, points: np.ndarray | None) -> None:
        self.rng, self.points = rng, points
        self.ids = np.array([f"s{k}" for k in range(items)])
        self.distances = np.zeros((items, items)) if points is None else cdist(points, points)

    def shown(self, questions: int, each: int) -> np.ndarray:
        return self.rng.random((questions, len(self.ids))).argsort(axis=1)[:, :each]

    def perceived(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        distances = self.distances[left, right]
        return distances + self.rng.normal(scale=NOISE, size=distances.shape)

    def ranked(self, questions: int, options: int) -> np.ndarray:
        shown = self.shown(questions, options + 1)
        order = self.perceived(shown[:, :1], shown[:, 1:]).argsort(axis=1)
        return self.ids[np.column_stack([shown[:, 0], np.take_along_axis(shown[:, 1:], order, axis=1)])]

    def odd(self, shown: np.ndarray) -> np.ndarray:
        return self.perceived(shown[:, [1, 0, 0]], shown[:, [2, 2, 1]]).argmin(axis=1)

    def classes(self) -> np.ndarray:
        if self.points is None:
            return self.rng.integers(4, size=len(self.ids))
        centres = self.rng.choice(len(self.ids), 4, replace=False)
        return self.perceived(np.arange(len(self.ids))[:, None], centres).argmin(axis=1)


def answers(kind: str, people: Listeners) -> pd.DataFrame:
    ids, count = people.ids, len(people.ids)
    if kind == "triplets":
        return pd.DataFrame(people.ranked(ANSWERS, 2), columns=["anchor", "near", "far"])
    if kind == "rankings":
        ranked = people.ranked(ANSWERS // 4, 4)
        return pd.DataFrame({"anchor": ranked[:, 0], "similar": ["; ".join(each) for each in ranked[:, 1:]]})
    if kind == "odd-one-out":
        shown = people.shown(ANSWERS, 3)
        turned = np.take_along_axis(shown, (people.odd(shown)[:, None] + [1, 2, 0]) % 3, axis=1)
        return pd.DataFrame(ids[turned], columns=["first", "second", "odd"])
    if kind == "votes":
        shown, names = people.shown(ANSWERS // 2, 3), ["first", "second", "third"]
        votes = sum(np.eye(3, dtype=int)[people.odd(shown)] for _ in range(5))
        return pd.DataFrame(ids[shown], columns=names).join(pd.DataFrame(votes, columns=names).add_suffix("_votes"))
    if kind == "matrix":
        upper = np.triu(people.perceived(*np.indices((count, count))) + 5, 1)
        return pd.DataFrame(upper + upper.T, columns=ids).assign(id=ids)[["id", *ids]]
    if kind == "ratings":
        left, right = people.rng.permutation(np.transpose(np.triu_indices(count, 1)))[:1500].T
        columns: list[dict[str, Any]] = [
            {"first": ids[left], "second": ids[right], "value": people.perceived(left, right)} for _ in range(PEOPLE)
        ]
    else:
        columns = [{"item": ids, "class": np.char.add("pile", people.classes().astype(str))} for _ in range(PEOPLE)]
    return pd.concat(pd.DataFrame(each).assign(participant=f"p{k}") for k, each in enumerate(columns))


def claims(kind: str, items: int, truth: str, seed: int) -> bool:
    """truth: answers are `random`, follow points that are `unrelated` to the features, or follow two `real` ones."""
    rng = np.random.default_rng([KINDS.index(kind), items, len(truth), seed])
    features = rng.normal(size=(items, COLUMNS))
    points = {"random": None, "unrelated": rng.normal(size=(items, 2)), "real": features[:, :2]}[truth]
    people = Listeners(rng, items, points)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        pd.DataFrame(features, pd.Index(people.ids, name="id")).add_prefix("x").to_csv("items.csv")
        answers(kind, people).to_csv("answers.csv", index=False)
        is_rated = kind in ("ratings", "matrix")
        with contextlib.redirect_stdout(io.StringIO()):
            assert not command(["init", "items.csv", "answers.csv", "--kind", kind, *["--higher=different"] * is_rated])
        spec = tomllib.loads(Path("study.toml").read_text())
        if kind == "matrix" and items == max(ITEMS):
            spec["dataset"]["sample"] = 5000
        verdict = claim(simbench.run(spec | {"samplings": {"items": {}}}, jobs=0)).verdict
        assert seed > 1 or verdict == claim(simbench.run(spec, jobs=0)).verdict
        return verdict == "explains"


def main() -> None:
    def series(kind: str, truths: tuple[str, ...], count: int) -> list[tuple[str, int, str, int]]:
        settings = itertools.cycle(itertools.product(ITEMS, truths))
        return [(kind, *next(settings), seed) for seed in range(count)]

    def rate(runs: pd.DataFrame) -> str:
        return f"{runs['claimed'].sum()} of {len(runs)}"

    def rates(name: str, runs: pd.DataFrame) -> None:
        real = runs["truth"] == "real"
        row(name, rate(runs[~real]), *(rate(runs[real & (runs["items"] == count)]) for count in ITEMS))

    header("kind", "false claims", *(f"found, {count} items" for count in ITEMS))
    done = []
    with ProcessPoolExecutor() as pool:
        for kind in KINDS:
            settings = series(kind, ("random", "unrelated"), NOTHING) + series(kind, ("real",), EFFECT)
            runs = pd.DataFrame(settings, columns=["kind", "items", "truth", "seed"])
            done.append(runs.assign(claimed=list(pool.map(claims, *zip(*settings, strict=True)))))
            rates(kind, done[-1])
    rates("all", runs := pd.concat(done))
    for setting, some in runs[runs["truth"] != "real"].groupby(["truth", "items"]):
        print("\n{} answers, {} items:".format(*setting), rate(some), end="")
    print()
