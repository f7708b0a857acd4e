"""Tables that do not have one item in a cell and one judgement in a row, brought into that shape."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from simbench import SimbenchError, find_all, require_memory
from simbench.tables import enclosed, listed
from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.ids import BLANKS, Ids
from simbench_plugins.datasets.tables.options import ANSWERS, JudgementOptions, as_list, toml
from simbench_plugins.datasets.tables.rows.loading import Rows
from simbench_plugins.datasets.tables.rows.profile import Profile, profiles

SEPARATOR = re.compile(r"[;|,>]")
TOKEN = re.compile(r"[^\W_]+")
JOINING = re.compile(r"\s*(?:[ _-]vs\.?[ _-]|__|--|[_|:/;, -])\s*")
LONGEST_ID = 8  # in words
NOT_ASKED = words.MEASURE | {"click", "do", "count", "text"}


def entries(text: str, ids: Ids | None, *, spaced: bool = False) -> list[str]:
    """The items that a cell lists. With `spaced`, spaces separate them where nothing else does."""
    if text in BLANKS or (ids is not None and ids.knows(text)):
        return [text] if text and ids is not None and ids.knows(text) else []
    if (inner := enclosed(text)) is not None:
        return inner
    return listed(text, SEPARATOR) if SEPARATOR.search(text) or not spaced else text.split()


def spread(rows: Rows, options: JudgementOptions, ids: Ids | None) -> Rows:
    """Give each entry a column of its own, where cells list the items shown or their votes."""
    whole = {rows.index(column) for column in as_list(options.choice) + as_list(options.order)}
    numbers = {rows.index(column) for column in as_list(options.counts) + as_list(options.ranks)}
    table, parts = rows.table, {}
    for column in profiles(rows, ids):
        if column.place in whole or not (column.place in numbers or _lists_items(column, options)):
            continue
        texts = table.text(column.place)
        spaced = options.kind == "rankings" and ids is not None
        lists = [entries(text, None if column.place in numbers else ids, spaced=spaced) for text in texts.categories]
        relevant = [own for own in lists if ids is None or column.place in numbers or any(map(ids.knows, own))]
        if (width := max(map(len, relevant), default=0)) > 1:
            require_memory(16.0 * len(table) * width, str(table.path), "Is one of its lists far too long?")
            added = [pa.array([own[at] if at < len(own) else "" for own in lists]) for at in range(width)]
            parts[column.place] = list(range(len(table.columns), len(table.columns) + width))
            name = (table.header or table.names)[column.place]
            table = table.with_columns([(f"{name} {at}", cells.take(texts.codes)) for at, cells in enumerate(added, 1)])
    return replace(rows, table=table, parts=parts)


def _lists_items(column: Profile, options: JudgementOptions) -> bool:
    if column.is_numeric and (column.ids is None or options.kind != "rankings"):
        return False
    ids, spaced = column.ids, options.kind == "rankings"
    cells = column.cells[:: len(column.cells) // 100 + 1]
    if ids is None:
        lists = [entries(cell, None) for cell in cells if cell not in BLANKS]
        names = Counter(name for own in lists if len(own) > 1 for name in own)
        several = sum(len(own) > 1 for own in lists)
        return several > 0.2 * len(lists) and not column.is_bookkeeping and (len(names) < names.total() or several < 9)
    lists = [own for cell in cells if len(own := entries(cell, ids, spaced=spaced)) > 1]
    mostly = [own for own in lists if 2 * sum(map(ids.knows, own)) > len(own)]
    return bool(mostly) and (spaced or len(mostly) >= sum(map(ids.knows, cells))) and 4 * len(mostly) > len(lists)


def by_question(rows: Rows, options: JudgementOptions, ids: Ids | None) -> tuple[Rows, JudgementOptions] | None:
    """A survey with a row for each respondent and a column for each question, as a row for each answer."""
    size = 2 if options.kind == "ratings" else 3
    picks = options.columns.get("value") if isinstance(options.columns, dict) and len(options.columns) == 1 else None
    if not rows.named or options.kind not in ("ratings", *ANSWERS) or (options.columns and not picks) or options.choice:
        return None
    table, header = rows.table, list(rows.table.header or ())
    patterns = [pick if isinstance(pick, str) else table.names[rows.index(pick)] for pick in as_list(picks)]
    places = find_all("column", patterns, header) if picks else range(len(header))
    if len(places) < 3:
        return None
    # A question's wording need not name the anchor first. Answers that are ids would show that, and positions not.
    is_safe = options.kind != "triplets" or (
        rows.notes and 2 * sum(c.known > 0.9 for c in profiles(rows, ids) if ids) > len(header)
    )
    sources = [header, list(rows.notes)] if ids and is_safe else [header]
    for texts in sources:
        found = {place: items_in(texts[place], ids, size) for place in places if place < len(texts)}
        found = {place: own for place, own in found.items() if NOT_ASKED.isdisjoint(own[1])}
        asked = {place: own for place, (own, _) in found.items() if len(own) == size}
        if _are_questions(rows, asked, options, ids):
            break
    else:
        if ids is None and rows.notes and size == 2 and len(header) > 10 and not picks:
            _refuse_wordings(rows)
        return None
    wordings = {found[place][1]: place for place in asked}
    if len(wordings) > 1 and not picks and len({frozenset(own) for own in asked.values()}) < len(asked):
        first, second = (header[place] for place in list(wordings.values())[:2])
        raise SimbenchError(
            f"{table.path}: {first} and {second} seem to ask different things. Pick the answers' columns by a "
            'pattern, as in columns = { value = "*_similarity" }.'
        )
    strays = [place for place, (own, _) in found.items() if 0 < len(own) != size and not _is_settings(header[place])]
    if strays and options.missing != "drop":
        raise SimbenchError(
            f'{table.path}: the column "{texts[strays[0]][:80]}" names {len(found[strays[0]][0])} of the items, where '
            f'the other questions name {size}. To leave such columns out, set missing = "drop".'
        )
    roles = ["first", "second", "third"][:size]
    named = {role: [own[at] for own in asked.values()] for at, role in enumerate(roles)}
    answer = "value" if size == 2 else "choice"
    long, person = melted(rows, list(asked), named, answer, options, leave=strays)
    counts = long.counts | ({"questions dropped for an unknown item": len(strays)} if strays else {})
    given: dict = {"columns": [*roles, answer]} if size == 2 else {"columns": roles, "choice": answer}
    return replace(long, counts=counts), replace(options, participant=person, **given)


def _refuse_wordings(rows: Rows) -> None:
    """Without a list of the items, nothing tells them from the other words of a survey's questions."""
    asked = [column for column in profiles(rows, None) if not column.is_bookkeeping and column.distinct]
    if asked and all(column.is_numeric for column in asked[-5:]):
        raise SimbenchError(
            f'{rows.table.path}: to find the items in questions such as "{rows.notes[asked[-1].place][:80]}", give '
            "`items`, a file that lists them. Or name each column by its two items, as in apple_bear."
        )


