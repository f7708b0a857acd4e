"""How much each sampling really trains on. The label of a size is only the most that any fold may use."""

import numpy as np
import pandas as pd
import xarray as xr


def trained_on(cube: xr.Dataset) -> pd.DataFrame:
    """Samplings × sizes: the mean over folds of the training size, or the size's label where it is not known."""
    sizes = cube["n_constraints"].where(cube["rows"] != "rated pairs", cube.get("n_pairs", 0))
    counts = sizes.reindex(split=["train"]).squeeze("split").transpose("sampling", "size", "fold", "algorithm").values
    by_fold = np.fmax.reduce(counts, axis=3)
    known = np.isfinite(by_fold).sum(axis=2)
    means = np.where(known, np.nansum(by_fold, axis=2) / np.maximum(known, 1), cube["size"].values)
    return pd.DataFrame(means.round().astype(int), cube["sampling"].values, cube["size"].values)
