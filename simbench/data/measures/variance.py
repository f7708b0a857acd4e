"""The sampling error of weighted means whose rows share items and people. Plain arrays; see docs/statistics.md.

A score is Σ c_r v_r over the test rows r, with shares c that sum to 1, so a row moves it by e_r = c_r (v_r − score).
Its variance is the sum of e_r e_s over every two rows that depend on each other. Inclusion and exclusion turn that
into sums of squares over clusters, so one pass over the rows gives the variance of every score and every difference.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.rows import codes

# Which rows depend on each other: how many times to count each kind of cluster. A kind is the number of items that
# its rows have in common, and whether they also have their group in common.
Relation = dict[tuple[int, bool], int]
SAME_GROUP: Relation = {(0, True): 1}
# By the number of items in a row, then by how many of them two rows must share.
SHARING: dict[int, dict[int, dict[int, int]]] = {
    2: {1: {1: 1, 2: -1}, 2: {2: 1}},
    3: {1: {1: 1, 2: -1, 3: 1}, 2: {2: 1, 3: -2}, 3: {3: 1}},
}
# The variance over n items is a difference of sums, and less steady than Student's t assumes. So it is raised by
# FEW_ITEMS / (n − 1). The number was chosen on benchmarks/significance.py, with other seeds than those reported.
FEW_ITEMS = 6


@dataclass(frozen=True)
class Spread:
    """Variances and their degrees of freedom: of each score on the diagonal, and of each difference off it."""

    variance: Array
    freedom: Array


class Clusters:
    """The values of several algorithms on the same test rows.

    values: algorithms × rows.
    shares: each row's part of a score.
    items: rows × 2 or 3.
    group: each row's person, or another group that is resampled whole.
    """

    def __init__(self, values: Array, shares: Array, items: Indices, group: Indices | None = None) -> None:
        self.values, self.shares = values, shares
        self.items = np.sort(items, axis=1).astype(np.int64).T
        self.group = None if group is None else codes(group)
        self._means = [row @ shares for row in values]
        self._labels: dict[int, Indices] = {}
        self._sums: dict[tuple[int, bool], tuple[Array, float]] = {}

    def spread(self, sharing: int | None) -> Spread:
        """Rows depend on each other if they are in one group, or have at least `sharing` items in common."""
        if sharing is None:
            variance = self._variance(SAME_GROUP)
            return Spread(variance, np.full(variance.shape, self._effective(0) - 1))
        width = len(self.items)
        nested = [{(k, False): n for k, n in SHARING[width][least].items()} for least in range(sharing, width + 1)]
        # Each looser relation adds a component of variance. If its estimate is negative, it is left out.
        by_items: Array = np.max([self._variance(relation) for relation in nested], axis=0)
        item_freedom = self._effective(sharing) - 1
        if sharing < width:
            by_items = by_items * (1 + FEW_ITEMS / item_freedom if item_freedom > 0 else np.nan)
        if self.group is None:
            return Spread(by_items, np.full(by_items.shape, item_freedom))
        either = nested[0] | SAME_GROUP | {(k, True): -n for (k, _), n in nested[0].items()}
        added = np.maximum(self._variance(either) - self._variance(nested[0]), 0)
        by_groups, group_freedom = self._variance(SAME_GROUP), self._effective(0) - 1
        variance = np.maximum(by_items + added, by_groups)
        with np.errstate(invalid="ignore", divide="ignore"):  # Satterthwaite's degrees of freedom
            freedom = variance**2 / (by_items**2 / item_freedom + by_groups**2 / group_freedom)
        return Spread(variance, np.fmax(freedom, min(item_freedom, group_freedom)))

    def count(self, common: int) -> int:
        """How many items (1), pairs (2) or triples (3) the rows have, or how many groups (0)."""
        return int(self._clusters(common, not common).max()) + 1

    def _effective(self, common: int) -> float:
        """The number of equally large clusters that these are worth (Kish)."""
        return len(self._clusters(common, not common)) ** 2 / self._summed(common, not common)[1]

    def _variance(self, relation: Relation) -> Array:
        products = np.sum([times * self._summed(*kind)[0] for kind, times in relation.items()], axis=0)
        # Centring takes away as much of the variance as the dependent pairs of rows make up of all pairs.
        kept = 1 - sum(times * self._summed(*kind)[1] for kind, times in relation.items())
        own = products.diagonal()
        variance = own[:, None] + own - 2 * products + np.diag(own)
        return variance / kept if kept > 1e-9 else np.full(variance.shape, np.nan)

    def _summed(self, common: int, grouped: bool) -> tuple[Array, float]:
        """The summed products of these clusters' effects on the scores, and the summed squares of their shares."""
        if (common, grouped) not in self._sums:
            clusters = self._clusters(common, grouped)
            count = clusters.max() + 1

            def totals(values: Array) -> Array:
                return np.sum([np.bincount(way, values, count) for way in clusters], axis=0)

            sizes, effects = totals(self.shares), np.empty((len(self.values), count))
            for k, (row, mean) in enumerate(zip(self.values, self._means, strict=True)):
                effects[k] = totals(self.shares * (row - mean))
            self._sums[common, grouped] = effects @ effects.T, float(sizes @ sizes)
        return self._sums[common, grouped]

    def _clusters(self, common: int, grouped: bool) -> Indices:
        """Each row's clusters, numbered from 0: ways × rows, since a row has several items and pairs."""
        if common not in self._labels:
            ways = np.array(list(combinations(range(len(self.items)), common)), dtype=int)
            labels = np.zeros((len(ways), len(self.shares)), dtype=np.int64)
            for place in ways.T:
                labels = codes(labels * (self.items.max() + 1) + self.items[place]).reshape(labels.shape)
            self._labels[common] = labels
        labels = self._labels[common]
        if not grouped or self.group is None:
            return labels
        return codes(labels * (self.group.max() + 1) + self.group).reshape(labels.shape)


def overfitted(train: Array, test: Array, chance: float | None) -> Array:
    """The share of each model that is the luck of its training data: of its training lead, the part that tests lose."""
    if chance is None:
        return np.ones(len(test))
    lead = train - chance
    share = np.divide(train - test, lead, out=np.ones(len(test)), where=np.abs(lead) > 1e-12)
    return np.clip(np.nan_to_num(share, nan=1), 0, 1)


def with_training(variance: Array, luck: Array) -> Array:
    """Add the covariance between folds, given the share of each model that is `luck`.

    Answer i moves the model that is tested on j, as j moves the one that is tested on i. The rows show each of these
    two effects, but not that they agree. So the part of a variance that is due to training counts twice.
    """
    own = luck * variance.diagonal()
    return variance + np.minimum(variance, own[:, None] + own - np.diag(own))
