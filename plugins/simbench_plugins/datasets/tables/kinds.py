"""Reading each kind of judgement."""

from pathlib import Path

import numpy as np
import pandas as pd

from simbench import Array, Constraints, Indices, SimbenchError, judgements
from simbench.judgements import Table
from simbench_plugins.datasets.tables.arrays import as_table, holds_arrays, only_array
from simbench_plugins.datasets.tables.choices import in_chosen_order, refuse_shifted, refuse_unnamed
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids, folded
from simbench_plugins.datasets.tables.layout import ROLES, find_layout, with_header
from simbench_plugins.datasets.tables.options import JudgementOptions
from simbench_plugins.datasets.tables.sheet import Sheet
from simbench_plugins.datasets.tables.square import read_matrix

MARKS = {"1": True, "true": True, "yes": True, "x": True, "0": False, "false": False, "no": False, "": False}


def read_judgements(options: JudgementOptions, ids: Ids) -> Constraints:
    table = _table(options)
    constraints = read_matrix(table, options, ids) if options.kind == "matrix" else _by_row(table, options, ids)
    if options.consolidate or (options.consolidate is None and options.kind == "votes"):
        constraints = judgements.consolidate(constraints)
    if not constraints.weights.any():
        raise SimbenchError(
            f"{table.path}: these judgements give no constraints. That takes an item that is nearer to one item than "
            "to another."
        )
    return constraints


def _table(options: JudgementOptions) -> Table:
    path = options.judgements
    if path.is_dir() and options.kind == "labels":
        return _folder(path)
    if holds_arrays(path):
        return only_array(path)
    return judgements.read_table(
        path, header=False, separator=options.separator, decimal=options.decimal, sheet=options.sheet
    )


def _folder(root: Path) -> Table:
    """Each file with the folder that it is in."""
    files = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
    rows = [
        (file.with_suffix("").as_posix(), file.parent.as_posix())
        for file in files
        if not any(part.startswith(".") for part in file.parts)
        and file.name.lower() not in ("thumbs.db", "desktop.ini")
    ]
    if not rows:
        raise SimbenchError(f"{root}: the folder holds no files.")
    table = as_table(root, np.array(rows))
    return Table(root, table.columns, table.lines, ["item", "class"], unit="file")


def _by_row(table: Table, options: JudgementOptions, ids: Ids) -> Constraints:
    table = with_header(table, options, ids)
    if not len(table):
        raise SimbenchError(f"{table.path}: there are no judgements below the header ({', '.join(table.names[:9])}).")
    sheet = Sheet(table, find_layout(table, options), options, ids)
    if table.header is None:
        _refuse_stray_cells(sheet)
    readers = {"votes": _votes, "rankings": _rankings, "ratings": _ratings, "labels": _labels}
    constraints = readers.get(options.kind, _answers)(sheet)
    if "participant" in constraints.groups:
        constraints.counts["participants"] = len(pd.unique(constraints.groups["participant"]))
    if sheet.incomplete.any():
        constraints.counts["judgements dropped for an unknown item or an empty cell"] = int(sheet.incomplete.sum())
    return constraints


def _refuse_stray_cells(sheet: Sheet) -> None:
    """Without a header, a row that is longer than most has a separator too many."""
    for column in sheet.layout.further[-1:]:
        filled = np.asarray(sheet.table.text(column) != "")
        if 2 * filled.sum() <= len(filled):
            sheet.refuse(filled, lambda row: "this row has more cells than most. If they belong there, add a header.")


def _answers(sheet: Sheet) -> Constraints:
    roles = ROLES[sheet.options.kind]
    columns = sheet.columns(*roles)
    refuse_shifted(sheet, columns)
    rows = sheet.items(*roles)
    sheet.require_distinct(rows)
    if sheet.columns("choice"):
        rows = in_chosen_order(sheet, rows, columns)
    else:
        refuse_unnamed(sheet, rows, columns)
    weights = sheet.numbers(*sheet.columns("weight")) if sheet.columns("weight") else None
    convert = judgements.triplets if sheet.options.kind == "triplets" else judgements.odd_one_out
    return convert(*map(sheet.kept, (rows, weights, sheet.groups())))


def _votes(sheet: Sheet) -> Constraints:
    roles = list(ROLES["votes"])
    triples = sheet.items(*roles[:3])
    sheet.require_distinct(triples)
    counts = np.column_stack([sheet.numbers(column) for column in sheet.columns(*roles[3:])])
    groups = sheet.groups()
    return judgements.votes(sheet.kept(triples), sheet.kept(counts), sheet.kept(groups), consolidate=False)


def _rankings(sheet: Sheet) -> Constraints:
    table = sheet.table
    if {"rank", "position"} & set(table.names) and sheet.options.columns is None:
        raise SimbenchError(
            f"{table.path}: a ranking is one row: its anchor, then its items. Rows of anchor, item and rank are "
            'kind = "ratings" with higher = "different".'
        )
    anchors = sheet.items("anchor")
    similar, dissimilar = (
        [sheet.lists(column) for column in sheet.columns(role)] for role in ("similar", "dissimilar")
    )
    if not dissimilar and len(similar) > 1 and any(lists.shape[1] > 1 for lists in similar):
        if len(similar) > 2:
            raise SimbenchError(f"{table.path}: say in `columns` which lists are `similar` and which `dissimilar`.")
        similar, dissimilar = similar[:1], similar[1:]
    if not similar:
        raise SimbenchError(f"{table.path}: rankings need columns of items after the anchor. Name them in `columns`.")
    sides = [np.hstack(side) for side in (similar, dissimilar) if side]
    sheet.require_distinct(np.hstack([anchors, *sides]))
    short = np.any([(side != UNKNOWN).sum(axis=1) < 3 - len(sides) for side in sides], axis=0)
    sheet.lacking(short, lambda row: "a ranking needs a nearer and a farther item beside its anchor.")
    groups = sheet.groups()
    near, far = [*map(sheet.kept, sides), None][:2]
    return judgements.rankings(sheet.kept(anchors), near, far, sheet.kept(groups))  # type: ignore[arg-type]