def melted(
    rows: Rows,
    columns: Sequence[int],
    named: dict[str, list[str]],
    answer: str,
    options: JudgementOptions,
    leave: Sequence[int] = (),
) -> tuple[Rows, str]:
    """A row for each filled cell of these columns, with what `named` says of its column. Also says who answered.

    Of the other columns, those that the spec names or that say who answered are kept.
    """
    table = rows.table
    cells = pa.concat_arrays([table.columns[column].cast("string").fill_null("") for column in columns])
    filled = ~np.isin(cells.to_numpy(zero_copy_only=False), list(BLANKS)).reshape(len(columns), -1)
    row, question = np.nonzero(filled.T)
    others = [column for column in profiles(rows, None) if column.place not in {*columns, *leave}]
    given = [] if isinstance(options.participant, list) else as_list(options.participant)
    people = [rows.index(column) for column in given] or _respondents(others, len(table))
    kept = {table.names[column]: column for column in map(rows.index, options.groups or ())}
    kept |= {name: table.index(name) for name in ("fold", "split") if name in table.names}
    added = {name: table.columns[column].take(row) for name, column in kept.items()}
    added["participant"] = table.columns[people[0]].take(row) if people else pa.array(row + 1)
    added |= {name: pa.array(texts).take(question) for name, texts in named.items()}
    added[answer] = cells.take(question * len(table) + row)
    long = replace(replace(table, columns=[]).at(row), columns=list(added.values()), header=list(added))
    if not len(long):
        raise SimbenchError(f"{table.path}: none of its questions has an answer.")
    return Rows(long, True, counts=rows.counts), "participant"


