"""NumPy and MATLAB files."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from simbench import SimbenchError
from simbench.judgements import Table

SUFFIXES = (".npy", ".npz", ".mat")


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """A file's variables by name. Nothing is unpickled, so reading a file cannot run code."""
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".mat":
                return _matlab(path)
            stored = np.load(file, allow_pickle=False)
            return {"features": stored} if isinstance(stored, np.ndarray) else dict(stored)
    except OSError as error:
        raise SimbenchError(f"{path}: cannot read it ({error.strerror or error}).") from error
    except Exception as error:  # a damaged file raises whatever its parser meets first
        raise SimbenchError(
            f"{path}: cannot read it as arrays of numbers or text. It is damaged, holds Python objects "
            "(save text with dtype=str), or is a MATLAB 7.3 file (save it with -v7)."
        ) from error


def _matlab(path: Path) -> dict[str, np.ndarray]:
    from scipy.io import loadmat
    from scipy.sparse import issparse

    variables = {name: value for name, value in loadmat(path, squeeze_me=True).items() if not name.startswith("__")}
    return {name: value.toarray() if issparse(value) else np.asarray(value) for name, value in variables.items()}


def is_numeric(values: np.ndarray) -> bool:
    return values.dtype.kind in "biuf" and values.ndim > 0 and values.size > 0


def as_table(path: Path, values: np.ndarray) -> Table:
    """An array of one or two dimensions as a table without a header."""
    if values.ndim not in (1, 2) or not values.size:
        raise SimbenchError(f"{path}: expected rows and columns, but the array's shape is {values.shape}.")
    if values.dtype.kind == "f":
        values = values.astype(float)
    elif values.dtype.kind in "biu":
        values = values.astype(np.int64)
    else:
        values = np.char.strip(values.astype(str))
    columns = [pa.array(cells, from_pandas=True) for cells in values.reshape(len(values), -1).T]
    return Table(path, columns, np.arange(len(values)) + 1, decimal=".", unit="row")


def only_array(path: Path) -> Table:
    """The one array in a file of judgements."""
    arrays = read_arrays(path)
    if len(arrays) != 1:
        raise SimbenchError(f"{path}: judgements must be the file's one variable, but it has: {', '.join(arrays)}.")
    return as_table(path, *arrays.values())
