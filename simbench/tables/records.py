"""JSON and JSON Lines as a table."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, unknown
from simbench.tables.frames import as_array, plain_columns, typed_table
from simbench.tables.table import Table

MAX_DEPTH = 50
SPACE = re.compile(r"[\s\x1e]*")
Record = dict[str, Any]


def read_records(path: Path, text: str, key: str | None) -> Table:
    """Lists of objects or of rows, objects of columns, and either inside an object, whose `key` may pick one."""
    documents, lines = _documents(path, text)
    if key is not None:
        documents = [_part(path, document, key) for document in documents]
    if len(documents) == 1:
        records = _records(path, documents[0])
        lines = list(range(1, len(records) + 1))
    else:
        each = [_rows(path, one if _are(dict, one) else [one]) for one in documents]
        records, lines = [one for own in each for one in own], np.repeat(lines, list(map(len, each))).tolist()
    names = list({name: None for record in records for name in record})
    if len(names) * len(records) > max(10_000_000, 100 * sum(map(len, records))):
        raise SimbenchError(f"{path}: its objects have too few keys in common to make a table.")
    columns = [part for name in names for part in plain_columns(str(name), as_array([r.get(name) for r in records]))]
    table = typed_table(path, columns, len(records), "record" if len(documents) == 1 else "line")
    table = replace(table, lines=np.array(lines, dtype=int))
    return table.headless() if all(isinstance(name, int) for name in names) else table


def _documents(path: Path, text: str) -> tuple[list[Any], list[int]]:
    """The values that follow each other in a text, and the line where each starts."""
    decoder, documents, lines, line, start, end = json.JSONDecoder(), [], [], 1, 0, 0
    too_deep = SimbenchError(
        f"{path}: its lists and objects are nested more than {MAX_DEPTH} deep, which is the limit."
    )
    while (following := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, start = line + text.count("\n", start, following), following
        try:
            document, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise SimbenchError(f"{path}, line {error.lineno}: this is not valid JSON ({error.msg}).") from error
        except RecursionError:
            raise too_deep from None
        documents.append(document)
        lines.append(line)
    level = documents
    for _ in range(MAX_DEPTH):
        nested = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        level = [inner for outer in nested for inner in outer if isinstance(inner, dict | list)]
    if level:
        raise too_deep
    return documents, lines


def _part(path: Path, document: Any, key: str) -> Any:
    if not isinstance(document, dict) or key not in document:
        raise SimbenchError(f"{path}: {unknown('key', key, document if isinstance(document, dict) else ())}")
    part = document[key]
    if _are(list, part) and all(len(row) == len(part) for row in part):  # a matrix keeps the names of its rows
        names = [name for name, one in document.items() if _are(str, one) and len(set(one)) == len(part)]
        return [[name, *row] for name, row in zip(document[names[0]], part, strict=True)] if names else part
    return _beside(document) | {key: part} if _are(dict, part) else part


def _records(path: Path, document: Any) -> list[Record]:
    if not isinstance(document, dict):
        return _rows(path, document if isinstance(document, list) else [document])
    values = list(document.values())
    if _are(list, document.get("data")) and _are(str | int, document.get("columns")):  # pandas' orient="split"
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    if _are(dict, document.get("data")) and "schema" in document:  # its orient="table"
        return _rows(path, document["data"])
    if len(values) > 1 and all(_are(dict, one) for one in values) and len({frozenset(one[0]) for one in values}) == 1:
        return [{"group": name} | row for name, rows in document.items() for row in _rows(path, rows)]
    if _are(dict, values) and not any(map(_tables_in, values)):
        return _keyed(path, document)
    if _are(dict, values) and len(values) > 1:
        return [{"group": name} | row for name, one in document.items() for row in _exploded(path, one)]
    if _tables_in(document):
        return _rows(path, [document])
    lists = {name: one for name, one in document.items() if isinstance(one, list)}
    if len(lists) == len(values) > 1 and all(_are(float | int, one) and not _are(int, one) for one in values):
        return [{"id": name, "vector": [*map(float, one)]} for name, one in lists.items()]
    if len(lists) == 1 and len(values) == 1:
        return _rows(path, values[0])
    if len({len(one) for one in lists.values()}) > 1:
        sizes = ", ".join(f"{name} ({len(one):,})" for name, one in list(lists.items())[:10])
        raise SimbenchError(f"{path}: its lists differ in length: {sizes}. Name the one to read with `sheet`.")
    rows = [_beside(document) | dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return _rows(path, rows or [document])


def _keyed(path: Path, document: dict[str, Record]) -> list[Record]:
    """An object of objects: rows by id, or columns by name with their cells by row, as pandas writes by default."""
    inner = list({name: None for one in document.values() for name in one})
    numbered = [all(map(str.isdigit, names)) for names in (document, inner)]
    if numbered[1] > numbered[0] or (numbered[0] == numbered[1] and len(inner) > len(document)):
        document = {row: {name: cells.get(row) for name, cells in document.items()} for row in inner}
    return _rows(path, [{"": name} | row for name, row in document.items()])


def _rows(path: Path, entries: list[Any]) -> list[Any]:
    rows: list[Any] = []
    for entry in entries:
        if isinstance(entry, dict):
            rows += _exploded(path, entry)
        elif _are(dict, entry):
            rows += _rows(path, entry)
        else:
            rows.append(dict(enumerate(entry if isinstance(entry, list) else [entry])))
    return rows


def _exploded(path: Path, record: Record) -> list[Record]:
    """An object as one row; or, if it holds a list of objects such as a person's trials, as one row for each."""
    flat = dict(_flattened(record))
    tables = [name for name, value in flat.items() if _are(dict, value) and not _is_log(name)]
    if len(tables) > 1:
        raise SimbenchError(f"{path}: several keys hold tables ({', '.join(tables)}). Name one with `sheet`.")
    if not tables:
        return [flat]
    rows = _rows(path, flat.pop(tables[0]))
    return [flat | row for row in rows]


def _is_log(name: str) -> bool:
    """Lists of objects that belong to one trial, such as the pages that were viewed or the mouse's track."""
    return bool(re.search(r"history|tracking|track|events|gaze|mouse|moves", name, re.IGNORECASE))


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _tables_in(record: Record) -> bool:
    return any(_are(dict, value) for _, value in _flattened(record))


def _beside(document: Record) -> Record:
    return {name: value for name, value in document.items() if not isinstance(value, list)}


def _are(kind: Any, values: Any) -> bool:
    """Whether this is a list of that kind of value."""
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)
