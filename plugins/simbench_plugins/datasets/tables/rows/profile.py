"""What a column's name and a sample of its cells show, before any role is given."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from simbench import Array, Indices
from simbench.tables import Table, folded, unwrapped
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import BLANKS, UNKNOWN, Ids
from simbench_plugins.datasets.tables.rows.loading import Rows

# Runs of neighbouring rows from all over the table: the runs show counters, and their spread shows all values.
RUNS, RUN_LENGTH = 15, 200
NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%?")
LABELLED = re.compile(r"(-?\d+) ?[-–=:(] ?[^\W\d].*")  # a scale's point, as in "7 - very similar"
MOMENT = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}([ T_].*)?|\d\d?:\d\d(:\d\d)?.*")


@dataclass(frozen=True, eq=False)
class Profile:
    """name: as the file spells it, or "" if it does not. ids: None if there is no table of items."""

    place: int
    name: str
    sample: Table
    ids: Ids | None

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words.words(self.name))

    @cached_property
    def is_bookkeeping(self) -> bool:
        is_serial = "id" in self.words and len(self.cells) == len(self.sample) > 10 and self.words & words.ANSWER
        is_named = self.name and words.is_bookkeeping(self.name) and not self.is_verdict
        return bool(is_serial or is_named) or self.share(MOMENT) > 0.9

    @cached_property
    def is_verdict(self) -> bool:
        """Whether a column called `judge` holds a share of votes, and not who judged."""
        return self.words == {"judge"} and self.is_numeric and np.nanmax(self.numbers) <= 1 and not self.is_steady

    def standing(self, names: Sequence[str], *, numbered: bool = False) -> int | None:
        return words.standing(self.name, names, numbered=numbered)

    def is_named(self, names: Sequence[str], *, numbered: bool = False) -> bool:
        return self.standing(names, numbered=numbered) is not None

    @cached_property
    def texts(self) -> pd.Categorical:
        return self.sample.text(self.place)

    @cached_property
    def cells(self) -> list[str]:
        """Its distinct texts."""
        return self.texts.categories.tolist()

    @cached_property
    def filled(self) -> np.ndarray:
        return np.array([cell not in BLANKS for cell in self.cells], dtype=bool)[self.texts.codes]

    @cached_property
    def frequencies(self) -> dict[str, int]:
        """How often each text stands in a filled cell, the commonest first."""
        counts = np.bincount(self.texts.codes[self.filled], minlength=len(self.cells))
        order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        return dict(zip(np.array(self.cells, dtype=object)[order], counts[order].tolist(), strict=True))

    @property
    def distinct(self) -> int:
        return len(self.frequencies)

    def levels(self, most: int) -> list[str]:
        """Its values, if nearly all cells hold one of so few."""
        common = list(islice(self.frequencies.items(), most))
        covered = sum(count for _, count in common) >= 0.85 * self.filled.sum()
        return [plain(text) for text, _ in common] if covered else []

    def share(self, pattern: re.Pattern[str]) -> float:
        """The share of its commonest texts' cells that fit a pattern."""
        common = list(islice(self.frequencies.items(), 200))
        return sum(count for text, count in common if pattern.fullmatch(text)) / max(sum(dict(common).values()), 1)

    @cached_property
    def is_numeric(self) -> bool:
        plain = self.share(NUMBER)
        return plain > 0.9 or (plain > 0 and plain + self.share(LABELLED) > 0.9)

    @cached_property
    def numbers(self) -> Array:
        """Its cells as numbers, roughly: enough to tell a counter from a share."""
        with suppress(ValueError):
            if np.isfinite(values := np.array(self.cells, dtype=float)).all():
                return values[self.texts.codes]
        texts = pd.Series(self.cells, dtype=object).str.replace(",", ".").str.rstrip("%")
        values = pd.to_numeric(texts, errors="coerce").to_numpy(dtype=float)
        return np.where(np.isinf(values), np.nan, values)[self.texts.codes]

    @cached_property
    def has_fractions(self) -> bool:
        return self.is_numeric and bool((self.numbers[np.isfinite(self.numbers)] % 1 > 0).any())

    @cached_property
    def items(self) -> Indices:
        """Each cell's item, or UNKNOWN."""
        assert self.ids is not None
        probed = self.cells[:: len(self.cells) // 60 + 1]
        if len(probed) < len(self.cells) and not any(map(self.ids.knows, probed)):
            return np.full(len(self.sample), UNKNOWN)
        return self.ids.find(self.cells)[self.texts.codes]

    @cached_property
    def known(self) -> float:
        """The share of its filled cells that name an item."""
        return float((self.items != UNKNOWN).sum() / max(self.filled.sum(), 1))

    @cached_property
    def counts_up(self) -> bool:
        """Whether it numbers rows or trials."""
        steps = np.diff(self.numbers[self.filled]) if self.is_numeric else np.empty(0)
        return len(steps) > 3 and bool((steps[steps != 0] == 1).sum() > max(0.85 * (steps != 0).sum(), 3))

    @cached_property
    def is_steady(self) -> bool:
        """Whether it keeps its value for many rows, as a participant's number does."""
        codes = self.texts.codes
        return len(codes) > 4 and bool((codes[1:] == codes[:-1]).mean() > 0.7)

    def is_unlike_items(self, most: int) -> bool:
        """Whether its values are too few or too orderly for a column of items, beside one with `most` of them."""
        return self.counts_up or self.is_steady or 2 * self.distinct < min(most, int(self.filled.sum()))

    def repeats(self, others: Sequence[Profile]) -> bool:
        """Whether it nearly always names an item that one of the other columns names in that row."""
        rows = self.filled & np.any([other.filled for other in others], axis=0) if others else np.zeros(0, dtype=bool)
        if not rows.any():
            return False
        if self.ids is None:
            own = np.asarray(self.texts, dtype=object)
            hits = np.any([own == np.asarray(other.texts, dtype=object) for other in others], axis=0)
        else:
            hits = np.any([self.items == other.items for other in others], axis=0) & (self.items != UNKNOWN)
            rows = rows & np.any([other.items != UNKNOWN for other in others], axis=0)
        return bool(rows.any() and hits[rows].mean() > 0.85)


def profiles(rows: Rows, ids: Ids | None) -> list[Profile]:
    table = rows.table
    if len(table) > RUNS * RUN_LENGTH:
        starts = np.linspace(0, len(table) - RUN_LENGTH, RUNS).astype(int)
        table = table.at((starts[:, None] + np.arange(RUN_LENGTH)).ravel())
    names = list(table.header or table.names)
    if rows.named and not names[0] and table.cell(0, 0).isdigit() and len(names) > 2:
        names[0] = "index"  # the row numbers that pandas and R write
    own = [rows.named or place == rows.file for place in range(len(names))]
    return [Profile(place, name if own[place] else "", table, ids) for place, name in enumerate(names)]


def plain(text: str) -> str:
    """An answer as it is compared: without letter case, brackets, or the ".0" of a float."""
    text = folded(unwrapped(text)) or text
    return text.removesuffix(".0") if text[:-2].lstrip("-").isdigit() else text
