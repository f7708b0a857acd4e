"""The one solver of `lowrank`, `embedding` and `hybrid`: item i sits at z = Lᵀx + u, its features and a free offset.

It minimises  loss(tail(‖z − z′‖²)) + ½ hold·‖L − L₀‖² + ½ penalty·‖u‖².  A step projects each item once, then visits
each compared pair and each constraint once.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simbench import Array, Indices
from simbench_plugins.solvers.smooth.lbfgs import Effort, minimise
from simbench_plugins.solvers.smooth.losses import Comparisons, Loss, softmax
from simbench_plugins.solvers.smooth.tails import PLAIN, Tail
from simbench_plugins.solvers.solution import kernel, padded

NARROW = 6  # up to so many dimensions, a scalar loop beats a padded SIMD one
CURVATURE = 0.3  # of the loss, for each unit of weight and of variance; only the speed depends on it


class Axes(NamedTuple):
    """The items' principal axes as columns, largest variance first, and the centred items' `scores` along them."""

    axes: Array
    variances: Array
    scores: Array

    @staticmethod
    def of(points: Array, seen: Indices | slice = slice(None), least: int = 0) -> Axes:
        """The axes of the rows `seen`. Past `least` columns only those of their span, at a cost linear in columns."""
        centred = (points - points[seen].mean(axis=0)).astype(np.float32)
        own = centred[seen]
        wide = own.shape[1] > max(len(own), least)
        squares, axes = np.linalg.eigh((own @ own.T if wide else own.T @ own).astype(float))
        squares, axes = np.maximum(squares[::-1], 0), axes[:, ::-1]
        if wide:
            varying = squares > 1e-6 * squares[0]
            squares = squares[varying]
            axes = own.T @ (axes[:, varying] / np.sqrt(squares)).astype(np.float32)
        return Axes(axes.astype(float), squares / len(own), centred @ axes.astype(np.float32))


class Layout(NamedTuple):
    """L − L₀ along the principal axes, and the offsets u. Either may have no rows."""

    change: Array
    offsets: Array
    converged: bool = True


@dataclass(frozen=True)
class Placing:
    """The items with their `axes`, the places `base` that L₀ gives them, and what was `asked` about them."""

    asked: Comparisons
    axes: Axes
    base: Array

    def points(self, layout: Layout) -> Array:
        points = self.base + self.axes.scores @ layout.change if len(layout.change) else self.base
        return points + layout.offsets if len(layout.offsets) else points

    def solve(
        self, start: Layout, hold: float, penalty: float, effort: Effort, tail: Tail = PLAIN, loss: Loss = softmax
    ) -> Layout:
        """Move the parts that `start` has."""
        asked, moving = self.asked, len(start.change)
        stacked = np.vstack([start.change, start.offsets])
        if not asked.total or not stacked.size:
            return start
        penalties = np.repeat([hold, penalty], [moving, len(start.offsets)])
        loads = asked.total * self.axes.variances[:moving]
        if len(start.offsets):
            loads = np.concatenate([loads, asked.item_loads(len(self.base)) / 4])
        # Each row is scaled by the curvature that loss and penalty have along it.
        scale = 1 / np.sqrt(penalties + CURVATURE * loads + 1e-9 * asked.total)
        scale, penalties = (np.repeat(each, stacked.shape[1]).astype(np.float32) for each in (scale, penalties))

        def objective(x: Array) -> tuple[float, Array]:
            flat = x * scale
            rows, gradient = flat.reshape(stacked.shape), penalties * flat
            value = float(gradient @ flat) / 2
            misfit, forces = _loss_at(self.points(Layout(rows[:moving], rows[moving:])), asked, tail, loss)
            by_row = gradient.reshape(stacked.shape)
            if moving:
                by_row[:moving] += self.axes.scores.T @ forces
            if len(start.offsets):
                by_row[moving:] += forces
            return value + misfit, gradient * scale

        x, converged = minimise(objective, stacked.ravel() / scale, effort)
        rows = (x * scale).reshape(stacked.shape)
        return Layout(rows[:moving], rows[moving:], converged)


def squared_distances(points: Array, asked: Comparisons) -> Array:
    squares = np.empty(len(asked.left), np.float32)
    _squares(np.ascontiguousarray(points, np.float32), asked.left, asked.right, squares)
    return squares


def _loss_at(points: Array, asked: Comparisons, tail: Tail, loss: Loss) -> tuple[float, Array]:
    """The loss, and its gradient by the points."""
    dimensions = points.shape[1]
    if dimensions > NARROW and dimensions % 32:
        points = padded(points)
    distances, steepness = tail.with_slopes(squared_distances(points, asked))
    value, slopes = loss(asked, distances)
    slopes *= steepness
    forces = np.zeros(points.shape, np.float32)
    _add_forces(points, asked.left, asked.right, slopes, forces)
    return value, forces[:, :dimensions]


@kernel("void(f4[:, ::1], u4[::1], u4[::1], f4[::1])")
def _squares(points: Array, left: Indices, right: Indices, result: Array) -> None:
    for p in range(len(left)):
        a, b, total = left[p], right[p], np.float32(0)
        for j in range(points.shape[1]):
            total += (points[a, j] - points[b, j]) * (points[a, j] - points[b, j])
        result[p] = total


@kernel("void(f4[:, ::1], u4[::1], u4[::1], f4[::1], f4[:, ::1])")
def _add_forces(points: Array, left: Indices, right: Indices, slopes: Array, result: Array) -> None:
    for p in range(len(left)):
        a, b, factor = left[p], right[p], slopes[p] + slopes[p]
        for j in range(points.shape[1]):
            force = factor * (points[a, j] - points[b, j])
            result[a, j] += force
            result[b, j] -= force
