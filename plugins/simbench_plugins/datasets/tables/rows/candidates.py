"""Which columns could hold the items shown, and which the votes for them."""

from collections.abc import Callable, Sequence

import numpy as np

from simbench_plugins.datasets.tables import words
from simbench_plugins.datasets.tables.rows.profile import Profile

ITEM_WORDS = words.PLACES | words.OPTION | {*words.ANCHOR, *words.NEAR, *words.FAR, *words.ODD, *"ijkxyz"}
ITEM_WORDS |= {"item", "stim", "stimulus", "img", "image", "picture", "sound", "word", "clip", "object"}
# A list of word pairs may lie mostly outside the vocabulary, and a log holds more than trials.
LEAST_KNOWN = 0.1


def item_columns(free: Sequence[Profile], wanted: int, *, every: bool = False) -> list[Profile]:
    """The columns that hold items, narrowed step by step for as long as `wanted` are left.

    every: any number of columns may hold items, so one is left out only for what it is itself.
    """
    found = [column for column in free if column.distinct and _may_hold_items(column)]
    shared = {column.place: _shared(column, found) if column.ids is None else column.known for column in found}
    steps: list[Callable[[Profile, Sequence[Profile]], bool]] = [
        lambda column, _: not column.is_bookkeeping,
        lambda column, _: not column.has_fractions,
        lambda column, _: not (column.is_numeric and column.words & (words.TALLY | words.VERDICT)),
        lambda column, left: not (column.words & words.ANSWER and column.is_unlike_items(_most(left))),
        lambda column, left: shared[column.place] >= 0.3 * max(shared[other.place] for other in left),
        lambda column, _: not column.is_numeric,
    ]
    if not every:
        steps.append(lambda column, _: bool(column.words & ITEM_WORDS))
        steps.append(lambda column, left: column.is_numeric or column.distinct > min(3, _most(left) / 3))
    for step in steps:
        narrowed = [column for column in found if step(column, found)]
        found = narrowed if len(narrowed) >= max(wanted, 1) else found
    # A name such as `trial` or `participant` gives way only to cells that plainly are items.
    return [one for one in found if not one.is_bookkeeping or (one.ids and not one.is_numeric and one.known > 0.9)]


def is_stranger(column: Profile, pool: Sequence[Profile]) -> bool:
    """Whether a column of numbers among a ranking's items counts something else, such as participants."""
    others = [other for other in pool if other is not column]
    if len(others) < 2 or not column.is_numeric or not column.is_unlike_items(_most(others)):
        return False
    names = [other.name for other in others]
    is_unrelated = words.in_series(names) and not words.in_series([*names, column.name])
    cells = np.asarray(column.texts)
    coinciding = np.any([cells == np.asarray(other.texts) for other in others], axis=0) & column.filled
    return bool(is_unrelated or coinciding.sum() > 1)


def tallies(free: Sequence[Profile], options: Sequence[Profile]) -> list[Profile]:
    """One column of votes for each option, in the options' order, if the names show that."""
    numeric = [column for column in free if column.is_numeric and not column.words & words.MEASURE]
    counted = [column for column in numeric if column.words & words.TALLY and "total" not in column.words]
    for columns in (counted, numeric):
        about = [words.named_option(column.name, [option.name for option in options]) for column in columns]
        if sorted(place for place in about if place is not None) == list(range(len(options))):
            return [columns[about.index(place)] for place in range(len(options))]
    if len(counted) == len(options) + 1:  # one may be the sum of the others
        total = np.nansum([column.numbers for column in counted], axis=0)
        counted = [column for column in counted if not np.allclose(2 * column.numbers, total)]
    return counted if len(counted) == len(options) else []


def _may_hold_items(column: Profile) -> bool:
    return not column.has_fractions if column.ids is None else column.known >= LEAST_KNOWN


def _most(columns: Sequence[Profile]) -> int:
    return max(column.distinct for column in columns)


def _shared(column: Profile, columns: Sequence[Profile]) -> float:
    """Without a table of items, items are what several columns have in common: the share of such cells in this one."""
    elsewhere = set().union(*(other.frequencies for other in columns if other is not column))
    return sum(count for text, count in column.frequencies.items() if text in elsewhere) / int(column.filled.sum())
