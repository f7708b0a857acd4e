"""The columns of an items table as features or labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow as pa

import simbench
from simbench import Block, SimbenchError, require_memory
from simbench.tables import Reading, Table, is_truth, members, read_features
from simbench_plugins.datasets.tables.words import words

Use = Literal["numbers", "categories", "tags", "labels", "unused"]

# Columns that name or describe an item. As features they would let a learner recognise items instead of comparing them.
NAMING = re.compile(
    r"(.*_)?(id|title|name|artist|album|composer|performer|author|file|filename|path|url|comments?|description)"
    r"|label|text|sentence|song|track|index|idx|unnamed:_0(.\d)?|level_0|row|no\.?|nr\.?|#|number|uu?id|isbn|isrc|id_?\d+"
    r"|(row|track|disc|item|song|clip|stim|stimulus|serial|catalog|catalogue|sample|trial)_?(id|no|nr|num|number|idx|index)"
)
COUNTING = {"order", "pos", "position", "serial", "code", "counter", "seq", "sequence", "no", "nr", "num", "number"}
LEAST_COUNTED = 10
VECTOR = re.compile(r"\[\s*+[-+\d.eE]++[\s,][-+\d.eE,\s]+\]|[-+\d.eE]+(; [-+\d.eE]+)+")
VECTOR_NAMES = {"emb", "embedding", "embeddings", "vec", "vector", "features"}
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


def is_counter(table: Table, column: int) -> bool:
    """Whether a column only numbers the items: in their order, or in any order under a name such as `serial`."""
    named = words(table.names[column])
    if COUNTING & {*named} and not re.search(r"[^\d]", table.cell(0, column)):
        return bool((np.diff(np.sort(table.parse(column)[0])) == 1).all())
    is_coordinate = (table.header and named and named[-1].isdigit()) or table.columns[column].type == "double"
    return not is_coordinate and counts_rows(table, column)


def with_vectors(table: Table) -> Table:
    """Give each entry a column, where the cells of one are lists of equally many numbers."""
    for column in reversed(range(len(table.columns)) if table.header else ()):
        first, name = table.cell(0, column), table.names[column]
        if not VECTOR.fullmatch(first) or not ("." in first or VECTOR_NAMES & {*words(name)}):
            continue
        with suppress(ValueError):
            values = np.array(
                [cell.strip("[]").replace(",", " ").replace(";", " ").split() for cell in table.text(column)],
                dtype=float,
            )
            header, columns = list(table.header or ()), list(table.columns)
            header[column : column + 1] = [f"{name}_{place}" for place in range(values.shape[1])]
            columns[column : column + 1] = map(pa.array, values.T)
            table = replace(table, header=header, columns=columns)
    return table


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
