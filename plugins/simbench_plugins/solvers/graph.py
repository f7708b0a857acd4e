"""Constraints as a graph of compared pairs, so that work on a factor L is linear in items and in constraints."""

import numpy as np

from simbench import Array, Constraints, Indices
from simbench_plugins.solvers.solution import kernel


class PairGraph:
    def __init__(self, triplets: Indices) -> None:
        self.triplets = triplets
        self.left, self.right, (self.near, self.far) = Constraints(triplets).pairs

    def margins(self, points: Array, images: Array | None = None) -> Array:
        """Far minus near squared distance of the items at these points; with images = points·W, under that W."""
        points, distances = np.ascontiguousarray(points), np.empty(len(self.left))
        _products(points, points if images is None else images, self.left, self.right, distances)
        return distances[self.far] - distances[self.near]

    def forces(self, points: Array, alpha: Array) -> Array:
        """Half the gradient of α·margins with respect to the points."""
        per_pair = np.bincount(self.far, alpha, len(self.left)) - np.bincount(self.near, alpha, len(self.left))
        result = np.zeros(points.shape, points.dtype)
        _add_forces(np.ascontiguousarray(points), self.left, self.right, per_pair.astype(points.dtype), result)
        return result

    def pull(self, points: Array, alpha: Array) -> Array:
        """Σ α (uuᵀ − vvᵀ), over the constraints' far differences u and near differences v."""
        return points.T @ self.forces(points, alpha)


@kernel(*(f"void({real}[:, ::1], {real}[:, ::1], i8[::1], i8[::1], f8[::1])" for real in ("f4", "f8")))
def _products(points: Array, images: Array, left: Indices, right: Indices, result: Array) -> None:
    for p in range(len(left)):
        a, b, total = left[p], right[p], points.dtype.type(0)
        for j in range(points.shape[1]):
            total += (points[a, j] - points[b, j]) * (images[a, j] - images[b, j])
        result[p] = total


@kernel(*(f"void({real}[:, ::1], i8[::1], i8[::1], {real}[::1], {real}[:, ::1])" for real in ("f4", "f8")))
def _add_forces(points: Array, left: Indices, right: Indices, strength: Array, result: Array) -> None:
    for p in range(len(left)):
        a, b, factor = left[p], right[p], strength[p]
        if factor != 0:
            for j in range(points.shape[1]):
                result[a, j] += factor * (points[a, j] - points[b, j])
            for j in range(points.shape[1]):
                result[b, j] -= factor * (points[a, j] - points[b, j])
