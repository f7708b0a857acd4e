"""The cells of a workbook's sheet."""

import io
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from simbench.base.errors import SimbenchError, unknown
from simbench.base.names import column_key
from simbench.tables.cells import shown
from simbench.tables.stored import open_zip

# The reader fills the whole rectangle from A1 to the last cell, however few cells there are.
MAX_SHEET_CELLS = 20_000_000
FILLED = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*?\s)?r=["']([A-Za-z]+)(\d+)["'][^>]*(?<!/)>""")
# A formula that is followed by no value. An empty value is a result only where the cell's type is text.
UNCALCULATED = re.compile(
    rb"""<c\s(?=[^>]*\br="(\w+)")(?![^>]*\bt="str")[^>]*>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v\s*/>|<v></v>|</c>)"""
)


def sheet_rows(path: Path, data: bytes, sheet: str | None) -> tuple[list[list[str]], list[Any]]:
    """The rows of the named sheet, or of the only one with cells, and its ranges of merged cells."""
    from python_calamine import CalamineWorkbook

    parts = _checked_parts(path, open_zip(path, data)) if data.startswith(b"PK") else {}
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        names = [name for name in book.sheet_names if sheet is None or column_key(name) == column_key(sheet)]
        if sheet is not None and not names:
            raise SimbenchError(f"{path}: {unknown('sheet', sheet, book.sheet_names)}")
        for name in names:
            _check_sheet(path, name, parts.get(name, b""))
        merges = not data.startswith(b"PK") or bool(parts)
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names}
    used = {name: one for name, one in sheets.items() if one.start is not None}
    if len(used) > 1:
        raise SimbenchError(f"{path}: several sheets hold cells ({', '.join(used)}). Name one with `sheet`.")
    rows = [list(map(shown, row)) for one in used.values() for row in one.to_python(skip_empty_area=False)]
    return rows, [cells for one in used.values() if merges for cells in one.merged_cell_ranges]


def fill_merged(rows: list[list[str]], merged: list[Any], top: int) -> None:
    """A merged cell's value holds for all cells that it covers, except in titles and in the header, row `top`."""
    for (first, left), (last, right) in merged:
        if top <= first < len(rows) and left < len(rows[first]):
            width = 1 if first == top else min(right + 1, len(rows[first])) - left
            for row in rows[first : last + 1]:
                row[left : left + width] = [rows[first][left]] * width


def _checked_parts(path: Path, archive: ZipFile) -> dict[str, bytes]:
    """The XML of each sheet of an Excel workbook, by name."""
    if "content.xml" in archive.namelist():
        _check_open_document(path, archive)
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
    return {
        sheet.attrib["name"]: archive.read(f"xl/{targets[link]}")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _check_sheet(path: Path, name: str, xml: bytes) -> None:
    cells = FILLED.findall(xml)
    letters = max((column.upper() for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    _require_extent(path, max((int(row) for _, row in cells), default=0), width)
    if b"<f" in xml and (formula := UNCALCULATED.search(xml)):
        raise SimbenchError(
            f"{path}: cell {formula[1].decode()} of {name} holds a formula with no stored value. "
            "Open the workbook in a spreadsheet program and save it, so that its formulas are calculated."
        )


def _check_open_document(path: Path, archive: ZipFile) -> None:
    """An ods file writes a run of equal rows or cells once, with its length."""
    row = column = height = width = 0
    filled = False
    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        tag = element.tag.rpartition("}")[2]
        given = {key.rpartition("}")[2]: value for key, value in element.items()}
        if tag in ("table-cell", "covered-table-cell"):
            column += int(given.get("number-columns-repeated", 1))
            if "value-type" in given:
                filled, width = True, max(width, column)
        elif tag == "table-row":
            row += int(given.get("number-rows-repeated", 1))
            height, column, filled = row if filled else height, 0, False
            element.clear()
        elif tag == "table":
            _require_extent(path, height, width)
            row = height = width = 0


def _require_extent(path: Path, rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise SimbenchError(
            f"{path}: a sheet's cells span {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save the sheet as CSV."
        )
