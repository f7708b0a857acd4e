"""Splitting constraints into folds and growing subsets, for samplers and inner folds alike."""

import numpy as np
from numpy.random import Generator

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS, MAX_FOLDS, require_memory
from simbench.base.types import Indices
from simbench.data.constraints import Constraints, Fold

MAX_FOLD_ROWS = 20 * MAX_CONSTRAINTS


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


def subset(constraints: Constraints, fold: Fold, size: int, rng: Generator) -> Indices:
    """Whole groups of a fold's training rows, as near to `size` as they allow. Equal `rng`s give nested subsets."""
    groups = constraints.group("triple" if fold.grouping == "item" else fold.grouping)[fold.train]
    sizes = np.bincount(groups)
    order = rng.permutation(np.flatnonzero(sizes))
    taken = np.zeros(len(sizes), dtype=bool)
    taken[order[: np.abs(np.cumsum(sizes[order]) - size).argmin() + 1]] = True
    return fold.train[taken[groups]]
