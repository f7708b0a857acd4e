"""Means over folds that never hide a failed one, and the cells that a query selects."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import xarray as xr

from simbench.base.errors import SimbenchError
from simbench.base.names import find_all


def over_folds(cube: xr.Dataset, score: str) -> pd.DataFrame:
    """One row per algorithm, sampling, size and (where the score has one) split.

    `mean` and `sd` are NaN if any fold `failed`. Of the sampling's `folds`, `scored` have a value: a fold with no whole
    question has no group score, though it did not fail. An algorithm that is not `applicable` has no figures.
    """
    dims = [str(name) for name in cube[score].dims if name != "fold"]
    sizes = {name: cube.sizes[name] for name in (*dims, "fold")}
    values, repeat, error, applicable = (
        cube.variables[name].set_dims(sizes).values for name in (score, "repeat", "error", "applicable")
    )
    failed, scored = (error != "").sum(axis=-1), (~np.isnan(values)).sum(axis=-1)
    mean = np.nansum(values, axis=-1) / np.where((scored > 0) & (failed == 0), scored, np.nan)
    squares = np.nansum((values - mean[..., None]) ** 2, axis=-1)
    figures = {
        "mean": mean,
        "sd": np.sqrt(squares / np.where((scored > 1) & (failed == 0), scored - 1, np.nan)),
        "folds": (~np.isnan(repeat)).sum(axis=-1),
        "scored": scored,
        "failed": failed,
        "applicable": (applicable == 1).any(axis=-1),
    }
    places = np.indices(mean.shape).reshape(len(dims), -1)
    labels = {name: cube.variables[name].values[place] for name, place in zip(dims, places, strict=True)}
    return pd.DataFrame(labels | {name: array.ravel() for name, array in figures.items()})


def final(cube: xr.Dataset, score: str) -> pd.DataFrame:
    """`over_folds` on test data at the largest size."""
    return over_folds(cube.isel(size=[-1]).sel(split=["test"]), score)


def select(cube: xr.Dataset, wanted: Mapping[str, Sequence[str]]) -> xr.Dataset:
    """Keep what matches, on each named coordinate, one of its labels or patterns. The size "all" is the largest."""
    keep = {name: np.ones(length, dtype=bool) for name, length in cube.sizes.items()}
    for name, patterns in wanted.items():
        labels = [str(label) for label in cube[name].values]
        patterns = [labels[-1] if (name, pattern) == ("size", "all") else pattern for pattern in patterns]
        keep[cube[name].dims[0]] &= np.isin(range(len(labels)), find_all(name, patterns, labels))
    if empty := [name for name, mask in keep.items() if not mask.any()]:
        raise SimbenchError(f"no {empty[0]} matches all of these filters. Leave one out.")
    return cube.isel(keep)
