"""What a sampling's folds keep apart. It follows from their rows, whichever sampler drew them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simbench.base.types import Indices
from simbench.data.constraints import Constraints
from simbench.data.folds import Fold
from simbench.data.rows import ANSWER, ANSWER_GROUPINGS, Rows, crossed

MERE_SPLIT = re.compile(r"(.*[ _])?(folds?|splits?|cv|partition)([ _](id|index|number|column))?", re.IGNORECASE)


class Design(NamedTuple):
    """subsets: the grouping that growing training sets keep whole.
    inner: what inner folds hold out: `item`, `pair`, `question` or a grouping.
    unit: what an interval resamples: `item` or a grouping. `constraint` says that the folds keep nothing whole.
    new_items: every test row has an item that training lacks.
    """

    subsets: str
    inner: str
    unit: str
    new_items: bool


def design_of(constraints: Constraints, folds: Sequence[Fold]) -> Design:
    table = folds[0].table(constraints)
    tested = np.zeros(len(table), dtype=bool)
    for fold in folds:
        tested[fold.test] = True

    def is_whole(name: str) -> bool:
        return not any(seen(table.group(name), fold).any() for fold in folds)

    def count(name: str) -> int:
        return int(np.count_nonzero(np.bincount(table.group(name)[tested])))

    # Without training, everything would count as kept whole.
    is_split = all(len(fold.train) for fold in folds)
    named = [name for name in table.groups if is_split and not MERE_SPLIT.fullmatch(name) and is_whole(name)]
    # A column that hardly groups anything, such as a row number, is whole under any split.
    most = dict.fromkeys(ANSWER_GROUPINGS, tested.sum() - 1)
    named = [name for name in named if 1 < count(name) <= most.get(name, count(ANSWER) / 2)]
    subsets = table.question if table.largest_share(table.question) <= 0.1 else _finer(table)
    if not any(seen(table.distinct, fold).all(axis=1).any() for fold in folds):
        owners = [name for name in named if _owns_its_items(table, name, tested)]
        return Design(subsets, "item", min(owners, key=count, default="item"), True)

    own = [name for name in (table.question, ANSWER) if is_whole(name) and count(name) < tested.sum()]
    unit = min([*own[:1], *named], key=count, default=None)
    if unit is None:
        unit = table.asked if is_whole(table.asked) else "constraint"
    if not is_whole(ANSWER) or (unit == "constraint" and not folds[0].rated):
        subsets = unit
    if unit in named and unit not in ANSWER_GROUPINGS:
        return Design(subsets, unit if constraints.derived else f"{unit}+{ANSWER}", unit, False)
    if constraints.derived:
        return Design(subsets, "pair", unit, False)
    return Design(subsets, ANSWER if unit in named and not is_whole("triple") else "question", unit, False)


def seen(parts: Indices, fold: Fold) -> np.ndarray:
    """For each test row, which of its parts (one number a row, or several) a training row has too."""
    known = np.zeros(parts.max() + 1, dtype=bool)
    known[parts[fold.train]] = True
    return known[parts[fold.test]]


def _finer(table: Rows) -> str:
    """What to keep whole where answers and questions chain together."""
    return table.asked if table.question == table.asked else ANSWER


def _owns_its_items(table: Rows, name: str, tested: np.ndarray) -> bool:
    """Whether its groups, such as studies, are fewer than the items and mostly have items of their own."""
    items, groups = table.distinct[tested], table.group(name)[tested]
    n_items = np.count_nonzero(np.bincount(items.ravel()))
    memberships = crossed(items.ravel(), np.repeat(groups, items.shape[1])).max() + 1
    return bool(name not in ANSWER_GROUPINGS and memberships < 2 * n_items and 3 * len(np.unique(groups)) < n_items)
