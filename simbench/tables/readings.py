"""How a column of an items table becomes features: the same for a dataset's items and for a model's new ones."""

import mmap
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simbench.base.errors import unknown
from simbench.base.types import Array, Indices
from simbench.tables import numerals
from simbench.tables.cells import folded, listed
from simbench.tables.table import Table

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
Form = Literal["numbers", "categories", "tags"]


@dataclass(frozen=True)
class Reading:
    """One column as features. A list of these, as plain data, is a block's `readings`.

    levels: the categories or tags, each of which gives a column of 0 and 1.
    """

    column: str
    form: Form
    levels: Sequence[str] = ()

    @staticmethod
    def of(table: Table, column: int, form: Form) -> Reading:
        """The reading that covers all of a column's cells."""
        texts = () if form == "numbers" else table.text(column).categories.tolist()
        return Reading(table.names[column], form, sorted({entry for text in texts for entry in members(text, form)}))

    @property
    def names(self) -> list[str]:
        """The features' names."""
        if self.form == "numbers":
            return [self.column]
        return [level if self.form == "tags" else f"{self.column}={level}" for level in self.levels]

    def fill(self, values: Array, table: Table, column: int) -> Indices:
        """Write the features into zeros, and give the rows that lack a value. Unknown tags are passed over."""
        if self.form == "numbers":
            values[:, 0] = _numbers(table, column)
            return np.flatnonzero(np.isnan(values[:, 0]))
        texts, places = table.text(column), _Places(self.levels)
        entries = [members(text, self.form) or members(text, "categories") for text in texts.categories.tolist()]
        found = [[places[entry] for entry in own] for own in entries]
        if self.form == "tags":
            for row, code in enumerate(texts.codes.tolist()):
                values[row, [place for place in found[code] if place >= 0]] = 1
            return np.empty(0, dtype=int)
        empty = np.array([not own for own in found], dtype=bool)[texts.codes]
        place = np.array([own[0] if own else -1 for own in found], dtype=int)[texts.codes]
        # pandas reads a category such as "None" as a missing value.
        marks = [at for at, level in enumerate(self.levels) if re.match(numerals.MISSING, level)]
        if len(marks) == 1 and table.unit == "row" and marks[0] not in place:
            place, empty = np.where(empty, marks[0], place), np.zeros_like(empty)
        table.refuse((place < 0) & ~empty, lambda row: unknown(self.column, texts[row], self.levels))
        values[np.flatnonzero(~empty), place[~empty]] = 1
        values[empty] = np.nan
        return np.flatnonzero(empty)


def members(text: str, form: Form) -> list[str]:
    """The category or the tags in a cell."""
    entries = [text] if form == "categories" else [] if re.match(numerals.MISSING, text) else listed(text)
    return [folded(entry) or entry for entry in entries if entry]


def is_truth(texts: Sequence[str]) -> bool:
    """Whether cells are yes and no, or true and false, beside any missing ones."""
    words = {folded(text) for text in texts if not re.match(numerals.MISSING, text)}
    return bool(words) and words <= set(TRUTH)


def read_features(table: Table, readings: Sequence[Reading], columns: Sequence[int]) -> tuple[Array, dict[int, str]]:
    """These columns' features side by side, and for each row with a missing value, where and why."""
    ends = np.cumsum([len(reading.names) for reading in readings])
    values = _zeros(len(table), int(ends[-1]))
    gaps: dict[int, str] = {}
    for reading, column, end in zip(readings, columns, ends, strict=True):
        for row in reading.fill(values[:, end - len(reading.names) : end], table, column).tolist():
            if row not in gaps:
                gaps[row] = f"{table.where(row)}: {table.describe(row, column)[:-1]}"
    return values, gaps


def _numbers(table: Table, column: int) -> Array:
    values, other = table.parse(column)
    if other.any():
        texts = table.text(column)
        truth = np.array([TRUTH.get(folded(text), np.nan) for text in texts.categories])[texts.codes]
        table.refuse(other & np.isnan(truth), lambda row: table.describe(row, column))
        return np.where(other, truth, values)
    return values


def _zeros(rows: int, columns: int) -> Array:
    """Zeros that take memory only where they are written to. NumPy's own come in pages of 2 MB, which one tag fills."""
    if rows * columns < 1_000_000:
        return np.zeros((rows, columns))
    return np.frombuffer(mmap.mmap(-1, 8 * rows * columns, access=mmap.ACCESS_COPY)).reshape(rows, columns)


class _Places:
    """Each level's place, or -1. pandas reads the level `007` as 7, so a number also matches by its value."""

    def __init__(self, levels: Sequence[str]) -> None:
        self.places: dict[str | float, int] = {level: place for place, level in enumerate(levels)}
        for place, level in enumerate(levels):
            with suppress(ValueError):
                self.places[float(level)] = -1 if float(level) in self.places else place

    def __getitem__(self, level: str) -> int:
        with suppress(ValueError):
            return self.places[level] if level in self.places else self.places.get(float(level), -1)
        return -1
