"""The fitted models of a cube: facet weights, W, and weights on principal components."""

import numpy as np
import pandas as pd
import xarray as xr

from simbench.analysis.results import Results, Source, opened
from simbench.base.errors import SimbenchError

COMPONENT = r"^(?:.*\.)?pc(\d+)$"


def models(cube: Source) -> dict[str, xr.Dataset]:
    """Each algorithm's fitted arrays, by sampling and fold."""
    return opened(cube).details.models


def state(results: Results, algorithm: str, sampling: str, dimension: str) -> xr.DataArray | None:
    """An algorithm's weights (by `facet`) or factor (by `column`) in each fold, unless a fold has none."""
    model = results.details.models.get(results.known("algorithm", algorithm), xr.Dataset())
    array = model.get("weights" if dimension == "facet" else "factor")
    if array is None or dimension not in array.dims:
        return None
    array = array.sel(sampling=sampling, fold=results.cube["fold"])
    array = array.isel(fold=results.cube["repeat"].sel(sampling=sampling).notnull().values)
    present = ~np.isnan(array.values).reshape(*array.shape[:2], -1).all(axis=2)
    return array.isel({dimension: present.any(axis=0)}) if present.any(axis=1).all() else None


def _required(cube: Source, algorithm: str, sampling: str | None, dimension: str) -> xr.DataArray:
    results = opened(cube)
    if (array := state(results, algorithm, results.sampling(sampling), dimension)) is None:
        what = "facet weights" if dimension == "facet" else "matrix W"
        raise SimbenchError(f'"{algorithm}" has no {what} in every fold: it is another kind of model, or a fit failed.')
    return array


def facet_weights(cube: Source, algorithm: str, sampling: str | None = None) -> pd.DataFrame:
    """Folds × facets, scaled to a mean size of 1 in each fold. A facet that a fold's model lacks has weight 0."""
    weights = _required(cube, algorithm, sampling, "facet").to_pandas().fillna(0)
    return pd.DataFrame(weights).div(weights.abs().mean(axis=1).replace(0, 1), axis=0)


def mean_matrix(cube: Source, algorithm: str, sampling: str | None = None, most: int | None = None) -> pd.DataFrame:
    """The mean over folds of W, each scaled to a mean diagonal of 1; on the `most` columns that weigh most."""
    array = _required(cube, algorithm, sampling, "column")
    factors = np.nan_to_num(array.values)
    diagonals = np.einsum("fcr,fcr->fc", factors, factors)
    scales = np.maximum(diagonals.mean(axis=1, keepdims=True), np.finfo(float).tiny)
    kept = np.sort(np.argsort(-(diagonals / scales).mean(axis=0), kind="stable")[:most])
    joined = np.hstack(factors[:, kept] / np.sqrt(scales[:, :, None]))
    names = array["column"].values[kept]
    return pd.DataFrame(joined @ joined.T / len(factors), names, names)


def component_order(cube: Source, algorithm: str, sampling: str | None = None) -> pd.DataFrame:
    """The order of a diagonal model's weights against the order of variance (Wolff and Weyde 2011, section 5.1.1).

    One row per fold and principal component (the facets pc1, pc2, ...), with its `variance_rank`, its `weight_rank`
    (1 is the largest; equal weights share their ranks) and the `displacement` between the two as a share of the index
    range. The paper's figure is the mean displacement: 0 for the same order, about 1/3 for a random one.
    """
    weights = _required(cube, algorithm, sampling, "facet")
    table = weights.to_series().dropna().rename("weight").reset_index()
    table["variance_rank"] = table["facet"].str.extract(COMPONENT)[0].astype(float)
    table = table.dropna()
    folds = table.groupby("fold")
    count = folds["facet"].transform("size")
    if table.empty or count.min() < 2 or table.duplicated(["fold", "variance_rank"]).any():
        raise SimbenchError(f'"{algorithm}" has no weights on one set of principal components (facets pc1, pc2, ...).')
    table = table.assign(variance_rank=folds["variance_rank"].rank(), weight_rank=folds["weight"].rank(ascending=False))
    table["displacement"] = (table["weight_rank"] - table["variance_rank"]).abs() / (count - 1)
    return table.reset_index(drop=True)
