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
    values = cube[score]
    real = cube["repeat"].notnull()
    failed, scored = (cube["error"] != "").sum("fold"), values.notnull().sum("fold")
    mean = (values.sum("fold") / scored.where(scored > 0)).where(failed == 0)
    sd = (((values - mean) ** 2).sum("fold") / (scored - 1).where(scored > 1)).where(failed == 0) ** 0.5
    table = xr.Dataset({"mean": mean, "sd": sd, "folds": real.sum("fold"), "scored": scored, "failed": failed})
    table["applicable"] = (cube.get("applicable", real * 1.0) == 1).any("fold")
    order = [str(name) for name in values.dims if name != "fold"]
    return table.reset_coords(drop=True).to_dataframe(order).reset_index()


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
