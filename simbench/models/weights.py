"""A model's weights as a table that a person can read, edit and load back."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simbench.base.errors import SimbenchError, located, suggest
from simbench.data.distances import Mahalanobis, WeightedFacets
from simbench.tables import read_table


def weights_table(distance: Any, facets: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    if isinstance(distance, WeightedFacets):
        return pd.DataFrame({"weight": distance.weights}, pd.Index(facets, name="facet"))
    if isinstance(distance, Mahalanobis):
        return pd.DataFrame(distance.weights, pd.Index(columns, name="column"), list(columns))
    raise SimbenchError("this model is more than one table of weights. `logistic`, `qp`, `svm` and `mlr` give one.")


def read_weights(source: pd.DataFrame | str | os.PathLike[str], current: pd.DataFrame) -> WeightedFacets | Mahalanobis:
    """The distance that a table describes. It must name each of the model's facets, or columns, once."""
    source = source.to_frame("weight") if isinstance(source, pd.Series) else source
    table = source if isinstance(source, pd.DataFrame) else _read(Path(source))
    with located("the weights" if isinstance(source, pd.DataFrame) else str(source)):
        rows, columns = (_places(given, wanted) for given, wanted in zip(table.axes, current.axes, strict=True))
        values = table.to_numpy(dtype=float)[np.ix_(rows, columns)]
        if not np.isfinite(values).all():
            raise SimbenchError("every weight must be a number.")
        if current.index.name == "facet":
            return WeightedFacets(values[:, 0])
        if not np.allclose(values, values.T):
            raise SimbenchError("W must be symmetric: change an entry on both sides of the diagonal.")
        return Mahalanobis(values)


def _read(path: Path) -> pd.DataFrame:
    table = read_table(path)
    table = table if table.header else table.headed()
    values = np.column_stack([table.numbers(column) for column in range(1, len(table.columns))] or [np.empty(0)])
    return pd.DataFrame(values, list(table.text(0)), list(table.header or ())[1:])


def _places(given: pd.Index, wanted: pd.Index) -> list[int]:
    """Where each wanted name stands. Letter case, and the apostrophe that keeps a name from being a formula, may go."""
    exact = {str(name): name for name in wanted}
    loose = {name.strip().casefold(): name for name in exact}
    places: dict[str, int] = {}
    for place, text in enumerate(map(str, given)):
        name = exact.get(text) or loose.get(text.removeprefix("'").strip().casefold())
        if name is None:
            raise SimbenchError(f'the model has no "{text}".{suggest(text, exact)}')
        if places.setdefault(name, place) != place:
            raise SimbenchError(f'"{name}" is listed twice.')
    if missing := [name for name in wanted if name not in places]:
        raise SimbenchError(f'"{missing[0]}" is missing. To switch a facet off, give it the weight 0.')
    return [places[name] for name in wanted]
