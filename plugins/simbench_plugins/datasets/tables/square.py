"""A matrix of similarities as people lay one out: full or one triangle, with or without ids along its edges."""

import numpy as np

from simbench import Array, Constraints, Indices, SimbenchError
from simbench.judgements import Table, matrix
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.options import JudgementOptions


def read_matrix(table: Table, options: JudgementOptions, ids: Ids) -> Constraints:
    assert options.higher is not None
    top, side, body = _edges(table, ids)
    columns = range(side is not None, len(table.columns))
    if not (len(body) and columns):
        raise SimbenchError(f"{table.path}: the matrix holds no values.")
    values, other = (np.column_stack(part) for part in zip(*map(body.parse, columns), strict=True))
    if top is None and side is None:
        names, places = ids.names, _unlabelled(values, table, ids)
    else:
        names, places = _labelled(top, side, values, table)
    rows, across = np.broadcast_arrays(*places)
    other &= rows != across
    body.refuse(other.sum(axis=1) > 0, lambda row: body.describe(row, columns[other[row].argmax()]))
    square, held = np.full((len(names), len(names)), np.nan), ~np.isnan(values)
    square[rows[held], across[held]] = values[held]
    items = ids.find(names)
    known = items != UNKNOWN
    if not known.all() and (options.missing != "drop" or not known.any()):
        more = f" {(~known).sum() - 1} more of its ids are unknown." * int((~known).sum() > 1)
        name = names[known.argmin()]
        where = body.where(side.index(name)) if side and name in side else table.where(0)
        raise SimbenchError(f"{where}: {ids.complaint(name)}{more}")
    if len(np.unique(items[known])) < known.sum():
        raise SimbenchError(f'{table.path}: the matrix names "{ids.names[np.bincount(items[known]).argmax()]}" twice.')
    square, items = square[np.ix_(known, known)], items[known]
    made = matrix(square, higher=options.higher, sample=options.sample, seed=options.seed)
    if (unrated := made.counts.get("pairs without a value")) and options.missing != "drop":
        holes = np.isnan(square) & (np.nan_to_num(square.T) == 0) & ~np.eye(len(square), dtype=bool)
        first, second = np.argwhere(holes if holes.any() else np.isnan(square))[0]
        raise SimbenchError(
            f'{body.where(np.abs(rows[:, 0] - first).argmin())}: there is no value for "{names[first]}" and '
            f'"{names[second]}"; {unrated} pairs in all have none. To leave them out, set missing = "drop".'
        )
    dropped = {} if known.all() else {"unknown items dropped from the matrix": int((~known).sum())}
    return made.replace(triplets=items[made.triplets], counts=made.counts | dropped)


def _edges(table: Table, ids: Ids) -> tuple[list[str] | None, list[str] | None, Table]:
    """The ids along the top and down the side, and the rows below the top."""
    height, width = len(table), len(table.columns)
    row, column = list(table.header or table.row(0)), list(table.text(0))
    parsed = [table.take(slice(2)).parse(place) for place in range(width)]

    def are_ids(texts: list[str]) -> bool:
        return len(set(texts)) == len(texts) > 1 and bool((ids.find(texts) != UNKNOWN).all())

    has_top = table.header is not None or 2 * sum(other[0] for _, other in parsed[1:]) > width - 1
    has_side = 2 * table.parse(0)[1][1:].sum() > height - 1
    if table.header is not None:
        has_top, has_side = are_ids(row[1:]), has_side or width == height + 1
    elif not (has_top or has_side):  # ids that are numbers
        cornered = np.isnan(parsed[0][0][0]) and (
            height != len(ids) or np.isfinite(parsed[min(1, width - 1)][0][1:]).any()
        )
        both = width > 2 and (cornered or height == len(ids) + 1)
        both = both and all(2 * (ids.find(set(edge[1:])) != UNKNOWN).sum() >= width for edge in (row, column))
        has_top = both or (height == width + 1 and are_ids(row))
        has_side = both or (width == height + 1 and are_ids(column))
    body = table.take(slice(1, None)) if has_top and table.header is None else table
    return row[int(has_side) :] if has_top else None, list(body.text(0)) if has_side else None, body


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
            raise SimbenchError(f'{table.path}: the matrix names "{max(edge, key=edge.count)}" twice.')
    # A triangle without its diagonal lacks the first item on one edge. In the other edge's order it stays a triangle.
    first, second = (Ids(rows, ""), columns) if columns[0] in rows else (Ids(columns, ""), rows)
    names = Ids(first.names + [name for name in second if not first.knows(name)], "")
    return names.names, (names.find(rows)[:, None], names.find(columns)[None, :])


def _pushed_left(values: Array) -> bool:
    """Whether this is an upper triangle whose rows all start in the first column."""
    size = len(values)
    return values.shape == (size, size) and size > 1 and bool(np.isnan(values[:, ::-1][np.tri(size, k=-1) > 0]).all())


def _unlabelled(values: Array, table: Table, ids: Ids) -> tuple[Indices, Indices]:
    """Each cell's row and column in the full matrix. A triangle may lack the diagonal, or be pushed to the left."""
    size, empty = len(values), np.isnan(values)
    rows, columns = np.arange(size)[:, None], np.arange(values.shape[1])[None, :]
    short = len(ids) - size
    if size == values.shape[1] and short in (0, 1):
        if _pushed_left(values):
            return rows, np.minimum(rows + columns + short, len(ids) - 1)
        # A constant diagonal is the true one, and then an item is missing.
        if not short or len(set(np.diag(values))) > 1:
            if not short or empty[rows > columns].all():
                return rows, columns + short
            if empty[rows < columns].all():
                return rows + short, columns
    raise SimbenchError(
        f"{table.path}: the matrix is {size} × {values.shape[1]}, but {ids.origin} has {len(ids)} items. "
        "It needs a row and a column for each item, in their order, or else ids along its top and side."
    )
