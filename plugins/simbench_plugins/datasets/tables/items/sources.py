"""One file, folder or data frame of items: its ids, feature blocks, labels and stimuli."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import simbench
from simbench import Block, Frames, SimbenchError, Stimuli, suggest
from simbench.tables import ARRAYS, Stored, Table, from_frame, one_file
from simbench_plugins.datasets.tables.arrays import as_table, is_numeric, read_arrays
from simbench_plugins.datasets.tables.ids import Ids
from simbench_plugins.datasets.tables.items.features import (
    LEAST_COUNTED,
    Use,
    as_block,
    is_counter,
    is_naming,
    matching,
    suggested_use,
    with_vectors,
)
from simbench_plugins.datasets.tables.items.identity import (
    ID_NAME,
    distinct_ids,
    fitting,
    has_header,
    row_ids,
    table_ids,
)
from simbench_plugins.datasets.tables.options import ItemOptions, Source, is_frame

DEFAULT_BLOCK = "features"
USES = {
    "categories": "used as features, as categories",
    "tags": "used as features, as tags",
    "labels": "used as labels, not features",
    "unused": "in no block",
}


@dataclass(frozen=True)
class Items:
    """readings: how each column of a table was read. `written`: the options that say so in a spec."""

    ids: Ids
    blocks: dict[str, Block | Frames]
    labels: dict[str, list[str]] = field(default_factory=dict)
    readings: dict[str, Use] = field(default_factory=dict)
    stimuli: Stimuli | None = None
    written: dict[str, str | list[str]] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, float]:
        """What became of each column that is not plain numbers, so that none becomes or misses a feature unseen."""
        counts: dict[str, float] = {}
        for reading, use in USES.items():
            if names := [name for name, read in self.readings.items() if read == reading]:
                listed = ", ".join(names[:10]) + ", ..." * (len(names) > 10)
                counts[f"item columns {use} ({listed})"] = len(names)
        return counts


def read_source(
    name: str | None, source: Source, options: ItemOptions, read: Callable[[Stored, str | None], Table], *, encode: bool
) -> Items:
    """Read the block `name`; or, without a name, as many blocks as the file suggests.

    encode: a folder gives its default encoder's blocks, in place of stimuli.
    """
    path = source["file"]
    if is_frame(path):
        return _from_table(name, source, options, from_frame(path, "the data frame of items"))
    assert isinstance(path, Path)
    if path.is_dir():
        names, stimuli = Stimuli.from_folder(path)
        ids = Ids(names, path.name, files=True)
        return Items(ids, _named(name, source, simbench.encode(stimuli))) if encode else Items(ids, {}, stimuli=stimuli)
    file = one_file(path)
    if file.suffix in ARRAYS:
        return _from_arrays(name, source, file)
    return _from_table(name, source, options, read(file, source.get("sheet")))


def _from_table(name: str | None, source: Source, options: ItemOptions, table: Table) -> Items:
    if table.header is None and (source["header"] if "header" in source else has_header(table, source)):
        table = table.headed()
    if not len(table):
        raise SimbenchError(f"{table.path}: there are no items below the header.")
    table = with_vectors(table) if len(table.columns) < 100 else table
    ids, columns = table_ids(table, source)
    names = [table.names[column] for column in columns]
    if len(set(names)) < len(names):
        table.index(max(names, key=names.count))
    said: dict[int, Use] = {}
    said |= dict.fromkeys(matching([options.text] if options.text else (), names), "labels")
    said |= dict.fromkeys(matching(options.categorical or (), names), "categories")
    said |= dict.fromkeys(matching(options.tags or (), names), "tags")
    said |= dict.fromkeys(matching(options.labels or (), names), "labels")
    wanted = {Table.key(pattern) for pattern in _patterns(source)}
    chosen = _chosen(source, names)
    uses = {at: said.get(at) or suggested_use(table, columns[at], wanted=names[at] in wanted) for at in chosen}
    # A column that counts the rows is no measurement, unless the table has no other.
    numbers = [at for at, use in uses.items() if use == "numbers"]
    if len(table) >= LEAST_COUNTED:
        counters = [at for at in numbers if names[at] not in wanted and is_counter(table, columns[at])]
        uses |= dict.fromkeys(counters if len(counters) < len(numbers) else (), "labels")
    readings: dict[str, Use] = {
        key: uses.get(at) or ("labels" if said.get(at) == "labels" or is_naming(table, columns[at]) else "unused")
        for at, key in enumerate(names)
    }
    parts: dict[str, dict[int, Use]] = {}
    for at, use in uses.items():
        if use != "labels":
            parts.setdefault(name or (DEFAULT_BLOCK if use == "numbers" else names[at]), {})[columns[at]] = use
    blocks = {block: as_block(table, part, block) for block, part in parts.items()}
    labels = {key: list(table.text(key)) for key, reading in readings.items() if reading == "labels"}
    written: dict[str, str | list[str]] = {}
    if table.header and ids.column and not ids.numbered and not ids.column.startswith("column_"):
        written["id"] = ids.column
    for option, use in (("labels", "labels"), ("categorical", "categories"), ("tags", "tags")):
        if listed := [key for key, reading in readings.items() if reading == use]:
            written[option] = listed
    return Items(ids, dict(blocks), labels, readings, written=written)


def _from_arrays(name: str | None, source: Source, file: Stored) -> Items:
    path, given = file.path, source.get("id")
    arrays = read_arrays(file)
    keys = [
        key for key in arrays if (ID_NAME.fullmatch(key.lower().rpartition(".")[2]) if given is None else key == given)
    ]
    if isinstance(given, str) and not keys and file.suffix != ".npy":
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
        return Items(row_ids(source, len(values), path), blocks)
    return Items(fitting(distinct_ids(as_table(path, id_values.ravel()), 0), path, len(values)), blocks)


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
    require_matches(_patterns(source), names, "the data frame" if is_frame(source["file"]) else str(source["file"]))
    return matching(_patterns(source), names)


def require_matches(patterns: Sequence[str], names: Sequence[str], where: str) -> None:
    for pattern in patterns:
        if not matching([pattern], names):
            listed = ", ".join(names[:20]) + ", ..." * (len(names) > 20)
            raise SimbenchError(f'{where}: no column fits "{pattern}".{suggest(pattern, names)} There are: {listed}.')
