"""New items, in the forms that a caller has them, as the blocks that a model starts from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from simbench.base.errors import SimbenchError, located, suggest
from simbench.base.types import Array
from simbench.data.dataset import Block, Frames
from simbench.features.pipeline import Input
from simbench.tables import Reading, Table, from_frame, listed, members, read_features
from simbench.tables.readings import Form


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
            values = values if isinstance(values, Block) else Block(values)
            blocks[name] = Block(values.values, form.columns, values.gaps)
    if len({len(block) for block in blocks.values()}) > 1:
        raise SimbenchError("their blocks differ in their number of rows.")
    return blocks


def _by_position(items: Any, inputs: Mapping[str, Input]) -> dict[str, Array]:
    values, ends = np.atleast_2d(np.asarray(items, dtype=float)), np.cumsum([len(f.columns) for f in inputs.values()])
    if values.shape[1:] != (ends[-1],):
        raise SimbenchError(f"they need {ends[-1]} columns, not the shape {values.shape}. Ids are given as text.")
    return dict(zip(inputs, np.split(values, ends[:-1], axis=1), strict=True))


def _by_name(frame: pd.DataFrame, inputs: Mapping[str, Input]) -> dict[str, Block]:
    """Read a data frame by the rules that read the items table. Its rows are counted from 0, as in pandas."""
    table = replace(from_frame(frame), lines=np.arange(len(frame)))
    if table.header is None and "0" in [column for form in inputs.values() for column in form.columns]:
        table = replace(table, header=[str(name) for name in frame.columns])
    tagged = [name for name, form in inputs.items() if _is_tag_column(table, name, form.columns)]
    uses = Counter(Table.key(column) for name, form in inputs.items() if name not in tagged for column in form.columns)
    blocks = {}
    for name, form in inputs.items():
        readings = [Reading(**reading) for reading in form.readings or ()]
        if not readings or any(reading.column not in table.names for reading in readings):
            readings = _joined([_source(table, name, feature, uses, name in tagged) for feature in form.columns])
        values, gaps = read_features(table, readings, [table.index(reading.column) for reading in readings])
        blocks[name] = Block(values, form.columns, gaps)
    return blocks


def _is_tag_column(table: Table, block: str, features: Sequence[str]) -> bool:
    own = Table.key(block)
    return own in table.names and own not in map(Table.key, features) and bool(table.parse(own)[1].any())


def _joined(sources: Sequence[tuple[str, Form, str]]) -> list[Reading]:
    runs = groupby(sources, key=lambda source: source[:2])
    return [Reading(column, form, [level for _, _, level in run]) for (column, form), run in runs]


def _source(table: Table, block: str, feature: str, uses: Mapping[str, int], is_tag: bool) -> tuple[str, Form, str]:
    """Without readings, a feature's name says what it is: a column, a category of one (`genre=rock`), or a tag."""
    key, qualified = Table.key(feature), Table.key(f"{block}.{feature}")
    if qualified in table.names:
        return qualified, "numbers", ""
    column, is_level, level = feature.partition("=")
    if is_level and key not in table.names and Table.key(column) in table.names:
        lists = any(len(members(text, "tags")) > 1 for text in table.text(column).categories)
        return Table.key(column), "tags" if lists and len(listed(level)) == 1 else "categories", level
    if key in table.names and uses[key] == 1 and not is_tag:
        return key, "numbers", ""
    if Table.key(block) in table.names:
        return Table.key(block), "tags", feature
    texts = {name: table.text(at).categories for at, name in enumerate(table.names) if table.parse(at)[1].any()}
    holders = [name for name, cells in texts.items() if any(feature in members(cell, "tags") for cell in cells)]
    if len(holders) != 1:
        wanted = f"{block}.{feature}" if uses[key] > 1 else column
        raise SimbenchError(f'they have no column "{wanted}".{suggest(wanted, table.names)}')
    return holders[0], "tags", feature
