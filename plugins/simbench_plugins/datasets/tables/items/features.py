"""The columns of an items table as features or labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

import simbench
from simbench import Block, SimbenchError, require_memory
from simbench.tables import Reading, Table, is_truth, members, read_features
from simbench_plugins.datasets.tables.words import words

Use = Literal["numbers", "categories", "tags", "labels", "unused"]

# Columns that name or describe an item. As features they would let a learner recognise items instead of comparing them.
NAMING = re.compile(
    r"(.*_)?(id|title|name|artist|album|composer|performer|author|file|filename|path|url|comments?|description)"
    r"|label|text|sentence|song|track|index|idx|unnamed:_0(.\d)?|level_0|row|no\.?|nr\.?|#|number|uu?id|isbn|isrc"
    r"|(row|track|disc|item|song|clip|stim|stimulus|serial|catalog|catalogue|sample|trial)_?(id|no|nr|num|number|idx|index)"
)
LEAST_COUNTED = 10
TAG_COLUMN = re.compile(r"(.*_)?(tags|keywords)")
MEASURED = re.compile(r"[-+]?[\d.,]+ ?(bpm|db|k?hz|ms|sec|min|[kcm]?m|kg)|[-+]?[\d.,]+ [a-z%°]{1,3}")


def matching(patterns: Iterable[str], names: Sequence[str]) -> list[int]:
    """The places of the names that fit, in the patterns' order."""
    return list(dict.fromkeys(place for pattern in patterns for place in simbench.matching(pattern, names)))


def is_naming(table: Table, column: int) -> bool:
    """Whether a column is named as an id, a title or the like, also as in `trackId` or `Song.Title`."""
    spelled = "_".join(words(table.header[column])) if table.header else ""
    return bool(NAMING.fullmatch(table.names[column]) or NAMING.fullmatch(spelled))


def counts_rows(table: Table, column: int) -> bool:
    """Whether a column is 0, 1, 2, ... or 1, 2, 3, ..."""
    if [table.cell(row, column) for row in range(min(2, len(table)))] not in (["0", "1"], ["1", "2"]):
        return False
    return bool((np.diff(table.parse(column)[0]) == 1).all())


def suggested_use(table: Table, column: int, *, wanted: bool) -> Use:
    """What a column's name and cells suggest. A `wanted` one is a feature whatever it holds."""
    name = table.names[column]
    if not wanted and is_naming(table, column):
        return "labels"
    values, other = table.parse(column)
    if not other.any():
        return "labels" if np.isnan(values).all() and not wanted else "numbers"
    texts = table.text(column)
    if is_truth(texts.categories.tolist()):
        return "numbers"
    cells = [cell for cell in texts.tolist() if cell]
    use = _use_of_text(name, cells, len(table), wanted)
    numeric = np.isfinite(values).sum() + sum(bool(MEASURED.fullmatch(cell.lower())) for cell in cells)
    if 2 * numeric >= other.sum() or (numeric and use == "categories"):
        advice = "Correct it, or list the column under `categorical` or `labels`."
        table.refuse(other, lambda row: f"{table.describe(row, column)} {advice}")
    return use


def as_block(table: Table, uses: dict[int, Use], name: str) -> Block:
    """Several columns' features as one block."""
    readings = [Reading.of(table, column, use) for column, use in uses.items()]  # type: ignore[arg-type]
    counted = Counter(feature for reading in readings for feature in reading.names)
    what = f'{table.path}: the block "{name}"'
    if not counted:
        raise SimbenchError(
            f"{what} has no features. To use text as one, list its column under `categorical` or `tags`."
        )
    require_memory(8.0 * len(table) * counted.total(), what, "List its widest column under `labels`.")
    names = [one if counted[one] == 1 else f"{reading.column}={one}" for reading in readings for one in reading.names]
    values, gaps = read_features(table, readings, list(uses))
    return Block(values, names, gaps, readings=[dict(vars(reading)) for reading in readings])


def _use_of_text(name: str, cells: list[str], items: int, wanted: bool) -> Use:
    """Text is a feature only if its values recur: a title's never do."""
    tags = [tag for cell in cells for tag in set(members(cell, "tags"))]
    recurring = 2 * len(set(tags)) <= len(tags)
    several = any(len(members(cell, "tags")) > 1 for cell in set(cells))
    if TAG_COLUMN.fullmatch(name) or (several and (wanted or recurring)):
        return "tags"
    distinct = {members(cell, "categories")[0] for cell in set(cells)}
    if wanted or (2 <= len(distinct) <= 2 * len(cells) / 3 and 2 * len(cells) > items):
        return "categories"
    return "labels"
