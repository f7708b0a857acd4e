"""Fitting z = Lᵀx + u on the inner folds and on all constraints, each fit starting where the last one ended."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from simbench import Array, Indices, Training, require_memory
from simbench_plugins.learners.placed.distance import Embedding
from simbench_plugins.learners.selection import InnerFolds, Side
from simbench_plugins.solvers.smooth.lbfgs import Effort
from simbench_plugins.solvers.smooth.losses import Loss, softmax
from simbench_plugins.solvers.smooth.points import Axes, Layout, Placing, squared_distances
from simbench_plugins.solvers.smooth.tails import Tail

DIMENSIONS = (32, 8, 5, 3, 2, 1)
STEPS = 500
ROUGH, FINE = Effort(60, 3, 1e-3), Effort(STEPS, 5, 2e-4)  # to compare set-ups, and for the result


@dataclass(frozen=True)
class Setup:
    """hold: the penalty on L − L₀. penalty: that on the offsets, of which there are none if it is infinite."""

    dimensions: int
    tail: Tail
    hold: float = np.inf
    penalty: float = np.inf
    loss: Loss = softmax


def check_memory(train: Training, dimensions: int | None) -> None:
    (items, columns), dimensions = train.vectors.shape, dimensions or DIMENSIONS[0]
    needed = 24 * min(items, columns) ** 2 + 32 * items * columns + 160 * (items + columns) * dimensions
    what = f"placing {items:,} items with {columns:,} columns in {dimensions:,} dimensions"
    require_memory(needed + 300 * len(train), what, "Use fewer columns or dimensions.")


class Placer:
    """`vectors` has a row for each training item, and may have no columns. L₀ is their leading principal axes."""

    def __init__(self, inner: InnerFolds, vectors: Array, rng: Generator) -> None:
        self.inner, self.rng, self.centre = inner, rng, vectors.mean(axis=0)
        self.size = np.sqrt(vectors.var(axis=0).sum()) or 1.0
        self.points = (vectors - self.centre) / self.size

    @cached_property
    def axes(self) -> Axes:
        return Axes.of(self.points)

    @cached_property
    def _fold_axes(self) -> list[Axes]:
        """A fold that holds items out must not learn its axes from them."""
        enough = 0.98 * len(self.points) if self.points.size else 0
        return [self.axes if len(s.items) > enough else Axes.of(self.points, s.items) for s in self.inner.trains]

    def on_folds(self, setup: Setup, last: list[Layout] | None) -> tuple[list[Layout], Array]:
        """The layout of each inner fold, and the held-out margins."""
        layouts, margins = [], []
        for k, (side, test) in enumerate(zip(self.inner.trains, self.inner.tests, strict=True)):
            placing = _placing(side, self._fold_axes[k], setup.dimensions)
            start = last[k] if last else self._roomy_start(side, setup)
            layouts.append(self._solve(placing, setup, side.items, start, ROUGH))
            margins.append(test.asked.margins(setup.tail(squared_distances(placing.points(layouts[k]), test.asked))))
        return layouts, np.concatenate(margins)

    def fitted(self, setup: Setup, layouts: list[Layout] | None, steps: int = STEPS) -> Embedding:
        """The distance from all constraints. `layouts` are those of the same set-up on the inner folds."""
        whole, axes = self.inner.whole, self.axes
        placing = _placing(whole, axes, setup.dimensions)
        start = self._best_start(placing, setup, layouts) if layouts else self._roomy_start(whole, setup)
        change, offsets, converged = self._solve(placing, setup, whole.items, start, FINE._replace(steps=steps), False)
        projection = axes.axes @ (np.eye(*change.shape) + change) / self.size
        items, offsets = self.inner.items[: len(offsets)], offsets.astype(float)
        if not len(projection):
            offsets = _principal(offsets, setup.dimensions)
        return Embedding(projection, self.centre, items, offsets, setup.tail, converged)

    def _best_start(self, placing: Placing, setup: Setup, layouts: list[Layout]) -> Layout:
        """The problem is not convex, so the folds end in different places. Take the one that suits all constraints."""
        starts = [layout for axes, layout in zip(self._fold_axes, layouts, strict=True) if axes is self.axes]
        if not starts:
            return self._fresh(placing, setup, self.inner.whole.items)
        squares = (squared_distances(placing.points(start), placing.asked) for start in starts)
        return starts[int(np.argmin([setup.loss(placing.asked, setup.tail(each))[0] for each in squares]))]

    def _roomy_start(self, side: Side, setup: Setup) -> Layout | None:
        """Free points get stuck in few dimensions, so they first find their places in many."""
        if self.points.shape[1] or setup.dimensions >= DIMENSIONS[0]:
            return None
        roomy = replace(setup, dimensions=DIMENSIONS[0])
        return self._solve(_placing(side, self.axes, roomy.dimensions), roomy, side.items, None, Effort(20, 3, 1e-2))

    def _fresh(self, placing: Placing, setup: Setup, seen: Indices) -> Layout:
        items = len(self.points) if np.isfinite(setup.penalty) else 0
        change, offsets = (
            np.zeros((rows, setup.dimensions), np.float32) for rows in (len(placing.axes.variances), items)
        )
        return self._shaken(Layout(change, offsets), seen, 0.1)

    def _shaken(self, layout: Layout, seen: Indices, size: float) -> Layout:
        """A dimension in which all items coincide feels no force, so it would never come into use."""
        offsets = layout.offsets.copy()
        if len(offsets):
            offsets[seen] += size * self.rng.standard_normal((len(seen), offsets.shape[1]), np.float32)
        return layout._replace(offsets=offsets)

    def _solve(
        self, placing: Placing, setup: Setup, seen: Indices, last: Layout | None, effort: Effort, shake: bool = True
    ) -> Layout:
        start = self._fresh(placing, setup, seen) if last is None else last
        if start.offsets.shape[1] != setup.dimensions:
            start = Layout(np.empty((0, setup.dimensions)), _principal(start.offsets, setup.dimensions))
        if last is not None and shake:
            start = self._shaken(start, seen, 0.03)
        return placing.solve(start, setup.hold, setup.penalty, effort, setup.tail, setup.loss)


def _placing(side: Side, axes: Axes, dimensions: int) -> Placing:
    return Placing(side.asked, axes, _resized(axes.scores, dimensions))


def _principal(points: Array, dimensions: int) -> Array:
    """The points along their leading principal axes."""
    return _resized(points @ np.linalg.eigh(points.T @ points)[1][:, ::-1], dimensions)


def _resized(points: Array, dimensions: int) -> Array:
    result = np.zeros((len(points), dimensions), points.dtype)
    result[:, : points.shape[1]] = points[:, :dimensions]
    return result
