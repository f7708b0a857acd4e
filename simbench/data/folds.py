"""Folds and growing subsets of constraints, for samplers and inner folds alike."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS, MAX_FOLDS, require_memory
from simbench.base.types import Indices
from simbench.data.constraints import Constraints

MAX_FOLD_ROWS = 20 * MAX_CONSTRAINTS


@dataclass(frozen=True)
class Fold:
    """Rows of the constraints to train on and to test on.

    grouping: what the split kept whole (see `Constraints.group`), or `item` if it held items out.
    repeat: which pass over the data the fold belongs to.
    """

    train: Indices = field(repr=False)
    test: Indices = field(repr=False)
    grouping: str = "triple"
    repeat: int = 0


class Design(NamedTuple):
    """The groupings that growing subsets keep whole, that inner folds hold out, and that an interval resamples.

    new_items: every test row has an item that training lacks.
    """

    subsets: str = "triple"
    inner: str = "triple"
    unit: str = "triple"
    new_items: bool = False

    @staticmethod
    def by(grouping: str) -> "Design":
        subsets = "triple" if grouping == "item" else grouping
        return Design(subsets, grouping, grouping, grouping in ("item", "component"))


def checked_fold(fold: Fold, constraints: Constraints) -> Fold:
    """The fold with ascending rows, once it is certain that its sides are neither empty nor overlapping."""
    if not isinstance(fold, Fold):
        raise SimbenchError(f"a sampler must give simbench.Fold objects, not {type(fold)}.")
    train, test = np.zeros((2, len(constraints)), dtype=bool)
    if len(fold.train) and len(fold.test):
        train[fold.train] = test[fold.test] = True
    if not (train.any() and test.any()) or (train & test).any():
        raise SimbenchError("a fold needs training and test constraints, and none that is both.")
    if fold.grouping != "item":
        constraints.group(fold.grouping)
    return replace(fold, train=np.flatnonzero(train), test=np.flatnonzero(test))


def group_folds(constraints: Constraints, rng: Generator, grouping: str, folds: int, repeats: int = 1) -> list[Fold]:
    """Deal whole groups at random into folds of about equal size. Each constraint is tested once per repeat."""
    groups = constraints.group(grouping)
    sizes = np.bincount(groups)
    if len(sizes) < folds:
        raise SimbenchError(f"{folds} folds need {folds} groups, but by {grouping} there are only {len(sizes)}.")
    _check_count(constraints, folds * repeats)
    result = []
    for repeat in range(repeats):
        part = _deal(sizes, folds, rng)[groups]
        result += [Fold(np.flatnonzero(part != k), np.flatnonzero(part == k), grouping, repeat) for k in range(folds)]
    return result


def _deal(sizes: Indices, folds: int, rng: Generator) -> Indices:
    """Groups that are large against a fold go first, each to the emptiest fold; the others fill up in random order."""
    order = rng.permutation(len(sizes))
    share = sizes.sum() / folds
    is_large = sizes[order] > share / 10
    large, small = order[is_large], order[~is_large]
    part, filled = np.empty(len(sizes), dtype=np.int32), np.zeros(folds)
    for group in large[np.argsort(-np.ceil(2 * sizes[large] / share), kind="stable")]:
        part[group] = filled.argmin()
        filled[part[group]] += sizes[group]
    if len(small):
        room = np.cumsum(np.maximum(share - filled, 0))
        middles = np.cumsum(sizes[small]) - sizes[small] / 2
        part[small] = np.searchsorted(room * sizes[small].sum() / room[-1], middles)
    return part


def item_folds(constraints: Constraints, rng: Generator, folds: int, repeats: int = 1) -> list[Fold]:
    """Deal items into folds. Constraints with items on both sides are dropped, as are folds left with an empty side."""
    _check_count(constraints, folds * repeats)
    items = constraints.items()
    result = []
    for repeat in range(repeats):
        part = np.zeros(constraints.n_items, dtype=np.int32)
        part[rng.permutation(items)] = np.arange(len(items)) % folds
        first, second, third = part[constraints.triplets.T]
        for k in range(folds):
            train = np.flatnonzero((first != k) & (second != k) & (third != k))
            test = np.flatnonzero((first == k) & (second == k) & (third == k))
            if len(train) and len(test):
                result.append(Fold(train, test, "item", repeat))
    return result


def _check_count(constraints: Constraints, folds: int) -> None:
    most = min(MAX_FOLDS, MAX_FOLD_ROWS // max(len(constraints), 1))
    if folds > most:
        raise SimbenchError(f"{folds:,} folds are too many: {len(constraints):,} constraints may have {most:,}.")
    what = f"{folds:,} folds of {len(constraints):,} constraints"
    require_memory(16 * folds * len(constraints), what, "Use fewer folds or repeats.")


def subset(constraints: Constraints, rows: Indices, grouping: str, size: int, rng: Generator) -> Indices:
    """Whole groups of these rows, as near to `size` as they allow. Equal `rng`s give nested subsets."""
    groups = constraints.group(grouping)[rows]
    sizes = np.bincount(groups)
    order = rng.permutation(np.flatnonzero(sizes))
    taken = np.zeros(len(sizes), dtype=bool)
    taken[order[: np.abs(np.cumsum(sizes[order]) - size).argmin() + 1]] = True
    return rows[taken[groups]]
