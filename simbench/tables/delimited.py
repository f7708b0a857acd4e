"""Text to columns: finding the separator, and splitting at it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.limits import require_memory
from simbench.base.types import Indices

if TYPE_CHECKING:
    import pyarrow as pa

# In a draw the earlier wins: semicolon files hold decimal commas, and comma files hold spaces.
SEPARATORS = "\t;,| "
SAMPLE_CHARACTERS = 500_000
SAMPLE_ROWS = 100
MAX_LINES = 30_000_000
TOO_LARGE = "Read a part of it."


def sample_lines(text: str) -> list[str]:
    """The first lines of a text."""
    head = text[: max(text.rfind("\n", 0, SAMPLE_CHARACTERS), 0) or None] if len(text) > SAMPLE_CHARACTERS else text
    return list(islice(io.StringIO(head), 10 * SAMPLE_ROWS))


def find_separator(lines: list[str]) -> str:
    """The separator that splits the most rows into the same number of cells."""
    lines = [line for line in lines if line.strip(SEPARATORS + "\n")][:SAMPLE_ROWS]
    body = re.sub(r'"[^"]*"', "", "".join(lines[len(lines) // 2 :]))
    spaced = not re.search(r"[;|]|(?<!\d),|,(?!\d)|\t *\t|^\t", body, re.MULTILINE)

    def agreement(separator: str) -> int:
        widths = Counter(map(len, sample_rows(lines, separator)))
        single = widths.pop(1, 0)
        if single > widths.total() or (separator == " " and not spaced):
            return 0
        return max(widths.values(), default=0)

    best = max(SEPARATORS, key=agreement)
    # Every row of a comma file may hold one list such as `a;b`.
    is_listed = len(re.findall(r",(?! )", re.sub(r"(?<![\d,])(\d+),(\d+)(?![\d,])", "", body))) > body.count(best) / 2
    return "," if best in ";|" and is_listed and agreement(",") == agreement(best) else best


def sample_rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """The cells of each line on its own."""
    for line in lines:
        try:
            yield next(_reader([line.rstrip("\n")], separator), [])
        except csv.Error:
            yield [line]


def split(path: Path, text: str, separator: str, width: int, first: int) -> tuple[list[pa.Array], Indices]:
    """The columns of a text that should have `width` of them, and each row's line, counted from `first`."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv as arrow

    names = [str(place) for place in range(width)]
    data = text.encode()
    lines_in_all = np.count_nonzero(np.frombuffer(data, np.uint8) == 10) + (not data.endswith(b"\n"))
    if lines_in_all > MAX_LINES:
        raise SimbenchError(f"{path}: it has {lines_in_all:,} lines, and the limit is {MAX_LINES:,}.")
    require_memory(3.0 * len(data) + lines_in_all * (16 + 8 * width), str(path), TOO_LARGE)
    # Arrow is ten times faster, but takes only rows of one length and one line each, with no space before a quote.
    if b'"' not in data or f'{separator} "'.encode() not in data:
        with suppress(pa.ArrowInvalid):
            table = arrow.read_csv(
                pa.BufferReader(data),
                arrow.ReadOptions(column_names=names, block_size=1 << 22, use_threads=len(data) > 1 << 22),
                arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            if len(table) == lines_in_all:
                columns = [cells.combine_chunks() for cells in table.columns]
                if (
                    not text.isascii()
                    or any(space in text for space in set(" \t\v\f\x1c\x1d\x1e\x1f") - {separator})
                    or '"' in text
                ):
                    columns = [pc.utf8_trim_whitespace(cells) for cells in columns]
                return columns, first + np.arange(len(table))
    require_memory(6.0 * len(data) + lines_in_all * (200 + 70 * width), str(path), TOO_LARGE)
    lines = list(io.StringIO(text))
    reader, rows, starts = _reader(lines, separator), [], [0]
    try:
        for row in reader:
            if reader.line_num > starts[-1] + 1:  # a line break in a cell, or a stray quote that swallows rows
                list(_reader(lines[starts[-1] : reader.line_num], separator, strict=True))
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error as error:
        raise SimbenchError(f"{path}, line {first + starts[-1]}: {error}. Is a quotation mark left open?") from error
    return columns_of(path, rows), first + np.array(starts[:-1], dtype=int)


def columns_of(path: Path, rows: list[list[str]]) -> list[pa.Array]:
    """Rows of any lengths as columns, padded with empty cells."""
    import pyarrow as pa

    require_memory(8.0 * len(rows) * max(map(len, rows), default=0), str(path), "Is one of its rows far too long?")
    return [pa.array([cell.strip() for cell in cells], pa.string()) for cells in zip_longest(*rows, fillvalue="")]


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
