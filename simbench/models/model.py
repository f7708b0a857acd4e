"""A fitted distance with the feature pipeline that leads to it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from simbench.base.errors import SimbenchError, suggest
from simbench.base.types import Array, Indices
from simbench.core.plugin import Plugin
from simbench.core.study import FeatureSet
from simbench.data.dataset import Block
from simbench.data.distances import Mahalanobis, WeightedFacets
from simbench.data.pairs import PairFunction, Pairs, squared_differences
from simbench.data.space import Space
from simbench.features.facets import Facets, lay_out
from simbench.features.transforms import Blocks, apply
from simbench.models.inputs import Input, as_blocks
from simbench.models.weights import read_weights, weights_table


@dataclass(frozen=True, repr=False)
class Model:
    """Wherever a method takes `items`, they are ids of known items, or new items with the dataset's features: a data
    frame, an array with the columns of `inputs` in order, or a mapping from block names to arrays or `Frames`.

    origin: what made it: the spec, the learner's options, the data's hashes, versions, and whether it converged.
    """

    algorithm: str
    choice: str
    learner: Plugin
    fitted: Any
    features: FeatureSet
    inputs: Mapping[str, Input]
    transforms: Sequence[tuple[Plugin, Any]]
    facets: PairFunction
    facet_names: Sequence[str]
    columns: Sequence[str]
    ids: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    known: Array
    transformed_columns: Sequence[str]
    origin: Mapping[str, Any]
    sample: Blocks | None = None  # the first items as they were loaded, to check the file with

    def __repr__(self) -> str:
        return f"<simbench model {self.algorithm!r}: {len(self.ids):,} items, {len(self.columns):,} columns>"

    def vectors(self, items: Any = None) -> Array:
        """Items after the feature set's transforms; by default all known ones."""
        if items is None:
            return self.known
        if isinstance(items, str) or (
            is_list_like(items) and np.ndim(items) == 1 and all(isinstance(i, str) for i in items)
        ):
            return self.known[[self._row(item) for item in ([items] if isinstance(items, str) else items)]]
        blocks = self.blocks(items)
        layout = lay_out(blocks, self.features.facets, _row_names(blocks))
        if list(layout.columns) != list(self.columns):
            raise SimbenchError("the model's transforms no longer give its columns. Has one of its plugins changed?")
        return layout.vectors

    def blocks(self, items: Any) -> dict[str, Block]:
        """New items after the transforms, with the columns that no facet uses too."""
        blocks, fitted = as_blocks(items, self.inputs), iter(transform for _, transform in self.transforms)
        first = apply(blocks, self.features.per_item, lambda step, values: next(fitted), _row_names(blocks))
        return apply(first, self.features.per_fold, lambda step, values: next(fitted), _row_names(blocks))

    def distance(self, left: Any, right: Any) -> Array:
        """The distance from each item on the left to the one in the same place on the right. One item meets all.

        It is the quantity that constraints compare: the weighted sum of facets, or (a − b)ᵀW(a − b).
        """
        vectors, first, second = self._both(left, right)
        if len(first) != len(second) and 1 not in (len(first), len(second)):
            raise SimbenchError(
                f"{len(first)} items cannot be paired with {len(second)}. For all pairs, use distances."
            )
        return self._between(vectors, *np.broadcast_arrays(first, second))

    def distances(self, left: Any = None, right: Any = None) -> Array:
        """The matrix of distances between two sets of items, or within one; by default all known items."""
        vectors, first, second = self._both(left, left if right is None else right)
        return self._between(vectors, np.repeat(first, len(second)), np.tile(second, len(first))).reshape(
            len(first), len(second)
        )

    def transform(self, items: Any = None) -> Array:
        """Points whose squared Euclidean distances are the model's distances, as for a vector index."""
        return self.vectors(items) @ self.factor

    @cached_property
    def factor(self) -> Array:
        """The L with distance = ‖(a − b)L‖² on the transformed columns, if there is one."""
        if hasattr(self.fitted, "factor"):
            return self.fitted.factor
        if not isinstance(self.fitted, WeightedFacets) or not self._facets_are_squares():
            raise SimbenchError(f"{self.algorithm} is not a Euclidean distance. `mlr` and `lowrank` give one.")
        if self.fitted.weights.min() < 0:
            raise SimbenchError(f"{self.algorithm} has negative weights, so no space has it. Use nonnegative = true.")
        return np.diag(np.sqrt(self.facets(unit := np.eye(len(self.columns)), 0 * unit) @ self.fitted.weights))

    def neighbours(self, item: Any, count: int = 10) -> pd.DataFrame:
        """The known items nearest to one item, by id, with their labels, distance, and each facet's share of it."""
        query = self.vectors(item)
        if len(query) != 1 or count < 1:
            raise SimbenchError("ask for one item's neighbours, and for at least one.")
        if isinstance(self.fitted, Mahalanobis):
            point = query[0] @ self.factor
            found = self._lengths - 2 * (self._points @ point)  # enough to rank; the nearest are measured below
        else:
            everyone = np.arange(len(self.ids))
            found = self._between(np.vstack([self.known, query]), everyone, np.full_like(everyone, len(everyone)))
        order = np.argsort(found, kind="stable")
        nearest = (order[order != self._row(item)] if isinstance(item, str) else order)[:count]
        rows = np.arange(len(nearest))
        distances = self._between(np.vstack([self.known[nearest], query]), rows, np.full_like(rows, len(rows)))
        names, parts = self._parts(np.repeat(query, len(nearest), axis=0), self.known[nearest])
        index = pd.Index([self.ids[row] for row in nearest], name="id")
        labels = {name: [values[row] for row in nearest] for name, values in self.labels.items()}
        shares = parts / np.where(distances == 0, np.inf, distances)[:, None]
        frames = pd.DataFrame(labels, index), pd.DataFrame({"distance": distances}, index)
        return pd.concat([*frames, pd.DataFrame(shares, index, [f"share {name}" for name in names])], axis=1)

    @property
    def weights(self) -> pd.DataFrame:
        """One row per facet with its weight, or the matrix W with the columns' names."""
        return weights_table(self.fitted, self.facet_names, self.columns)

    def with_weights(self, table: pd.DataFrame | str | os.PathLike[str]) -> "Model":
        """The model with edited weights, from a table like `weights` or a file that holds one."""
        return replace(self, fitted=read_weights(table, self.weights), origin={**self.origin, "edited": True})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as named arrays and JSON in an npz file."""
        from simbench.models.storage import save_model

        save_model(self, Path(path))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    @cached_property
    def _points(self) -> Array:
        return self.transform()

    @cached_property
    def _lengths(self) -> Array:
        return np.einsum("ij,ij->i", self._points, self._points)

    def _row(self, item: str) -> int:
        if item not in self._rows:
            titled = [self.ids[list(texts).index(item)] for texts in self.labels.values() if item in texts]
            hint = f" That is a label of {titled[0]}; give the id." if titled else suggest(item, self.ids)
            raise SimbenchError(f'the model has no item "{item}".{hint}')
        return self._rows[item]

    def _both(self, left: Any, right: Any) -> tuple[Array, Indices, Indices]:
        first, second = self.vectors(left), self.vectors(right)
        return np.vstack([first, second]), np.arange(len(first)), len(first) + np.arange(len(second))

    def _between(self, vectors: Array, left: Indices, right: Indices) -> Array:
        values = Space.measure(self.fitted, Pairs(vectors, left, right, self.facets))
        return values.mean(axis=1) if values.ndim > 1 else values

    def _facets_are_squares(self) -> bool:
        if isinstance(self.facets, Facets):
            return all(
                str(part.step.plugin.use) in ("squared", "simbench-triplets:squared") for part in self.facets.parts
            )
        return self.facets is squared_differences

    def _parts(self, left: Array, right: Array) -> tuple[Sequence[str], Array]:
        """The terms that sum to each distance, by facet or by column."""
        if isinstance(self.fitted, WeightedFacets):
            return self.facet_names, self.facets(left, right) * self.fitted.weights
        if hasattr(self.fitted, "factor"):
            return self.columns, (left - right) @ self.factor @ self.factor.T * (left - right)
        if hasattr(self.fitted, "terms"):
            by_facet, by_column = self.fitted.terms(left, right, self.facets)
            terms = pd.DataFrame(np.hstack([by_facet, by_column]).T, [*self.facet_names, *self.columns])
            terms = terms.groupby(level=0, sort=False).sum()
            return list(terms.index), terms.to_numpy().T
        return [], np.empty((len(left), 0))


def _row_names(blocks: Blocks) -> list[str]:
    return [f"in row {row}" for row in range(len(next(iter(blocks.values()))))]
