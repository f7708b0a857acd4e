"""Reading a table from any of the formats that people save one in."""

import gzip
import re
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from simbench.base.errors import SimbenchError, describe, unknown
from simbench.base.text import read_text
from simbench.tables import delimited, numerals
from simbench.tables.frames import read_parquet
from simbench.tables.table import Table

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
NUMERAL = re.compile(r"[-+−]?[\d.,]*\d[.,]?([eE][-+]?\d+)?")


def read_table(
    path: Path | str,
    *,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read delimited text, a workbook or Parquet, gzipped or not. Titles above the table and empty rows are skipped.

    header: whether the first row names the columns; by default `Table.starts_with_header` decides. Parquet always
        has names.
    separator, decimal: found from the cells unless given.
    sheet: of a workbook; needed if several hold cells.
    """
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory() as folder:
            source = path
            if path.suffix.lower() == ".gz":
                source = Path(folder, path.stem)
                with gzip.open(path) as packed, source.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
            if source.suffix.lower() in (".parquet", ".pq"):
                table = read_parquet(path, source)
            elif source.suffix.lower() in WORKBOOKS:
                table = _workbook(path, source, sheet)
            else:
                table = _text(path, source, separator)
    except SimbenchError:
        raise
    except Exception as error:  # each format's library has its own errors for a damaged file
        raise SimbenchError(f"{path}: cannot read it ({getattr(error, 'strerror', '') or describe(error)}).") from error
    table = _without_blanks(replace(table, decimal=decimal or table.decimal))
    if table.header is None and (table.starts_with_header() if header is None else header):
        return table.headed()
    return table


def _text(path: Path, source: Path, separator: str | None) -> Table:
    text = read_text(source).removeprefix("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise SimbenchError(f"{path}: this is not a text file. Save it as CSV, or give it its format's suffix.")
    lines = delimited.sample_lines(text)
    separator = separator or delimited.find_separator(lines)
    rows = list(delimited.sample_rows(lines[: delimited.SAMPLE_ROWS], separator))
    top, width = _top(rows, separator)
    body = text[sum(map(len, lines[:top])) :]
    if separator in " \t" and top + 1 < len(rows) and len(rows[top]) == len(rows[top + 1]) - 1 == width - 1:
        if _is_names(rows[top]) and not _is_names(rows[top + 1]):
            body = '""' + separator + body.lstrip(" ")  # R writes no name above its row names
    elif separator == " ":
        body = body.removeprefix("# ")  # numpy.savetxt
    columns, starts = delimited.split(path, body, separator, max(map(len, rows[top : top + 5]), default=1), top + 1)
    return Table(path, columns, starts, title=[cell.strip() for row in rows[:top] for cell in row], separator=separator)


def _workbook(path: Path, source: Path, sheet: str | None) -> Table:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(source) as book:
        names = [name for name in book.sheet_names if sheet is None or Table.key(name) == Table.key(sheet)]
        if sheet is not None and not names:
            raise SimbenchError(f"{path}: {unknown('sheet', sheet, book.sheet_names)}")
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    used = {name: cells for name, one in sheets.items() if (cells := one.to_python(skip_empty_area=False))}
    if len(used) > 1:
        raise SimbenchError(f"{path}: several sheets hold cells ({', '.join(used)}). Name one with `sheet`.")
    rows = [list(map(_shown, row)) for cells in used.values() for row in cells]
    top, _ = _top(rows[: delimited.SAMPLE_ROWS], "")
    title = [cell.strip() for row in rows[:top] for cell in row]
    columns = delimited.columns_of(path, rows[top:])
    return Table(path, columns, np.arange(top, len(rows)) + 1, title=title, decimal=".", unit="row")


def _shown(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _top(rows: list[list[str]], separator: str) -> tuple[int, int]:
    """The first row of the table proper, below any title, and the table's usual width."""
    cells = [[place for place, cell in enumerate(row) if cell.strip()] for row in rows]
    extents = Counter(places[-1] + 1 for places in cells if places)
    width = max(extents, key=lambda extent: (extents[extent], extent), default=1)
    top = 0
    for index, (row, places) in enumerate(zip(rows, cells, strict=True)):
        if not places:
            top = index + 1
            continue
        worded = not NUMERAL.fullmatch(row[places[0]].strip()) or (separator == " " and any(map(str.isalpha, row)))
        fits = places[-1] + 1 == width if separator == " " else places[-1] + 1 >= width
        if separator == " " and row[0] == "#" and len(row) == width + 1:
            return index, width
        if fits or not worded:
            # Short rows of several cells are a title only above a header: they may be the header themselves.
            return (index if fits and _is_names(row) else top), width
        if top == index and (
            len(places) == 1 or row[0].startswith("# ") or (separator == " " and len(row) != width - 1)
        ):
            top = index + 1
    return top, width


def _is_names(row: list[str]) -> bool:
    return not any(NUMERAL.fullmatch(cell.strip()) for cell in row)


def _without_blanks(table: Table) -> Table:
    """Drop empty rows, and empty columns at either edge."""
    filled = [numerals.filled(cells) for cells in table.columns]
    used = [place for place, rows in enumerate(filled) if rows.any()]
    if not used:
        raise SimbenchError(f"{table.path}: the table is empty.")
    if table.header is None:
        table = replace(table, columns=table.columns[used[0] : used[-1] + 1])
    rows = np.any(filled, axis=0)
    return table if rows.all() else table.take(rows)
