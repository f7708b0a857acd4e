"""Refusals of tables whose items or rows could be other ones than the layout says."""

import numpy as np

from simbench import SimbenchError
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import UNKNOWN
from simbench_plugins.datasets.tables.options import toml
from simbench_plugins.datasets.tables.rows.profile import Profile, plain
from simbench_plugins.datasets.tables.rows.sheet import Sheet

PRACTICE = {"practice", "practise", "warmup", "warm", "familiarization", "familiarisation", "tutorial"}


def refuse_doubtful_items(sheet: Sheet) -> None:
    if not sheet.rows.named:
        _refuse_stray_cells(sheet)
    if sheet.layout.kind != "labels":
        _refuse_shifted(sheet)
        _refuse_further_items(sheet)
    _refuse_practice(sheet)
    anchor = sheet.shown[0]
    if sheet.layout.kind == "triplets" and "anchor" not in sheet.layout.given and anchor.is_named(words.ODD):
        raise SimbenchError(f'{sheet.table.path}: {sheet.label(anchor)} is no anchor. Is kind = "odd-one-out" meant?')


def _refuse_stray_cells(sheet: Sheet) -> None:
    """Without a header, a row that is longer than most has a separator too many."""
    for column in sheet.further[-1:]:
        filled = np.asarray(sheet.table.text(column.place) != "")
        if 2 * filled.sum() <= len(filled):
            sheet.refuse(filled, lambda row: "this row has more cells than most. If they belong there, add a header.")


def _refuse_shifted(sheet: Sheet) -> None:
    """With numbers for ids, or no table of items, a column of trials or participants can pass for items."""
    layout, shown = sheet.layout, sheet.profiles_of(sheet.layout.shown)
    first, settled = shown[0], layout.given | layout.named
    spare = [column for column in sheet.further if not column.is_bookkeeping and not column.has_fractions]
    if layout.item_roles[0] in settled or (sheet.has_items and not first.is_numeric):
        return
    if words.in_series([column.name for column in shown]) or first.words & (words.FILLER - {"id", "no", "name"}):
        return
    values = [] if "value" in settled else sheet.profiles_of(layout.columns("value"))
    usable = [one for one in [*spare, *values] if one.is_numeric == shown[-1].is_numeric and not one.has_fractions]
    usable = [column for column in usable if column.known > (0.9 if sheet.has_items else 0.5)]
    ordered = sorted([*shown, *usable], key=lambda column: column.place)
    most = float(np.median([column.distinct for column in ordered if not column.counts_up] or [0]))
    likely = [column for column in ordered if not column.is_unlike_items(int(most))][: len(shown)]
    if layout.kind == "rankings":
        likely = shown[1:] if first.is_numeric and len(shown) > 3 and _coincide(shown) > _coincide(shown[1:]) else shown
    elif not (spare and usable):
        return
    elif len(likely) < len(shown):
        shifted = ordered[1 : len(shown) + 1]
        few = first.counts_up or 2 * first.distinct < shifted[-1].distinct
        likely = shifted if few and not shifted[-1].counts_up and not shifted[-1].is_steady else shown
    if likely == shown and _coincide(shown) > 0 == _coincide(window := ordered[-len(shown) :]):
        likely = window if all(column.known > 0.9 and not column.is_steady for column in window) else shown
    if {*likely} != {*shown}:
        after = [one for one in [*values, *sheet.further] if one.place > likely[-1].place and one.is_numeric]
        extra = {"ratings": 1, "votes": 3}.get(layout.kind, 0)
        after = sorted([*after, *sheet.profiles_of(list(_vote_columns(sheet)))], key=lambda column: column.place)
        advised = [*likely, *[column for column in after if column not in likely][:extra]]
        odd = next(column for column in shown if column not in likely)
        raise SimbenchError(
            f"{sheet.table.path}: column {sheet.label(odd)} looks like a trial or participant number, and not like "
            f"items. Say which columns hold the judgements, as in columns = {sheet.labels(advised)}."
        )


def _vote_columns(sheet: Sheet) -> list[int]:
    return sheet.layout.columns("first_votes", "second_votes", "third_votes")


