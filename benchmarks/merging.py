"""Merging two cubes, as the number of their algorithms grows."""

import tempfile
from functools import partial
from pathlib import Path

import simbench
from benchmarks.timing import best_of, duration, header, row


def constant(train: simbench.Training, rng: object, *, first: int = 1) -> simbench.WeightedFacets:
    """Weights to keep in the cube, at no cost."""
    return simbench.WeightedFacets([first, *[100] * (len(train.facet_names) - 1)])


def main() -> None:
    header("algorithms in each of two cubes", "merging them", "for each algorithm")
    with tempfile.TemporaryDirectory() as name:
        for count in (30, 300):
            cubes = [Path(name, f"{count}-{k}") for k in range(2)]
            for k, cube in enumerate(cubes):
                grid = {"first": list(range(k * count, (k + 1) * count))}
                algorithms = {"constant": {"use": f"{__file__}:constant", "grid": grid}}
                spec = {"dataset": {"use": "simulated"}, "samplings": {"groups": {"folds": 3}}}
                simbench.run(spec | {"algorithms": algorithms}, cube, jobs=0)
            timed = best_of(partial(simbench.merge, cubes, Path(name, f"{count}-both")), 2)
            assert timed.result.sizes["algorithm"] == 2 * count
            row(count, duration(timed.seconds), duration(timed.seconds / (2 * count)))
