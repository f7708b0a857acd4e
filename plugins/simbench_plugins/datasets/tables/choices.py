"""Answers as survey tools export them: the items shown, and a column that says which was chosen."""

import re

import numpy as np

from simbench import Indices, SimbenchError
from simbench.judgements import Table
from simbench_plugins.datasets.tables.ids import UNKNOWN
from simbench_plugins.datasets.tables.sheet import DROP_ADVICE, Sheet
from simbench_plugins.datasets.tables.sources import counts_rows

CHOICE_NAME = re.compile(r"(.*_)?(choice|chosen|chose|answer|response|selected|selection|pick|picked|winner|odd)")
WORDS: dict[int, list[tuple[str, ...]]] = {
    2: [("left", "right"), ("first", "second"), ("a", "b"), ("l", "r"), ("top", "bottom")],
    3: [
        ("left", "middle", "right"),
        ("left", "center", "right"),
        ("left", "centre", "right"),
        ("first", "second", "third"),
        ("a", "b", "c"),
    ],
}
# The order (anchor, near, far) or (pair, odd one) of the items shown, for each place that can be chosen.
ORDERS = {"triplets": np.array([[0, 1, 2], [0, 2, 1]]), "odd-one-out": np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])}
SAMPLE = 1000


def in_chosen_order(sheet: Sheet, shown: Indices, columns: list[int]) -> Indices:
    """Reorder each row's items by its choice: the nearer of two, or the odd one of three."""
    (column,), orders = sheet.columns("choice"), ORDERS[sheet.options.kind]
    texts = sheet.table.text(column)
    sheet.lacking(np.asarray(texts == ""), lambda row: f"{sheet.table.names[column]} is empty. {DROP_ADVICE}")
    matches = shown[:, -len(orders) :] == sheet.lookup(column)[:, None]
    undecided = sheet.options.first_position is None
    readings = {"an id": np.where(matches.any(axis=1), matches.argmax(axis=1), UNKNOWN)} if undecided else {}
    for how, way in _positions(sheet, columns[-len(orders) :]).items():
        readings[how] = np.array([way.get(_plain(text), UNKNOWN) for text in texts.categories])[texts.codes]
    unread = {how: ((places == UNKNOWN) & ~sheet.incomplete).sum() for how, places in readings.items()}
    best = min(readings, key=unread.__getitem__)
    sheet.refuse(
        readings[best] == UNKNOWN,
        lambda row: f'the choice "{texts[row]}" is neither one of the items to choose from nor the position of one.',
    )
    for how, places in readings.items():
        if undecided and not unread[how] and (sheet.kept(places) != sheet.kept(readings[best])).any():
            raise SimbenchError(
                f"{sheet.table.path}: {sheet.table.names[column]} could be {best} or {how}. "
                "For positions, set first_position = 0 or 1."
            )
    return np.take_along_axis(shown, orders[readings[best]], axis=1)


def _positions(sheet: Sheet, columns: list[int]) -> dict[str, dict[str, int]]:
    """The ways to write a position, each as a map from its texts to places among the candidates."""
    n, first = len(columns), sheet.options.first_position
    ways = {
        f"a position from {start}": [str(start + at) for at in range(n)] for start in (1, 0) if first in (None, start)
    }
    if n == 2 and first != 0:
        ways["a position that counts the anchor"] = ["2", "3"]
    names = [sheet.table.names[column] for column in columns]
    if not any(name.isdigit() for name in names):
        ways["a column's name"] = names
    ways |= {"/".join(words): list(words) for words in WORDS[n] if not set(words) & set(names)}
    return {how: {text: place for place, text in enumerate(texts)} for how, texts in ways.items()}


def _plain(text: str) -> str:
    return Table.key(text).removesuffix(".0")


def refuse_unnamed(sheet: Sheet, shown: Indices, columns: list[int]) -> None:
    """Read by position, a table of items shown and a choice would give wrong answers without any sign."""
    table, shown = sheet.table.take(slice(SAMPLE)), shown[:SAMPLE]
    ways = _positions(sheet, columns) | {
        f"two: {how}": places for how, places in _positions(sheet, columns[1:]).items()
    }
    for column in sheet.layout.further:
        texts = table.text(column)
        items = sheet.ids.find(texts.categories)[texts.codes]
        filled = np.asarray(texts != "")
        hits = [((shown == items[:, None]).any(axis=1) & (items != UNKNOWN))[filled]]
        # Participants 1, 2 and 3 look like positions too, but in a long file further ones follow.
        if 1 < len(set(texts.categories) - {""}) < 10 and len(sheet.table.text(column).categories) < 10:
            hits += [
                np.array([_plain(text) in way for text in texts.categories])[texts.codes][filled]
                for way in ways.values()
            ]
        if CHOICE_NAME.fullmatch(table.names[column]) or any(hit.sum() > 0.9 * filled.sum() for hit in hits):
            name = f'"{table.names[column]}"' if table.header else column + 1
            raise SimbenchError(
                f"{table.path}: column {name} looks like the choice among the items shown. If it is, set "
                f"choice = {name}. If it only groups the judgements, set groups = [{name}]."
            )


def refuse_shifted(sheet: Sheet, columns: list[int]) -> None:
    """With numbers for ids, a leading column of trials or participants can pass for items."""
    if sheet.options.columns is not None or not sheet.layout.further:
        return
    table, last = sheet.table.take(slice(20 * SAMPLE)), sheet.layout.further[0]
    first, after = (table.text(column).categories for column in (columns[0], last))
    suspect = 2 * len(first) < len(after) or (len(table) > 4 and counts_rows(table, columns[0]))
    anchored = table.header and re.search(r"anchor|ref|query|item|stim", table.names[columns[0]])
    if suspect and not anchored and not counts_rows(table, last) and (sheet.ids.find(after) != UNKNOWN).all():
        likely = [column + 1 for column in [*columns[1:], last]]
        raise SimbenchError(
            f"{table.path}: column {columns[0] + 1} looks like a trial or participant number, and column {last + 1} "
            f"like items. Say which columns hold the items, as in columns = {likely}."
        )
