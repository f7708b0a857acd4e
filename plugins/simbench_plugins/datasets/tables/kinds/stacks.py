"""Matrices as programs store them: stacked, condensed to one triangle, or in a struct, with names beside them."""

import math
import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from simbench import Array, SimbenchError
from simbench.tables import Stored, Table, shown
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.arrays import as_table, is_numeric, picked, read_arrays
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.kinds.square import Square, read_square
from simbench_plugins.datasets.tables.words import ITEM_NAMES, PEOPLE

VALUES = re.compile(r"rd?sm|rdm|sim|dist|matri", re.IGNORECASE)


def from_arrays(file: Stored, variable: str | None, ids: Ids | None) -> list[Square]:
    path, arrays = file.path, read_arrays(file)
    texts = {key: values for key, values in arrays.items() if _are_names(key, values)}
    sizes = {values.shape[-1] for key, values in texts.items() if not PEOPLE & {*words.words(key)}}
    offered = arrays if variable is None else picked(path, arrays, variable)
    numeric = {key: values.astype(float) for key, values in offered.items() if is_numeric(values) and key not in texts}
    stacks = {key: as_stack(path, values, sizes | {len(ids)} if ids else None) for key, values in numeric.items()}
    fitting = [key for key, stack in stacks.items() if stack is not None]
    fitting = [key for key in fitting if VALUES.search(key.rpartition(".")[2])] or fitting
    if not fitting and len(numeric) == 1 and next(iter(numeric.values())).ndim == 2:
        return [read_square(as_table(path, *numeric.values()), ids)]
    # Variables such as rdm_ana and stimuli_ana are one person's.
    own = {key: [name for name in texts if _owner(name) == _owner(key) != ""] for key in fitting}
    if fitting and all(len(names) == 1 for names in own.values()) and len({*map(_owner, fitting)}) == len(fitting):
        each = {key: stack[0] for key in fitting if len(stack := stacks[key]) == 1}  # type: ignore[arg-type, index]
        if len(each) == len(fitting) and all(texts[own[key][0]].shape == each[key].shape[:1] for key in each):
            orders = [_texts(texts[own[key][0]]) for key in each]
            return _squares(path, list(each.values()), orders, [*map(_owner, each)] if len(each) > 1 else None)
    if len(fitting) != 1:
        shapes = ", ".join(f"{key} {values.shape}" for key, values in numeric.items()) or "no numbers"
        size = f" for the {len(ids)} items of {ids.origin}" if ids else ""
        advice = "Name the one to read with `sheet`" if fitting else f"None is a matrix{size}, nor a stack or triangle"
        raise SimbenchError(f"{path}: it has {shapes}. {advice}.")
    stack = stacks[fitting[0]]
    assert stack is not None
    size = stack.shape[1]
    for key, values in numeric.items():
        if variable is None and values.shape == (size,) and (np.diff(np.sort(values)) == 1).all() and key != fitting[0]:
            raise SimbenchError(
                f"{path}: {key} may give the items' order. If it holds their ids, name it `ids`. "
                f'To pass it over, set sheet = "{fitting[0]}".'
            )
    named = _item_names(path, texts, len(stack), size, ids)
    rows = [None] * len(stack) if named is None else [*map(_texts, np.broadcast_to(texts.pop(named), stack.shape[:2]))]
    people = [_texts(one) for one in texts.values() if one.shape == (len(stack),) and len(set(one)) == len(stack)]
    return _squares(path, stack, rows, people[0] if people else None)


def from_condensed(table: Table, ids: Ids | None) -> list[Square] | None:
    """A table with a row or a column for each person, of one value for each pair; None for any other table."""
    height, width = len(table), len(table.columns)
    if abs(height - width) < 2 or (height > 2 and width > 2 and ids is None and _is_lower_triangle(table)):
        return None
    top = table.take(slice(1)).grid(range(width))[1][0]
    is_numbered = table.row(0)[-3:] in ([str(width - back - at) for at in (3, 2, 1)] for back in (0, 1))
    if table.header is None and height > 1 and (2 * top.sum() > width or (is_numbered and width > 3)):
        table = table.headed(ragged=True)
    values, other = table.grid(range(width))
    sizes = {len(ids)} if ids else None
    for named in (0, 1) if width > 1 else (0,):
        is_label = named and (other[:, 0].all() or _size(width - 1, sizes))
        if other[:, named:].any() or (named and not is_label) or (named and not _size(width - 1, sizes)):
            continue
        if (stack := as_stack(table.path, values[:, named:], sizes)) is not None:
            across = list(table.header or ()) if len(stack) == width else None
            return _squares(table.path, stack, [None] * len(stack), list(table.text(0)) if named else across)
    return None


