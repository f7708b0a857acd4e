"""One file or folder of items: its ids, feature blocks and labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from simbench import Block, Frames, SimbenchError, read_text, suggest
from simbench.judgements import Table
from simbench_plugins.datasets.tables.arrays import as_table, holds_arrays, is_numeric, read_arrays
from simbench_plugins.datasets.tables.features import NAMING, Use, as_block, matching, suggested_use
from simbench_plugins.datasets.tables.ids import Ids
from simbench_plugins.datasets.tables.options import ItemOptions, Source, index_or_name

ID_NAME = re.compile(r"(.*_)?ids?|items?|names?|stimulus|file|filename")
DEFAULT_BLOCK = "features"
USES = {
    "categories": "used as features, as categories",
    "tags": "used as features, as tags",
    "labels": "used as labels, not features",
    "unused": "in no block",
}


@dataclass(frozen=True)
class Items:
    """readings: how each column of a table was read."""

    ids: Ids
    blocks: dict[str, Block | Frames]
    labels: dict[str, list[str]] = field(default_factory=dict)
    readings: dict[str, Use] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, float]:
        """What became of each column that is not plain numbers, so that none becomes or misses a feature unseen."""
        counts: dict[str, float] = {}
        for reading, use in USES.items():
            if names := [name for name, read in self.readings.items() if read == reading]:
                listed = ", ".join(names[:10]) + ", ..." * (len(names) > 10)
                counts[f"item columns {use} ({listed})"] = len(names)
        return counts


def read_source(name: str | None, source: Source, options: ItemOptions, read: Callable[..., Table]) -> Items:
    """Read the block `name`; or, without a name, as many blocks as the file suggests."""
    path = source["file"]
    if path.is_dir():
        from simbench_plugins.datasets.audio import audio_blocks

        ids, blocks = audio_blocks(path)
        return Items(Ids(ids, path.name), _named(name, source, blocks))
    if holds_arrays(path):
        return _from_arrays(name, source)
    return _from_table(name, source, options, read(path, source.get("sheet")))


def counts_rows(table: Table, column: int) -> bool:
    """Whether a column is 0, 1, 2, ... or 1, 2, 3, ..."""
    if [table.cell(row, column) for row in range(min(2, len(table)))] not in (["0", "1"], ["1", "2"]):
        return False
    return bool((np.diff(table.parse(column)[0]) == 1).all())


def _from_table(name: str | None, source: Source, options: ItemOptions, table: Table) -> Items:
    if table.header is None and source.get("header", _has_header(table, source)):
        table = table.headed()
    if not len(table):
        raise SimbenchError(f"{table.path}: there are no items below the header.")
    columns = list(range(len(table.columns)))
    if table.header and len(columns) > 1 and not table.header[0] and source.get("id") != 1:
        # pandas and R write their row numbers in front of the real ids, under no name.
        real = source.get("id") is not None or ID_NAME.fullmatch(table.names[1])
        columns = columns[1:] if real and table.cell(0, 0).isdigit() else columns
    given = source.get("id")
    if given is False or (given is None and ("ids" in source or _is_bare(table))):
        ids = _row_ids(source, len(table))
    else:
        column = columns[0] if given is None else table.index(index_or_name(given))
        if given is None and "id" in table.names and not ID_NAME.fullmatch(table.names[column]):
            column = table.index("id")
        ids = _distinct_ids(table, column)
        columns.remove(column)
    names = [table.names[column] for column in columns]
    if len(set(names)) < len(names):
        table.index(max(names, key=names.count))
    said: dict[int, Use] = {}
    said |= dict.fromkeys(matching(options.categorical or (), names), "categories")
    said |= dict.fromkeys(matching(options.tags or (), names), "tags")
    said |= dict.fromkeys(matching(options.labels or (), names), "labels")
    chosen = _chosen(source, names)
    wanted = {Table.key(pattern) for pattern in _patterns(source)}
    uses = {at: said.get(at) or suggested_use(table, columns[at], wanted=names[at] in wanted) for at in chosen}
    readings: dict[str, Use] = {
        key: uses.get(at) or ("labels" if said.get(at) == "labels" or NAMING.fullmatch(key) else "unused")
        for at, key in enumerate(names)
    }
    parts: dict[str, dict[int, Use]] = {}
    for at, use in uses.items():
        if use != "labels":
            parts.setdefault(name or (DEFAULT_BLOCK if use == "numbers" else names[at]), {})[columns[at]] = use
    blocks = {block: as_block(table, part, block) for block, part in parts.items()}
    labels = {key: list(table.text(key)) for key, reading in readings.items() if reading == "labels"}
    return Items(ids, dict(blocks), labels, readings)


def _has_header(table: Table, source: Source) -> bool:
    """Embeddings often have numbers for column names, beside an empty or a named id column."""
    corner = Table.key(table.cell(0, 0))
    named = isinstance(source.get("id"), str) or not corner or ID_NAME.fullmatch(corner)
    counted = len(table.columns) > 3 and table.row(0) == [str(place) for place in range(len(table.columns))]
    return bool(named) or (counted and not counts_rows(table, 0)) or table.starts_with_header()


def _is_bare(table: Table) -> bool:
    """Whether the first column holds measurements, so that the table has no ids."""
    if ID_NAME.fullmatch(table.names[0]) or "id" in table.names:
        return False
    values, other = table.parse(0)
    return not other.any() and bool((values % 1 > 0).any())


def _from_arrays(name: str | None, source: Source) -> Items:
    path, given = source["file"], source.get("id")
    arrays = read_arrays(path)
    keys = [key for key in arrays if (ID_NAME.fullmatch(key.lower()) if given is None else key == given)]
    if isinstance(given, str) and not keys and path.suffix.lower() != ".npy":
        raise SimbenchError(f'{path}: there is no variable "{given}". There are: {", ".join(arrays)}.')
    id_values = arrays.pop(keys[0]) if keys else None
    arrays = _named(name, source, {key: values for key, values in arrays.items() if is_numeric(values)})
    if len({len(values) for values in arrays.values()}) != 1 or any(values.ndim > 2 for values in arrays.values()):
        shapes = ", ".join(f"{key} {values.shape}" for key, values in arrays.items()) or "none"
        raise SimbenchError(
            f"{path}: features must be arrays of numbers, items × columns, with the same items. It has: {shapes}. "
            'Pick variables with `blocks`, as in blocks = { timbre = "X" }.'
        )
    blocks: dict[str, Block | Frames] = {}
    for key, values in arrays.items():
        values = np.where(np.isfinite(values), values, np.nan).reshape(len(values), -1)
        holes = np.flatnonzero(np.isnan(values).any(axis=1)).tolist()
        blocks[key] = Block(values, gaps={row: f"{path}, row {row + 1}: a value is not a number" for row in holes})
    if id_values is None:
        return Items(_row_ids(source, len(values)), blocks)
    return Items(_fitting(_distinct_ids(as_table(path, id_values.ravel()), 0), source, len(values)), blocks)


def _named(name: str | None, source: Source, blocks: dict) -> dict:
    """The chosen variables of a file, or blocks of a folder. One alone takes the name that the spec gives it."""
    keys = list(blocks)
    chosen = {keys[place]: blocks[keys[place]] for place in _chosen(source, keys)}
    return {name: chosen.popitem()[1]} if name and len(chosen) == 1 else chosen


def _patterns(source: Source) -> list[str]:
    patterns = source.get("columns", [])
    return [patterns] if isinstance(patterns, str) else patterns


def _chosen(source: Source, names: Sequence[str]) -> list[int]:
    if "columns" not in source:
        return list(range(len(names)))
    require_matches(_patterns(source), names, str(source["file"]))
    return matching(_patterns(source), names)


def require_matches(patterns: Sequence[str], names: Sequence[str], where: str) -> None:
    for pattern in patterns:
        if not matching([pattern], names):
            listed = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
            raise SimbenchError(f'{where}: no column fits "{pattern}".{suggest(pattern, names)} There are: {listed}.')


def _row_ids(source: Source, rows: int) -> Ids:
    if "ids" not in source:
        first = source.get("first_id", 0)
        return Ids([str(first + row) for row in range(rows)], source["file"].name, numbered=True)
    return _fitting(_distinct_ids(_lines(source["ids"]), 0), source, rows)


def _lines(path: Path) -> Table:
    lines = np.char.strip(np.array(read_text(path).splitlines(), dtype=str))
    return replace(as_table(path, lines), unit="line").take(lines != "")


def _fitting(ids: Ids, source: Source, rows: int) -> Ids:
    if len(ids) != rows:
        raise SimbenchError(f"{source['file']} has {rows} rows, but {ids.origin} gives {len(ids)} ids.")
    return ids


def _distinct_ids(table: Table, column: int) -> Ids:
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
    return Ids(texts.categories.tolist(), table.path.name)
