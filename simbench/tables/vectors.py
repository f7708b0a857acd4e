"""Word vectors as GloVe, word2vec and fastText write them: a word and its numbers, with nothing quoted."""

import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.tables.table import Table

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
COUNT_LINE = re.compile(r"\d+ (\d+) *\n")


def vector_width(lines: list[str]) -> int | None:
    """How many numbers follow each word, if these first lines of a text are word vectors."""
    counted = COUNT_LINE.fullmatch(lines[0]) if lines else None
    rows = [line.rstrip(" \n").split(" ") for line in lines[bool(counted) : 20] if line.strip()]
    width = len(rows[0]) - 1 if rows else 0
    if width < 2 - bool(counted) or (counted and int(counted[1]) != width) or any(len(row) <= width for row in rows):
        return None
    if not all(re.fullmatch(NUMBER, cell) for row in rows for cell in row[-width:]):
        return None
    words = [" ".join(row[:-width]) for row in rows]
    plain = sum(not re.fullmatch(rf'{NUMBER}|".+"|.*[,;\t|].*|', word) for word in words)
    fractions = any("." in cell for row in rows for cell in row[-width:])
    if counted:  # the words may be numbers, as the nodes of a graph are
        return width if plain or (fractions and width > 1) else None
    return width if fractions and 2 * plain >= len(words) else None


def read_vectors(path: Path, text: str, width: int) -> Table:
    import pyarrow as pa
    from pyarrow import csv

    counted = COUNT_LINE.match(text)
    body = text[counted.end() if counted else 0 :].replace(" \n", "\n").rstrip(" \n")
    first = 2 if counted else 1
    types = {"word": pa.string()} | {str(place): pa.float64() for place in range(width)}
    with suppress(pa.ArrowInvalid):
        table = csv.read_csv(
            pa.BufferReader(body.encode()),
            csv.ReadOptions(column_names=list(types), block_size=1 << 24),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types),
        )
        columns = [cells.combine_chunks() for cells in table.columns]
        return Table(path, columns, first + np.arange(len(table)), decimal=".")
    # Some vocabularies have words with spaces in them.
    lines = [(number, line.rstrip(" ")) for number, line in enumerate(body.split("\n"), first) if line.strip()]
    words, values = [], np.empty((len(lines), width))
    for row, (number, line) in enumerate(lines):
        word, *cells = line.rsplit(" ", width)
        try:
            values[row] = np.array(cells, dtype=float).reshape(width)
            if re.search(r" [-+]?\d*\.\d+$", word):
                raise ValueError
        except ValueError:
            raise SimbenchError(f"{path}, line {number}: expected a word and {width} numbers.") from None
        words.append(word)
    columns = [pa.array(words), *map(pa.array, values.T)]
    return Table(path, columns, np.array([number for number, _ in lines]), decimal=".")
