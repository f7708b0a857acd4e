"""A matrix of similarities as people lay one out: full or one triangle, with or without ids along its edges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simbench import Array, Indices, SimbenchError
from simbench.tables import Table
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids

OTHER_FORMS = 'Give each person\'s matrix a file of its own. For a row per pair, set kind = "ratings".'


@dataclass(frozen=True)
class Square:
    """One person's matrix. Without `names`, its rows are the items in their order. `where` gives a row's place."""

    values: Array
    names: list[str] | None
    where: Callable[[int], str]
    person: str = ""


def read_square(table: Table, ids: Ids | None) -> Square:
    top, side, body = _edges(table, ids)
    columns = range(side is not None, len(table.columns))
    if not (len(body) and columns):
        raise SimbenchError(f"{table.path}: the matrix holds no values.")
    values, other = body.grid(columns)
    if top is None and side is None:
        names, (rows, across) = None, _unlabelled(values, table, ids)
    else:
        names, (rows, across) = _labelled(top, side, values, table)
    other = other & (rows != across)
    body.refuse(other.any(axis=1), lambda row: body.describe(row, columns[other[row].argmax()]))
    size = len(names) if names else int(max(rows.max(), across.max())) + 1
    square = np.full((size, size), np.nan)
    if len(across) == 1:
        square[rows, across] = values
    else:
        held = ~np.isnan(values)
        square[np.broadcast_to(rows, values.shape)[held], across[held]] = values[held]
    return Square(square, names, lambda item: body.where(int(np.abs(rows[:, 0] - item).argmin())))


def _edges(table: Table, ids: Ids | None) -> tuple[list[str] | None, list[str] | None, Table]:
    """The ids along the top and down the side, and the rows below the top."""
    height, width = len(table), len(table.columns)
    row, column = list(table.header or table.row(0)), list(table.text(0))
    values, other = table.take(slice(2)).grid(range(width))
    known = ids or Ids.of_cells(set(row) & set(column[1:] if table.header is None else column) or row)

    def are_ids(texts: list[str]) -> bool:
        return len(set(texts)) == len(texts) > 1 and bool((known.find(texts) != UNKNOWN).all())

    has_top = table.header is not None or bool(2 * other[0, 1:].sum() > width - 1)
    has_side = bool(2 * table.parse(0)[1][1:].sum() > height - 1)
    if table.header is not None:
        has_top, has_side = 2 * sum(map(known.knows, row[1:])) >= width - 1, has_side or width == height + 1
    elif not (has_top or has_side):  # ids that are numbers
        is_full = np.isfinite(values[1:, min(1, width - 1)]).any()
        is_mirrored = ids is None and row[1:] == column[1:] and all(map(str.isdigit, row[1:]))
        cornered = np.isnan(values[0, 0]) and (is_full or is_mirrored or (ids is not None and height != len(ids)))
        both = width > 2 and (cornered or (ids is not None and height == len(ids) + 1))
        both = both and all(2 * (known.find(set(edge[1:])) != UNKNOWN).sum() >= width for edge in (row, column))
        has_top = both or (height == width + 1 and are_ids(row))
        has_side = both or (width == height + 1 and (are_ids(column) or ids is None))
    body = table.take(slice(1, None)) if has_top and table.header is None else table
    top = row[int(has_side) :] if has_top else None
    side = list(body.text(0)) if has_side else None
    # pandas numbers the edge that has no names.
    if top and side and not are_ids(side) and side == [*map(str, range(len(top)))]:
        side = top
    return top, side, body


def _labelled(
    top: list[str] | None, side: list[str] | None, values: Array, table: Table
) -> tuple[list[str], tuple[Indices, Indices]]:
    """The ids, and each cell's row and column among them. With ids along one edge, the other has the same order."""
    shape = values.shape
    if _pushed_left(values) and len(values) > 2:
        raise SimbenchError(
            f"{table.path}: the rows get shorter. Pad them in front, so that each value is in its column."
        )
    rows, columns = side or top or [], top or (side or [])[: shape[1]]
    if (len(rows), len(columns)) != shape:
        raise SimbenchError(f"{table.path}: the matrix has {len(rows)} ids, but {shape[0]} × {shape[1]} values.")
    for edge in (rows, columns):
        if len(set(edge)) < len(edge):
            raise SimbenchError(f'{table.path}: the matrix names "{max(edge, key=edge.count)}" twice. {OTHER_FORMS}')
    # A triangle without its diagonal lacks the first item on one edge. In the other edge's order it stays a triangle.
    first, second = (Ids(rows, ""), columns) if columns[0] in rows else (Ids(columns, ""), rows)
    names = Ids(first.names + [name for name in second if not first.knows(name)], "")
    return names.names, (names.find(rows)[:, None], names.find(columns)[None, :])


def _pushed_left(values: Array) -> bool:
    """Whether this is an upper triangle whose rows all start in the first column."""
    size = len(values)
    return values.shape == (size, size) and size > 1 and bool(np.isnan(values[:, ::-1][np.tri(size, k=-1) > 0]).all())


def _unlabelled(values: Array, table: Table, ids: Ids | None) -> tuple[Indices, Indices]:
    """Each cell's row and column in the full matrix. A triangle may lack the diagonal, or be pushed to the left."""
    size, empty = len(values), np.isnan(values)
    rows, columns = np.arange(size)[:, None], np.arange(values.shape[1])[None, :]
    # Without a table of items, a triangle whose diagonal varies lacks the true one.
    is_short = empty.any() and len(set(np.diag(values[:, ::-1] if _pushed_left(values) else values))) > 1
    is_short = is_short and (not _pushed_left(values) or len(set(values[:, 0])) > 1)
    count = len(ids) if ids else size + int(is_short and not np.isnan(np.diag(values)).all())
    short = count - size
    if size == values.shape[1] and short in (0, 1):
        if _pushed_left(values):
            return rows, np.minimum(rows + columns + short, count - 1)
        # A constant diagonal is the true one, and then an item is missing.
        if not short or len(set(np.diag(values))) > 1:
            if not short or empty[rows > columns].all():
                return rows, columns + short
            if empty[rows < columns].all():
                return rows + short, columns
    against = f"{ids.origin} has {len(ids)} items" if ids else "it must be square"
    raise SimbenchError(
        f"{table.path}: the matrix is {size} × {values.shape[1]}, but {against}. "
        "It needs a row and a column for each item, in their order, or else ids along its top and side."
    )
