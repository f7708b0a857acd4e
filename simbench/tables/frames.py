"""Tables whose cells have types already: data frames, Parquet files and columns of Python values."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from simbench.base.limits import require_memory
from simbench.tables import numerals
from simbench.tables.cells import LIST_SEPARATOR, shown
from simbench.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Named = tuple[str, "pa.Array"]


def from_frame(frame: pd.DataFrame, name: str = "the data frame") -> Table:
    """A data frame as the table that its CSV file would be. Its index leads, unless that only numbers the rows."""
    import pandas as pd

    index, columns = frame.index, []
    if any(index.names) or not index.equals(pd.RangeIndex(len(frame))):
        columns = [(str(level or ""), index.get_level_values(place)) for place, level in enumerate(index.names)]
    columns += [
        ("_".join(map(str, key)) if isinstance(key, tuple) else str(key), cells) for key, cells in frame.items()
    ]
    named = [part for key, cells in columns for part in plain_columns(key, _series(cells))]
    table = typed_table(Path(name), named, len(frame))
    unnamed = len(named) == frame.shape[1] and frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    return table.headless() if unnamed else table


def read_parquet(path: Path, source: pa.NativeFile) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    file = parquet.ParquetFile(source)
    groups = [file.metadata.row_group(group) for group in range(file.metadata.num_row_groups)]
    cells = sum(group.column(column).num_values for group in groups for column in range(group.num_columns))
    require_memory(8.0 * cells + sum(group.total_byte_size for group in groups), str(path), "Save a part of it.")
    stored = file.read()
    columns: dict[str, pa.Array] = {}
    # pandas stores its index last, or a range as its bounds alone, and writes it first to CSV.
    for index in (stored.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, str):
            columns[index] = stored[index].combine_chunks()
        elif len(numbers := range(index["start"], index["stop"], index["step"])) == len(stored) and (
            index["name"] or numbers != range(len(stored))
        ):
            columns[index["name"] or ""] = pa.array(np.array(numbers))
    columns |= {name: stored[name].combine_chunks() for name in stored.column_names}
    named = [("" if name.startswith("__index_level_") else name, cells) for name, cells in columns.items()]
    return typed_table(path, [part for name, cells in named for part in plain_columns(name, cells)], len(stored))


def typed_table(path: Path, columns: Sequence[Named], rows: int, unit: str = "row") -> Table:
    names = [name for name, _ in columns]
    return Table(path, [cells for _, cells in columns], np.arange(rows) + 1, names, decimal=".", unit=unit)


def as_array(values: Sequence[Any]) -> pa.Array:
    """Python values in the one type that they share, or else as text."""
    import pyarrow as pa

    try:
        if len({type(value) for value in values} & {bool, str, list, float}) < 2:
            return pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError, ValueError:
        pass
    return pa.array(map(shown, values), pa.string())


def plain_columns(name: str, cells: pa.Array) -> Iterator[Named]:
    """A column as columns of numbers or text: a struct gives one for each field, and a vector one for each place."""
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = cells.type
    if pa.types.is_dictionary(kind):
        yield from plain_columns(name, cells.dictionary_decode())
    elif pa.types.is_struct(kind):
        for field, inner in zip(kind, cells.flatten(), strict=True):
            yield from plain_columns(f"{name}.{field.name}", inner)
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind):
        yield name, cells.cast("float32") if kind == "float16" else cells
    elif pa.types.is_nested(kind):
        lengths = pc.list_value_length(cells).drop_null().unique().to_pylist() if _holds_floats(kind) else []
        if len(lengths) == 1:
            for place in range(lengths[0]):
                yield from plain_columns(f"{name}_{place}", pc.list_element(cells, place))
        else:
            yield name, pa.array(map(_joined, cells.to_pylist()), pa.string())
    elif not (pa.types.is_binary(kind) or pa.types.is_large_binary(kind)) or _is_text(cells):
        yield name, pc.utf8_trim_whitespace(numerals.as_text(cells))


def _holds_floats(kind: pa.DataType) -> bool:
    import pyarrow as pa

    return hasattr(kind, "value_type") and pa.types.is_floating(kind.value_type)


def _is_text(cells: pa.Array) -> bool:
    """Bytes may be names, or whole pictures, which no cell can hold."""
    try:
        cells.cast("string")
    except ValueError:
        return False
    return True


def _joined(entries: Iterable[Any] | None) -> str:
    texts = [shown(entry) for entry in entries or ()]
    return shown(entries) if any(map(LIST_SEPARATOR.search, texts)) else "; ".join(texts)


def _series(cells: pd.Series | pd.Index) -> pa.Array:
    import pyarrow as pa

    if cells.dtype != object:
        try:
            array = pa.array(cells, from_pandas=True)
            return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
        except pa.ArrowException, TypeError:
            pass
    return as_array([None if absent else value for value, absent in zip(cells, cells.isna(), strict=True)])
