"""Rated pairs, and the constraints that they imply."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Array, Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.ordering import SAMPLE_ADVICE, Orderings, ordered_pairs
from simbench.data.rows import Rows, codes

Levels = dict[str, Sequence[str]]
SEVERAL = "(several)"


class Ratings(Rows):
    """One row per rating as it was given, repeats included.

    members: the two items.
    distances: the values, turned so that higher means more different.
    person: whose scale the value is on, from 0. Only one person's values are compared.
    directed: a value speaks for its first item alone, as in an asymmetric matrix.
    sample, seed: the most constraints to derive from any set of rows, and how they are drawn.
    """

    asked = "pair"

    def __init__(
        self,
        members: Indices,
        distances: Array,
        person: Indices,
        groups: Mapping[str, Indices] | None = None,
        levels: Mapping[str, Sequence[str]] | None = None,
        *,
        directed: bool = False,
        sample: int | None = None,
        seed: int = 0,
        twins: Indices | None = None,
    ) -> None:
        self.members, self.distances, self.person = members, distances, person
        self.directed, self.sample, self.seed, self.twins = directed, sample, seed, twins
        self._set_groups(groups, levels)

    def replace(self, **changes: Any) -> Ratings:
        """A copy with some of the constructor's arguments changed."""
        names = ("members", "distances", "person", "groups", "levels", "directed", "sample", "seed", "twins")
        return Ratings(**{name: getattr(self, name) for name in names} | changes)

    def among(self, kept: Mask) -> Ratings:
        """Those on the kept items, which are numbered anew."""
        rows = kept[self.members].all(axis=1)
        return self.replace(
            members=(np.cumsum(kept) - 1)[self.members[rows]],
            distances=self.distances[rows],
            person=self.person[rows],
            groups={name: values[rows] for name, values in self.groups.items()},
        )

    @cached_property
    def asked_pairs(self) -> Indices:
        """For each row, a number that only the ratings of the same pair share; if `directed`, in the same order."""
        return 2 * self.pairs[2][0] + (self.directed & (self.members[:, 0] > self.members[:, 1]))

    @cached_property
    def repeats(self) -> Indices:
        """For each row, a number that only the same person's ratings of the same pair share."""
        return codes(2 * len(self.pairs[0]) * self.person + self.asked_pairs)

    def averaged(self, rows: Indices) -> tuple[Indices, Array]:
        """One of these rows for each person and pair, and the mean of that person's values for it among them."""
        repeat, distances = codes(self.repeats[rows]), self.distances[rows]
        first = np.zeros(repeat.max(initial=-1) + 1, dtype=np.int64)
        first[repeat[::-1]] = np.arange(len(rows))[::-1]
        # Averaging the differences keeps the mean of equal ratings exact, and so keeps ties.
        shifts = np.bincount(repeat, distances - distances[first][repeat]) / np.bincount(repeat)
        return rows[first], distances[first] + shifts

    def _lists(self, rows: Indices) -> tuple[Indices, Indices, Indices, Array]:
        """For each person and anchor, a list of values: each entry's row, its anchor and other item, list and value."""
        rows, means = self.averaged(rows)
        ends = self.members[rows]
        if not self.directed:
            rows, means, ends = np.tile(rows, 2), np.tile(means, 2), np.vstack([ends, ends[:, ::-1]])
        return rows, ends, self.person[rows] * self.n_items + ends[:, 0], means

    @cached_property
    def implied(self) -> int:
        """How many constraints all rows imply."""
        return self.orderings(np.arange(len(self))).count

    def orderings(self, rows: Indices) -> Orderings:
        """The constraints that these rows imply, to count. The keys are places in `pairs`."""
        source, _, lists, values = self._lists(rows)
        return Orderings(lists, values, self.pairs[2][0, source])

    @property
    def is_too_large(self) -> bool:
        """Whether the constraints would pass the limit, with no `sample` to draw."""
        if self.sample is not None:
            return False
        lengths = np.bincount(codes(self.person[:, None] * self.n_items + self.members)).astype(float)
        return bool(lengths @ (lengths - 1) / 2 > MAX_CONSTRAINTS) and self.implied > MAX_CONSTRAINTS

    def derive(self, rows: Indices, most: int | None = None) -> Derived:
        """The constraints that these rows imply, or a sample of at most `most` and `sample` of them."""
        source, ends, lists, values = self._lists(rows)
        most = min((limit for limit in (most, self.sample) if limit is not None), default=None)
        near, far, _ = ordered_pairs(lists, values, most, self.seed, SAMPLE_ADVICE)
        return Derived(self, np.column_stack([ends[near], ends[far, 1]]), source[np.stack([near, far])])


def carried(groups: dict[str, Indices], levels: Mapping[str, Sequence[str]], sources: Indices) -> tuple[Any, Levels]:
    """The groupings of constraints that each rest on several judgements (`sources`: judgements × constraints)."""
    result, names = {}, dict(levels)
    for name, values in groups.items():
        result[name] = values[sources[0]]
        differing = np.any([values[other] != result[name] for other in sources[1:]], axis=0)
        if differing.any():
            numbers, position = np.unique(values, return_inverse=True)
            names[name] = [*(levels[name][k] if name in levels else str(k) for k in numbers), SEVERAL]
            result[name] = np.where(differing, len(numbers), position[sources[0]])
    return result, names


class Derived(Constraints):
    """Constraints from some ratings. `sources` has each one's near and far rating (2 × n)."""

    def __init__(self, origin: Ratings, triplets: Indices, sources: Indices) -> None:
        groups, levels = carried(origin.groups, origin.levels, sources)
        super().__init__(triplets, groups=groups, levels=levels, derived=True, twins=origin.twins)
        left, right, (pair,) = origin.pairs
        self.origin, self.sources, self.pairs = origin, sources, (left, right, pair[sources])

    def _answers(self) -> Indices:
        """The answers are the ratings, which no group of constraints keeps whole."""
        return np.arange(len(self))


class RatedConstraints(Constraints):
    """All that some ratings imply. They are derived when first asked for, which folds of rated pairs never do."""

    ratings: Ratings
    votes, derived, raw = False, True, None

    def __init__(self, ratings: Ratings, counts: Mapping[str, float], catches: Any = None) -> None:
        self.ratings, self.counts, self.catches, self.twins = ratings, dict(counts), dict(catches or {}), ratings.twins
        self.n_items = ratings.n_items

    def __len__(self) -> int:
        return min(self.ratings.implied, self.ratings.sample or self.ratings.implied)

    def __getattr__(self, name: str) -> Any:
        if name not in ("triplets", "weights", "groups", "levels", "sources"):
            raise AttributeError(name)
        return getattr(self._all, name)

    @cached_property
    def _all(self) -> Derived:
        return self.ratings.derive(np.arange(len(self.ratings)))

    def replace(self, **changes: Any) -> Constraints:
        """A change to the constraints themselves cuts them off from the ratings."""
        if not changes.keys() <= {"counts", "catches", "twins"}:
            return super().replace(**changes)
        ratings = self.ratings.replace(twins=changes["twins"]) if "twins" in changes else self.ratings
        return RatedConstraints(ratings, changes.get("counts", self.counts), changes.get("catches", self.catches))

    def among(self, kept: Mask) -> Constraints:
        return RatedConstraints(self.ratings.among(kept), self.counts, self.catches)

    def _answers(self) -> Indices:
        return np.arange(len(self))
