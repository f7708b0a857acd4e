"""From the files that `judgements` names to one table of the rows that the spec keeps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from simbench import SimbenchError, suggest
from simbench.tables import (
    ARRAYS,
    TABLES,
    Dialect,
    Stored,
    Table,
    files_at,
    folded,
    from_frame,
    is_stray,
    read_stacked,
    read_stored,
    shown,
    stack,
)
from simbench_plugins.datasets.tables.arrays import array_table, as_table
from simbench_plugins.datasets.tables.ids import Ids
from simbench_plugins.datasets.tables.options import Column, JudgementOptions, as_list, index_or_name, is_frame
from simbench_plugins.datasets.tables.rows.header import with_header, without_header_rows

COPY = re.compile(r"(?i) ?\(\d+\)$|[ _-]+(copy|backup|old)( \d+)?$|^copy of ")
JOINED = re.compile(r"(?i)(.*[ _-])?(all|combined|merged|joined|full|master)([ _-].*)?")
SAME = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Rows:
    """A table of judgements, with what is known of it beside its cells.

    named: whether its file names the columns.
    file: the column that says which file a row is from, if `judgements` stands for several.
    notes: by column, the text in a second header row, such as a survey's question.
    parts: for a column whose cells list several values, the added columns that hold one each.
    counts: the rows left out so far, by reason.
    """

    table: Table
    named: bool
    file: int | None = None
    notes: Sequence[str] = ()
    parts: dict[int, list[int]] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def index(self, column: Column) -> int:
        return self.table.index(index_or_name(column))

    def source(self, column: int) -> int:
        """The file's own column that a column is, or is a part of."""
        return next((whole for whole, parts in self.parts.items() if column in parts), column)

    def label(self, column: int) -> Column:
        """A column as a spec names it."""
        column, names = self.source(column), self.table.names
        has_name = column == self.file or (self.named and names[column] != f"column_{column + 1}")
        return names[column] if has_name and names.count(names[column]) == 1 else column + 1

    def title(self, column: int) -> str:
        """A column, or a part of one, as a sentence names it."""
        return self.table.names[column].replace("column_", "column ")

    def labels(self, columns: Sequence[int]) -> list[Column]:
        return list(dict.fromkeys(map(self.label, columns)))

    def without(self, rows: np.ndarray, reason: str) -> Rows:
        if not rows.any():
            return self
        counts = self.counts | {reason: self.counts.get(reason, 0) + int(rows.sum())}
        return replace(self, table=self.table.take(~rows), counts=counts)


def load_rows(options: JudgementOptions, ids: Ids | None) -> Rows:
    source = options.judgements
    if is_frame(source):
        table = from_frame(source, "the data frame of judgements")
    elif options.kind == "labels" and isinstance(source, Path) and (classes := _class_folders(source, ids)):
        table = classes
    else:
        table = _read(options, ids)
    named = table.header is not None
    table, notes = without_header_rows(table) if named else (table, [])
    rows = Rows(table, named, notes=notes)
    if not len(table):
        raise SimbenchError(f"{table.path}: there are no judgements below the header ({', '.join(table.names[:9])}).")
    if table.files:
        _refuse_copies(table)
        names = pa.array(file_names(table.files)).take(table.origins)
        added = table.with_columns([("source_file" if "file" in table.names else "file", names)])
        rows = replace(rows, table=added, file=len(table.columns))
    return _filtered(rows, options)


def judgement_files(options: JudgementOptions) -> list[Stored]:
    return list({file.path: file for path in as_list(options.judgements) for file in files_at(path)}.values())


def read_one(file: Stored, options: JudgementOptions) -> Table:
    """One file's cells, with no row taken as a header."""
    if file.suffix in ARRAYS:
        return array_table(file, options.sheet, by_item=options.kind == "labels")
    return read_stored(file, Dialect(options.separator, options.decimal, options.sheet))


def file_names(paths: Sequence[Path]) -> list[str]:
    """Each file's name without its suffix, and with as many of its folders as tell it from the others."""
    stems = [(*path.parts[:-1], re.sub(r"\.\w+(\.gz)?$", "", path.name, flags=re.IGNORECASE)) for path in paths]
    for depth in range(1, max(map(len, stems)) + 1):
        if len(set(names := ["/".join(stem[-depth:]) for stem in stems])) == len(paths):
            return names
    return [path.as_posix() for path in paths]


