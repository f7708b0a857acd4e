"""Which rows at the top of a table of judgements name its columns."""

import numpy as np

from simbench import SimbenchError
from simbench.tables import Table
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import UNKNOWN, Ids
from simbench_plugins.datasets.tables.options import JudgementOptions, as_list

NAMES = (
    *(words.ANCHOR + words.NEAR + words.FAR + words.ODD + words.VALUE + words.ITEM + words.CLASS + words.PARTICIPANT),
    *("choice", "weight", "left", "right", "first", "second", "prototype", "trial", "session", "fold", "split", "rt"),
)
NAMING_OPTIONS = ("choice", "counts", "order", "ranks", "weight", "participant", "trial", "groups")
SAMPLE = 2000


def with_header(table: Table, options: JudgementOptions, ids: Ids | None) -> Table:
    """Take the first row as the header, if it is one. A first judgement must not be lost as a header or a title."""
    if ids and (first := next(filter(None, table.title), "")) and ids.knows(first) and not first.startswith("#"):
        raise SimbenchError(f'{table.path}: the line that starts with "{first}" has too few columns for a judgement.')
    if table.header is not None or options.header is False:
        return table
    if options.header or _names_columns(options) or _is_header(table, options, ids):
        return table.headed(ragged=options.kind == "rankings")
    return table


def without_header_rows(table: Table) -> tuple[Table, list[str]]:
    """Drop rows that repeat the header, as in files that were joined, and a survey's rows of questions and codes."""
    leading = table.texts(range(min(len(table.columns), 4)))
    first, codes = leading[0], np.zeros(len(table), dtype=bool)
    for texts in leading[:3]:
        if found := [at for at, cell in enumerate(texts.categories.tolist()) if cell.startswith('{"ImportId"')]:
            codes |= np.isin(texts.codes, found)
    questions = np.append(codes[1:], False)[: len(table)]
    repeats = np.asarray(first == (table.header or [""])[0])
    for column in range(1, min(len(table.columns), 4)):
        repeats = repeats & np.asarray(table.text(column) == (table.header or ())[column]) if repeats.any() else repeats
    # Older exports have no row of codes. Their row of questions has no empty cell, and starts with the first name.
    if len(table) > 1 and not codes.any() and words.words(first[0]) in (("response", "id"), ("start", "date")):
        questions[0] = True
    notes = table.row(int(questions.argmax())) if questions.any() else []
    extra = codes | questions | repeats
    return (table.take(~extra) if extra.any() else table), notes


def _names_columns(options: JudgementOptions) -> bool:
    columns = options.columns or []
    given = [*(columns.values() if isinstance(columns, dict) else columns)]
    given += [getattr(options, name) for name in NAMING_OPTIONS]
    names = [column for each in given for column in as_list(each) if isinstance(column, str)]
    return any(name != "file" and not name.startswith("column_") for name in names)


def _is_header(table: Table, options: JudgementOptions, ids: Ids | None) -> bool:
    cells, below = table.row(0), table.take(slice(1, SAMPLE))
    held = [set(below.text(column).categories) for column in range(len(cells))]
    alone = [cell not in own or not cell for cell, own in zip(cells, held, strict=True)]
    anywhere = set().union(*held) - {""}
    known = np.array([cell in anywhere for cell in cells]) if ids is None else ids.find(cells) != UNKNOWN
    worded = [words.standing(cell, NAMES) is not None for cell in cells]
    if any(cell.startswith('{"ImportId"') for cell in held[0]):  # a survey's row of codes is below it
        return True
    if cells == ["", *map(str, range(len(cells) - 1))]:  # pandas' own names for its index and columns
        return True
    if options.kind == "labels" and len(cells) > 3 and ids and known[1:].mean() > 0.5 and len(set(cells)) == len(cells):
        return not (known[0] and all(map(str.isdigit, cells)))  # a row for each person, and a column for each item
    fresh = [word and once and not item for word, once, item in zip(worded, alone, known, strict=True)]
    # A large vocabulary holds the words of any header, and a list of words may hold one such as "head".
    if any(fresh) or sum(word and once for word, once in zip(worded, alone, strict=True)) > 1:
        return table.starts_with_header()
    if (
        ids
        and len(cells) > 2
        and words.in_series(cells[:2])
        and all(map(_has_two_words, cells[:2]))
        and not known[:2].any()
    ):
        return all(alone[:2]) and not any(words.words(cell)[:1] == words.words(cells[0])[:1] for cell in held[0])
    if _above_numbers(table) and all(alone):
        return True
    if len(cells) > 2 and cells == [*map(str, range(len(cells)))] and options.header is None and len(below) > 20:
        raise SimbenchError(
            f"{table.where(0)}: this row could be a judgement, or the numbers that pandas gives columns. "
            "Set header = true or false."
        )
    if not all(alone) or not table.starts_with_header():
        return False
    if words.in_series(cells[:2]) or words.in_series(cells[1:3]):
        return not known.any() or (ids is not None and len(ids) > 10_000 and not known.all())
    if ids is None and not known.any() and 2 * len(anywhere) > len(below) * len(cells):
        raise SimbenchError(f"{table.where(0)}: this row could be a judgement or a header. Set header = true or false.")
    return not known.any()


def _has_two_words(cell: str) -> bool:
    return len(words.words(cell)) == 2


def _above_numbers(table: Table) -> bool:
    """Whether the first row has a word where all others have a fraction."""
    top = table.take(slice(50))
    parsed = [top.parse(column) for column in range(min(len(top.columns), 50))]
    return any(other[0] and not other[1:].any() and (values[1:] % 1 > 0).any() for values, other in parsed)
