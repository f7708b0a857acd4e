"""Folds that nobody draws: those that come with the data, and the one that tests it all."""

import numpy as np
from numpy.random import Generator

from simbench import Constraints, Fold, SimbenchError, fold_of, traits

TRAINING = {"train", "training"}
USUAL_COLUMNS = ("fold", "split")


def _columns(constraints: Constraints) -> list[str]:
    table = constraints.judged
    return [name for name in USUAL_COLUMNS if name in table.groups and table.group(name).any()]


@traits(default=lambda constraints: bool(_columns(constraints)))
def given(
    constraints: Constraints, rng: Generator, *, column: str | None = None, new_items: bool = False
) -> list[Fold]:
    """Use the dataset's own folds, or a column of your judgements.

    Each value of the column is one test set, and the other rows are its training set. If the column has the value
    `train`, only those rows are trained on, and they are never tested.

    column: the grouping that holds the split. By default `fold`, or else `split`.
    new_items: leave out of training every judgement with a test item or its twin, as where studies share stimuli.
    """
    table = constraints.judged
    column = table.grouping_named(column or next(iter(_columns(constraints)), USUAL_COLUMNS[0]))
    values = table.groups[column]
    parts: dict[str, list[int]] = {}
    for code in np.unique(values):
        parts.setdefault(table.level(column, code).strip().casefold(), []).append(code)
    if "" in parts or len(parts) < 2:
        raise SimbenchError(f'"{column}" must give every judgement a side or a fold, and have two values or more.')
    train = np.isin(values, [code for name in TRAINING for code in parts.pop(name, [])])
    folds = []
    for key in sorted(parts, key=lambda key: (len(key), key)):
        test, name = np.isin(values, parts[key]), table.level(column, parts[key][0]).strip()
        own = train if train.any() else ~test
        if new_items and not (own := own & ~np.isin(table.distinct, table.distinct[test]).any(axis=1)).any():
            raise SimbenchError(f'new_items leaves nothing to train on where "{column}" is "{name}".')
        folds.append(fold_of(table, own, test, name=name))
    return folds


def whole(constraints: Constraints, rng: Generator) -> list[Fold]:
    """One fold that tests everything and trains on nothing, as published tables of pretrained models do.

    Only algorithms that learn nothing run under it, and transforms see all items.
    """
    everything = np.ones(len(constraints.judged), dtype=bool)
    return [fold_of(constraints.judged, ~everything, everything)]
