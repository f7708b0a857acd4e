"""Folds and growing subsets of constraints or rated pairs, for samplers and inner folds alike."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS, MAX_FOLDS, require_memory
from simbench.base.types import Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.rows import ANSWER, Rows

MAX_FOLD_ROWS = 20 * MAX_CONSTRAINTS


class Unsplittable(SimbenchError):
    """The data does not allow a sampler's folds. A sampler that is only a default is then left out."""


@dataclass(frozen=True)
class Fold:
    """Rows to train on and to test on: of the constraints or, if `rated`, of their `ratings`.

    grouping: what the sampler means to keep whole, or `item`. `check_sampler` holds it to that; a run goes by the rows.
    repeat: which pass over the data the fold belongs to.
    name: what it tests, such as a study, for the cube.
    """

    train: Indices = field(repr=False)
    test: Indices = field(repr=False)
    grouping: str | None = None
    repeat: int = 0
    rated: bool = False
    name: str = ""

    def table(self, constraints: Constraints) -> Rows:
        """What its rows are rows of."""
        return constraints.judged if self.rated else constraints


def fold_of(table: Rows, train: Mask, test: Mask, grouping: str | None = None, repeat: int = 0, name: str = "") -> Fold:
    """The fold of the marked rows of some constraints, or of their ratings."""
    rated = not isinstance(table, Constraints)
    return Fold(np.flatnonzero(train), np.flatnonzero(test), grouping, repeat, rated, name)


def checked_fold(fold: Fold, constraints: Constraints) -> Fold:
    """The fold with ascending rows, once it is certain that it tests something, and nothing that it trains on."""
    if not isinstance(fold, Fold):
        raise SimbenchError(f"a sampler must give simbench.Fold objects, not {type(fold)}.")
    train, test = np.zeros((2, len(fold.table(constraints))), dtype=bool)
    for side, rows in ((train, fold.train), (test, fold.test)):
        side[rows if len(rows) else []] = True
    if not test.any() or (train & test).any() or not (train.any() or test.all()):
        raise SimbenchError("a fold needs training and test constraints, and none that is both.")
    return replace(fold, train=np.flatnonzero(train), test=np.flatnonzero(test))


def group_folds(table: Rows, rng: Generator, grouping: str, folds: int, repeats: int = 1) -> list[Fold]:
    """Deal whole groups at random into folds of about equal size. Each row is tested once per repeat."""
    groups = table.group(grouping)
    sizes = np.bincount(groups)
    if len(sizes) < folds:
        raise Unsplittable(f"{folds} folds need {folds} groups, but by {grouping} there are only {len(sizes)}.")
    check_fold_count(len(table), folds * repeats)
    result = []
    for repeat in range(repeats):
        part = _deal(sizes, folds, rng)[groups]
        result += [fold_of(table, part != k, part == k, grouping, repeat) for k in range(folds)]
    return result


def question_folds(table: Rows, rng: Generator, folds: int, repeats: int = 1) -> list[Fold]:
    """At most so many folds that part no answer, and test no triple or pair that they train on.

    Answers that share one chain together. If a chain is more than a fold's share, single answers are dealt instead,
    and training loses the rows that repeat what is tested. Folds that this leaves without training are left out.
    """
    chains, answers = table.largest_share(table.question), table.largest_share(ANSWER)
    is_chained = table.question != table.asked and chains > max(1 / folds, answers)
    grouping = ANSWER if is_chained else table.question
    folds = min(folds, table.group(grouping).max() + 1)
    dealt = group_folds(table, rng, grouping, folds, repeats) if folds > 1 else []
    if is_chained:
        asked = table.group(table.asked)
        dealt = [replace(fold, train=fold.train[~np.isin(asked[fold.train], asked[fold.test])]) for fold in dealt]
    return [fold for fold in dealt if len(fold.train)]


def _deal(sizes: Indices, folds: int, rng: Generator) -> Indices:
    """Groups that are large against a fold go first, each to the emptiest fold; the others fill up in random order."""
    order = rng.permutation(np.arange(len(sizes), dtype=np.int32))  # narrow types keep random access in the cache
    share, drawn = sizes.sum() / folds, sizes.astype(np.min_scalar_type(sizes.max()))[order]
    is_large = (drawn > share / 10) | (sizes.max() > share)
    large, small = order[is_large], drawn[~is_large]
    part, filled = np.empty(len(sizes), dtype=np.min_scalar_type(folds)), np.zeros(folds)
    for group in large[np.argsort(-np.ceil(2 * sizes[large] / share), kind="stable")]:
        part[group] = filled.argmin()
        filled[part[group]] += sizes[group]
    if len(small):
        room = np.cumsum(np.maximum(share - filled, 0))
        middles = np.cumsum(small) - small / 2
        part[order[~is_large]] = np.searchsorted(room * small.sum() / room[-1], middles)
    return part


def item_folds(table: Rows, rng: Generator, folds: int, repeats: int = 1) -> list[Fold]:
    """Deal items into folds. Rows with items on both sides are dropped, as are folds left with an empty side."""
    rated = not isinstance(table, Constraints)
    return [replace(fold, rated=rated) for fold in held_out_folds(table.distinct, rng, folds, repeats)]


def held_out_folds(members: Indices, rng: Generator, folds: int, repeats: int) -> list[Fold]:
    """Deal the things that rows name. A fold tests the rows that name only its own, and trains on those with none."""
    check_fold_count(len(members), folds * repeats)
    named = np.flatnonzero(np.bincount(members.ravel()))
    result = []
    for repeat in range(repeats):
        part = np.zeros(named[-1] + 1, dtype=np.int32)
        part[rng.permutation(named)] = np.arange(len(named)) % folds
        parts = part[members.T]
        for k in range(folds):
            train, test = np.flatnonzero((parts != k).all(axis=0)), np.flatnonzero((parts == k).all(axis=0))
            if len(train) and len(test):
                result.append(Fold(train, test, "item", repeat))
    return result


def check_fold_count(rows: int, folds: int) -> None:
    """Refuse more folds than fit."""
    most = min(MAX_FOLDS, MAX_FOLD_ROWS // max(rows, 1))
    if folds > most:
        raise SimbenchError(f"{folds:,} folds are too many: {rows:,} constraints may have {most:,}.")
    require_memory(16 * folds * rows, f"{folds:,} folds of {rows:,} constraints", "Use fewer folds or repeats.")


def subset(table: Rows, rows: Indices, grouping: str, size: int, rng: Generator) -> Indices:
    """Whole groups of these rows, as near to `size` as they allow. Equal `rng`s give nested subsets."""
    groups = table.group(grouping)[rows]
    sizes = np.bincount(groups[counted(table, rows)], minlength=groups.max() + 1)
    order = rng.permutation(np.flatnonzero(np.bincount(groups)))
    taken = np.zeros(len(sizes), dtype=bool)
    taken[order[: np.abs(np.cumsum(sizes[order]) - size).argmin() + 1]] = True
    return rows[taken[groups]]


def counted(table: Rows, rows: Indices) -> Indices:
    """The places among these rows that count towards a size: every constraint, or each rated pair once."""
    if isinstance(table, Constraints):
        return np.arange(len(rows))
    pair = table.pairs[2][0, rows]
    first = np.full(len(table), -1)
    first[pair[::-1]] = np.arange(len(rows))[::-1]
    return first[first >= 0]
