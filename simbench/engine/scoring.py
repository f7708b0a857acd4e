"""The scores of one cell."""

from dataclasses import dataclass, replace

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance
from simbench.data.folds import counted
from simbench.data.ratings import Ratings
from simbench.data.rows import connected, crossed, distinct_pairs
from simbench.data.side import Side
from simbench.data.space import Outcomes, Space

SCORES = ("accuracy", "weighted_accuracy", "tied", "n_constraints")
GROUP_SCORES = {"ranking_accuracy": "ranking", "odd_one_out_accuracy": "odd_one_out"}


class Questions:
    """Groups of constraints that are right only if all of them are satisfied: rankings, or odd-one-out answers.

    A question is scored in a split that holds all of it. After consolidation the answers are those of the raw
    constraints, and a split must hold what is left of their triple.
    """

    def __init__(self, constraints: Constraints, grouping: str) -> None:
        is_consolidated = grouping not in constraints.groups
        self.source = constraints.raw if is_consolidated and constraints.raw else constraints
        self.group = self.source.group(grouping)
        self.order = np.argsort(self.group, kind="stable")
        self.sizes = np.bincount(self.group)
        first = self.order[np.cumsum(self.sizes) - self.sizes]
        self.weights = self.source.weights[first] if self.source.votes else np.ones(len(first))
        # A split must hold a question's unit: the question itself or, after consolidation, its triple.
        self._unit, self._own_unit = self.group, np.arange(len(first))
        if is_consolidated:
            triples = Constraints(np.vstack([constraints.triplets, self.source.triplets[first]])).group("triple")
            self._unit, self._own_unit = np.split(triples, [len(constraints)])
        self._unit_sizes = np.bincount(self._unit, minlength=self._own_unit.max() + 1)

    def within(self, rows: Indices) -> Indices:
        """The questions that lie wholly in these rows of the constraints."""
        held = np.bincount(self._unit[rows], minlength=len(self._unit_sizes))
        return np.flatnonzero(((held == self._unit_sizes) & (held > 0))[self._own_unit])

    def representatives(self, questions: Indices) -> Indices:
        """For each question, one row of the constraints that belongs to it."""
        row = np.zeros(len(self._unit_sizes), dtype=np.int64)
        row[self._unit] = np.arange(len(self._unit))
        return row[self._own_unit[questions]]

    def rows(self, questions: Indices) -> tuple[Indices, Indices]:
        """The rows of `source` that make up these questions, in order, and where each question starts."""
        wanted = np.zeros(len(self.sizes), dtype=bool)
        wanted[questions] = True
        sizes = self.sizes[questions]
        return self.order[np.repeat(wanted, self.sizes)], np.cumsum(sizes) - sizes


def questions_of(constraints: Constraints) -> dict[str, Questions]:
    """The group scores that this data defines."""
    if constraints.ratings is not None:
        return {}
    defined = {*constraints.groups, *(() if constraints.raw is None else constraints.raw.groups)}
    return {name: Questions(constraints, grouping) for name, grouping in GROUP_SCORES.items() if grouping in defined}


@dataclass(frozen=True)
class Scored:
    """One split's scores by name, and for each kind of accuracy the outcome of each constraint or question."""

    scores: dict[str, float]
    outcomes: dict[str, Array]


def score(space: Space, distance: Distance, side: Side, questions: dict[str, Questions]) -> Scored:
    """Score a distance on one side. What has nothing to count is NaN."""
    space, rows = side.within(space)
    judged = space.judge(distance, rows)
    outcomes = {"accuracy": judged.satisfied}
    scores = {
        "accuracy": _mean(judged.satisfied, np.ones(len(rows))),
        "weighted_accuracy": _mean(judged.satisfied, space.constraints.weights[rows]),
        "tied": _mean(judged.tied, np.ones(len(rows))),
        "n_constraints": len(rows),
        "n_pairs": len(counted(side.table, side.rows)) if isinstance(side.table, Ratings) else np.nan,
    }
    for name, kind in questions.items():
        chosen = kind.within(rows)
        members, starts = kind.rows(chosen)
        if kind.source is space.constraints:
            places = np.searchsorted(rows, members)
            own = replace(judged, bits=judged.bits[places], tied=judged.tied[places])
        else:
            own = replace(space, constraints=kind.source).judge(distance, members)
        outcomes[name] = _right(own, kind.source.triplets[members], starts)
        scores[name] = _mean(outcomes[name], kind.weights[chosen])
    return Scored({name: float(value) for name, value in scores.items()}, outcomes)


def _right(outcomes: Outcomes, triplets: Indices, starts: Indices) -> Array:
    """For each question, whose constraints begin at `starts`, the chance that all of them are satisfied."""
    tied = (outcomes.tied == 1) & outcomes.guessing
    if not tied.any():
        return outcomes.share(np.bitwise_and.reduceat(outcomes.bits, starts))
    every_draw = np.packbits(np.ones(outcomes.draws, dtype=bool))
    unviolated = outcomes.share(np.bitwise_and.reduceat(np.where(tied[:, None], every_draw, outcomes.bits), starts))
    question = np.searchsorted(starts, np.flatnonzero(tied), side="right") - 1
    return unviolated * _guessed(triplets[tied], question, len(starts))


def _guessed(triplets: Indices, question: Indices, questions: int) -> Array:
    """The chance that a random order of each question's tied pairs satisfies these constraints between them.

    Pairs that tie with each other fall into layers, by how many must come before them. Of their n! orders, the product
    of the layers' factorials are right: 1/2 for one tie, and 1/3 where all three pairs of a triple tie.
    """
    from scipy.special import gammaln

    nodes = crossed(np.tile(question, 2), distinct_pairs(triplets)[2].ravel())
    (near, far), count = nodes.reshape(2, -1), nodes.max() + 1
    owner = np.zeros(count, dtype=np.int64)
    owner[near] = owner[far] = question
    together = connected(near, far, count)
    logarithm = np.zeros(questions)
    for sign, groups in ((1, crossed(together, np.bincount(far, minlength=count))), (-1, together)):
        sizes = np.bincount(groups)[groups]
        logarithm += sign * np.bincount(owner, gammaln(sizes + 1) / sizes, questions)
    return np.exp(logarithm)


def _mean(values: Array, weights: Array) -> float:
    total = weights.sum()
    return float((values * weights).sum() / total) if total else np.nan
