"""New items, in the forms that a caller has them, as the blocks that a model starts from."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from simbench.base.errors import SimbenchError, located, suggest, unknown
from simbench.base.types import Array
from simbench.data.dataset import Block, Frames
from simbench.features.pipeline import Input
from simbench.tables import Table


def as_blocks(items: Any, inputs: Mapping[str, Input]) -> dict[str, Block | Frames]:
    with located("the new items"):
        return _as_blocks(items.to_frame().T if isinstance(items, pd.Series) else items, inputs)


def _as_blocks(items: Any, inputs: Mapping[str, Input]) -> dict[str, Block | Frames]:
    if not isinstance(items, Mapping):
        if any(form.frames for form in inputs.values()):
            raise SimbenchError(f"this model starts from frames, so give new items as blocks: {', '.join(inputs)}.")
        items = _by_name(items, inputs) if isinstance(items, pd.DataFrame) else _by_position(items, inputs)
    blocks: dict[str, Block | Frames] = {}
    for name, form in inputs.items():
        if name not in items:
            raise SimbenchError(f'they lack the block "{name}". The model needs: {", ".join(inputs)}.')
        given = items[name]
        if form.frames:
            blocks[name] = given if isinstance(given, Frames) else Frames(given, form.columns)
        else:
            values = _by_name(given, {name: form})[name] if isinstance(given, pd.DataFrame) else given
            blocks[name] = Block(values.values if isinstance(values, Block) else values, form.columns)
    if len({len(block) for block in blocks.values()}) > 1:
        raise SimbenchError("their blocks differ in their number of rows.")
    return blocks


def _by_position(items: Any, inputs: Mapping[str, Input]) -> dict[str, Array]:
    values, ends = np.atleast_2d(np.asarray(items, dtype=float)), np.cumsum([len(f.columns) for f in inputs.values()])
    if values.shape[1:] != (ends[-1],):
        raise SimbenchError(f"they need {ends[-1]} columns, not the shape {values.shape}. Ids are given as text.")
    return dict(zip(inputs, np.split(values, ends[:-1], axis=1), strict=True))


def _by_name(frame: pd.DataFrame, inputs: Mapping[str, Input]) -> dict[str, Array]:
    """A model's column is one of the frame's, a category of one (`genre=rock`), or a tag in the block's own."""
    found = {Table.key(str(name)): cells for name, cells in frame.items()}
    names = [Table.key(column) for form in inputs.values() for column in form.columns]

    def column(block: str, name: str) -> Any:
        for key in (Table.key(f"{block}.{name}"), Table.key(name)):
            if key in found and (key not in names or names.count(key) == 1):
                return found[key].to_numpy(dtype=float)
        source, level = name.split("=", 1) if "=" in name else (block, name)
        if Table.key(source) not in found:
            wanted = f"{block}.{name}" if names.count(Table.key(name)) > 1 else name
            raise SimbenchError(f'they have no column "{wanted}".{suggest(wanted, found)}')
        levels = [other.partition("=")[2] for other in inputs[block].columns if other.startswith(f"{source}=")]
        is_category = len(levels) == len(inputs[block].columns) > 0
        return [_holds(cell, level, levels, source if is_category else "") for cell in found[Table.key(source)]]

    return {block: np.column_stack([column(block, name) for name in form.columns]) for block, form in inputs.items()}


def _holds(cell: Any, level: str, levels: Sequence[str], category: str) -> float:
    """Whether a cell is this level, or a list of tags with it. A `category` must be one of its levels."""
    if pd.isna(cell) or cell == "":
        return np.nan if category else 0.0
    text = f"{cell:g}" if isinstance(cell, float) else str(cell).strip().casefold()
    if text in levels:
        return float(text == level)
    if category:
        raise SimbenchError(unknown(category, text, levels))
    return float(level in (tag.strip() for tag in re.split("[;|,]", text)))