def as_stack(path: Path, values: Array, sizes: Collection[int] | None) -> Array | None:
    """People × items × items, from any usual shape. `sizes` are the numbers of items that it may have."""
    values = values.squeeze()
    if values.ndim == 3:
        ways = [way for way in (values, np.moveaxis(values, 2, 0)) if way.shape[1] == way.shape[2]]
        ways = [way for way in ways if sizes is None or way.shape[1] in sizes]
        if len(ways) == 2:
            ways = [way for way in ways if _are_matrices(way)]
            if len(ways) != 1:
                raise SimbenchError(f"{path}: the people could be on its first or last axis. Save a file for each.")
        return ways[0] if ways else None
    if values.ndim not in (1, 2):
        return None
    rows = np.atleast_2d(values)
    if rows.shape[0] == rows.shape[1] and (sizes is None or len(rows) in sizes):
        return rows[None]
    ways = [way for way in (rows, rows.T) if _size(way.shape[1], sizes)]
    if len(ways) == 2 and sizes is None:  # there are more pairs than people
        ways.sort(key=len)
    if ways:
        size = _size(ways[0].shape[1], sizes)
        stack, (first, second) = np.full((len(ways[0]), size, size), np.nan), np.triu_indices(size, 1)
        stack[:, first, second] = ways[0]
        return stack
    for size in sizes or ():  # whole matrices, below each other or each in one row
        if rows.size % size**2 == 0 and rows.shape[1] in (size, size**2):
            stack = rows.reshape(-1, size, size)
            return stack if _are_matrices(stack) else None
    return None


def _owner(key: str) -> str:
    """What a variable's name says beside its content."""
    return key.rpartition(".")[0] or key.partition("_")[2]


def _size(pairs: int, sizes: Collection[int] | None) -> int:
    """The number of items that have so many pairs, or 0."""
    size = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return size if size * (size - 1) == 2 * pairs and (size > 3 if sizes is None else size in sizes) else 0


def _are_matrices(stack: Array) -> bool:
    """Whether each is symmetric, or has one value all along its diagonal."""
    diagonals = np.nan_to_num(np.diagonal(stack, axis1=1, axis2=2))
    return bool((diagonals == diagonals[:, :1]).all() or np.allclose(stack, stack.transpose(0, 2, 1), equal_nan=True))


def _is_lower_triangle(table: Table) -> bool:
    return not table.cell(0, len(table.columns) - 1)


def _are_names(key: str, values: np.ndarray) -> bool:
    named = {*words.words(key.rpartition(".")[2])} & (ITEM_NAMES | PEOPLE)
    return values.ndim in (1, 2) and (values.dtype.kind in "US" or (values.ndim == 1 and bool(named)))


def _item_names(path: Path, texts: dict[str, np.ndarray], people: int, size: int, ids: Ids | None) -> str | None:
    """The variable that names the matrices' rows."""
    keys = [key for key, values in texts.items() if values.shape in ((size,), (people, size))]
    keys = [key for key in keys if not PEOPLE & {*words.words(key.rpartition(".")[2])}]
    keys = [key for key in keys if len(set(np.atleast_2d(texts[key])[0])) == size]
    if ids is not None:
        known = {key: int((ids.find(_texts(texts[key].ravel()[:size])) != UNKNOWN).sum()) for key in keys}
        keys = sorted(keys, key=lambda key: -known[key])
        # As many people as items: unknown names in a struct are the people's.
        keys = [key for key in keys if known[key] or people != size or ITEM_NAMES & {*words.words(key)}]
        keys = [key for key in keys if known[key] == known[keys[0]]]
    orders = {tuple(_texts(texts[key].ravel()[:size])) for key in keys}
    if len(orders) > len({frozenset(order) for order in orders}):
        raise SimbenchError(f"{path}: {' and '.join(keys)} list the items in different orders. Keep the matrix's own.")
    return keys[0] if keys else None


def _texts(values: np.ndarray) -> list[str]:
    return [shown(value.decode(errors="replace") if isinstance(value, bytes) else value) for value in values.tolist()]


def _squares(path: Path, stack: Array | list[Array], orders: list, people: list[str] | None) -> list[Square]:
    if not people or len(set(people)) != len(stack):
        people = [str(place) for place in range(1, len(stack) + 1)] if len(stack) > 1 else [""]
    return [
        Square(values, names, lambda row, at=person: f"{path}{f', participant {at}' if at else ''}", person)  # type: ignore[misc]
        for values, names, person in zip(stack, orders, people, strict=True)
    ]
