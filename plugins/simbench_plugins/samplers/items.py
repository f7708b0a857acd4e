"""Folds that hold items out."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

import simbench
from simbench import Constraints, Fold, Indices, Rows, Unsplittable, fold_of, item_folds

ENOUGH_TESTS = 1000
MOST_REPEATS = 10
FEW_PAIRS = 1000


@simbench.traits(default=lambda constraints: True)
def items(
    constraints: Constraints,
    rng: Generator,
    *,
    folds: Annotated[int, Field(ge=2)] = 3,
    repeats: PositiveInt | None = None,
    new: Literal["all", "anchor"] = "all",
) -> list[Fold]:
    """Hold items out, and drop the judgements that have items on both sides. Twins count as one item.

    One pass with k folds tests only 1/k² of the constraints, so k is small and small studies repeat. For rated pairs,
    k + 1 passes are arranged to test every pair, if k is a prime.

    folds: how many parts the items are dealt into.
    repeats: by default as many as it takes to test 1,000 constraints, at most 10. For rated pairs k + 1, or twice that
        for fewer than 1,000 pairs.
    new: "anchor" tests every judgement whose anchor is new, whatever its other items; for ratings, either item.
    """
    table, rated = constraints.judged, constraints.ratings is not None
    if new == "anchor":
        drawn = list(_by_parts(table, _parts(table, rng, folds, repeats or 1), folds, anchors=True))
    elif rated:
        repeats = repeats or (folds + 1) * (2 if len(table.pairs[0]) < FEW_PAIRS else 1)
        drawn = list(_by_parts(table, _parts(table, rng, folds, repeats), folds, anchors=False))
    else:
        repeats = repeats or min(MOST_REPEATS, math.ceil(ENOUGH_TESTS * folds**2 / len(table)))
        drawn = item_folds(table, rng, folds, repeats)
    if not drawn:
        raise Unsplittable(
            f"with {len(table.items())} items in {folds} folds, too few judgements have all their items in one "
            "fold. Use fewer folds, or the sampler `components` if the items form many small groups."
        )
    return drawn


def _parts(table: Rows, rng: Generator, folds: int, repeats: int) -> Iterator[Indices]:
    """Each pass's fold for each item: items are put on a k × k grid, and each pass cuts it in another direction.

    Any two points of such a grid lie on one line. The items beyond a multiple of k² lie on a curve, which no line
    follows far, so that the folds stay about equal.
    """
    simbench.check_fold_count(len(table), folds * repeats)
    named = np.unique(table.distinct)
    for repeat in range(repeats):
        slope = repeat % (folds + 1) - 1
        if slope < 0:
            place = np.zeros(named[-1] + 1, dtype=np.int64)
            place[rng.permutation(named)] = np.arange(len(named))
            x, y = place % folds, place // folds + (place % folds) ** 2
        yield x if slope < 0 else (y + slope * x) % folds


def _by_parts(table: Rows, passes: Iterator[Indices], folds: int, anchors: bool) -> Iterator[Fold]:
    rated = not isinstance(table, Constraints)
    for repeat, part in enumerate(passes):
        for k in range(folds):
            held = part[table.distinct.T] == k
            train = ~held.any(axis=0)
            test = held.all(axis=0) if not anchors else ~train if rated else held[0]
            fold = fold_of(table, train, test, None if anchors else "item", repeat)
            if min(len(table.items(fold.train)), len(table.items(fold.test))) >= 3:
                yield fold
