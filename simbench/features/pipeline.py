"""The one route from a dataset's blocks to vectors and facets, for a run's folds and for a saved model's new items."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.hashing import seed_from
from simbench.base.types import Array, Indices
from simbench.core.plugin import Plugin
from simbench.core.study import NO_FEATURES, FeatureSet, Step
from simbench.data.constraints import Constraints
from simbench.data.dataset import Block, Frames
from simbench.data.pairs import PairFunction, squared_differences
from simbench.data.rows import Rows
from simbench.data.space import Space
from simbench.features.facets import bind_facets, lay_out
from simbench.features.transforms import Blocks, MissingValue, apply


class Input(NamedTuple):
    """The form of one block."""

    columns: Sequence[str]
    frames: bool
    readings: Sequence[Any] = ()

    @staticmethod
    def of(block: Block | Frames) -> Input:
        if isinstance(block, Frames):
            return Input(list(block.columns), True)
        return Input(list(block.columns), False, list(block.readings))


@dataclass(frozen=True)
class Pipeline:
    """A feature set with what has been fitted of it: by `start` once per dataset, then by `fit` once per fold.

    transformed_columns: what the transforms give. Of those, `columns` are the ones that facets use.
    """

    features: FeatureSet
    inputs: Mapping[str, Input]
    transforms: Sequence[tuple[Plugin, Any]] = ()
    transformed_columns: Sequence[str] = ()
    columns: Sequence[str] = ()
    facets: PairFunction = squared_differences
    facet_names: Sequence[str] = ()

    @staticmethod
    def start(features: FeatureSet, blocks: Blocks, ids: Sequence[str], seed: int) -> tuple[Pipeline, Blocks]:
        """Run the transforms that look at one item alone, on all items."""
        inputs = {name: Input.of(block) for name, block in blocks.items()}
        features = features if blocks else NO_FEATURES
        return Pipeline(features, inputs)._fitted(features.per_item, blocks, ids, None, seed)

    def fit(
        self, started: Blocks, ids: Sequence[str], table: Rows, train: Indices, seed: int
    ) -> tuple[Pipeline, Space]:
        """Fit the other transforms and the facets' scaling on the items of these rows, and apply them to all.

        Where nothing is trained on, they see the items of all rows.
        """
        train = train if len(train) else np.arange(len(table))
        pipeline, blocks = self._fitted(self.features.per_fold, started, ids, table.items(train), seed)
        vectors, columns, parts = lay_out(blocks, self.features.facets, ids)
        facets, facet_names = bind_facets(parts, vectors, columns, table, train)
        made = [column for block in blocks.values() for column in block.columns]
        pipeline = replace(pipeline, transformed_columns=made, columns=columns, facets=facets, facet_names=facet_names)
        steps = [step.plugin.name for step in self.features.transforms]
        constraints = table if isinstance(table, Constraints) else Constraints([])  # `Side.within` derives them
        return pipeline, Space(vectors, constraints, facets, columns, facet_names, steps)

    def transformed(self, blocks: Blocks) -> dict[str, Block]:
        """New items after the transforms, with the columns that no facet uses too."""
        fitted, ids = iter(transform for _, transform in self.transforms), _row_names(blocks)
        with _complete():
            started = apply(blocks, self.features.per_item, lambda step, values: next(fitted), ids)
            return apply(started, self.features.per_fold, lambda step, values: next(fitted), ids)

    def vectors(self, blocks: Blocks) -> Array:
        """New items as a learner would get them."""
        with _complete():
            vectors, columns, _ = lay_out(self.transformed(blocks), self.features.facets, _row_names(blocks))
        if columns != list(self.columns):
            raise SimbenchError("the model's transforms no longer give its columns. Has one of its plugins changed?")
        return vectors

    def _fitted(
        self, steps: Sequence[Step], blocks: Blocks, ids: Sequence[str], items: Indices | None, seed: int
    ) -> tuple[Pipeline, dict[str, Block]]:
        transforms = list(self.transforms)

        def fit(step: Step, values: Any) -> Any:
            rng = np.random.default_rng(seed_from(seed, "transform", step.plugin.name, step.blocks, step.columns))
            fitted = step.plugin(values if items is None else values[items], rng)
            transforms.append((step.plugin, fitted))
            return fitted

        transformed = apply(blocks, steps, fit, ids)
        return replace(self, transforms=transforms), transformed


@contextmanager
def _complete() -> Iterator[None]:
    try:
        yield
    except MissingValue as error:
        raise SimbenchError(f"the new items: {error.args[0]} The model needs every value.") from None


def _row_names(blocks: Blocks) -> list[str]:
    if not blocks:
        raise SimbenchError("this model has no features, so it knows only its own items. Give their ids.")
    return [f"in row {row}" for row in range(len(next(iter(blocks.values()))))]
