"""Constraints with their groupings, and folds of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError, unknown
from simbench.base.names import column_key
from simbench.base.types import Array, Indices, Mask

DERIVED_GROUPINGS = ("constraint", "triple", "component")


def codes(values: ArrayLike) -> Indices:
    """Number the distinct values from 0, in sorted order."""
    values = np.ravel(values)
    bits = len(values).bit_length()
    if values.dtype.kind != "i" or len(values) < 10_000 or values.min() < 0 or int(values.max()) >> (63 - bits):
        return np.unique(values, return_inverse=True)[1]
    # Sorting each value with its position in the low bits is several times faster than an argsort.
    packed = values.astype(np.int64) << bits | np.arange(len(values))
    packed.sort()
    numbers, ordered = np.zeros(len(values), dtype=np.int64), packed >> bits
    numbers[packed[1:] & ((1 << bits) - 1)] = np.cumsum(ordered[1:] != ordered[:-1])
    return numbers


def connected(left: Indices, right: Indices, nodes: int) -> Indices:
    """The connected component of each node of the graph with these edges."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(nodes, nodes))
    return connected_components(graph, directed=False)[1]


class Constraints:
    """Statements that d(anchor, near) < d(anchor, far).

    triplets: one row of item indices (anchor, near, far) per constraint.
    weights: what each counts for; 1 by default.
    groups: named groupings, one value per constraint, such as `participant`. Text becomes numbers, and `levels`
        names those. Two names define a score: the constraints of one `ranking`, and the two of one `odd_one_out`.
    votes: the weights are counts of votes, so learners get their roots by default.
    derived: they come from ratings, a matrix or labels, so only folds that hold items out are honest.
    raw: the constraints as they were before consolidation.
    counts: what was read, merged and dropped on the way here, by plain description, for the report.
    catches: by participant's name, how many catch trials were left out, and how many of those were failed.
    """

    def __init__(
        self,
        triplets: ArrayLike,
        weights: ArrayLike | None = None,
        groups: Mapping[str, ArrayLike] | None = None,
        *,
        levels: Mapping[str, Sequence[str]] | None = None,
        votes: bool = False,
        derived: bool = False,
        raw: "Constraints | None" = None,
        counts: Mapping[str, float] | None = None,
        catches: Mapping[str, tuple[int, int]] | None = None,
    ) -> None:
        self.triplets: Indices = _checked_triplets(np.asarray(triplets))
        self.weights: Array = np.ones(len(self)) if weights is None else np.asarray(weights, dtype=float)
        if self.weights.shape != (len(self),) or not (np.isfinite(self.weights) & (self.weights >= 0)).all():
            raise SimbenchError(f"weights must be {len(self)} finite numbers, none negative: one per constraint.")
        self.levels = dict(levels or {})
        self.groups: dict[str, Indices] = {}
        for name, given in (groups or {}).items():
            values = np.asarray(given)
            if values.shape != (len(self),):
                raise SimbenchError(f'the grouping "{name}" needs one value for each of the {len(self)} constraints.')
            if values.dtype.kind not in "iu":
                names, values = np.unique(values, return_inverse=True)
                self.levels[name] = [str(level) for level in names]
            self.groups[name] = values
        self.votes, self.derived, self.raw, self.counts = votes, derived, raw, dict(counts or {})
        self.catches = dict(catches or {})
        self._numbered: dict[str, Indices] = {}

    def __len__(self) -> int:
        return len(self.triplets)

    def replace(self, **changes: Any) -> "Constraints":
        """A copy with some of the constructor's arguments changed."""
        names = ("triplets", "weights", "groups", "levels", "votes", "derived", "raw", "counts", "catches")
        return Constraints(**{name: getattr(self, name) for name in names} | changes)

    def take(self, rows: Indices | Mask) -> "Constraints":
        """The constraints in these rows, with their weights and groupings."""
        groups = {name: values[rows] for name, values in self.groups.items()}
        return self.replace(triplets=self.triplets[rows], weights=self.weights[rows], groups=groups)

    @cached_property
    def n_items(self) -> int:
        """One more than the highest item index."""
        return int(self.triplets.max(initial=-1)) + 1

    def items(self, rows: Indices | slice = slice(None)) -> Indices:
        """The items that these rows name, ascending."""
        return np.flatnonzero(np.bincount(self.triplets[rows].ravel()))

    @cached_property
    def pairs(self) -> tuple[Indices, Indices, Indices]:
        """The distinct compared pairs as left and right items, and each constraint's near and far pair (2 × n)."""
        anchor, others = self.triplets[:, 0], self.triplets[:, 1:].T
        keys = np.minimum(anchor, others) * self.n_items + np.maximum(anchor, others)
        position = codes(keys)
        distinct = np.zeros(position.max(initial=-1) + 1, dtype=np.int64)
        distinct[position] = keys.ravel()
        return distinct // self.n_items, distinct % self.n_items, position.reshape(2, -1)

    def group(self, name: str) -> Indices:
        """Each constraint's group, numbered from 0.

        Beside the named groupings there are `constraint` (each alone), `triple` (the same three items) and
        `component` (items connected by constraints). `a+b` gives the smallest groups that keep both a and b whole.
        """
        if name not in self._numbered:
            self._numbered[name] = codes(self._group(name))
        return self._numbered[name]

    def _group(self, name: str) -> Indices:
        if name in self.groups:
            return self.groups[name]
        if name == "constraint":
            return np.arange(len(self))
        if name == "triple":
            low, middle, high = np.sort(self.triplets, axis=1).T
            pair = low * self.n_items + middle
            return (pair if self.n_items < 2**20 else codes(pair)) * self.n_items + high
        if name == "component":
            left, right, _ = self.pairs
            return connected(left, right, self.n_items)[self.triplets[:, 0]]
        first, plus, rest = name.partition("+")
        if not plus:
            return self.groups[self.grouping_named(name, DERIVED_GROUPINGS)]
        return connected(self.group(first), self.group(rest) + len(self), 2 * len(self))[self.group(first)]

    def grouping_named(self, name: str, others: Sequence[str] = ()) -> str:
        """The key in `groups` of a column as its file spells it. `others` are further names to suggest."""
        for key in self.groups:
            if name == key or column_key(name) == column_key(key):
                return key
        raise SimbenchError(unknown("column of the judgements", name, [*self.groups, *others]))

    @property
    def safe_grouping(self) -> str:
        """What folds keep whole unless the spec says otherwise."""
        if self.derived:
            return "item"
        if "ranking" not in self.groups:
            return "triple"
        return "item" if self.largest_share("triple+ranking") > 0.5 else "triple+ranking"

    def largest_share(self, name: str) -> float:
        """The share of the constraints that the largest group holds."""
        return float(np.bincount(self.group(name)).max() / len(self))

    def level(self, name: str, code: int) -> str:
        """The text that a number in `groups[name]` stands for."""
        return self.levels[name][code] if name in self.levels else str(code)


def _checked_triplets(triplets: np.ndarray) -> Indices:
    if triplets.size == 0:
        return np.empty((0, 3), dtype=np.int64)
    whole = triplets.dtype.kind in "iu" or (triplets.dtype.kind == "f" and (triplets % 1 == 0).all())
    if triplets.ndim != 2 or triplets.shape[1] != 3 or not whole or triplets.min() < 0:
        raise SimbenchError("triplets must be rows of three item indices (anchor, near, far), counted from 0.")
    return triplets.astype(np.int64, copy=False)
