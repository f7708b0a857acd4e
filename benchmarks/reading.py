"""Reading judgements and items with `tables`, against pandas on the same files; and the growth of consolidation."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import apart, best_of, duration, header, row
from simbench import judgements
from simbench_plugins.datasets.simulated import simulated
from simbench_plugins.datasets.tables import tables

Race = tuple[str, Callable[[], Any], Callable[[], Any]]


def triples(rng: np.random.Generator, rows: int, items: int) -> np.ndarray:
    steps = rng.integers(1, items // 3, (rows, 3))
    return (rng.integers(items, size=(rows, 1)) + steps.cumsum(axis=1)) % items


def races(folder: Path) -> Iterator[Race]:
    rng = np.random.default_rng(0)
    names = np.array([f"s{item}" for item in range(10_000)])
    np.save(array := folder / "items.npy", rng.random((len(names), 2)))
    pd.DataFrame({"id": names, "x": rng.random(len(names))}).to_csv(items := folder / "items.csv", index=False)

    rows = triples(rng, 1_000_000, len(names))
    pd.DataFrame(rows, columns=["first", "second", "odd"]).to_csv(path := folder / "numbers.csv", index=False)
    ours = partial(tables, items=array, judgements=path, kind="odd-one-out")
    yield "a million odd-one-out answers, by number", ours, partial(pd.read_csv, path)

    log = pd.DataFrame(names[rows], columns=["ref", "left", "right"])
    log["choice"], log["rt"] = rng.choice(["left", "right"], len(log)), rng.random(len(log)).round(3)
    log.assign(participant=np.arange(len(log)) // 1000).to_csv(path := folder / "log.csv", index=False)
    ours = partial(tables, items=items, judgements=path, kind="triplets")
    yield "a log of a million choices, by name", ours, partial(pd.read_csv, path)

    (logs := folder / "logs").mkdir()
    for person in range(300):
        log[100 * person : 100 * person + 100].to_csv(logs / f"p{person}.csv", index=False)
    ours = partial(tables, items=items, judgements=logs, kind="triplets")
    yield "300 logs of 100 choices", ours, lambda: pd.concat(map(pd.read_csv, logs.iterdir()))

    upper = np.triu(rng.random((1500, 1500)).round(4), 1)
    pd.DataFrame(upper + upper.T, names[:1500], names[:1500]).to_csv(path := folder / "matrix.csv")
    ours = partial(tables, items=items, judgements=path, kind="matrix", higher="different", sample=100_000)
    yield "a matrix of 1,500 × 1,500", ours, partial(pd.read_csv, path, index_col=0)


def tags_memory(folder: Path) -> float:
    rng = np.random.default_rng(0)
    tags = [";".join(f"t{tag}" for tag in [item, *rng.integers(10_000, size=4)]) for item in range(10_000)]
    pd.DataFrame({"id": range(len(tags)), "tags": tags}).to_csv(items := folder / "tags.csv", index=False)
    np.save(answers := folder / "answers.npy", triples(rng, 1000, len(tags)))
    timed = apart(lambda: len(tables(items=items, judgements=answers, kind="triplets").ids), 60)
    return timed.megabytes if timed else np.nan


def consolidation(answers: int) -> float:
    given = simulated(items=10_000, columns=8, judgements=answers).constraints
    return best_of(lambda: judgements.consolidate(given.replace()), 2).seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        print(f"10,000 items with 10,000 distinct tags take {tags_memory(Path(name)):.0f} MB.")
        header("file", "tables", "pandas.read_csv", "ratio")
        for title, *calls in races(Path(name)):
            ours, theirs = (best_of(call, 2).seconds for call in calls)
            row(title, duration(ours), duration(theirs), f"{ours / theirs:.1f}")
    small, large = consolidation(100_000), consolidation(1_000_000)
    header("stage", "100,000 answers", "1,000,000 answers", "growth")
    row("consolidation", duration(small), duration(large), f"{large / small:.1f}")
