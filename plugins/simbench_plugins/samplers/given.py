"""Folds that come with the data."""

import numpy as np
from numpy.random import Generator

from simbench import Constraints, Fold, SimbenchError

TRAINING = {"train", "training"}


def given(constraints: Constraints, rng: Generator, *, column: str = "fold") -> list[Fold]:
    """Use the dataset's own folds, or a column of your judgements.

    Each value of the column is one test set, and the other rows are its training set. If the column has the value
    `train`, only those rows are trained on, and they are never tested.

    column: the grouping that holds the split.
    """
    column = constraints.grouping_named(column)
    values = constraints.groups[column]
    parts: dict[str, list[int]] = {}
    for code in np.unique(values):
        parts.setdefault(constraints.level(column, code).strip().casefold(), []).append(code)
    if "" in parts or len(parts) < 2:
        raise SimbenchError(f'"{column}" must give every judgement a side or a fold, and have two values or more.')
    train = np.isin(values, [code for name in TRAINING for code in parts.pop(name, [])])
    tests = [np.isin(values, parts[name]) for name in sorted(parts, key=lambda name: (len(name), name))]
    return [Fold(np.flatnonzero(train if train.any() else ~test), np.flatnonzero(test)) for test in tests]