def _coincide(columns: list[Profile]) -> int:
    """In how many rows two of these columns hold the same item."""
    items = np.sort(np.column_stack([column.items for column in columns]), axis=1)
    return int(((items[:, 1:] == items[:, :-1]) & (items[:, 1:] != UNKNOWN)).any(axis=1).sum())


def _refuse_further_items(sheet: Sheet) -> None:
    """A further column of items changes the question, so the others cannot be read without it."""
    layout, shown = sheet.layout, sheet.profiles_of(sheet.layout.shown)
    fewest = min(column.distinct for column in shown[1:])
    is_settled = layout.is_answered or layout.item_roles[-1] in layout.named
    for column in sheet.further:
        if column.is_bookkeeping or column.has_fractions or column.repeats(shown):
            continue
        for stranger in shown if len(shown) == 3 and not layout.given | layout.named >= {*layout.item_roles} else ():
            series = sorted([*(one for one in shown if one is not stranger), column], key=lambda one: one.place)
            is_stray = stranger.is_numeric and stranger.distinct <= 3 < column.distinct
            if is_stray and words.in_series([one.name for one in series]):
                raise SimbenchError(
                    f"{sheet.table.path}: column {sheet.label(stranger)} looks like a choice, and not like items. If "
                    f"it is, set columns = {sheet.labels(series)} and choice = {sheet.label(stranger)}."
                )
        sibling = words.in_series([one.name for one in [*shown[1:], column]]) and not column.words & words.TALLY
        sibling = sibling or sheet.rows.source(column.place) in map(sheet.rows.source, layout.shown)
        if column.is_numeric or not sheet.has_items:
            # Such ids may be another numbering of the same items.
            named = column.words & {*words.SIDES, *words.ANSWER, *words.TALLY, *words.ANCHOR, *words.LOSER}
            if not sibling and (named or column.is_unlike_items(fewest) or _coincide([shown[-1], column])):
                continue
            if not sibling and is_settled and column.name and not column.words & words.FILLER - {"id", "index", "idx"}:
                continue
        if not sibling and (column.known < 0.8 or 2 * column.distinct < min(fewest, column.filled.sum())):
            continue
        if layout.kind == "rankings" and "similar" in layout.given and not sibling:
            continue
        what = {
            "triplets": " Quadruplets, which compare one pair with another, are not supported. For an anchor with "
            'three options or more, set kind = "rankings".',
            "odd-one-out": " Quadruplets are not supported.",
            "rankings": " If it belongs to the ranking, add it to `columns`. If it is an option as shown, name the "
            "answer's columns in `order`.",
        }.get(layout.kind, " Check `kind`.")
        raise SimbenchError(
            f"{sheet.table.path}: column {sheet.label(column)} names items too, beside {sheet.labels(shown)}.{what} "
            f"If it only groups the judgements, set {sheet.grouping(column)}."
        )


def _refuse_practice(sheet: Sheet) -> None:
    filtered = {*(sheet.options.where or ()), *(sheet.options.unless or ())}
    for column in sheet.further:
        if column.distinct > 20 or column.known > 0.5 or filtered & {column.name, str(sheet.rows.label(column.place))}:
            continue
        if column.is_numeric and not column.words & PRACTICE:
            continue
        cells = sheet.table.text(column.place).categories.tolist()
        marks = [cell for cell in cells if PRACTICE & {*words.words(cell)} - {"warm"} or plain(cell) == "warm-up"]
        if column.words & PRACTICE and column.words <= PRACTICE | {"is", "trial", "up"}:
            marks = [cell for cell in cells if plain(cell) in ("1", "true", "yes")]
        if not marks and {*map(plain, cells)} & {"main", "experiment", "experimental"}:
            marks = [cell for cell in cells if plain(cell) in ("training", "example", "demo")]
        rejected = [cell for cell in cells if plain(cell) == "rejected" and "status" in column.words]
        marks, what = (rejected, "rejected") if rejected else (marks, "practice")
        if marks and len(marks) < len(cells):
            raise SimbenchError(
                f"{sheet.table.path}: column {sheet.label(column)} marks some rows as {what}. To leave them out, "
                f"set unless = {{ {toml(str(sheet.rows.label(column.place)))} = {toml(marks)} }}. "
                f"To keep them, set {sheet.grouping(column)}."
            )
