"""Enumerating the comparisons that ordered lists imply, or a uniform sample of them."""

import numpy as np

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Indices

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
