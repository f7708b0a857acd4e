"""Folds drawn at random."""

import math
from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

from simbench import Constraints, Fold, SimbenchError, group_folds, item_folds, traits

Folds = Annotated[int, Field(ge=2)]

USUAL_FOLDS = 10
ENOUGH_TESTS = 1000
MOST_REPEATS = 10
USE_ITEMS = "Use the sampler `items`, which holds items out and drops the constraints that straddle."


def _dealt(data: Constraints, rng: Generator, grouping: str, folds: int | None, repeats: int) -> list[Fold]:
    return group_folds(
        data, rng, grouping, folds or int(np.clip(data.group(grouping).max() + 1, 2, USUAL_FOLDS)), repeats
    )


def constraints(
    constraints: Constraints, rng: Generator, *, folds: Folds | None = None, repeats: PositiveInt = 1
) -> list[Fold]:
    """Split single constraints at random: the 2012 paper's sampling A.

    The constraints of one answer land on both sides, so a flexible learner scores well by remembering them.

    folds: by default 10, or as many as there are constraints.
    repeats: how many times to draw the folds.
    """
    return _dealt(constraints, rng, "constraint", folds, repeats)


@traits(default=lambda constraints: constraints.safe_grouping != "item")
def groups(
    constraints: Constraints,
    rng: Generator,
    *,
    by: str | Annotated[list[str], Field(min_length=1)] | None = None,
    folds: Folds | None = None,
    repeats: PositiveInt = 1,
) -> list[Fold]:
    """Keep each group of constraints on one side. By triple, this is the 2012 paper's sampling B.

    by: `triple`, `ranking`, a column such as `participant`, or a list of these to keep all of them whole. By default
        the triple, and the ranking too where there are rankings.
    folds: by default 10, or as many as there are groups.
    repeats: how many times to draw the folds.
    """
    if by is None and "ranking" in constraints.groups:
        by = "triple+ranking"
        if constraints.largest_share(by) > 0.5:
            raise SimbenchError(
                f"the rankings overlap too much to keep both them and their triples whole. {USE_ITEMS} "
                'Or set by = "ranking".'
            )
    return _dealt(constraints, rng, "+".join(by) if isinstance(by, list) else by or "triple", folds, repeats)


def components(
    constraints: Constraints, rng: Generator, *, folds: Folds | None = None, repeats: PositiveInt = 1
) -> list[Fold]:
    """Keep connected items together: no item is on both sides, and no constraint is dropped.

    folds: by default 10, or as many as there are components.
    repeats: how many times to draw the folds.
    """
    if (share := constraints.largest_share("component")) > 0.5:
        raise SimbenchError(f"one connected component holds {share:.0%} of the constraints. {USE_ITEMS}")
    return _dealt(constraints, rng, "component", folds, repeats)


@traits(default=lambda constraints: constraints.safe_grouping == "item")
def items(
    constraints: Constraints, rng: Generator, *, folds: Folds = 3, repeats: PositiveInt | None = None
) -> list[Fold]:
    """Hold items out, and drop the constraints that have items on both sides.

    One pass with k folds tests only 1/k² of the constraints, so k is small and small studies repeat.

    folds: how many parts the items are dealt into.
    repeats: by default as many as it takes to test 1,000 constraints, at most 10.
    """
    repeats = repeats or min(MOST_REPEATS, math.ceil(ENOUGH_TESTS * folds**2 / len(constraints)))
    if not (drawn := item_folds(constraints, rng, folds, repeats)):
        raise SimbenchError(
            f"with {len(constraints.items())} items in {folds} folds, no constraint has all three of its items in one "
            "fold. Use fewer folds, or the sampler `components` if the items form many small groups."
        )
    return drawn
