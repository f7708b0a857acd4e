"""From the files of judgements to constraints: first each column's role is decided, and then it is applied."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simbench import Constraints, Schema, SimbenchError, judgements
from simbench_plugins.datasets.tables.ids import Ids
from simbench_plugins.datasets.tables.kinds.answers import read_answers, read_votes
from simbench_plugins.datasets.tables.kinds.labels import read_labels
from simbench_plugins.datasets.tables.kinds.matrices import NamesPairs, read_matrices
from simbench_plugins.datasets.tables.kinds.rankings import read_rankings
from simbench_plugins.datasets.tables.kinds.ratings import read_ratings
from simbench_plugins.datasets.tables.options import JudgementOptions, as_list, is_frame
from simbench_plugins.datasets.tables.rows.finding import find_layout
from simbench_plugins.datasets.tables.rows.guards import refuse_doubtful_items
from simbench_plugins.datasets.tables.rows.layout import ROLES
from simbench_plugins.datasets.tables.rows.loading import load_rows
from simbench_plugins.datasets.tables.rows.profile import profiles
from simbench_plugins.datasets.tables.rows.shapes import by_person, by_question, spread
from simbench_plugins.datasets.tables.rows.sheet import Sheet

READERS = {"votes": read_votes, "rankings": read_rankings, "ratings": read_ratings, "labels": read_labels}
MEANINGS = {
    "near": "the nearer item",
    "far": "the farther item",
    "odd": "the odd one out",
    **dict.fromkeys(("first", "second", "third", "item"), "an item"),
    **{
        f"{place}_votes": f"the votes for the {place} item as the odd one out" for place in ("first", "second", "third")
    },
    "anchor": "the anchor",
    "similar": "ranked items, the nearer first",
    "dissimilar": "dissimilar items",
    "value": "the rating",
    "class": "the class",
    "prototype": "the prototype of its class",
    "choice": "the choice",
    "counts": "the votes for an option",
    "order": "the options in the order picked",
    "ranks": "an option's rank",
    "chosen": "how many options were ranked",
    "weight": "the weight",
    "participant": "who judged",
    "trial": "the trial",
}


def read_judgements(options: JudgementOptions, ids: Ids | None) -> tuple[Constraints, Ids, Schema]:
    """The constraints, the items that they count in, and how the files were read."""
    if options.kind == "matrix":
        with suppress(NamesPairs):
            made, items, schema = read_matrices(options, ids)
            return _finished(made, options, []), items, schema
    return _by_row(replace(options, kind="ratings") if options.kind == "matrix" else options, ids)


def _finished(made: Constraints, options: JudgementOptions, groupings: list[str]) -> Constraints:
    if options.consolidate or (options.consolidate is None and options.kind == "votes"):
        made = judgements.consolidate(made, within=[*groupings, "fold", "split"])
    if made.ratings is None:
        is_empty = not made.weights.any()
    else:  # counting the constraints of many ratings takes long
        is_empty = not (len(made) if len(made.ratings) < 10_000 else np.ptp(made.ratings.distances))
    if is_empty:
        source = "the data frame" if is_frame(options.judgements) else as_list(options.judgements)[0]
        raise SimbenchError(
            f"{source}: these judgements give no constraints. That takes an item that is nearer to one item than to "
            "another."
        )
    return made


def _by_row(options: JudgementOptions, ids: Ids | None) -> tuple[Constraints, Ids, Schema]:
    rows = load_rows(options, ids)
    long = (by_person if options.kind == "labels" else by_question)(rows, options, ids)
    rows, options = long or (spread(rows, options, ids), options)
    sheet = Sheet.of_trials(rows, find_layout(rows, profiles(rows, ids), options), options, ids)
    refuse_doubtful_items(sheet)
    made = READERS.get(options.kind, read_answers)(sheet)
    if sheet.doubt:
        raise SimbenchError(f"{sheet.table.path}: {sheet.doubt[0].lower()}{sheet.doubt[1:]}")
    made.catches = sheet.catches
    made.counts |= _counts(sheet)
    written = {} if long else _written(sheet)
    groupings = [sheet.table.names[column] for column in sheet.layout.columns("groups")]
    schema = Schema(_roles(sheet, bool(long)), options=written, examples=_examples(sheet))
    return _finished(made, options, groupings), sheet.ids, schema


def _counts(sheet: Sheet) -> dict[str, int]:
    people = sheet.layout.columns("value") if len(sheet.layout.columns("value")) > 1 else []
    if "participant" in sheet.groups and not people:
        people = pd.unique(sheet.kept(sheet.groups["participant"]))
    caught = (
        "self-pairs left out" if sheet.layout.kind == "ratings" else "catch trials left out, which show an item twice"
    )
    counts = sheet.rows.counts | {
        "files": len(sheet.table.files),
        "participants": len(people),
        caught: int((sheet.caught & ~sheet.incomplete).sum()),
        "judgements dropped for an unknown item or an empty cell": int(sheet.incomplete.sum()),
    }
    return {name: count for name, count in counts.items() if count}


def _roles(sheet: Sheet, reshaped: bool) -> dict[str, str]:
    """Each column's role in words, in the file's order."""
    layout = sheet.layout
    if reshaped:
        return {"each filled cell": "one answer of one participant, about the items that its row or column names"}
    meanings = {column: MEANINGS.get(role, "a grouping") for role, own in layout.roles.items() for column in own}
    meanings |= dict.fromkeys(layout.further, "a grouping")
    if layout.is_answered:
        meanings |= {column: f"option {place}, as shown" for place, column in enumerate(layout.options, 1)}
    elif layout.columns("dissimilar"):
        meanings |= dict.fromkeys(layout.columns("similar"), "similar items")
    elif layout.kind == "rankings":
        meanings |= {column: f"the item ranked {place}" for place, column in enumerate(layout.options, 1)}
    by_source: dict[int, list[str]] = {}
    for column, meaning in sorted(meanings.items()):
        by_source.setdefault(sheet.rows.source(column), []).append(meaning)
    return {sheet.table.names[column]: "; ".join(dict.fromkeys(by_source[column])) for column in sorted(by_source)}


def _written(sheet: Sheet) -> dict[str, Any]:
    """The options that say in a spec what was decided here."""
    layout, rows = sheet.layout, sheet.rows
    written: dict[str, Any] = {"columns": rows.labels(layout.columns(*ROLES[layout.kind]))}
    if layout.columns("dissimilar", "prototype") or isinstance(sheet.options.columns, dict):
        written["columns"] = {role: rows.labels(own) for role in ROLES[layout.kind] if (own := layout.columns(role))}
    for role in ("choice", "counts", "order", "ranks", "chosen", "weight", "participant", "trial"):
        if labels := rows.labels(layout.columns(role)):
            written[role] = labels if len(labels) > 1 or role == "counts" else labels[0]
    return written


def _examples(sheet: Sheet) -> list[str]:
    """The first ratings and classes in words. Other judgements are as plain in their constraints."""
    layout, table, examples = sheet.layout, sheet.table, []
    for row in np.flatnonzero(~sheet.left_out)[: Schema.EXAMPLES] if layout.kind in ("ratings", "labels") else ():
        items = [
            sheet.ids.names[item] for item in sheet.ids.find(table.cell(row, at) for at in layout.shown) if item >= 0
        ]
        who = "".join(table.cell(row, column) for column in layout.columns("participant"))
        if layout.kind == "labels":
            named = "/".join(table.cell(row, column) for column in layout.columns("class"))
            examples.append(f"{who + ': ' if who else ''}the class {named} holds {', '.join(items)}")
        elif (column := next((at for at in layout.columns("value") if table.cell(row, at)), None)) is not None:
            who = table.names[column] if len(layout.columns("value")) > 1 else who
            higher = sheet.options.higher or ""
            examples.append(judgements.rating_in_words(items[0], items[1], table.cell(row, column), higher, who))
    return examples
