"""Several files as one table, whose rows still know their file and line."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.limits import require_memory
from simbench.tables import numerals
from simbench.tables.formats import Dialect, is_delimited, read_stored, stored_text, text_table
from simbench.tables.stored import Stored
from simbench.tables.table import Table

Headed = Callable[[Table], Table]


def read_stacked(name: Path, files: Sequence[Stored], dialect: Dialect, headed: Headed) -> Table:
    """One table of all files' rows. `headed` takes a table's first row as its header, if it is one."""
    texts = {place: stored_text(file) for place, file in enumerate(files) if is_delimited(file)}
    paths = [file.path for file in files]
    waiting = dict.fromkeys(place for place in range(len(files)) if texts.get(place, "a table").strip())
    tables = []
    while waiting:
        first = next(iter(waiting))
        raw = read_stored(files[first], dialect)
        table, batch = replace(headed(raw), files=paths), [first]
        table = replace(table, origins=np.full(len(table), first))
        if first in texts and raw.separator:
            skipped = int(raw.lines[0]) if table.header else 0
            alike = _alike(raw, skipped, {place: texts[place] for place in waiting if place in texts})
            # A fault is left for the files to show one by one, each with its own lines.
            with suppress(SimbenchError):
                if len(alike) > 1:
                    table, batch = _together(table, skipped, alike, dialect), list(alike)
        tables.append(table)
        for place in batch:
            del waiting[place]
    if not tables:
        raise SimbenchError(f"{name}: its files are empty.")
    return stack(name, tables)


def stack(name: Path, tables: Sequence[Table]) -> Table:
    """Tables below each other, with columns matched by name, and rows in the order of their `origins`."""
    import pyarrow as pa

    if len({table.header is None for table in tables}) > 1:
        bare, named = (next(one.path for one in tables if (one.header is None) == want) for want in (True, False))
        raise SimbenchError(f"{named} starts with a header, but {bare} does not. Give all files the same columns.")
    if tables[0].header is None and len({len(table.columns) for table in tables}) > 1:
        narrow, *_, wide = sorted(tables, key=lambda table: len(table.columns))
        raise SimbenchError(f"{wide.path} has more columns than {narrow.path}, and no header to match them by.")
    owned = [dict(zip(_keys(table), table.columns, strict=True)) for table in tables]
    header = {key: text for table in tables for key, text in zip(_keys(table), table.header or (), strict=False)}
    keys = list(header or owned[0])
    require_memory(8.0 * len(keys) * sum(map(len, tables)), str(name), "Do its files have the same columns?")
    origins = np.concatenate([table.origins for table in tables])
    order = np.argsort(origins, kind="stable")
    columns = []
    for key in keys:
        parts = [own.get(key, pa.nulls(len(table))) for own, table in zip(owned, tables, strict=True)]
        if len({part.type for part in parts}) > 1:
            parts = list(map(numerals.as_text, parts))
        columns.append(pa.concat_arrays(parts).take(order) if len(tables) > 1 else parts[0])
    decimals, separators = {table.decimal for table in tables}, {table.separator for table in tables}
    return replace(
        tables[0],
        path=name,
        columns=columns,
        header=list(header.values()) or None,
        lines=np.concatenate([table.lines for table in tables])[order],
        origins=origins[order],
        decimal=decimals.pop() if len(decimals) == 1 else None,
        separator=";" if ";" in separators else tables[0].separator,
    )


def _keys(table: Table) -> list[tuple[str, int]]:
    """The columns' names, made distinct where a header repeats one."""
    seen: Counter[str] = Counter()
    keys = []
    for name in table.names:
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _alike(first: Table, skipped: int, texts: dict[int, str]) -> dict[int, str]:
    """The texts that start as the first one does: with its header, or else with a row like its rows."""
    model = next(iter(texts.values()))
    if skipped:
        top = "".join(line + "\n" for line in model.split("\n", skipped)[:skipped])
        return {place: text for place, text in texts.items() if text.startswith(top)}
    cells = set(re.split(f"[\n{re.escape(first.separator)}]", model)) - {""}
    starts = {place: text.partition("\n")[0].split(first.separator) for place, text in texts.items()}
    fitting = [place for place, row in starts.items() if len(row) == len(first.columns) and cells.intersection(row)]
    return {place: texts[place] for place in fitting} if next(iter(texts)) in fitting else {}


def _together(first: Table, skipped: int, texts: dict[int, str], dialect: Dialect) -> Table:
    """Parse files of one form in one pass, which costs far less than one pass each."""
    top = next(iter(texts.values())).split("\n", skipped)[:skipped]
    bodies = [text.split("\n", skipped)[-1].rstrip("\n") + "\n" for text in texts.values()]
    table = text_table(first.path, "\n".join([*top, "".join(bodies)]), replace(dialect, separator=first.separator))
    table = table.headed(ragged=True) if skipped else table
    if table.header != first.header or len(table.columns) != len(first.columns):
        raise SimbenchError("the files differ in their columns.")
    if first.header and not first.header[-1] and numerals.filled(table.columns[-1]).any():
        raise SimbenchError("a row is longer than the header.")
    starts = np.cumsum([0] + [body.count("\n") for body in bodies])
    file = np.searchsorted(starts, table.lines - skipped - 1, side="right") - 1
    return replace(table, lines=table.lines - starts[file], files=first.files, origins=np.array(list(texts))[file])
