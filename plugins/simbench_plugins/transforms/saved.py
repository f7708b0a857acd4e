"""A saved model's own features, so that its weights mean the same as a prior."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.random import Generator

import simbench
from simbench import Array, SimbenchError, traits
from simbench_plugins.transforms.fitted import Stateful


@dataclass(frozen=True)
class SavedPipeline(Stateful):
    content: np.ndarray

    @cached_property
    def model(self) -> simbench.Model:
        return simbench.load_model(io.BytesIO(self.content.tobytes()))

    def __call__(self, values: Array) -> Array:
        if values.shape[1] != len(self._expected):
            raise SimbenchError(
                f"the model takes the blocks {', '.join(self.model.inputs)}. Choose those with `blocks`."
            )
        return np.hstack([block.values for block in self.model.blocks(values).values()])

    def names(self, columns: list[str]) -> list[str]:
        for ours, theirs in zip(columns, self._expected, strict=True):
            if ours != theirs:
                raise SimbenchError(f"the model expects the column {theirs} where this data has {ours}.")
        return list(self.model.pipeline.transformed_columns)

    @property
    def _expected(self) -> list[str]:
        return [column for form in self.model.inputs.values() for column in form.columns]


@traits(per_item=True, missing=True)
def saved(train_values: Array, rng: Generator, *, model: Path) -> SavedPipeline:
    """Apply a saved model's transforms as they were fitted. Use it with `prior`, if that model has any.

    model: the file that `simbench fit` wrote.
    """
    simbench.load_model(model)  # so that an error names the file
    return SavedPipeline(np.frombuffer(model.read_bytes(), dtype=np.uint8))
