"""Means, ranks and standard scores within groups, such as each person's ratings. Groups are numbered from 0."""

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.rows import codes


class Ranking:
    """Values in order within their groups.

    below, tied: for each value, how many of its group are smaller, and how many equal it, itself included.
    sizes: for each value, the size of its group.
    """

    def __init__(self, values: Array, group: Indices) -> None:
        by_value = np.argsort(values)
        narrow = group.astype(np.min_scalar_type(group.max(initial=0)))  # NumPy sorts 16 bits by radix
        self._order = by_value[np.argsort(narrow[by_value], kind="stable")]
        first = np.ones(len(values), dtype=bool)
        first[1:] = (np.diff(values[self._order]) != 0) | (np.diff(group[self._order]) != 0)
        bounds, run = np.append(np.flatnonzero(first), len(values)), np.empty(len(values), dtype=np.int64)
        run[self._order] = np.cumsum(first) - 1
        counts = np.bincount(group)
        self._start, self.sizes = (np.cumsum(counts) - counts)[group], counts[group]
        self.below, self.tied = bounds[run] - self._start, np.diff(bounds)[run]

    @property
    def positions(self) -> Indices:
        """Ranks through all groups, one group after the other. Ties have the same."""
        return self._start + self.below

    @property
    def shares(self) -> Array:
        """Ranks as shares of their group, between 0 and 1. Ties have their mean."""
        return (self.below + self.tied / 2) / self.sizes

    def mean_above(self, other: Array) -> Array:
        """For each value, the sum of `other` over those above it and half over its ties, by the size of its group."""
        summed = np.concatenate([[0], np.cumsum(other[self._order])])
        middle = (summed[self.positions] + summed[self.positions + self.tied]) / 2
        return (summed[self._start + self.sizes] - middle) / self.sizes


def group_means(values: Array, group: Indices) -> Array:
    """For each value, the mean of its group."""
    return (np.bincount(group, values) / np.maximum(np.bincount(group), 1))[group]


def standardised(values: Array, group: Indices) -> tuple[Array, Array]:
    """Standard scores within each group, and the factor that made them. Both are 0 in a group of equal values."""
    centred = values - group_means(values, group)
    deviation = np.sqrt(group_means(centred**2, group))
    varies = deviation > 1e-12 * group_means(np.abs(values), group)
    factor = np.divide(1, deviation, out=np.zeros(len(values)), where=varies)
    return centred * factor, factor


def pooled(values: Array, person: Indices, pair: Indices, ranks: bool) -> tuple[Array, Array]:
    """For each rating, the mean rating of its pair by the other people (NaN if there are none) and by everyone.

    Each person's ratings first become ranks, or else standard scores, with the mean 0.
    """
    own = codes(person * (pair.max() + 1) + pair)
    first = np.unique(own, return_index=True)[1]
    means, person, pair = group_means(values, own)[first], person[first], pair[first]
    scores = Ranking(means, person).shares - 1 / 2 if ranks else standardised(means, person)[0]
    totals, counts = np.bincount(pair, scores)[pair], np.bincount(pair)[pair]
    others = (totals - scores) / np.where(counts > 1, counts - 1, np.nan)
    return others.round(12)[own], (totals / counts).round(12)[own]  # equal sums of ranks must stay ties
