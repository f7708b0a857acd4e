"""NumPy and MATLAB files."""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from simbench import SimbenchError, require_memory, suggest
from simbench.tables import Stored, Table, open_zip
from simbench_plugins.datasets.tables.words import ITEM_NAMES, PEOPLE, words


def read_arrays(file: Stored) -> dict[str, np.ndarray]:
    """A file's variables by name; a struct's fields are `struct.field`. Nothing is unpickled, so no code can run."""
    data = file.read()
    try:
        if file.suffix == ".mat":
            return dict(_matlab(file.path, data))
        if data.startswith(b"PK"):
            open_zip(file.path, data)
        stored = np.load(io.BytesIO(data), allow_pickle=False)
        return {"features": stored} if isinstance(stored, np.ndarray) else dict(stored)
    except SimbenchError:
        raise
    except Exception as error:  # a damaged file raises whatever its parser meets first
        raise SimbenchError(
            f"{file.path}: cannot read it as arrays of numbers or text. It is damaged, holds Python objects "
            "(save text with dtype=str), or is a MATLAB 7.3 file (save it with -v7)."
        ) from error


def _matlab(path: Path, data: bytes) -> Iterator[tuple[str, np.ndarray]]:
    from scipy.io import loadmat, whosmat

    cells = sum(math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(data)))
    require_memory(8.0 * cells, str(path), "Save only the variables that are needed.")
    for name, value in loadmat(io.BytesIO(data), squeeze_me=True).items():
        if not name.startswith("__"):
            yield from _fields(name, value)


def _fields(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    """A variable as plain arrays. The entries of a cell or struct array are stacked, where they have one shape."""
    values = value.toarray() if hasattr(value, "toarray") else np.asarray(value)
    if values.dtype.names:
        for field in values.dtype.names:
            yield from _fields(f"{name}.{field}", values[field])
    elif values.dtype != object:
        yield name, values
    elif values.ndim == 0:
        yield from _fields(name, values.item())
    else:
        entries = [dict(_fields(name, entry)) for entry in values.ravel()]
        for key in entries[0] if entries else ():
            if len({np.shape(entry.get(key, ())) for entry in entries}) == 1:
                stacked = np.stack([entry[key] for entry in entries])
                yield key, stacked.reshape(values.shape + stacked.shape[1:])


def is_numeric(values: np.ndarray) -> bool:
    return values.dtype.kind in "biuf" and values.ndim > 0 and values.size > 0


def picked(path: Path, arrays: dict[str, np.ndarray], name: str) -> dict[str, np.ndarray]:
    """The variable that `sheet` names, or the fields of that struct."""
    found = {key: values for key, values in arrays.items() if name in (key, *key.split("."))}
    if not found:
        raise SimbenchError(
            f'{path}: no variable is named "{name}".{suggest(name, arrays)} It has: {", ".join(arrays)}.'
        )
    return found


def as_table(path: Path, values: np.ndarray) -> Table:
    """An array of one or two dimensions as a table. Only a record array has a header."""
    if values.ndim not in (1, 2) or not values.size:
        raise SimbenchError(f"{path}: expected rows and columns, but the array's shape is {values.shape}.")
    names = values.dtype.names
    columns = [values[name].ravel() for name in names] if names else values.reshape(len(values), -1).T
    return Table(path, list(map(_cells, columns)), np.arange(len(columns[0])) + 1, names, decimal=".", unit="row")


def _cells(values: np.ndarray) -> pa.Array:
    if values.dtype.kind in "fbiu":
        return pa.array(values.astype(float if values.dtype.kind == "f" else np.int64), from_pandas=True)
    return pa.array(np.char.strip(values.astype(str)))


def _with_names(path: Path, arrays: dict[str, np.ndarray], stored: dict[str, np.ndarray]) -> Table | None:
    """Classes with a column for each item, under its name."""
    classes = [np.atleast_2d(values) for values in arrays.values() if is_numeric(values)]
    lists = {key: one for key, one in stored.items() if one.dtype.kind in "US" and one.ndim == 1}
    lists = {key: one for key, one in lists.items() if {*words(key)} & ITEM_NAMES and not {*words(key)} & PEOPLE}
    names = [one for one in lists.values() if len(classes) == 1 and len(one) in classes[0].shape]
    if not names:
        return None
    if len(names) > 1 or classes[0].shape[0] == classes[0].shape[1]:
        raise SimbenchError(f"{path}: it is open which rows or columns {', '.join(lists)} name. Save it as a table.")
    values = classes[0] if classes[0].shape[1] == len(names[0]) else classes[0].T
    table = replace(as_table(path, values), header=np.char.strip(names[0].astype(str)).tolist())
    return table.with_columns([("participant", pa.array(np.arange(len(values)) + 1))])


def array_table(file: Stored, variable: str | None, *, by_item: bool = False) -> Table:
    """The array of judgements in a file; or its vectors of one length, as named columns.

    by_item: an array may have a row or a column for each item, which a vector of texts beside it names.
    """
    stored = read_arrays(file)
    arrays = stored if variable is None else picked(file.path, stored, variable)
    if by_item and (named := _with_names(file.path, arrays, stored)) is not None:
        return named
    if len(arrays) == 1:
        return as_table(file.path, *arrays.values())
    if len({values.shape for values in arrays.values()}) != 1 or next(iter(arrays.values())).ndim != 1:
        raise SimbenchError(f"{file.path}: name the judgements' variable with `sheet`. It has: {', '.join(arrays)}.")
    names = [name.rpartition(".")[2] for name in arrays]
    return as_table(file.path, np.rec.fromarrays(list(arrays.values()), names=names))
