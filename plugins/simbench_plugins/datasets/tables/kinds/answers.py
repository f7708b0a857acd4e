"""Judgements on three items: triplets, odd-one-out answers, and votes."""

import numpy as np

from simbench import MAX_CONSTRAINTS, Array, Constraints, Indices, SimbenchError, judgements
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.rows.choices import chosen_places
from simbench_plugins.datasets.tables.rows.sheet import Sheet
from simbench_plugins.datasets.tables.rows.unanswered import refuse_unanswered

# The order (anchor, near, far) or (pair, odd one) of the items shown, for each place that can be chosen.
ORDERS = {"triplets": np.array([[0, 1, 2], [0, 2, 1]]), "odd-one-out": np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])}
TOTAL = {"total", "trials", "raters", "responses"}


def read_answers(sheet: Sheet) -> Constraints:
    layout, orders = sheet.layout, ORDERS[sheet.layout.kind]
    rows = sheet.items(layout.shown)
    refuse_unanswered(sheet)
    twice = sheet.with_repeats(rows)
    weights = sheet.numbers(*layout.columns("weight")) if layout.columns("weight") else None
    convert = judgements.triplets if layout.kind == "triplets" else judgements.odd_one_out
    if layout.columns("counts"):
        row, place, counts = _counted(sheet, twice, len(orders))
        groups = {name: values[row] for name, values in sheet.groups.items()}
        answers = np.take_along_axis(rows[row], orders[place], axis=1)
        made = convert(answers, None if weights is None else weights[row], groups)
        made.counts |= counts
        return made
    if layout.columns("choice"):
        rows = np.take_along_axis(rows, orders[chosen_places(sheet, rows[:, -len(orders) :])], axis=1)
    first, second, third = rows.T
    # The two copies belong together, and either kind of row has the pair first.
    one_way = (second != third) | ((layout.kind == "odd-one-out") & (first != second))
    sheet.leave_out_catches(twice, asked=one_way, failed=first != second)
    return convert(*map(sheet.kept, (rows, weights, sheet.groups)))


def _counted(sheet: Sheet, twice: np.ndarray, options: int) -> tuple[Indices, Indices, dict[str, int]]:
    """The row and the place of each vote. Shares of votes give one answer a row: the majority's."""
    votes = _votes_by_option(sheet, options)
    sheet.leave_out_catches(twice, asked=np.zeros_like(twice), failed=twice)
    sheet.groups  # noqa: B018  (marks the rows without a participant)
    votes[sheet.left_out] = 0
    totals = votes.sum(axis=1)
    if (votes % 1 > 0).any() or (totals[totals > 0] == 100).all():
        leading = votes == votes.max(axis=1, keepdims=True)
        row = np.flatnonzero(leading.sum(axis=1) == 1)
        tied = int((~sheet.left_out).sum()) - len(row)
        return row, votes[row].argmax(axis=1), {"questions left out for a tie": tied} if tied else {}
    if votes.sum() > MAX_CONSTRAINTS:
        raise SimbenchError(f"{sheet.table.path}: it has {votes.sum():,.0f} votes; the limit is {MAX_CONSTRAINTS:,}.")
    row, place = np.divmod(np.repeat(np.arange(votes.size), votes.ravel().astype(int)), options)
    return row, place, {"questions": int((totals > 0).sum())}


def _votes_by_option(sheet: Sheet, options: int) -> Array:
    columns, shown = sheet.profiles_of(sheet.layout.columns("counts")), sheet.profiles_of(sheet.layout.options)
    about = [words.named_option(column.name, [option.name for option in shown]) for column in columns]
    votes = np.column_stack([sheet.numbers(column.place) for column in columns])
    if len(columns) == 1 and options == 2:
        is_percent = np.nanmax(votes) > 1 and bool(columns[0].words & {"percent", "pct"})
        share = votes[:, 0] / (100 if is_percent else 1)
        advice = "For votes, list a column for each option, or one and a column named `total`."
        sheet.refuse(share > 1, lambda row: f"one column in `counts` must hold a share from 0 to 1. {advice}")
        return np.column_stack([share, 1 - share])[:, :: -1 if about == [1] else 1]
    if len(columns) == options == 2 and len(totals := [k for k in (0, 1) if columns[k].words & TOTAL]) == 1:
        total, own = votes[:, totals[0]], votes[:, 1 - totals[0]]
        sheet.refuse(own > total, lambda row: "an option has more votes than the total.")
        return np.column_stack([own, total - own])[:, :: -1 if about[1 - totals[0]] == 1 else 1]
    if len(columns) != options:
        raise SimbenchError(f"`counts` must list {options} columns: the votes for {sheet.labels(shown)}.")
    is_listed = sheet.layout.columns("counts")[0] != sheet.rows.source(columns[0].place)
    if set(about) == set(range(options)) and not is_listed:  # the names know best
        return votes[:, [about.index(place) for place in range(options)]]
    return votes


def read_votes(sheet: Sheet) -> Constraints:
    triples = sheet.items(sheet.layout.shown)
    twice = sheet.with_repeats(triples)
    columns = sheet.layout.columns("first_votes", "second_votes", "third_votes")
    counts = np.column_stack([sheet.numbers(column) for column in columns])
    sheet.leave_out_catches(twice, asked=np.zeros_like(twice), failed=twice)
    groups = sheet.groups
    return judgements.votes(sheet.kept(triples), sheet.kept(counts), sheet.kept(groups), consolidate=False)
