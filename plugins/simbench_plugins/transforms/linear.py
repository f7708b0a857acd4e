"""Transforms that shift, scale and rotate."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

from simbench import Array, SimbenchError
from simbench_plugins.transforms.fitted import Stateful


@dataclass(frozen=True)
class Scaling(Stateful):
    shift: Array
    spread: Array

    def __call__(self, values: Array) -> Array:
        return (values - self.shift) / self.spread


@dataclass(frozen=True)
class Projection(Stateful):
    mean: Array
    axes: Array

    def __call__(self, values: Array) -> Array:
        return (values - self.mean) @ self.axes

    def names(self, columns: list[str]) -> list[str]:
        return [f"pc{k + 1}" for k in range(self.axes.shape[1])]


def standardize(train_values: Array, rng: Generator) -> Scaling:
    """Give each column mean 0 and standard deviation 1 on the training items. A constant column is only shifted."""
    varies = np.ptp(train_values, axis=0) > 0
    return Scaling(train_values.mean(axis=0), np.where(varies, train_values.std(axis=0), 1.0))


def minmax(train_values: Array, rng: Generator) -> Scaling:
    """Scale each column so that the training items span 0 to 1. Other items may fall outside."""
    spread = np.ptp(train_values, axis=0)
    return Scaling(train_values.min(axis=0), np.where(spread > 0, spread, 1.0))


def pca(
    train_values: Array,
    rng: Generator,
    *,
    components: PositiveInt | Annotated[float, Field(gt=0, lt=1)] = 20,
    whiten: bool = False,
) -> Projection:
    """Project on the training items' principal components, named pc1, pc2, ... in order of variance.

    components: how many, or below 1 the share of the variance to keep.
    whiten: give each component variance 1.
    """
    items, columns = train_values.shape
    if components > min(items, columns):
        raise SimbenchError(
            f"{components} components are too many for {items} training items with {columns} columns. "
            f"Use at most {min(items, columns)}."
        )
    mean = train_values.mean(axis=0)
    centred = train_values - mean
    # The triangular factor has the same singular values and axes, and is much smaller when items are many.
    _, lengths, axes = np.linalg.svd(np.linalg.qr(centred, mode="r"), full_matrices=False)
    if components < 1:
        components = int(np.searchsorted(np.cumsum(lengths**2), components * (lengths**2).sum())) + 1
    lengths, axes = lengths[: int(components)], axes[: int(components)]
    # An axis without variance is arbitrary, so it is zeroed. The others get a fixed sign.
    real = lengths > 1e-10 * lengths[0]
    factors = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)]) * real
    if whiten:
        factors[real] *= np.sqrt(items - 1) / lengths[real]
    return Projection(mean, axes.T * factors)
