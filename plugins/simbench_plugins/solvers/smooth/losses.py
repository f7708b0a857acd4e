"""Losses on constraints, as functions of the compared pairs' distances. Each pair is measured once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from simbench import Array, Constraints, Indices
from simbench_plugins.solvers.solution import kernel

STEEPEST = 30.0  # beyond this margin the softmax loss is a straight line, and its exponential would lose all digits


@dataclass(frozen=True)
class Comparisons:
    """Constraint t asks that the pair near[t] be nearer than the pair far[t]. Pair p joins left[p] and right[p].

    starts: question q has the constraints from starts[q] up to starts[q + 1], which share their near pair.
    costs: each question's weight.
    """

    left: Indices
    right: Indices
    near: Indices
    far: Indices
    starts: Indices
    costs: Array

    @staticmethod
    def of(triplets: Indices, weights: Array, questions: Indices | None = None) -> Comparisons:
        """Without `questions`, each constraint is a question of its own."""
        starts: Indices
        if questions is None or not len(questions):
            starts, costs = np.arange(len(triplets) + 1), weights
        else:
            order = np.argsort(questions, kind="stable")
            triplets = triplets[order]
            starts = np.r_[0, np.flatnonzero(np.diff(questions[order])) + 1, len(order)]
            costs = np.add.reduceat(weights[order], starts[:-1]) / np.diff(starts)
        left, right, (near, far) = Constraints(triplets).pairs
        left, right, near, far, starts = (each.astype(np.uint32) for each in (left, right, near, far, starts))
        return Comparisons(left, right, near, far, starts, costs.astype(np.float32))

    @staticmethod
    def side_by_side(parts: Sequence[Comparisons], places: Sequence[Indices]) -> Comparisons:
        """Several as one, with each part's pairs at its `places` in one array of distances. It has no items."""
        near = np.concatenate([place[part.near] for part, place in zip(parts, places, strict=True)])
        far = np.concatenate([place[part.far] for part, place in zip(parts, places, strict=True)])
        starts = np.cumsum(np.concatenate([[0], *(np.diff(part.starts) for part in parts)]))
        none, near, far, starts = (each.astype(np.uint32) for each in (np.empty(0), near, far, starts))
        return Comparisons(none, none, near, far, starts, np.concatenate([part.costs for part in parts]))

    @cached_property
    def total(self) -> float:
        return float(self.costs.sum(dtype=float))

    @cached_property
    def weights(self) -> Array:
        """Each constraint's weight."""
        return np.repeat(self.costs, np.diff(self.starts))

    @cached_property
    def _pair_loads(self) -> Array:
        """The weight of the questions that bear on each pair."""
        shares = np.repeat(self.costs / np.diff(self.starts), np.diff(self.starts))
        return np.bincount(self.near, shares, len(self.left)) + np.bincount(self.far, shares, len(self.left))

    def item_loads(self, items: int) -> Array:
        """The weight that bears on each item's pairs."""
        return np.bincount(self.left, self._pair_loads, items) + np.bincount(self.right, self._pair_loads, items)

    def margins(self, distances: Array) -> Array:
        return distances[self.far] - distances[self.near]


class Loss(Protocol):
    def __call__(self, asked: Comparisons, distances: Array) -> tuple[float, Array]:
        """The loss, and its derivative by each pair's distance."""


def softmax(asked: Comparisons, distances: Array) -> tuple[float, Array]:
    """Σ cost·log(1 + Σ exp(−margin)), with the inner sum over a question's constraints.

    That is the logistic loss for one constraint, and the softmax loss of three pairs for an odd-one-out answer.
    """
    odds, sums, slopes = np.empty(len(asked.near), np.float32), np.empty_like(asked.costs), np.zeros_like(distances)
    beyond = _exponents(distances, asked.near, asked.far, asked.starts, asked.costs, odds)
    np.exp(odds, out=odds)  # NumPy's exp and log use SIMD, and numba's do not
    _share_out(odds, asked.near, asked.far, asked.starts, asked.costs, sums, slopes)
    return beyond + _total(np.log(sums, out=sums), asked.costs), slopes


@dataclass(frozen=True)
class Hinge:
    """Σ weight·max(0, margin − m) over the constraints' margins m, or with each hinge squared."""

    margin: float
    squared: bool

    def __call__(self, asked: Comparisons, distances: Array) -> tuple[float, Array]:
        slopes = np.zeros_like(distances)
        return _hinge(distances, asked.near, asked.far, asked.weights, self.margin, self.squared, slopes), slopes


@kernel("f8(f4[::1], u4[::1], u4[::1], u4[::1], f4[::1], f4[::1])")
def _exponents(distances: Array, near: Indices, far: Indices, starts: Indices, costs: Array, result: Array) -> float:
    """Minus the margins, within ±STEEPEST. Gives the loss that this leaves out."""
    steepest, highest, beyond = np.float32(STEEPEST), np.float32(0), 0.0
    for t in range(len(near)):
        exponent = distances[near[t]] - distances[far[t]]
        result[t] = exponent if exponent > -steepest else -steepest
        highest = exponent if exponent > highest else highest
    for q in range(len(costs) if highest > steepest else 0):
        excess = np.float32(0)
        for t in range(starts[q], starts[q + 1]):
            excess = max(excess, result[t] - steepest)
        for t in range(starts[q], starts[q + 1]):
            result[t] -= excess
        beyond += costs[q] * excess
    return beyond


@kernel("void(f4[::1], u4[::1], u4[::1], u4[::1], f4[::1], f4[::1], f4[::1])")
def _share_out(
    odds: Array, near: Indices, far: Indices, starts: Indices, costs: Array, sums: Array, slopes: Array
) -> None:
    if len(costs) == len(odds):
        for t in range(len(odds)):
            sums[t] = np.float32(1) + odds[t]
            odds[t] *= costs[t] / sums[t]
    else:
        for q in range(len(costs)):
            sums[q] = 1
            for t in range(starts[q], starts[q + 1]):
                sums[q] += odds[t]
            for t in range(starts[q], starts[q + 1]):
                odds[t] *= costs[q] / sums[q]
    for t in range(len(odds)):
        slopes[near[t]] += odds[t]
        slopes[far[t]] -= odds[t]


@kernel("f8(f4[::1], f4[::1])")
def _total(values: Array, costs: Array) -> float:
    """In double precision, since the search compares totals that differ in their seventh digit."""
    total = 0.0
    for q in range(len(costs)):
        total += values[q] * costs[q]
    return total


@kernel("f8(f4[::1], u4[::1], u4[::1], f4[::1], f4, b1, f4[::1])")
def _hinge(
    distances: Array, near: Indices, far: Indices, weights: Array, margin: float, squared: bool, slopes: Array
) -> float:
    total = 0.0
    for t in range(len(near)):
        slack = max(margin + distances[near[t]] - distances[far[t]], np.float32(0))
        slope = weights[t] * (slack + slack if squared else np.float32(slack > 0))
        total += weights[t] * (slack * slack if squared else slack)
        slopes[near[t]] += slope
        slopes[far[t]] -= slope
    return total
