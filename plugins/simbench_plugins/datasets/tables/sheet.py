"""A table of judgements with its roles known: its cells as items, numbers and groupings."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simbench import Array, Indices, SimbenchError, require_memory
from simbench.judgements import Table
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids, folded
from simbench_plugins.datasets.tables.layout import Layout
from simbench_plugins.datasets.tables.options import JudgementOptions

# A column with more distinct names than this was written by a program, such as time stamps.
MOST_TYPED = 20_000
DROP_ADVICE = 'To leave such judgements out, set missing = "drop".'


@dataclass
class Sheet:
    """incomplete: the rows that `missing = "drop"` has marked so far."""

    table: Table
    layout: Layout
    options: JudgementOptions
    ids: Ids

    def __post_init__(self) -> None:
        self.incomplete = np.zeros(len(self.table), dtype=bool)

    def columns(self, *roles: str) -> list[int]:
        return [column for role in roles for column in self.layout.roles.get(role, ())]

    def lookup(self, column: int) -> Indices:
        """Each cell's item, or UNKNOWN."""
        texts = self.table.text(column)
        return self.ids.find(texts.categories.tolist())[texts.codes]

    def items(self, *roles: str) -> Indices:
        """The items in these roles' columns, rows × columns."""
        columns = self.columns(*roles)
        items = np.column_stack([self.lookup(column) for column in columns])
        if items.min() == UNKNOWN:
            unknown = items == UNKNOWN
            self._unknown(
                unknown.any(axis=1),
                lambda row: (column := columns[unknown[row].argmax()], self.table.cell(row, column)),
                items,
                [text for column in columns for text in self.table.text(column).categories],
            )
        return items

    def lists(self, column: int) -> Indices:
        """The items that each cell lists, padded with UNKNOWN."""
        texts = self.table.text(column)
        lists = [self._listed(text) for text in texts.categories.tolist()]
        sizes = np.array([len(names) for names in lists])
        require_memory(8.0 * len(texts) * sizes.max(), str(self.table.path), "Is one of its lists far too long?")
        held = np.arange(sizes.max()) < sizes[:, None]
        items = np.full(held.shape, UNKNOWN)
        names = [name for names in lists for name in names]
        items[held] = self.ids.find(names)
        if (unknown := held & (items == UNKNOWN)).any():
            code = texts.codes
            self._unknown(
                unknown.any(axis=1)[code],
                lambda row: (column, lists[code[row]][unknown[code[row]].argmax()]),
                items,
                names,
            )
        return items[texts.codes]

    def _listed(self, text: str) -> list[str]:
        if text and self.ids.knows(text):
            return [text]
        parts = re.split(r"[;|,>]", text) if re.search(r"[;|,>]", text) else text.split()
        return [part.strip() for part in parts if part.strip()]

    def _unknown(
        self, rows: np.ndarray, culprit: Callable[[int], tuple[int, str]], items: Indices, texts: list[str]
    ) -> None:
        # Dropping cannot mend ids that are off by one: every other judgement would name the wrong items.
        first = int(self.ids.names[0]) if self.ids.numbered else 0
        shift = 0
        if self.ids.numbered and str(first + len(self.ids)) in texts and not (items == 0).any():
            shift = 1
        elif self.ids.numbered and str(first - 1) in texts and not (items == len(self.ids) - 1).any():
            shift = -1 * (first > 0)

        def cause(row: int) -> str:
            column, text = culprit(row)
            if not text:
                return f"{self.table.names[column]} is empty. {DROP_ADVICE}"
            advice = f"If the ids start from {first + shift}, set first_id = {first + shift}." if shift else DROP_ADVICE
            if not any(map(self.ids.knows, self.table.text(column).categories[:1000])):
                advice = f"No cell of {self.table.names[column]} names an item: check `kind`, `columns` and `id`."
            return f"{self.ids.complaint(text)} {advice}"

        self.lacking(rows, cause, droppable=not shift)

    def lacking(self, rows: np.ndarray, cause: Callable[[int], str], *, droppable: bool = True) -> None:
        """Mark incomplete rows to be dropped, if the spec allows it, and otherwise refuse them."""
        if self.options.missing != "drop" or not droppable or (rows | self.incomplete).all():
            self.table.refuse(rows, cause)
        self.incomplete |= rows

    def refuse(self, rows: np.ndarray, cause: Callable[[int], str]) -> None:
        """Refuse the marked rows that are not dropped anyway."""
        self.table.refuse(rows & ~self.incomplete, cause)

    def require_distinct(self, items: Indices) -> None:
        """Refuse rows that hold an item twice."""
        if items.shape[1] == 3:
            first, second, third = items.T
            twice = ((first == second) | (first == third) | (second == third)) & (np.minimum(first, second) >= 0)
            if not twice.any():
                return
        ordered = np.sort(items, axis=1)
        repeats = (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != UNKNOWN)
        self.refuse(
            repeats.any(axis=1),
            lambda row: f'item "{self.ids.names[ordered[row, repeats[row].argmax()]]}" appears twice in one judgement.',
        )

    def numbers(self, column: int, *, negative: bool = False) -> Array:
        values = self.table.numbers(column, missing=True)
        self.lacking(np.isnan(values), lambda row: f"{self.table.describe(row, column)} {DROP_ADVICE}")
        if not negative:
            name = self.table.names[column]
            self.refuse(values < 0, lambda row: f"{name} is {self.table.cell(row, column)}, but cannot be negative.")
        return values

    def names(self, column: int, *, required: bool = False) -> pd.Categorical:
        """A column of names. Those that differ only in letter case or spacing are one, spelled as it first appears."""
        texts = self.table.text(column)
        if required:
            self.lacking(np.asarray(texts == ""), lambda row: f"{self.table.names[column]} is empty. {DROP_ADVICE}")
        if len(texts.categories) > MOST_TYPED:
            return texts
        merged = pd.factorize(texts.categories.map(folded))[0]
        return pd.Categorical.from_codes(merged[texts.codes], texts.categories[np.unique(merged, return_index=True)[1]])

    def groups(self) -> dict[str, Any]:
        """Every column without a role, and the participant's."""
        groups: dict[str, Any] = {}
        for column in self.columns("participant") + self.layout.groups + self.layout.further:
            name, participant = self.table.names[column], column in self.columns("participant")
            name = "participant_column" if name == "participant" and groups else name
            if name in groups:
                raise SimbenchError(f'{self.table.path}: two columns are named "{name}". Rename one.')
            groups[name] = self._whole(column)
            if groups[name] is None:
                groups[name] = self.names(column, required=participant)
            if participant:
                groups["participant"] = groups[name]
        return groups

    def _whole(self, column: int) -> Indices | None:
        """A million trial numbers are far cheaper as numbers than as names."""
        if not self.table.cell(0, column).isdigit():
            return None
        try:
            whole = self.table.columns[column].cast("int64")
        except ValueError:
            return None
        return None if whole.null_count or whole.to_numpy().min() < 0 else whole.to_numpy()

    def kept(self, values: Any) -> Any:
        """Per-row values, or a mapping to such, without the dropped rows."""
        if isinstance(values, dict):
            return {name: self.kept(one) for name, one in values.items()}
        return values if values is None or not self.incomplete.any() else values[~self.incomplete]