def _read(options: JudgementOptions, ids: Ids | None) -> Table:
    files, paths = judgement_files(options), as_list(options.judgements)
    name = paths[0] if len(paths) == 1 else Path(f"{paths[0]} and {len(paths) - 1} more")
    if [file.path for file in files] == [options.judgements]:
        return with_header(read_one(files[0], options), options, ids)
    if not any(file.suffix in ARRAYS for file in files):
        dialect = Dialect(options.separator, options.decimal, options.sheet)
        return read_stacked(name, files, dialect, lambda table: with_header(table, options, ids))
    tables = [with_header(read_one(file, options), options, ids) for file in files]
    paths = [file.path for file in files]
    return stack(name, [replace(one, files=paths, origins=np.full(len(one), at)) for at, one in enumerate(tables)])


def _refuse_copies(table: Table) -> None:
    """A second download, or a file that joins the others, would count the same judgements twice."""
    sizes, stems = np.bincount(table.origins, minlength=len(table.files)), [file.stem for file in table.files]
    for place, file in enumerate(table.files):
        original = COPY.sub("", file.stem)
        if JOINED.fullmatch(file.stem) and len(sizes) > 2:
            others = table.origins != place
        elif original != file.stem and original in stems:
            others = table.origins == stems.index(original)
        else:
            continue
        cells = [np.asarray(table.text(column).codes) for column in range(len(table.columns))]
        same = [np.array_equal(np.sort(own[others]), np.sort(own[table.origins == place])) for own in cells]
        if sizes[place] and sum(same) >= max(len(same) - 2, 3):
            raise SimbenchError(f"{file}: it repeats what other files hold. Move it away, or pick files by a pattern.")


def _class_folders(root: Path, ids: Ids | None) -> Table | None:
    """Each file with the folder that it is in, unless the files are tables of judgements themselves."""
    files = sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file()) if root.is_dir() else []
    files = [file for file in files if not is_stray(file)]
    # Only a sound or a picture is found by its name with a suffix.
    names = [file.with_suffix("").as_posix() for file in files]
    if ids is not None:
        found = replace(ids, files=True).find(names)
        names = [ids.names[item] if item >= 0 else name for item, name in zip(found, names, strict=True)]
        if 2 * (found >= 0).sum() > len(files):
            return _listing(root, names, files)
    tables = sum(file.suffix.lower() in (*TABLES, ".gz") for file in files)
    texts = all(file.suffix.lower() == ".txt" and len(file.parts) > 1 for file in files)
    return _listing(root, names, files) if files and (2 * tables < len(files) or texts) else None


def _listing(root: Path, names: list[str], files: list[Path]) -> Table:
    table = as_table(root, np.array([(name, file.parent.as_posix()) for name, file in zip(names, files, strict=True)]))
    return replace(table, header=["item", "class"], unit="file")


def _filtered(rows: Rows, options: JudgementOptions) -> Rows:
    """Keep the rows that fit every line of `where` and no line of `unless`."""
    table, left_out = rows.table, np.zeros(len(rows.table), dtype=bool)
    for option, lines in (("where", options.where), ("unless", options.unless)):
        for name, given in (lines or {}).items():
            texts = table.text(int(name) - 1 if name.isdecimal() and name not in table.names else name)
            cells = [_comparable(text) for text in texts.categories.tolist()]
            wanted = {_comparable(shown(value)): shown(value) for value in as_list(given)}
            for key, value in wanted.items():
                # A word that no cell holds is a slip if one is near it; a filter that outlives its rows is not.
                near = "" if key in cells else _meant(value, texts.categories[:1000].tolist())
                if key not in cells and (option == "where" or near):
                    held = ", ".join(f'"{text[:30]}"' for text in texts.categories[:8])
                    raise SimbenchError(
                        f'{table.path}: {option}: no row has {name} = "{value}".{near} It holds {held}.'
                    )
            fits = np.array([cell in wanted for cell in cells], dtype=bool)[texts.codes]
            left_out |= fits if option == "unless" else ~fits
    if left_out.all():
        raise SimbenchError(f"{table.path}: `where` and `unless` leave none of its {len(table):,} rows.")
    return rows.without(left_out, "rows left out by `where` or `unless`")


def _meant(value: str, cells: list[str]) -> str:
    """Ask about a cell that is near the value. With numbers, p17 is another person than p07, and p7 or p07.csv not."""
    if not any(map(str.isdigit, value)):
        return suggest(value, cells) if len(value) > 3 else ""

    def numbers(text: str) -> list[str]:
        return re.findall(r"[1-9]\d*", re.sub(r"\.[a-zA-Z]\w*$", "", text))

    return next((f" Did you mean {cell}?" for cell in cells if numbers(cell) == numbers(value)), "")


def _comparable(text: str) -> str:
    """A cell without its letter case. 1, 1.0, true and yes are the same."""
    text = folded(text)
    return SAME.get(text, re.sub(r"^(-?\d+)[.,]0+$", r"\1", text))
