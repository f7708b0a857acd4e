"""Folds of groups, drawn at random."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field, PositiveInt

from simbench import Constraints, Fold, Rows, Unsplittable, group_folds, question_folds, traits

Folds = Annotated[int, Field(ge=2)]

USUAL_FOLDS = 10
PAIRS_PER_FOLD = 30  # a correlation within a fold needs some
USE_ITEMS = "Use the sampler `items`, which holds items out and drops the constraints that straddle."


def _dealt(table: Rows, rng: Generator, grouping: str, folds: int | None, repeats: int) -> list[Fold]:
    folds = folds or int(np.clip(table.group(grouping).max() + 1, 2, USUAL_FOLDS))
    return group_folds(table, rng, grouping, folds, repeats)


def _are_sortings(constraints: Constraints) -> bool:
    """Derived without ratings, so that the only new answers about known items are a new person's."""
    has_people = constraints.ratings is None and "participant" in constraints.groups
    return constraints.derived and has_people and bool(constraints.group("participant").any())


def constraints(
    constraints: Constraints, rng: Generator, *, folds: Folds | None = None, repeats: PositiveInt = 1
) -> list[Fold]:
    """Split single constraints at random: the 2012 paper's sampling A.

    The constraints of one answer land on both sides, so a flexible learner scores well by remembering them.

    folds: by default 10, or as many as there are constraints.
    repeats: how many times to draw the folds.
    """
    return _dealt(constraints, rng, "constraint", folds, repeats)


@traits(default=lambda data: not data.derived or data.ratings is not None or _are_sortings(data))
def groups(
    constraints: Constraints,
    rng: Generator,
    *,
    by: str | Annotated[list[str], Field(min_length=1)] | None = None,
    folds: Folds | None = None,
    repeats: PositiveInt = 1,
) -> list[Fold]:
    """Test new questions, or keep the groups of `by` on one side. By triple, this is the 2012 paper's sampling B.

    A new question is a triple or rated pair that training lacks, and no trial, ranking or vote is parted. For sortings
    it is a new person.

    by: `triple`, `pair`, `ranking`, a column such as `participant`, or a list of these to keep all of them whole.
    folds: by default 10, or as many as there are groups. Fewer than 300 rated pairs get fewer, down to 3.
    repeats: how many times to draw the folds.
    """
    by = by or ("participant" if _are_sortings(constraints) else None)
    if by:
        names = [by] if isinstance(by, str) else by
        table = constraints if {"triple", "constraint"} & set(names) else constraints.judged
        return _dealt(table, rng, "+".join(names), folds, repeats)
    table = constraints.judged
    if table.question == table.asked and folds:
        return group_folds(table, rng, table.asked, folds, repeats)
    usual = USUAL_FOLDS if table is constraints else int(np.clip(len(table.pairs[0]) // PAIRS_PER_FOLD, 3, USUAL_FOLDS))
    if not (drawn := question_folds(table, rng, folds or usual, repeats)):
        raise Unsplittable(f"the answers are too few, or overlap too much, to hold any question out. {USE_ITEMS}")
    return drawn


def components(
    constraints: Constraints, rng: Generator, *, folds: Folds | None = None, repeats: PositiveInt = 1
) -> list[Fold]:
    """Keep connected items together: no item is on both sides, and no constraint is dropped.

    folds: by default 10, or as many as there are components.
    repeats: how many times to draw the folds.
    """
    if (share := constraints.judged.largest_share("component")) > 0.5:
        raise Unsplittable(f"one connected component holds {share:.0%} of the constraints. {USE_ITEMS}")
    return _dealt(constraints.judged, rng, "component", folds, repeats)
