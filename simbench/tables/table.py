"""A table as read from a file: cells that stay text until asked for as numbers, and that know their line."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from simbench.base.errors import SimbenchError, unknown
from simbench.base.names import column_key
from simbench.base.types import Array, Indices, Mask
from simbench.tables import numerals

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa


@dataclass(frozen=True)
class Table:
    """Rows and columns without padding or empty rows. A method takes a column by name, or by index from 0.

    columns: one Arrow array each; text, or numbers where the file stores them as such.
    lines: each row's line in the file, from 1.
    header: the columns' names, or None.
    title: the cells above the table that were taken for a title.
    decimal: the decimal mark, where the format or the reader fixes it.
    unit: what messages call a row.
    separator: between the cells of a text file.
    files, origins: for a table of several files, their paths, and each row's file among them.
    """

    path: Path
    columns: Sequence[pa.Array]
    lines: Indices
    header: Sequence[str] | None = None
    title: Sequence[str] = ()
    decimal: str | None = None
    unit: str = "line"
    separator: str = ""
    files: Sequence[Path] = ()
    origins: Indices = field(default_factory=lambda: np.empty(0, dtype=int))

    def __len__(self) -> int:
        return len(self.lines)

    key = staticmethod(column_key)

    @cached_property
    def names(self) -> list[str]:
        """The header as keys. A column without a name is `column_1`, `column_2`, ... by its position."""
        header = self.header or [""] * len(self.columns)
        return [self.key(name) or f"column_{place}" for place, name in enumerate(header, 1)]

    def index(self, column: str | int) -> int:
        """Find a column, whatever the letter case and padding of its name."""
        if not isinstance(column, str):
            if not 0 <= column < len(self.columns):
                raise SimbenchError(f"{self.path}: there is no column {column + 1}, only {len(self.columns)}.")
            return column
        found = [index for index, name in enumerate(self.names) if name == self.key(column)]
        if len(found) > 1:
            raise SimbenchError(f'{self.path}: {len(found)} columns are named "{column}". Rename all but one.')
        if not found:
            raise SimbenchError(f"{self.path}: {unknown('column', column, self.names)}")
        return found[0]

    def cell(self, row: int, column: str | int) -> str:
        """One cell's text."""
        return numerals.as_text(self.columns[self.index(column)].slice(int(row), 1))[0].as_py()

    def row(self, row: int) -> list[str]:
        """One row's texts."""
        return [
            (cells[int(row)].as_py() or "") if numerals.is_text(cells) else self.cell(row, column)
            for column, cells in enumerate(self.columns)
        ]

    def text(self, column: str | int) -> pd.Categorical:
        """A column's cells as codes into its distinct texts, which are in order of first appearance."""
        import pandas as pd

        if (index := self.index(column)) not in self._texts:
            encoded = self.columns[index].dictionary_encode(null_encoding="encode")
            texts = numerals.as_text(encoded.dictionary).dictionary_encode()
            codes = encoded.indices.to_numpy()
            merged = codes if len(texts.dictionary) == len(texts) else texts.indices.to_numpy()[codes]
            distinct = pd.Index(texts.dictionary.to_numpy(zero_copy_only=False), dtype=object)
            self._texts[index] = pd.Categorical.from_codes(merged, dtype=pd.CategoricalDtype(distinct), validate=False)
        return self._texts[index].copy()

    def texts(self, columns: Sequence[int]) -> list[pd.Categorical]:
        """`text` of several columns. Arrow encodes long ones side by side."""
        if len(self) < 100_000:
            return [*map(self.text, columns)]
        self._texts  # noqa: B018  (made before the threads share it)
        with ThreadPoolExecutor() as pool:
            return [*pool.map(self.text, columns)]

    @cached_property
    def _texts(self) -> dict[int, pd.Categorical]:
        return {}

    def parse(self, column: str | int) -> tuple[Array, Mask]:
        """A column as numbers, and which cells hold something else. Those and missing values are NaN."""
        values, other, unclear = numerals.parse(self.columns[self.index(column)], self._mark)
        self.refuse(
            unclear,
            lambda row: (
                f'"{self.cell(row, column)}" could have a decimal mark or a thousands separator. '
                'Set decimal = "," or ".", or save the numbers without thousands separators.'
            ),
        )
        return values, other

    def grid(self, columns: Sequence[int]) -> tuple[Array, Mask]:
        """As `parse`, for many columns of one scale at once: rows × columns."""
        import pyarrow as pa

        parts = [self.columns[column] for column in columns]
        if len({cells.type for cells in parts}) == 1 and sum(cells.nbytes for cells in parts) < 2**31:
            values, other, unclear = numerals.parse(pa.concat_arrays(parts), self._mark)
            if not unclear.any():
                return values.reshape(len(parts), -1).T, other.reshape(len(parts), -1).T
        values, other = (np.column_stack(part) for part in zip(*map(self.parse, columns), strict=True))
        return values, other

    def numbers(self, column: str | int, *, missing: bool = False) -> Array:
        """A column as finite numbers. With `missing`, an empty cell or a mark such as NA is NaN, not an error."""
        values, other = self.parse(column)
        self.refuse(other if missing else np.isnan(values), lambda row: self.describe(row, column))
        return values

    def describe(self, row: int, column: str | int) -> str:
        """Say what stands in a cell in place of a number."""
        name, cell = self.names[self.index(column)], self.cell(row, column)
        return f'{name} is "{cell[:60]}", not a number.' if cell else f"{name} is empty."

    def where(self, row: int) -> str:
        """The file and line of a row, to start a message with."""
        return f"{self.files[self.origins[row]] if self.files else self.path}, {self.unit} {self.lines[row]}"

    def refuse(self, rows: Mask, cause: Callable[[int], str]) -> None:
        """If any row is marked, raise an error with the first one's line and cause, and how many more there are."""
        if count := np.count_nonzero(rows):
            row = int(rows.argmax())
            more = f" {count - 1} more {self.unit}{'s have' if count > 2 else ' has'} this fault." if count > 1 else ""
            raise SimbenchError(f"{self.where(row)}: {cause(row)}{more}")

    def take(self, rows: Mask | slice) -> Table:
        """Only these rows."""
        columns = [cells[rows] if isinstance(rows, slice) else cells.filter(rows) for cells in self.columns]
        origins = self.origins[rows] if len(self.origins) else self.origins
        return replace(self, columns=columns, lines=self.lines[rows], origins=origins)

    def at(self, rows: Indices) -> Table:
        """These rows, in this order and as often as they are given."""
        origins = self.origins[rows] if len(self.origins) else self.origins
        columns = [cells.take(rows) for cells in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows], origins=origins)

    def with_columns(self, columns: Sequence[tuple[str, pa.Array]]) -> Table:
        """The table with further named columns at its end."""
        header = [*(self.header or self.names), *(name for name, _ in columns)]
        return replace(self, columns=[*self.columns, *(cells for _, cells in columns)], header=header)

    def headless(self) -> Table:
        """The same rows without the columns' names."""
        return replace(self, header=None)

    def headed(self, *, ragged: bool = False) -> Table:
        """Take the first row as the header. Unless `ragged`, no row may reach past it."""
        header = self.row(0)
        table = replace(self.take(slice(1, None)), header=header)
        if not (ragged or header[-1]):
            table.refuse(
                numerals.filled(table.columns[-1]),
                lambda row: (
                    f'"{table.cell(row, len(header) - 1)[:60]}" stands in column {len(header)}, which has no '
                    "name. Name it in the header, or put quotes around any cell that holds the separator."
                ),
            )
        return table

    def starts_with_header(self) -> bool:
        """Whether the first row looks like names: it holds no number, or it holds text above a column of numbers."""
        top = self.take(slice(50))
        kinds = [numerals.parse(cells, self._mark) for cells in top.columns[:200]]
        return all(np.isnan(values[0]) for values, _, _ in kinds) or any(
            other[0] and np.isfinite(values[1:]).sum() > other[1:].sum() for values, other, _ in kinds
        )

    @cached_property
    def _mark(self) -> str | None:
        rows = max(10, min(200, 20_000 // len(self.columns)))
        found = self.decimal or numerals.decimal_mark([cells[:rows] for cells in self.columns])
        # Spreadsheets write semicolons where 1.250 is a thousand and more.
        return found or (numerals.EITHER if self.separator == ";" else None)
