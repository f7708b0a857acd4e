"""Whole answers of several constraints, and the chance that a model has all of one right."""

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.rows import connected, crossed, distinct_pairs
from simbench.data.space import Outcomes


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


def right(outcomes: Outcomes, triplets: Indices, starts: Indices) -> Array:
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
