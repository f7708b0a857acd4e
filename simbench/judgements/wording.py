"""Judgements in words, so that a reader can tell at a glance whether they were understood."""

from collections.abc import Sequence

import numpy as np

from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset
from simbench.data.schema import Schema


def in_words(anchor: str, near: str, far: str, who: str = "") -> str:
    """One constraint, as in "ana: s05 is more like s09 than like s10"."""
    return _said(who, f"{anchor} is more like {near} than like {far}")


def rating_in_words(first: str, second: str, value: float | str, higher: str, who: str = "") -> str:
    """One rating, with what a higher value means."""
    number = value if isinstance(value, str) else f"{value:g}"
    return _said(who, f"{first} and {second} are rated {number}, where higher is more {higher}")


def first_in_words(dataset: Dataset) -> list[str]:
    """A dataset's first few judgements, each by its first constraint unless the schema words them."""
    if dataset.schema is not None and dataset.schema.examples:
        return list(dataset.schema.examples)
    if dataset.constraints.ratings is not None:
        return []
    given = dataset.constraints if dataset.constraints.raw is None else dataset.constraints.raw
    return [_row_in_words(given, dataset.ids, row) for row in _first_rows(given)]


def _first_rows(constraints: Constraints) -> list[int]:
    answers = constraints.groups.get("odd_one_out", constraints.groups.get("ranking", np.arange(len(constraints))))
    return sorted(np.unique(answers[:10_000], return_index=True)[1].tolist())[: Schema.EXAMPLES]


def _row_in_words(constraints: Constraints, ids: Sequence[str], row: int) -> str:
    people = constraints.groups.get("participant")
    anchor, near, far = (ids[item] for item in constraints.triplets[row])
    return in_words(anchor, near, far, "" if people is None else constraints.level("participant", people[row]))


def _said(who: str, text: str) -> str:
    return f"{who}: {text}" if who else text