def _respondents(others: Sequence[Profile], rows: int) -> list[int]:
    named = [column for column in others if column.is_named(words.PARTICIPANT) and column.filled.all()]
    distinct = [column for column in others if column.distinct == rows and not column.has_fractions]
    ids = [column for column in distinct if {"id", "name"} & column.words or not column.is_bookkeeping]
    return [column.place for column in named or ids]


def _is_settings(name: str) -> bool:
    return words.is_bookkeeping(name) or bool({"recipient", "location", "address", "channel"} & {*words.words(name)})


def _are_questions(rows: Rows, asked: dict[int, list[str]], options: JudgementOptions, ids: Ids | None) -> bool:
    lists = list(asked.values())
    # In `word_1`, `word_2` and so on, no word stands first in one name and later in another.
    crossing = {own[0] for own in lists} & {name for own in lists for name in own[1:]}
    if len(asked) < 3 or (not crossing and (ids is None or len(ids) > 10_000)):
        return False
    if options.kind != "ratings":
        return True
    columns = [column for column in profiles(rows, None) if column.place in asked and column.distinct]
    return 2 * sum(column.is_numeric for column in columns) > len(columns)


def items_in(text: str, ids: Ids | None, size: int) -> tuple[list[str], tuple[str, ...]]:
    """The items that a column's name or question names, and its other words."""
    if ids is None:
        parts = JOINING.split(text.strip())
        return (parts if len(parts) == size and all(parts) and not _is_settings(text) else []), ()
    tokens, found, rest, at = list(TOKEN.finditer(text[:1000])), [], [], 0
    while at < len(tokens):
        for end in range(min(at + LONGEST_ID, len(tokens)), at, -1):
            name = text[tokens[at].start() : tokens[end - 1].end()]
            if not re.search(r"[\s?]\S*/|\.\w+\W", name) and ids.knows(name):
                found.append(name)
                break
        else:
            rest += [word for word in words.words(tokens[at][0]) if not word.isdigit()]
        at = end
    # A survey's own numbering, as in Q3_1_2, must not pass for items that have numbers for ids.
    if any(map(str.isdigit, found)) and not set(rest) <= {"vs", "and", "pair", "sim", "rating", *words.FILLER}:
        return [], ()
    return found, tuple(rest)


def by_person(rows: Rows, options: JudgementOptions, ids: Ids | None) -> tuple[Rows, JudgementOptions] | None:
    """A sorting with a column or a row for each person, or a row for each pile, as a row for each person and item."""
    table, columns = rows.table, profiles(rows, ids)
    own = [column for column in columns if column.place != rows.file]
    if isinstance(options.participant, list):
        return _column_per_person(rows, [rows.index(column) for column in options.participant], options, columns)
    if options.columns is not None:
        return None
    if (piles := _column_per_pile(rows, own, options, ids)) is not None:
        return piles
    names, places = _items_across(rows, own, options, ids)
    if places:
        long, person = melted(rows, places, {"item": names}, "class", options)
        return long, replace(options, columns=["item", "class"], participant=person)
    is_bare = not rows.named and own[0].is_numeric and (len(own) != 3 or table.unit == "row")
    if ids and is_bare and own[0].distinct < len(ids) == len(table):  # classes alone, in the items' order
        named = replace(rows, table=table.with_columns([("item", pa.array(ids.names))]))
        given = replace(options, columns={"item": "item"})
        return _column_per_person(named, [column.place for column in own], given, profiles(named, ids))
    people = [column for column in own if PERSON.fullmatch(column.name.strip())]
    if len(people) > 1 and not any(column.is_named(words.CLASS) for column in own) and options.participant is None:
        others = [column for column in own if column not in people]
        if ids is None and others and not any(column.words & (words.FILLER - {"id", "name"}) for column in others):
            raise SimbenchError(
                f"{table.path}: columns such as {people[0].name} could be people or items. If they are items, set "
                f"participant = {toml(rows.label(others[0].place))}. If they are people, list them in `participant`."
            )
        return _column_per_person(rows, [column.place for column in people], options, columns)
    return None


