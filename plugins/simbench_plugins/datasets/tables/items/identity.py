"""Which column of an items table holds the ids, and which others could."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from simbench import SimbenchError, read_text
from simbench.tables import Table
from simbench_plugins.datasets.tables.arrays import as_table
from simbench_plugins.datasets.tables.ids import Ids
from simbench_plugins.datasets.tables.items.features import counts_rows, is_naming
from simbench_plugins.datasets.tables.options import Source, index_or_name
from simbench_plugins.datasets.tables.words import words

ID_NAME = re.compile(r"(.*_)?ids?|items?|names?|stimulus|file|filename")
LIST_NAME = re.compile(rf"{ID_NAME.pattern}|words?|texts?|sentences?|stimuli|objects?|concepts?|labels?|titles?")
COUNTER_NAME = re.compile(r"column_1|unnamed:_0|index|idx|row|row_?(no|nr|number)|no\.?|nr\.?|#|n|x|level_0")


def has_header(table: Table, source: Source) -> bool:
    """Embeddings often have numbers for column names, beside an empty or a named id column."""
    corner, width = Table.key(table.cell(0, 0)), len(table.columns)
    if isinstance(source.get("id"), str):
        return True
    if width == 1 and table.parse(0)[1][1:].all():  # a plain list of ids
        return bool(LIST_NAME.fullmatch(corner))
    top = table.take(slice(1)).grid(range(min(width, 50)))[0][0, 1:]
    named = not corner or (ID_NAME.fullmatch(corner) and not (top % 1 > 0).any())  # "name" is also a word with a vector
    counted = width > 3 and table.row(0) == [str(place) for place in range(width)]
    return bool(named) or (counted and not counts_rows(table, 0)) or table.starts_with_header()


def table_ids(table: Table, source: Source) -> tuple[Ids, list[int]]:
    """The ids, and the columns that are left."""
    columns, given = list(range(len(table.columns))), source.get("id")
    is_index = bool(table.header) and len(columns) > 1 and not (table.header or " ")[0] and table.cell(0, 0).isdigit()
    # pandas and R write their row numbers in front of the real ids, under no name.
    if (
        is_index
        and given != 1
        and given != "column_1"
        and (given is not None or _is_id(table, 1) or "id" in table.names)
    ):
        columns = columns[1:]
    if given is False or (given is None and "ids" in source):
        return row_ids(source, len(table), table.path), columns
    if given is None and _is_bare(table):
        return replace(row_ids(source, len(table), table.path), rivals=_rivals(table, 0, columns)), columns
    column = columns[0] if given is None else table.index(index_or_name(given))
    if given is None and "id" in table.names and not _is_id(table, column):
        column = table.index("id")
    columns = [other for other in columns if other != column]
    ids = distinct_ids(table, column)
    if given is None and is_index and column == 0 and counts_rows(table, 0) and ids.names[0] == "0":
        ids = replace(row_ids(source, len(table), table.path), column=ids.column)
    return replace(ids, rivals={} if given is not None else _rivals(table, column, columns)), columns


def row_ids(source: Source, rows: int, path: Path) -> Ids:
    if "ids" in source:
        return fitting(distinct_ids(_lines(source["ids"]), 0), path, rows)
    first = source.get("first_id")
    return Ids([str((first or 0) + row) for row in range(rows)], path.name, numbered=True, assumed=first is None)


def fitting(ids: Ids, path: Path, rows: int) -> Ids:
    if len(ids) != rows:
        raise SimbenchError(f"{path} has {rows} rows, but {ids.origin} gives {len(ids)} ids.")
    return ids


def distinct_ids(table: Table, column: int) -> Ids:
    texts = table.text(column)
    table.refuse(np.asarray(texts == ""), lambda row: "the item's id is empty.")
    first = np.unique(texts.codes, return_index=True)[1][texts.codes]
    table.refuse(
        first != np.arange(len(table)),
        lambda row: (
            f'the id "{texts[row]}" is already on {table.unit} {table.lines[first[row]]}. '
            f"Each item needs its own id; if {table.names[column]} is not the id column, set `id`."
        ),
    )
    return Ids(texts.categories.tolist(), table.path.name, column=table.names[column])


def _is_id(table: Table, column: int) -> bool:
    return bool(ID_NAME.fullmatch(table.names[column]) or words((table.header or table.names)[column])[-1:] == ("id",))


def _rivals(table: Table, column: int, others: list[int]) -> dict[str, list[str]]:
    """Other columns with a value of their own for each item, which judgements might use in place of the ids."""
    is_counter = bool(COUNTER_NAME.fullmatch(table.names[column])) and table.cell(0, column).isdigit()
    rivals = {}
    for other in others:
        is_near = is_counter and other in others[:3] and not re.search(r"\d[.,]\d", table.cell(0, other))
        if is_near or (table.header and (_is_id(table, other) or is_naming(table, other))):
            texts = table.text(other).categories
            is_counting = counts_rows(table, other) and not _is_id(table, other)
            if len(texts) == len(table) and (is_counter or not is_counting):
                rivals[table.names[other]] = texts.tolist()
    return rivals


def _is_bare(table: Table) -> bool:
    """Whether the first column holds measurements, so that the table has no ids."""
    if ID_NAME.fullmatch(table.names[0]) or "id" in table.names:
        return False
    values, other = table.parse(0)
    return not other.any() and bool((values % 1 > 0).any())


def _lines(path: Path) -> Table:
    lines = np.char.strip(np.array(read_text(path).splitlines(), dtype=str))
    return replace(as_table(path, lines), unit="line").take(lines != "")
