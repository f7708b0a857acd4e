"""Items that are one stimulus under two ids. That is decided from what the dataset supplies, and from all of it."""

from collections.abc import Mapping

import numpy as np

from simbench.base.hashing import digest
from simbench.base.types import Array, Indices
from simbench.data.dataset import Block, Dataset, Frames
from simbench.data.rows import codes, crossed, joined

COINCIDENCE = 1e-4  # equal features make twins if so few other items would have them by chance
COARSE = 0.1  # the least chance of agreeing in a column with few values, such as a year


def find_twins(dataset: Dataset, loaded: Mapping[str, Block | Frames]) -> Indices | None:
    """For each item, the first that has the same stimulus or the same fine features; None if there are no twins."""
    items = np.arange(len(dataset.ids))
    same = _same_features(dataset, loaded)
    if dataset.stimuli is not None:
        same = joined(codes(same), codes([each or f"none {k}" for k, each in enumerate(dataset.stimuli.hashes)]))
    _, first, position = np.unique(same, return_index=True, return_inverse=True)
    return None if len(first) == len(items) else first[position]


def _same_features(dataset: Dataset, loaded: Mapping[str, Block | Frames]) -> Indices:
    """One block that tells all items apart settles it, so those that are at hand come first."""
    items, blocks = np.arange(len(dataset.ids)), []
    alike = np.zeros(len(items), dtype=np.int64)
    for name in sorted(dataset.blocks, key=lambda name: name not in loaded and callable(dataset.blocks[name])):
        blocks.append(loaded[name] if name in loaded else dataset.block(name))
        alike = crossed(alike, _contents(blocks[-1]))
        if alike.max() + 1 == len(items):
            return items
    _, first, sizes = np.unique(alike, return_index=True, return_counts=True)
    chance = np.ones(len(first))
    for block in blocks:
        if isinstance(block, Frames):
            chance *= [not len(block.values[item]) for item in first]
        else:
            for column in block.values[first].T:
                chance *= _agreement(column)
    is_twin = (sizes > 1) & (chance * len(items) < COINCIDENCE)
    return np.where(is_twin[alike], first[alike], items)


def _contents(block: Block | Frames) -> Indices:
    if isinstance(block, Frames):
        return codes([digest(np.asarray(frames)) for frames in block.values])
    values = np.ascontiguousarray(np.nan_to_num(block.values, nan=np.inf) + 0.0)  # one spelling of NaN and of zero
    return codes(values.view(f"V{values.shape[1] * values.itemsize}")) if values.size else np.zeros(len(values), int)


def _agreement(column: Array) -> Array:
    """For each value, the chance that an unrelated item has it too."""
    values, position, counts = np.unique(column, return_inverse=True, return_counts=True)
    known = values[np.isfinite(values)]
    if len(known) < max(0.9 * len(column), 3) or not (known % 1).any():
        return np.where(np.isfinite(column), np.maximum(counts[position] / len(column), COARSE), 1)
    places = next((k for k in range(1, 12) if np.allclose(known, known.round(k), rtol=1e-12, atol=0)), 12)
    shared = (counts[position] - 1) / len(column)
    return np.where(np.isfinite(column), np.clip(10.0**-places / known.std(), shared, 1), 1)
