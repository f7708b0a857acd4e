"""Enumerating the comparisons that ordered lists imply, or a uniform sample of them."""

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Array, Indices
from simbench.data.rows import codes

SAMPLE_ADVICE = "Set `sample` to the number of constraints to draw, such as 100000."


def require_room(constraints: float, advice: str = "Use fewer judgements.") -> None:
    """Refuse to make more constraints than the limit."""
    if constraints > MAX_CONSTRAINTS:
        raise SimbenchError(
            f"these judgements give {constraints:,.0f} constraints or more, and the limit is {MAX_CONSTRAINTS:,}. "
            f"{advice}"
        )


def enumerated(sizes: Indices, sample: int | None, seed: int, advice: str) -> tuple[Indices, Indices]:
    """For runs of these sizes, each element's run and place in it: all elements, or a uniform sample of them."""
    ends = np.cumsum(sizes)
    total = int(sizes.sum())
    require_room(total if sample is None else min(total, sample), advice)
    if sample is None or total <= sample:
        chosen, run = np.arange(total), np.repeat(np.arange(len(sizes)), sizes)
    else:
        chosen = np.sort(np.random.default_rng(seed).choice(total, sample, replace=False, shuffle=False))
        run = np.searchsorted(ends, chosen, side="right")
    return run, chosen - (ends - sizes)[run]


def runs(*keys: np.ndarray) -> tuple[Indices, Indices]:
    """In sorted keys, the start and the end of the run of equal keys that each element lies in."""
    first = np.ones(len(keys[0]), dtype=bool)
    first[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    bounds = np.append(np.flatnonzero(first), len(first))
    run = np.cumsum(first) - 1
    return bounds[run], bounds[run + 1]


def ordered_pairs(
    lists: Indices, distances: np.ndarray, sample: int | None = None, seed: int = 0, advice: str = "Use shorter lists."
) -> tuple[Indices, Indices, int]:
    """The entries (near, far) of one list whose distances differ, and how many such pairs there are in all."""
    order = np.lexsort((distances, lists))
    _, end = runs(lists[order])
    _, farther = runs(lists[order], distances[order])
    near, place = enumerated(end - farther, sample, seed, advice)
    return order[near], order[farther[near] + place], int((end - farther).sum())


class Orderings:
    """The same pairs of entries, to be counted but never listed. Each entry stands for a number in `keys`.

    count: how many such pairs there are.
    cost: how many pairs `tally` looks at, which includes those of equal values.
    """

    def __init__(self, lists: Indices, distances: np.ndarray, keys: Indices) -> None:
        lists = codes(lists)
        lengths = np.bincount(lists)[lists]
        order = np.lexsort((distances, lists, -lengths))
        place = np.arange(len(order))
        self._keys, self._lengths = keys[order], lengths[order]
        # The steps from an entry to the first that is farther, and to the end of its list.
        self._first = (runs(lists[order], distances[order])[1] - place).astype(np.int32)
        self._end = (runs(lists[order])[1] - place).astype(np.int32)
        self.count, self.cost = int((self._end - self._first).sum()), int(lengths.sum() // 2)

    def tally(self, values: Array) -> tuple[int, int]:
        """How many of the pairs these values, by key, put in the same order, and how many in the other. NaN ties."""
        ranks = np.where(np.isnan(values), np.nan, codes(values)).astype(np.float32)[self._keys]
        steps = np.arange(1, self._lengths.max(initial=0))
        same = other = 0
        for step, stop in zip(steps.tolist(), np.searchsorted(-self._lengths, -steps), strict=True):
            near, far = ranks[: stop - step], ranks[step:stop]
            counts = (self._first[: stop - step] <= step) & (step < self._end[: stop - step])
            same += int(np.count_nonzero(counts & (far > near)))
            other += int(np.count_nonzero(counts & (far < near)))
        return int(same), int(other)
