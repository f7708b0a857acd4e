"""From an item's frames to its features, as in section 3.2 of Wolff and Weyde (2011)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

import simbench
from simbench import Array, Frames, Indices, SimbenchError
from simbench_plugins.transforms.fitted import Stateful


@dataclass(frozen=True)
class MeanStd(Stateful):
    def __call__(self, frames: Frames) -> Array:
        return frames.summary().values

    def names(self, columns: Sequence[str]) -> list[str]:
        return list(Frames([np.empty(0)], columns).summary().columns)


@simbench.traits(frames=True)
def mean_std(train_values: Frames, rng: Generator) -> MeanStd:
    """The mean and standard deviation of each column over an item's frames.

    This is what becomes of frames by default; name it to apply further per-item steps to the result.
    """
    return MeanStd()


@dataclass(frozen=True)
class Centres(Stateful):
    count: Indices

    def __call__(self, frames: Frames) -> Array:
        from sklearn.cluster import KMeans
        from threadpoolctl import threadpool_limits

        count = int(self.count)
        rows = np.full((len(frames), count * (len(frames.columns) + 1)), np.nan)
        with threadpool_limits(1):  # threads would add up in an order of their own
            for row, values in zip(rows, frames.values, strict=True):
                if not len(values):
                    continue
                centres, sizes = np.unique(np.asarray(values, dtype=float), axis=0, return_counts=True)
                if len(centres) > count:
                    # One seed for all, so that an item's result depends on nothing but its own frames.
                    model = KMeans(count, n_init=5, random_state=0).fit(centres, sample_weight=sizes)
                    centres, sizes = model.cluster_centers_, np.bincount(model.labels_, sizes, count).astype(int)
                order = np.lexsort([*centres.T[::-1], -sizes])
                spare = (0, count - len(order))
                weights = np.pad(sizes[order] / len(values), spare)
                row[:] = np.append(centres[np.pad(order, spare, constant_values=order[0])], weights)
        return rows

    def names(self, columns: Sequence[str]) -> list[str]:
        numbers = range(1, int(self.count) + 1)
        stems = {column.rpartition("_")[0] for column in columns}
        stem = stems.pop() if len(stems) == 1 else ""
        centres = [f"{column}_centre{number}" for number in numbers for column in columns]
        return centres + [f"{stem}_weight{number}".lstrip("_") for number in numbers]


@simbench.traits(frames=True)
def kmeans(train_values: Frames, rng: Generator, *, centres: Annotated[int, Field(ge=1, le=1000)] = 4) -> Centres:
    """The k-means centres of an item's frames, heaviest first, followed by their shares of the frames.

    The columns are named like `chroma_1_centre1` and `chroma_weight1`. An item with too few distinct frames repeats
    its heaviest centre, with a weight of 0.

    centres: how many.
    """
    return Centres(np.array(centres))


@dataclass(frozen=True)
class Rotation(Stateful):
    def __call__(self, frames: Frames) -> Frames:
        if frames.keys is None:
            raise SimbenchError('rotate_to_key needs frames that come with keys. Give it block = "chroma".')
        rotated = [
            np.roll(values, -(key if key >= 0 else values.sum(axis=0).argmax()), axis=1)
            for values, key in zip(frames.values, frames.keys, strict=True)
        ]
        return replace(frames, values=rotated, keys=np.zeros_like(frames.keys))


@simbench.traits(frames=True)
def rotate_to_key(train_values: Frames, rng: Generator) -> Rotation:
    """Transpose chroma frames so that the item's tonic is the first column.

    Where the key is unknown, the strongest pitch class stands for the tonic.
    """
    return Rotation()


@dataclass(frozen=True)
class Peak(Stateful):
    width: Indices

    def __call__(self, values: Array) -> Array:
        width = int(self.width)
        if values.shape[1] % width:
            raise SimbenchError(
                f"peak scales runs of {width} columns, but got {values.shape[1]} columns. "
                'Choose the centres alone with columns = ["*centre*"], or set width.'
            )
        runs = values.reshape(len(values), -1, width)
        peaks = np.abs(runs).max(axis=2, keepdims=True)
        return (runs / np.where(peaks > 0, peaks, 1)).reshape(values.shape)


@simbench.traits(per_item=True, missing=True)
def peak(train_values: Array, rng: Generator, *, width: PositiveInt = 12) -> Peak:
    """Scale each run of columns, such as one chroma centre, to a largest magnitude of 1.

    A run of zeros stays as it is.

    width: the number of columns in a run.
    """
    return Peak(np.array(width))


@dataclass(frozen=True)
class Clip(Stateful):
    low: Array
    span: Array

    def __call__(self, values: Array) -> Array:
        return np.clip((values - self.low) / self.span, 0, 1)


def clip(train_values: Array, rng: Generator, *, keep: Annotated[float, Field(gt=0, le=1)] = 0.85) -> Clip:
    """Scale each column so that the middle of its training values fills [0, 1], and clip the rest.

    A column whose middle is one value is shifted to 0 and clipped, but not scaled.

    keep: the share of values that is not clipped.
    """
    low, high = np.quantile(train_values, [(1 - keep) / 2, (1 + keep) / 2], axis=0)
    return Clip(low, np.where(high > low, high - low, 1))
