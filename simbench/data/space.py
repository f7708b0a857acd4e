"""Constraints on feature vectors, and the one place where a distance is judged by them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.pairs import CHUNK, TABLE_LIMIT, PairFunction, Pairs, squared_differences

if TYPE_CHECKING:
    from simbench.data.distances import Distance

TIE = 1e-12  # distances this close, relative to their size, differ only by rounding


@dataclass(frozen=True)
class Outcomes:
    """Per constraint: whether each of a distance's `draws` satisfies it, as packed bits, and the share that tie.

    guessing: a tie counts as a guess, and not as wrong.
    """

    bits: np.ndarray
    tied: Array
    draws: int
    guessing: bool

    @cached_property
    def satisfied(self) -> Array:
        return self.share(self.bits) + self.guessing * self.tied / 2

    def share(self, bits: np.ndarray) -> Array:
        return np.bitwise_count(bits).sum(axis=1) / self.draws


@dataclass(frozen=True)
class Space:
    """Items as vectors, with their facets and the constraints on them."""

    vectors: Array
    constraints: Constraints
    facets: PairFunction = squared_differences
    columns: Sequence[str] = ()
    facet_names: Sequence[str] = ()
    transforms: Sequence[str] | None = None
    guessing: bool = True

    @cached_property
    def pairs(self) -> Pairs:
        left, right, _ = self.constraints.pairs
        return Pairs(self.vectors, left, right, self.facets)

    def margins(self, rows: Indices) -> Array:
        """Each facet's far distance minus its near distance, for these constraints."""
        if self.facets is not squared_differences and self.pairs.table is not None:
            near, far = self.constraints.pairs[2][:, rows]
            return self.pairs.table[far] - self.pairs.table[near]
        margins = np.empty((len(rows), len(self.facet_names)))
        step = max(32, CHUNK // 4 // self.vectors.shape[1]) if self.facets is squared_differences else 1024
        for start in range(0, len(rows), step):
            anchor, near, far = self.vectors[self.constraints.triplets[rows[start : start + step]].T]
            np.subtract(self.facets(anchor, far), self.facets(anchor, near), out=margins[start : start + step])
        return margins

    def compared(self, distance: Distance, rows: Indices) -> tuple[Array, Array]:
        """The near and the far distance of these constraints. A pair that recurs is measured once."""
        position = self.constraints.pairs[2].take(rows, axis=1)
        used = np.zeros(len(self.pairs), dtype=bool)
        used[position] = True
        values = distance.measure(self.pairs.take(np.flatnonzero(used)))
        if values.ndim == 1:  # to look up each pair at random only once, which misses the processor's cache
            values, measured = np.empty(len(used), values.dtype), values
            values[used] = measured
        else:
            position = (np.cumsum(used) - 1)[position]
        near, far = values.take(position, axis=0)
        return near, far

    def judge(self, distance: Distance, rows: Indices | None = None) -> Outcomes:
        """A constraint is satisfied if d(anchor, far) > d(anchor, near)."""
        rows = np.arange(len(self.constraints)) if rows is None else rows
        draws = distance.draws or 1
        bits, tied = np.empty((len(rows), -(-draws // 8)), dtype=np.uint8), np.empty(len(rows))
        step = TABLE_LIMIT // draws
        for start in range(0, len(rows), step):
            near, far = (side.reshape(-1, draws) for side in self.compared(distance, rows[start : start + step]))
            margin, rounding = far - near, TIE * np.abs(near)
            bits[start : start + step] = np.packbits(margin > rounding, axis=1)
            tied[start : start + step] = 1 - (np.abs(margin) > rounding).mean(axis=1)  # unknown pairs tie too
        return Outcomes(bits, tied, draws, self.guessing)


def checked_vectors(X: ArrayLike, constraints: Constraints) -> Array:
    """The items of a Python caller as an array, once it is certain that the constraints can be applied to them."""
    vectors = np.ascontiguousarray(X, dtype=float)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise SimbenchError(f"X must be items × columns, all finite (its shape is {vectors.shape}).")
    if not len(constraints):
        raise SimbenchError("there are no triplets.")
    if constraints.n_items > len(vectors):
        raise SimbenchError(f"a triplet names row {constraints.n_items - 1}, but X has rows 0 to {len(vectors) - 1}.")
    return vectors