def _ratings(sheet: Sheet) -> Constraints:
    options = sheet.options
    assert options.higher is not None
    pairs = sheet.items("first", "second")
    sheet.require_distinct(pairs)
    groups, columns = sheet.groups(), sheet.columns("value")
    if len(columns) > 1:
        # One column per participant, who may have left pairs out.
        cells = sheet.kept(np.column_stack([sheet.table.numbers(column, missing=True) for column in columns]))
        rows, who = np.nonzero(~np.isnan(cells))
        pairs, values = sheet.kept(pairs)[rows], cells[rows, who]
        groups = {name: each[rows] for name, each in sheet.kept(groups).items()}
        groups["participant"] = np.array(sheet.table.names)[columns][who]
    else:
        values = sheet.numbers(*columns, negative=True)
        if "participant" not in groups:
            _refuse_unnamed_raters(sheet, pairs, values)
            _refuse_unnamed_participant(sheet, groups)
        pairs, values, groups = map(sheet.kept, (pairs, values, groups))
    within = "participant" if "participant" in groups else None
    return judgements.ratings(
        pairs, values, higher=options.higher, groups=groups, within=within, sample=options.sample, seed=options.seed
    )


def _refuse_unnamed_raters(sheet: Sheet, pairs: Indices, values: Array) -> None:
    """With each pair listed once, further columns on the same scale may be other people's ratings."""
    if sheet.options.columns or not sheet.layout.further or len(np.unique(pairs, axis=0)) < len(pairs):
        return
    places = sheet.columns("first", "second", "value")
    for column in sheet.layout.further:
        cells, other = sheet.table.parse(column)
        cells = cells[~np.isnan(cells)]
        if (
            np.ptp(cells if len(cells) else 0)
            and not other.any()
            and np.nanmin(values) <= np.median(cells) <= np.nanmax(values)
        ):
            places.append(column)
    if len(places) > 3:
        numbers = [place + 1 for place in places]
        raise SimbenchError(
            f"{sheet.table.path}: the columns from {numbers[2]} on may be the ratings of one participant each. If they "
            f"are, set columns = {numbers}. If only column {numbers[2]} holds ratings, set columns = {numbers[:3]}."
        )


def _refuse_unnamed_participant(sheet: Sheet, groups: dict) -> None:
    """People use a scale differently, so their ratings must not be pooled by accident."""
    for column in sheet.layout.further:
        name = sheet.table.names[column]
        if 1 < len(pd.unique(groups[name])) <= len(sheet.table) / 2:
            shown = f'"{name}"' if sheet.table.header else column + 1
            raise SimbenchError(
                f"{sheet.table.path}: column {shown} may say who gave each rating. If it does, set "
                f"participant = {shown}. To pool the ratings, set groups = [{shown}]."
            )


def _refuse_unnamed_subclass(sheet: Sheet, groups: dict, classes: Indices) -> None:
    for column in sheet.layout.further:
        values = pd.factorize(groups[sheet.table.names[column]])[0]
        if classes.max() < values.max() == len(np.unique(values * len(values) + classes)) - 1 < len(values) - 1:
            levels = [place + 1 for place in [*sheet.columns("item", "class"), column]]
            raise SimbenchError(
                f"{sheet.table.path}: column {column + 1} divides the classes further. If it holds subclasses, set "
                f"columns = {levels}. If not, set columns = {levels[:-1]}."
            )


def _labels(sheet: Sheet) -> Constraints:
    items, groups = sheet.items("item")[:, 0], sheet.groups()
    levels = []
    for place, column in enumerate(sheet.columns("class")):
        names = sheet.names(column, required=not place)
        paths = pd.Series(names.categories).map(folded).str.strip("/\\").str.split(r"\s*[/\\>]\s*", n=50, expand=True)
        levels += [pd.factorize(parts)[0][names.codes] for _, parts in paths.items()]
    classes = np.column_stack(levels)
    if sheet.options.columns is None:
        _refuse_unnamed_subclass(sheet, groups, levels[0])
    unit = np.where(sheet.incomplete, -1, pd.factorize(groups["participant"])[0] if "participant" in groups else 0)
    sheet.refuse(
        pd.MultiIndex.from_arrays([unit, items]).duplicated(),
        lambda row: (
            f'item "{sheet.ids.names[items[row]]}" already has a class. If several people gave classes, '
            "name their column in `participant`."
        ),
    )
    prototypes = None
    for column in sheet.columns("prototype")[:1]:
        marks = [MARKS.get(text.lower()) for text in sheet.table.text(column)]
        prototypes = sheet.lookup(column) == items if None in marks else np.array(marks)
        cluster = np.unique(np.column_stack([unit, classes]), axis=0, return_inverse=True)[1].ravel()
        sheet.refuse(
            np.bincount(cluster, prototypes)[cluster] != 1, lambda row: "its class needs exactly one prototype."
        )
    return judgements.labels(
        sheet.kept(classes),
        sheet.kept(items),
        prototypes=sheet.kept(prototypes),
        groups=sheet.kept(groups),
        within="participant" if "participant" in groups else None,
        sample=sheet.options.sample or judgements.LABEL_SAMPLE,
        seed=sheet.options.seed,
    )
