"""Transforms that choose, fill, normalise or replace values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from simbench import Array, SimbenchError, traits
from simbench_plugins.transforms.fitted import Stateful


@dataclass(frozen=True)
class Unchanged(Stateful):
    def __call__(self, values: Array) -> Array:
        return values


@dataclass(frozen=True)
class UnitLength(Stateful):
    def __call__(self, values: Array) -> Array:
        lengths = np.linalg.norm(values, axis=1, keepdims=True)
        return values / np.where(lengths > 0, lengths, 1.0)


@dataclass(frozen=True)
class Filling(Stateful):
    fill: Array

    def __call__(self, values: Array) -> Array:
        return np.where(np.isnan(values), self.fill, values)


@dataclass(frozen=True)
class Noise(Stateful):
    seed: int
    width: int

    def __call__(self, values: Array) -> Array:
        return np.random.default_rng(int(self.seed)).random((len(values), int(self.width)))

    def names(self, columns: list[str]) -> list[str]:
        return columns if len(columns) == self.width else [f"noise_{k + 1}" for k in range(self.width)]


@traits(per_item=True, missing=True, drops_rest=True)
def select(train_values: Array, rng: Generator) -> Unchanged:
    """Keep only the columns that `block` and `columns` choose."""
    return Unchanged()


@traits(per_item=True)
def unit_length(train_values: Array, rng: Generator) -> UnitLength:
    """Scale each item's vector to length 1, as is usual for embeddings. A zero vector stays."""
    return UnitLength()


@traits(missing=True)
def impute(train_values: Array, rng: Generator, *, fill: Literal["mean", "median"] | float = "mean") -> Filling:
    """Fill missing values. The report counts the items that had any.

    fill: the training items' `mean` or `median` of the column, or a number.
    """
    if not isinstance(fill, str):
        return Filling(np.full(train_values.shape[1], fill))
    if np.isnan(train_values).all(axis=0).any():
        raise SimbenchError("a column has no value on any training item. Leave it out, or set `fill` to a number.")
    return Filling((np.nanmean if fill == "mean" else np.nanmedian)(train_values, axis=0))


@traits(per_item=True, missing=True)
def noise(train_values: Array, rng: Generator, *, width: int = 0) -> Noise:
    """Replace the features with seeded uniform random numbers, as a control: well above 50% on these is a leak.

    width: how many columns; 0 keeps their number.
    """
    return Noise(int(rng.integers(2**31)), width or train_values.shape[1])
