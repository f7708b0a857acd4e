"""The columns of an items table as features or labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

import simbench
from simbench import Array, Block, SimbenchError, require_memory
from simbench.judgements import Table
from simbench_plugins.datasets.tables.ids import folded

Reading = Literal["numbers", "categories", "tags", "labels", "unused"]

# Columns that name or describe an item. As features they would let a learner recognise items instead of comparing them.
NAMING = re.compile(
    r"(.*_)?(id|title|name|artist|album|composer|performer|author|file|filename|path|url|comments?|description)"
    r"|label|song|track|index|unnamed:_0"
)
TAG_COLUMN = re.compile(r"(.*_)?(tags|keywords)")
TAG_SEPARATOR = re.compile(r"[;|,]")
MEASURED = re.compile(r"[-+]?[\d.,]+ ?(bpm|db|k?hz|ms|sec|min|[kcm]?m|kg)|[-+]?[\d.,]+ [a-z%°]{1,3}")
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, "": np.nan}


@dataclass(frozen=True)
class Read:
    """One column, how it was read, and its features unless it is a label."""

    name: str
    reading: Reading
    block: Block | None = None


def matching(patterns: Iterable[str], names: Sequence[str]) -> list[int]:
    """The places of the names that fit, in the patterns' order."""
    return list(dict.fromkeys(place for pattern in patterns for place in simbench.matching(pattern, names)))


def read_column(table: Table, column: int, reading: Reading | None, *, wanted: bool) -> Read:
    """Read a column as the spec says, or else as its cells suggest. A `wanted` one is a feature whatever it holds."""
    name = table.names[column]
    if reading == "labels" or (reading is None and not wanted and NAMING.fullmatch(name)):
        return Read(name, "labels")
    if reading is None:
        values, other = table.parse(column)
        if not other.any():
            empty = np.isnan(values).all() and not wanted
            return Read(name, "labels") if empty else Read(name, "numbers", _block(table, column, values, [name]))
    texts = table.text(column)
    distinct = [folded(text) or text for text in texts.categories]
    cells = [distinct[code] for code in texts.codes]
    if reading is None:
        if set(cells) <= set(TRUTH):
            return Read(name, "numbers", _block(table, column, np.array([TRUTH[cell] for cell in cells]), [name]))
        reading = _suggested(name, [cell for cell in cells if cell], len(cells), wanted)
        numeric = np.isfinite(values).sum() + sum(map(bool, map(MEASURED.fullmatch, cells)))
        if 2 * numeric >= other.sum() or (numeric and reading == "categories"):
            table.refuse(
                other,
                lambda row: (
                    f"{table.describe(row, column)} Correct it, or list the column under `categorical` or `labels`."
                ),
            )
    if reading == "labels":
        return Read(name, "labels")
    members = [_tags(cell) if reading == "tags" else {cell} - {""} for cell in cells]
    places = {level: place for place, level in enumerate(sorted(set().union(*members)))}
    require_memory(8.0 * len(cells) * len(places), f"{table.path}: {name} as {reading}", "List it under `labels`.")
    values = np.zeros((len(cells), len(places)))
    for row, held in enumerate(members):
        values[row, [places[level] for level in held]] = 1
        if reading == "categories" and not held:
            values[row] = np.nan
    names = list(places) if reading == "tags" else [f"{name}={level}" for level in places]
    return Read(name, reading, _block(table, column, values, names))


def side_by_side(reads: Sequence[Read], what: str) -> Block:
    """Several columns' features as one block."""
    blocks = [(read.name, read.block) for read in reads if read.block is not None and read.block.values.size]
    if not blocks:
        raise SimbenchError(
            f"{what} has no features. To use text as one, list its column under `categorical` or `tags`."
        )
    uses = Counter(column for _, block in blocks for column in block.columns)
    names = [column if uses[column] == 1 else f"{name}={column}" for name, block in blocks for column in block.columns]
    gaps = {row: gap for _, block in reversed(blocks) for row, gap in block.gaps.items()}
    return Block(np.hstack([block.values for _, block in blocks]), names, gaps)


def _suggested(name: str, cells: list[str], items: int, wanted: bool) -> Reading:
    """Text is a feature only if its values recur: a title's never do."""
    tags = [tag for cell in cells for tag in _tags(cell)]
    recurring = 2 * len(set(tags)) <= len(tags)
    if TAG_COLUMN.fullmatch(name) or (len(tags) > len(cells) and (wanted or recurring)):
        return "tags"
    if wanted or (2 <= len(set(cells)) <= 2 * len(cells) / 3 and 2 * len(cells) > items):
        return "categories"
    return "labels"


def _tags(cell: str) -> set[str]:
    return {tag.strip() for tag in TAG_SEPARATOR.split(cell)} - {""}


def _block(table: Table, column: int, values: Array, names: list[str]) -> Block:
    holes = np.flatnonzero(np.isnan(values.reshape(len(table), -1)).any(axis=1)).tolist()
    return Block(values, names, {row: f"{table.where(row)}: {table.describe(row, column)[:-1]}" for row in holes})
