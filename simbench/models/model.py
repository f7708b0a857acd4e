"""A fitted distance with the pipeline that leads to it, and what one can ask of it."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from simbench.base.errors import SimbenchError, located, suggest
from simbench.base.outputs import MODEL
from simbench.base.types import Array, Indices
from simbench.core import local_files
from simbench.data.dataset import Block
from simbench.data.distances import Mahalanobis, WeightedFacets
from simbench.data.pairs import Pairs
from simbench.data.stimuli import Stimuli
from simbench.features.pipeline import Input
from simbench.features.transforms import Blocks
from simbench.models.encoders import files_of
from simbench.models.inputs import as_blocks
from simbench.models.storage import Stored
from simbench.models.weights import read_weights, weights_table

Placed = tuple[Array, Indices]  # items as vectors, and each one's place among the known ones, or -1


@dataclass(frozen=True, repr=False)
class Model(Stored):
    """Wherever a method takes `items`, they are ids of known items, or new items with the dataset's features: a data
    frame, an array with the columns of `inputs` in order, or a mapping from block names to arrays or `Frames`.
    A model with encoders also takes new files, and `Stimuli`.
    """

    sample: Blocks | None = None  # the first items as they were loaded, to check the file with

    def __repr__(self) -> str:
        return f"<simbench model {self.algorithm!r}: {len(self.ids):,} items, {self.known.shape[1]:,} columns>"

    @property
    def inputs(self) -> Mapping[str, Input]:
        return self.pipeline.inputs

    def vectors(self, items: Any = None) -> Array:
        """Items after the feature set's transforms; by default all known ones."""
        return self._placed(items)[0]

    def blocks(self, items: Any) -> dict[str, Block]:
        """New items after the transforms, with the columns that no facet uses too."""
        return self.pipeline.transformed(self._inputs(items))

    def distance(self, left: Any, right: Any) -> Array:
        """The distance from each item on the left to the one in the same place on the right. One item meets all.

        It is the quantity that constraints compare: the weighted sum of facets, or (a − b)ᵀW(a − b).
        """
        first, second = self._placed(left), self._placed(right)
        lefts, rights = len(first[0]), len(second[0])
        if lefts != rights and 1 not in (lefts, rights):
            raise SimbenchError(f"{lefts} items cannot be paired with {rights}. For all pairs, use distances.")
        return self._between(first, second, np.arange(lefts), np.arange(rights))

    def distances(self, left: Any = None, right: Any = None) -> Array:
        """The matrix of distances between two sets of items, or within one; by default all known items."""
        first = self._placed(left)
        second = first if right is None else self._placed(right)
        return self._between(first, second, np.arange(len(first[0]))[:, None], np.arange(len(second[0])))

    def transform(self, items: Any = None) -> Array:
        """Points for a vector index. Their squared Euclidean distances are the model's, or rise with them."""
        vectors, rows = self._placed(items)
        points = self.fitted.points(vectors, rows)
        return (vectors - self._centre) @ self.factor if points is None else points

    @cached_property
    def factor(self) -> Array:
        """The L with distance = ‖(a − b)L‖² on the transformed columns, if there is one."""
        if self.fitted.factor is not None:
            return self.fitted.factor
        squares = all(step.plugin.traits.squares for step in self.pipeline.features.facets)
        if not isinstance(self.fitted, WeightedFacets) or not squares:
            raise SimbenchError(f"{self.algorithm} is not a Euclidean distance. `mlr` and `lowrank` give one.")
        if self.fitted.weights.min() < 0:
            raise SimbenchError(f"{self.algorithm} has negative weights, so no space has it. Use nonnegative = true.")
        unit = np.eye(self.known.shape[1])
        return np.diag(np.sqrt(self.pipeline.facets(unit, 0 * unit) @ self.fitted.weights))

    def neighbours(self, item: Any, count: int = 10, among: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """The known items nearest to one item, by id, with their labels, distance, and each facet's share of it.

        among: a folder of stimuli to search instead. Their label is their `file`.
        """
        query = vector, row = self._placed(item)
        if len(vector) != 1 or count < 1:
            raise SimbenchError("ask for one item's neighbours, and for at least one.")
        if among is None:
            ids, all_labels, vectors, found = self.ids, self.labels, self.known, self._to_all(query)
        else:
            ids, stimuli = Stimuli.from_folder(Path(among), self.encoders.require_medium())
            others = vectors, _ = self._placed(stimuli)
            all_labels, found = (
                {"file": files_of(stimuli)},
                self._between(query, others, np.array([0]), np.arange(len(ids))),
            )
        order = np.argsort(found, kind="stable")
        nearest = (order[order != row[0]] if among is None else order)[:count]
        distances = found[nearest]
        names, parts = self._parts(np.repeat(vector, len(nearest), axis=0), vectors[nearest])
        index = pd.Index([ids[row] for row in nearest], name="id")
        labels = {name: [values[row] for row in nearest] for name, values in all_labels.items()}
        if names and not np.allclose(parts.sum(axis=1), distances, atol=0):  # as where items have offsets
            names, parts = [*names, "beyond the features"], np.column_stack([parts, distances - parts.sum(axis=1)])
        shares = parts / np.where(distances == 0, np.inf, distances)[:, None]
        frames = pd.DataFrame(labels, index), pd.DataFrame({"distance": distances}, index)
        return pd.concat([*frames, pd.DataFrame(shares, index, [f"share {name}" for name in names])], axis=1)

    @property
    def weights(self) -> pd.DataFrame:
        """One row per facet with its weight, or the matrix W with the columns' names."""
        return weights_table(self.fitted, self.pipeline.facet_names, self.pipeline.columns)

    def with_weights(self, table: pd.DataFrame | str | os.PathLike[str]) -> Model:
        """The model with edited weights, from a table like `weights` or a file that holds one."""
        return replace(self, fitted=read_weights(table, self.weights), origin={**self.origin, "edited": True})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as named arrays and JSON in an npz file."""
        if Path(path).suffix != ".npz":
            raise SimbenchError(f"{path}: a model's name must end in .npz.")
        content = self.to_bytes()
        if self.sample:
            self._check_copy(Model.load(io.BytesIO(content), self.learner.folder))
        MODEL.write(Path(path), content)

    def _check_copy(self, copy: Model) -> None:
        """A state can leave out what its plugin needs, so each is tried on a few items before the file is written."""
        ours, theirs, trials = self.pipeline.transforms, copy.pipeline.transforms, []
        for k, (plugin, _) in enumerate(ours, 1):
            mixed = replace(self.pipeline, transforms=[*theirs[:k], *ours[k:]])
            trials.append((plugin, replace(self, pipeline=mixed)))
        expected = self.distances(self.sample)
        for plugin, model in [*trials, (self.learner, copy)]:
            with located(f"the {plugin.kind} {plugin.name} cannot be saved, since its state does not rebuild it"):
                if not np.allclose(model.distances(self.sample), expected, rtol=1e-6, atol=1e-12, equal_nan=True):
                    raise SimbenchError("the distances differ.")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.ids)}

    @cached_property
    def _centre(self) -> Array:
        """Without it, a column with a large offset, such as a timestamp, would drown the differences in rounding."""
        return self.known.mean(axis=0)

    @cached_property
    def _points(self) -> Array:
        return self.transform()

    def _row(self, item: str) -> int:
        if item not in self._rows:
            titled = [self.ids[list(texts).index(item)] for texts in self.labels.values() if item in texts]
            hint = f" That is a label of {titled[0]}; give the id." if titled else suggest(item, self.ids)
            raise SimbenchError(
                f'the model has no item "{item}"{", nor is that a file" * bool(self.encoders.tables)}.{hint}'
            )
        return self._rows[item]

    def _placed(self, items: Any) -> Placed:
        if items is None:
            return self.known, np.arange(len(self.ids))
        items = [items] if isinstance(items, str) else items
        if _all_are(items, str) and not self._are_files(items):
            rows = np.array([self._row(item) for item in items], dtype=int)
            return self.known[rows], rows
        vectors = self.pipeline.vectors(self._inputs(items))
        return vectors, np.full(len(vectors), -1)

    def _are_files(self, items: Any) -> bool:
        """A text is a file's name only if it is no known item's id."""
        if not _all_are(items, str | os.PathLike) or not len(items):
            return False
        return all(not isinstance(item, str) or (item not in self._rows and os.path.isfile(item)) for item in items)  # noqa: PTH113

    def _inputs(self, items: Any) -> Blocks:
        items = [items] if isinstance(items, str | os.PathLike) else items
        items = self.encoders.from_files(items) if self._are_files(items) else items
        if isinstance(items, Stimuli):
            items = self.encoders.blocks(items, list(self.inputs))
        return as_blocks(items, self.inputs)

    def _between(self, first: Placed, second: Placed, left: Indices, right: Indices) -> Array:
        """The distances from `left` of the first items to `right` of the second, which are broadcast."""
        vectors, items = np.vstack([first[0], second[0]]), np.concatenate([first[1], second[1]])
        left, right = np.broadcast_arrays(left, right + len(first[0]))
        values = self.fitted.measure(Pairs(vectors, left.ravel(), right.ravel(), self.pipeline.facets, items))
        return (values.mean(axis=1) if self.fitted.draws else values).reshape(left.shape)

    def _to_all(self, query: Placed) -> Array:
        if not isinstance(self.fitted, Mahalanobis):
            return self._between(query, self._placed(None), np.array([0]), np.arange(len(self.ids)))
        from scipy.spatial.distance import cdist

        return cdist((query[0] - self._centre) @ self.factor, self._points, "sqeuclidean")[0]

    def _parts(self, left: Array, right: Array) -> tuple[Sequence[str], Array]:
        """The terms that sum to each distance. A facet and a column of one name count together."""
        by_facet, by_column = self.fitted.terms(left, right, self.pipeline.facets)
        parts: dict[str, Array] = {}
        for names, terms in ((self.pipeline.facet_names, by_facet), (self.pipeline.columns, by_column)):
            for name, term in zip(names, () if terms is None else terms.T, strict=False):
                parts[name] = parts.get(name, 0) + term
        return list(parts), np.reshape(list(parts.values()), (len(parts), len(left))).T


def _all_are(items: Any, kind: Any) -> bool:
    return is_list_like(items) and np.ndim(items) == 1 and all(isinstance(item, kind) for item in items)


def load_model(path: str | os.PathLike[str] | IO[bytes], code: str | os.PathLike[str] | None = None) -> Model:
    """Open a saved model.

    code: the folder of the spec, for a model that uses plugins from files beside it. Those files are then run.
    """
    if code is not None:
        local_files.forget(only_if_edited=True)
    return Model.load(path, code)
