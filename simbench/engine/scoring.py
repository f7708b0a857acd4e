"""The scores of one cell."""

from dataclasses import dataclass, replace

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance
from simbench.data.space import Space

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
    defined = {*constraints.groups, *(() if constraints.raw is None else constraints.raw.groups)}
    return {name: Questions(constraints, grouping) for name, grouping in GROUP_SCORES.items() if grouping in defined}


@dataclass(frozen=True)
class Scored:
    """One split's scores by name, and for each kind of accuracy the outcome of each constraint or question."""

    scores: dict[str, float]
    outcomes: dict[str, Array]


def score(space: Space, distance: Distance, rows: Indices, questions: dict[str, Questions]) -> Scored:
    """Score a distance on these rows of the constraints, which ascend."""
    judged = space.judge(distance, rows)
    outcomes = {"accuracy": judged.satisfied}
    scores = {
        "accuracy": judged.satisfied.mean(),
        "weighted_accuracy": _mean(judged.satisfied, space.constraints.weights[rows]),
        "tied": judged.tied.mean(),
        "n_constraints": len(rows),
    }
    for name, kind in questions.items():
        chosen = kind.within(rows)
        members, starts = kind.rows(chosen)
        if kind.source is space.constraints:
            bits = judged.bits[np.searchsorted(rows, members)]
        else:
            bits = replace(space, constraints=kind.source).judge(distance, members).bits
        outcomes[name] = judged.share(np.bitwise_and.reduceat(bits, starts))
        scores[name] = _mean(outcomes[name], kind.weights[chosen])
    return Scored({name: float(value) for name, value in scores.items()}, outcomes)


def _mean(values: Array, weights: Array) -> float:
    total = weights.sum()
    return float((values * weights).sum() / total) if total else np.nan
