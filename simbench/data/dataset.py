"""What a dataset plugin returns: items with feature blocks, and constraints on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.stimuli import Stimuli

if TYPE_CHECKING:
    from simbench.core.encoder import Encoder


@dataclass(frozen=True)
class Block:
    """Features that belong together, as items × columns. A missing value is NaN.

    columns: their names; by default they are numbered after the block.
    gaps: for an item index with a missing value, where and why, as in `songs.csv, line 7: tempo is empty`.
    readings: how its columns were read from a table, as data that JSON can hold. A model reads new items the same way.
    """

    values: Array
    columns: Sequence[str] = ()
    gaps: Mapping[int, str] = field(default_factory=dict)
    readings: Sequence[Any] = ()

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=float)
        values = values[:, None] if values.ndim == 1 else values
        if values.ndim != 2 or len(self.columns) not in (0, values.shape[1]):
            raise SimbenchError(f"a block must be items × columns with one name a column, not {values.shape}.")
        object.__setattr__(self, "values", values)

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Frames:
    """Features that vary within an item, such as chroma over time: for each item, frames × columns.

    An item with no frames is missing. Unless a transform summarises them, frames become their mean and deviation.

    keys: for chroma, the column of each item's tonic, or -1 where it is unknown.
    gaps: as for `Block`.
    """

    values: Sequence[Array]
    columns: Sequence[str]
    keys: Indices | None = None
    gaps: Mapping[int, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.values)

    def summary(self) -> Block:
        """The mean of each column, then its standard deviation (the 2012 paper, section 3.4)."""
        missing = np.full(2 * len(self.columns), np.nan)
        rows = [
            np.concatenate([frames.mean(axis=0, dtype=float), frames.std(axis=0, dtype=float)])
            if len(frames)
            else missing
            for frames in self.values
        ]
        names = [f"{column}_{statistic}" for statistic in ("mean", "std") for column in self.columns]
        return Block(np.array(rows), names, self.gaps)


@dataclass(frozen=True)
class Dataset:
    """Items and what people said about them.

    ids: one distinct text per item. Constraints and blocks refer to items by their position here.
    blocks: the features by name. A function in place of a block is called only if the spec uses that block.
    labels: texts to show beside an item, such as title and artist. They are never features.
    drop_incomplete: drop, and count, the constraints on items that lack a feature the spec uses.
    stimuli: the sounds, pictures or texts themselves, for encoders.
    schema: how its files were read, for `check` and `init`.
    encoded: set by simbench: the blocks that encoders have added, each with its encoder.
    """

    ids: Sequence[str]
    blocks: Mapping[str, Block | Frames | Array | Callable[[], Block | Frames]]
    constraints: Constraints
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    drop_incomplete: bool = False
    stimuli: Stimuli | None = None
    schema: Any = None
    encoded: Mapping[str, Encoder] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "ids", [str(name) for name in self.ids])
        if len(set(self.ids)) != len(self.ids):
            raise SimbenchError("the items' ids are not distinct.")
        if self.stimuli is not None and len(self.stimuli) != len(self.ids):
            raise SimbenchError(f"there are {len(self.stimuli)} stimuli for {len(self.ids)} items.")
        if self.constraints.n_items > len(self.ids):
            raise SimbenchError(
                f"a constraint names item index {self.constraints.n_items - 1}, but there are {len(self.ids)} items."
            )

    def loaded(self) -> dict[str, Block | Frames]:
        return {name: self.block(name) for name in self.blocks}

    def block(self, name: str) -> Block | Frames:
        """Load one block."""
        given = self.blocks[name]
        block = given() if callable(given) else given
        block = block if isinstance(block, Block | Frames) else Block(block)
        if len(block) != len(self.ids):
            raise SimbenchError(f'the block "{name}" has {len(block)} rows for {len(self.ids)} items.')
        return block
