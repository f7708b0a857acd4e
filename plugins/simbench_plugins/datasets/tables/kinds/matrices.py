"""Matrices of similarities: one, or one for each person."""

from dataclasses import replace

import numpy as np

from simbench import Constraints, Indices, Schema, SimbenchError, judgements, require_memory
from simbench.tables import ARRAYS, Table, from_frame
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.kinds.square import Square, read_square
from simbench_plugins.datasets.tables.kinds.stacks import from_arrays, from_condensed
from simbench_plugins.datasets.tables.options import JudgementOptions, is_frame
from simbench_plugins.datasets.tables.rows.loading import file_names, judgement_files, read_one
from simbench_plugins.datasets.tables.rows.shapes import items_in


class NamesPairs(Exception):
    """The table's header names pairs of items, so it is read as ratings."""


def read_matrices(options: JudgementOptions, given: Ids | None) -> tuple[Constraints, Ids, Schema]:
    assert options.higher is not None
    squares, files = _squares(options, given)
    ids = given or _own_ids(squares, options.first_id or 0)
    found = [_items(square, ids, options) for square in squares]
    items = np.array(list(dict.fromkeys(item for own in found for item in own.tolist() if item != UNKNOWN)))
    place = np.zeros(len(ids), dtype=int)
    place[items] = np.arange(len(items))
    require_memory(8.0 * len(squares) * len(items) ** 2, "the matrices", "Give them as ratings of pairs.")
    stack = np.full((len(squares), len(items), len(items)), np.nan)
    for values, square, own in zip(stack, squares, found, strict=True):
        known = own != UNKNOWN
        if options.missing != "drop":
            _require_complete(square, [ids.names[item] for item in own])
        if np.array_equal(own, items):
            values[:] = square.values
        else:  # a triangle of fillers is one only in its own order
            values[np.ix_(place[own[known]], place[own[known]])] = _mirrored(square.values[np.ix_(known, known)])
    people = [square.person for square in squares]
    groups = {"participant": np.array(people)} | files if len(squares) > 1 else None
    made = judgements.matrix(
        stack, higher=options.higher, items=items, groups=groups, sample=options.sample, seed=options.seed
    )
    if dropped := sum(int((own == UNKNOWN).sum()) for own in found):
        made.counts["unknown items dropped from the matrix"] = dropped
    if len(squares) > 1:
        made.counts["participants"] = len(squares)
    return made, ids, _schema(squares, [ids.names[item] for item in found[0]], options)


def _squares(options: JudgementOptions, ids: Ids | None) -> tuple[list[Square], dict[str, np.ndarray]]:
    """Every person's matrix, and the grouping `file` if there are several files."""
    if options.participant not in (None, "file"):
        raise SimbenchError('each matrix is one participant\'s, so `participant` can only be "file".')
    if is_frame(options.judgements):
        return _in_table(from_frame(options.judgements, "the data frame of judgements"), ids), {}
    files = judgement_files(options)
    each = [
        from_arrays(file, options.sheet, ids) if file.suffix in ARRAYS else _in_table(read_one(file, options), ids)
        for file in files
    ]
    if len(files) == 1:
        return each[0], {}
    named = [
        (name, square) for name, own in zip(file_names([f.path for f in files]), each, strict=True) for square in own
    ]
    squares = [replace(square, person=f"{name}/{square.person}".rstrip("/")) for name, square in named]
    return squares, {"file": np.array([name for name, _ in named])}


def _in_table(table: Table, ids: Ids | None) -> list[Square]:
    top = list(table.header or table.row(0))
    pairs = [text for text in top[:100] if not (ids and ids.knows(text)) and len(items_in(text, ids, 2)[0]) == 2]
    is_square = abs(len(table) - len(top)) < 2 or all(
        text.replace(".", "").replace(",", "").isdigit() for text in pairs
    )
    if len(pairs) > 2 and not is_square:
        raise NamesPairs
    return from_condensed(table, ids) or [read_square(table, ids)]


def _own_ids(squares: list[Square], first: int) -> Ids:
    if all(square.names for square in squares):
        return Ids.of_cells(name for square in squares for name in square.names or ())
    return Ids([str(first + row) for row in range(len(squares[0].values))], squares[0].where(0), numbered=True)


def _items(square: Square, ids: Ids, options: JudgementOptions) -> Indices:
    """Each row's item."""
    if square.names is None:
        if len(square.values) != len(ids):
            raise SimbenchError(f"{square.where(0)}: it has {len(square.values)} items, but {ids.origin} {len(ids)}.")
        return np.arange(len(ids))
    items = ids.find(square.names)
    known, doubt = items != UNKNOWN, ids.doubt(square.names)
    if not known.all() and (options.missing != "drop" or not known.any() or doubt):
        more = f" {(~known).sum() - 1} more of its ids are unknown." * int((~known).sum() > 1)
        row = int(known.argmin())
        raise SimbenchError(f"{square.where(row)}: {ids.complaint(square.names[row])}{more} {doubt}".strip())
    ids.require_certain(square.names, square.where(0))
    if len(np.unique(items[known])) < known.sum():
        raise SimbenchError(
            f'{square.where(0)}: the matrix names "{ids.names[np.bincount(items[known]).argmax()]}" twice.'
        )
    return items


def _mirrored(values: np.ndarray) -> np.ndarray:
    values = values.copy()
    judgements.mirror(values)
    return values


def _require_complete(square: Square, names: list[str]) -> None:
    if np.isnan(square.values).sum() == np.isnan(np.diag(square.values)).sum():
        return
    holes = np.triu(np.isnan(_mirrored(square.values)), 1)
    if holes.any():
        first, second = np.argwhere(holes)[0]
        raise SimbenchError(
            f'{square.where(first)}: there is no value for "{names[first]}" and "{names[second]}"; {holes.sum()} '
            'pairs in all have none. To leave them out, set missing = "drop".'
        )


def _schema(squares: list[Square], names: list[str], options: JudgementOptions) -> Schema:
    first = squares[0]
    order = "the items that the file names" if first.names else "the items in their order"
    roles = {"rows and columns": order} | ({"each matrix": "one participant"} if len(squares) > 1 else {})
    values = _mirrored(first.values[:20, :20])
    examples = [
        judgements.rating_in_words(names[row], names[column], values[row, column], options.higher or "", first.person)
        for row, column in np.argwhere(np.triu(~np.isnan(values), 1))[: Schema.EXAMPLES]
    ]
    return Schema(judgements=roles, examples=examples)