PERSON = re.compile(rf"(s|p|pp|vp|r|{'|'.join(words.PARTICIPANT)}|sorter)[ ._-]?\d+", re.IGNORECASE)


def _column_per_pile(
    rows: Rows, columns: Sequence[Profile], options: JudgementOptions, ids: Ids | None
) -> tuple[Rows, JudgementOptions] | None:
    """A row for each person, whose cells each list one pile's items."""
    if sum(_lists_items(column, options) for column in columns) < 2 or ids is None:
        return None
    piles = [
        column.place
        for column in columns
        if _lists_items(column, options) or (column.known > 0.9 and not column.is_numeric)
    ]
    long, person = melted(rows, piles, {"class": list(map(str, piles))}, "item", options)
    given = replace(options, columns={"item": "item", "class": "class"}, participant=person)
    return spread(long, given, ids), given


def _items_across(
    rows: Rows, columns: Sequence[Profile], options: JudgementOptions, ids: Ids | None
) -> tuple[list[str], list[int]]:
    """The items and their columns, if each item has a column."""
    people = [rows.index(column) for column in as_list(options.participant)]
    people = people or [column.place for column in columns if column.is_named(words.PARTICIPANT)]
    taken = {*people, *map(rows.index, options.groups or ())}
    is_person = bool(people) and len(rows.table.text(people[0]).categories) == len(rows.table)
    columns = [column for column in columns if column.place not in taken]
    if ids and not rows.named:
        is_list = len(columns) < 4 and columns[0].known == 1 and len(rows.table) >= len(ids)
        if len(columns) != len(ids) or is_list or (columns[0].distinct == len(rows.table) == len(ids)):
            return [], []
        if len(rows.table) == len(ids):
            raise SimbenchError(f"{rows.table.path}: the items could be its rows or its columns. Add their ids to it.")
        return ids.names, [column.place for column in columns]
    if any(column.is_named(words.CLASS + words.ITEM[:1]) for column in columns) or len(columns) < 4:
        return [], []
    across = [column for column in columns if (ids and ids.knows(column.name)) or not column.is_bookkeeping]
    if ids is None:
        across = across if is_person else []
    elif 2 * sum(ids.knows(column.name) for column in columns) > len(columns):
        # A column of other cells than the rest, under no item's name, says who sorted.
        most = np.median([column.is_numeric for column in across])
        across = [one for one in across if ids.knows(one.name) or (one.place and one.is_numeric == most)]
    else:
        across = []
    return [column.name for column in across], [column.place for column in across]


def _column_per_person(
    rows: Rows, people: list[int], options: JudgementOptions, columns: Sequence[Profile]
) -> tuple[Rows, JudgementOptions]:
    given = (
        options.columns.get("item") if isinstance(options.columns, dict) else next(iter(options.columns or ()), None)
    )
    others = [column for column in columns if column.place not in people and column.place != rows.file]
    if not others:
        raise SimbenchError(f"{rows.table.path}: no column is left for the items.")
    best = max(others, key=lambda one: (one.ids is not None and one.known, one.is_named(words.ITEM), bool(one.name)))
    item = rows.table.names[rows.index(given) if given else best.place]  # type: ignore[arg-type]
    names = [columns[place].name or str(place + 1) for place in people]
    kept = replace(options, groups=[item, *(options.groups or ())])
    long, person = melted(rows, people, {"participant": names}, "class", kept)
    return long, replace(options, columns=[item, "class"], participant=person)
