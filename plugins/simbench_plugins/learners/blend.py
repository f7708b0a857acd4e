"""The distance that `auto` returns: a sum of four kinds of term."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np

from simbench import Array, Mahalanobis, Pairs


@dataclass(frozen=True)
class Blend:
    """on_facets: weights on the feature set's facets.
    absolute: weights on the columns' absolute differences.
    linear: the factor L of a Mahalanobis distance on the columns.
    angular: the same on the items' directions, which are (x − centre) / spread at length 1.
    weights: the facet weights that come nearest to the whole sum. They are for reading, and no part of it.
    """

    on_facets: Array
    absolute: Array
    linear: Array
    angular: Array
    centre: Array
    spread: Array
    weights: Array
    converged: bool = True

    def directions(self, vectors: Array) -> Array:
        scaled = (vectors - self.centre) / self.spread
        lengths = np.linalg.norm(scaled, axis=1, keepdims=True)
        return scaled / np.where(lengths > 0, lengths, 1.0)

    def plus(self, other: "Blend", share: float) -> "Blend":
        """This distance and a multiple of another with the same centre and spread."""
        return replace(
            self,
            on_facets=self.on_facets + share * other.on_facets,
            absolute=self.absolute + share * other.absolute,
            linear=np.hstack([self.linear, np.sqrt(share) * other.linear]),
            angular=np.hstack([self.angular, np.sqrt(share) * other.angular]),
            converged=self.converged and other.converged,
        )

    def over(self, pairs: Pairs) -> Array:
        total = pairs.weighted(self.on_facets) if self.on_facets.any() else np.zeros(len(pairs))
        if self.absolute.any():
            total += pairs.map(lambda left, right: np.abs(left - right) @ self.absolute)
        if self.linear.size:
            total += Mahalanobis(factor=self.linear).over(pairs)
        if self.angular.size:
            total += Mahalanobis(factor=self.angular).over(
                Pairs(self.directions(pairs.vectors), pairs.left, pairs.right)
            )
        return total

    def terms(self, left: Array, right: Array, facets: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
        """What each facet and each column adds to each pair's distance."""
        by_column = np.abs(left - right) * self.absolute
        turned = self.directions(left) - self.directions(right)
        for difference, factor in ((left - right, self.linear), (turned, self.angular)):
            by_column += difference @ factor @ factor.T * difference
        return facets(left, right) * self.on_facets, by_column

    def state(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "converged"}
