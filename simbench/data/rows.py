"""What constraints and rated pairs have in common: each row names some items, and rows form groups."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError, unknown
from simbench.base.names import column_key
from simbench.base.types import Indices

DERIVED_GROUPINGS = ("constraint", "triple", "component")
ANSWER = "whole answer"
ANSWER_GROUPINGS = ("ranking", "odd_one_out", "trial")


def codes(values: ArrayLike) -> Indices:
    """Number the distinct values from 0, in sorted order."""
    values = np.ravel(values)
    bits = len(values).bit_length()
    if values.dtype.kind != "i" or len(values) < 10_000 or values.min() < 0 or int(values.max()) >> (63 - bits):
        return np.unique(values, return_inverse=True)[1]
    # Sorting each value with its position in the low bits is several times faster than an argsort.
    packed = values.astype(np.int64) << bits | np.arange(len(values))
    packed.sort()
    # The numbers are written at random places, which is quicker while they fit the processor's cache.
    numbers, ordered = np.zeros(len(values), dtype=np.min_scalar_type(len(values))), packed >> bits
    numbers[packed[1:] & ((1 << bits) - 1)] = np.cumsum(ordered[1:] != ordered[:-1], dtype=numbers.dtype)
    return numbers.astype(np.int64)


def connected(left: Indices, right: Indices, nodes: int) -> Indices:
    """The connected component of each node of the graph with these edges."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(left), dtype=bool), (left, right)), shape=(nodes, nodes))
    return connected_components(graph, directed=False)[1]


def joined(first: Indices, second: Indices) -> Indices:
    """The smallest groups that keep those of both numberings whole."""
    return connected(first, second + len(first), 2 * len(first))[first]


def crossed(*numberings: Indices) -> Indices:
    """The groups of rows that agree in every numbering."""
    together = codes(numberings[0])
    for numbers in map(codes, numberings[1:]):
        together = codes(together * (numbers.max(initial=0) + 1) + numbers)
    return together


class Rows:
    """members: each row's items. `asked` names the grouping of rows on the same items: `triple` or `pair`.

    twins: for each item, the first one that is the same stimulus. Folds and audits take twins for one item.
    """

    members: Indices
    groups: dict[str, Indices]
    levels: dict[str, Sequence[str]]
    asked: str
    twins: Indices | None = None

    def __len__(self) -> int:
        return len(self.members)

    @cached_property
    def n_items(self) -> int:
        """One more than the highest item index."""
        return int(self.members.max(initial=-1)) + 1

    @cached_property
    def distinct(self) -> Indices:
        """`members`, with each twin as the first of its kind."""
        return self.members if self.twins is None else self.twins[self.members]

    def items(self, rows: Indices | slice = slice(None)) -> Indices:
        """The items that these rows name, ascending."""
        return np.flatnonzero(np.bincount(self.members[rows].ravel()))

    @cached_property
    def pairs(self) -> tuple[Indices, Indices, Indices]:
        """The distinct compared pairs as left and right items, and each row's: near and far (2 × n), or the one."""
        return distinct_pairs(self.members)

    def group(self, name: str) -> Indices:
        """Each row's group, numbered from 0.

        Beside the named groupings there are `constraint` (each alone), `triple` or `pair` (the same items), `component`
        (connected items) and `whole answer`. `a+b` gives the smallest groups that keep both a and b whole.
        """
        if name not in self._numbered:
            self._numbered[name] = codes(self._group(name))
        return self._numbered[name]

    @cached_property
    def _numbered(self) -> dict[str, Indices]:
        return {}

    def _group(self, name: str) -> Indices:
        if name == self.asked:
            columns = self.distinct.T
            start, highest = reduce(np.minimum, columns), reduce(np.maximum, columns)
            if len(columns) == 3:
                start = start * self.n_items + (sum(columns) - start - highest)
            return (start if self.n_items < 2**20 else codes(start)) * self.n_items + highest
        if name in self.groups:
            return self.groups[name]
        if name == ANSWER:
            return self._answers()
        if name == "constraint":
            return np.arange(len(self))
        if name == "component":
            first, others = self.distinct[:, 0], self.distinct[:, 1:].T
            return connected(np.tile(first, len(others)), others.ravel(), self.n_items)[first]
        head, plus, rest = name.partition("+")
        if not plus:
            return self.groups[self.grouping_named(name, ("constraint", self.asked, "component"))]
        return joined(self.group(head), self.group(rest))

    def _answers(self) -> Indices:
        """The rows that one act of one person gave. Each person, or file, may number their trials from 1."""
        answers = [self.group(name) for name in ("ranking", "odd_one_out") if name in self.groups]
        if "trial" in self.groups and self.group("trial").any():
            within = [self.groups[name] for name in ("participant", "file") if name in self.groups]
            answers.append(crossed(self.groups["trial"], *within))
        whole = answers[0] if answers else self._unnamed_answers()
        for other in answers[1:]:
            whole = codes(joined(whole, other))
        return whole

    def _unnamed_answers(self) -> Indices:
        return np.arange(len(self))

    @cached_property
    def question(self) -> str:
        """The grouping that parts neither an answer nor the rows on the same items."""
        asked, answers = self.group(self.asked), self.group(ANSWER)
        first = np.zeros(len(self), dtype=np.int64)
        first[answers] = asked
        return self.asked if (first[answers] == asked).all() else f"{self.asked}+{ANSWER}"

    def grouping_named(self, name: str, others: Sequence[str] = ()) -> str:
        """The key in `groups` of a column as its file spells it. `others` are further names to suggest."""
        for key in self.groups:
            if name == key or column_key(name) == column_key(key):
                return key
        raise SimbenchError(unknown("column of the judgements", name, [*self.groups, *others]))

    def largest_share(self, name: str) -> float:
        """The share of the rows that the largest group holds."""
        return float(np.bincount(self.group(name)).max() / len(self))

    def level(self, name: str, code: int) -> str:
        """The text that a number in `groups[name]` stands for."""
        return self.levels[name][code] if name in self.levels else str(code)

    def _set_groups(self, groups: Mapping[str, ArrayLike] | None, levels: Mapping[str, Sequence[str]] | None) -> None:
        self.groups, self.levels = {}, dict(levels or {})
        for name, given in (groups or {}).items():
            values = np.asarray(given)
            if values.shape != (len(self),):
                raise SimbenchError(f'the grouping "{name}" needs one value for each of the {len(self)} constraints.')
            if values.dtype.kind not in "iu":
                names, values = np.unique(values, return_inverse=True)
                self.levels[name] = [str(level) for level in names]
            self.groups[name] = values


def distinct_pairs(members: Indices) -> tuple[Indices, Indices, Indices]:
    """The pairs of each row's first item with each of its others, as `Rows.pairs` gives them."""
    first, others, base = members[:, 0], members[:, 1:].T, int(members.max(initial=0)) + 1
    keys = np.minimum(first, others) * base + np.maximum(first, others)
    position = codes(keys)
    distinct = np.zeros(position.max(initial=-1) + 1, dtype=np.int64)
    distinct[position] = keys.ravel()
    return distinct // base, distinct % base, position.reshape(len(others), -1)
