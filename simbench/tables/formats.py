"""Reading a table from any of the formats that people save one in."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress
from pathlib import Path

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.text import decode
from simbench.tables import delimited, numerals, vectors, workbooks
from simbench.tables.frames import read_parquet
from simbench.tables.records import read_records
from simbench.tables.stored import ARRAYS, PARQUET, RECORDS, WORKBOOKS, Stored, one_file, reading
from simbench.tables.table import Table

NUMERAL = re.compile(r"[-+−]?[\d.,]*\d[.,]?([eE][-+]?\d+)?")
# Some servers save JSON as .txt.
JSON_START = re.compile(r"""\s*(\[\s*)*\{\s*"[^"\n]*"\s*:""")


@dataclass(frozen=True)
class Dialect:
    """What a caller says about a file, where its cells leave that open. See `read_table`."""

    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None


def read_table(
    path: Path | str,
    *,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read delimited text, a workbook, JSON or Parquet, packed or not. Titles and empty rows are skipped.

    header: whether the first row names the columns; by default `Table.starts_with_header` decides. Parquet and
        JSON objects always have names.
    separator, decimal: found from the cells unless given.
    sheet: of a workbook, or the key in a JSON object; needed if several hold cells.
    """
    table = read_stored(one_file(Path(path)), Dialect(separator, decimal, sheet))
    if table.header is None and (table.starts_with_header() if header is None else header):
        return table.headed()
    return table


def read_stored(file: Stored, dialect: Dialect) -> Table:
    """A file's cells. It has a header only if its format names the columns."""
    import pyarrow as pa

    with reading(file.path):
        if file.suffix in PARQUET:
            table = read_parquet(file.path, pa.BufferReader(file.read()))
        elif file.suffix in WORKBOOKS:
            table = _workbook(file, dialect.sheet)
        elif JSON_START.match(text := stored_text(file)) or file.suffix in RECORDS:
            table = read_records(file.path, text, dialect.sheet)
        else:
            return text_table(file.path, text, dialect)
    return _without_blanks(replace(table, decimal=dialect.decimal or table.decimal))


def is_delimited(file: Stored) -> bool:
    return file.suffix not in (*PARQUET, *WORKBOOKS, *RECORDS, *ARRAYS)


def stored_text(file: Stored) -> str:
    """A file's text, with one kind of line end."""
    text = decode(file.read()).removeprefix("\ufeff").rstrip("\x1a")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise SimbenchError(f"{file.path}: this is not UTF-8 text. Save it as CSV, or give it its format's suffix.")
    return text


def text_table(path: Path, text: str, dialect: Dialect) -> Table:
    lines = delimited.sample_lines(text)
    if dialect.separator in (None, " ") and (width := vectors.vector_width(lines)):
        return _without_blanks(vectors.read_vectors(path, text, width))
    has_bare_quote = "\t" in "".join(lines[:2]) and (text.startswith('"\t') or '\n"\t' in text)
    if has_bare_quote and (width := vectors.vector_width([line.replace("\t", " ") for line in lines[:21]])):
        return _without_blanks(vectors.read_vectors(path, text.replace("\t", " "), width))
    separator = dialect.separator or delimited.find_separator(lines)
    rows = list(delimited.sample_rows(lines[: delimited.SAMPLE_ROWS], separator))
    top, width = _top(rows, separator)
    body = text[sum(map(len, lines[:top])) :]
    if separator in " \t" and top + 1 < len(rows) and len(rows[top]) == len(rows[top + 1]) - 1 == width - 1:
        if _is_names(rows[top]) and not _is_names(rows[top + 1]):
            body = '""' + separator + body.lstrip(" ")  # R writes no name above its row names
    elif separator == " ":
        body = body.removeprefix("# ")  # numpy.savetxt
    columns, starts = delimited.split(path, body, separator, max(map(len, rows[top : top + 5]), default=1), top + 1)
    title = [cell.strip() for row in rows[:top] for cell in row]
    return _without_blanks(Table(path, columns, starts, title=title, decimal=dialect.decimal, separator=separator))


def _workbook(file: Stored, sheet: str | None) -> Table:
    rows, merged = workbooks.sheet_rows(file.path, file.read(), sheet)
    top, _ = _top(rows[: delimited.SAMPLE_ROWS], "")
    workbooks.fill_merged(rows, merged, top)
    title = [cell for row in rows[:top] for cell in row]
    columns = delimited.columns_of(file.path, rows[top:])
    return Table(file.path, columns, np.arange(top, len(rows)) + 1, title=title, decimal=".", unit="row")


def _top(rows: list[list[str]], separator: str) -> tuple[int, int]:
    """The first row of the table proper, below any title, and the table's usual width."""
    cells = [list(compress(range(len(row)), map(str.strip, row))) for row in rows]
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
    rows = reduce(np.logical_or, filled)
    return table if rows.all() else table.take(rows)
