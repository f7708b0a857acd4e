"""Steps that the conversions share: checking input, carrying groupings along, and enumerating constraints."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.limits import MAX_CONSTRAINTS
from simbench.base.types import Array, Indices
from simbench.data.constraints import DERIVED_GROUPINGS, Constraints

Groups = Mapping[str, Any] | None
RESERVED = ("odd_one_out", "ranking", "item", *DERIVED_GROUPINGS)


def item_rows(given: ArrayLike, width: int) -> Indices:
    """Check that each judgement is `width` different item indices."""
    rows = np.asarray(given)
    if rows.size == 0:
        return np.empty((0, width), dtype=np.int64)
    whole = rows.dtype.kind in "iu" or (rows.dtype.kind == "f" and np.isfinite(rows).all() and (rows % 1 == 0).all())
    if rows.ndim != 2 or rows.shape[1] != width or not whole or rows.min() < 0:
        raise SimbenchError(f"judgements must be rows of {width} item indices, counted from 0.")
    for left, right in zip(*np.triu_indices(width, 1), strict=True):
        if (twice := rows[:, left] == rows[:, right]).any():
            raise SimbenchError(f"judgement {twice.argmax()} names item {rows[twice.argmax(), left]} twice.")
    return rows.astype(np.int64, copy=False)


def amounts(given: ArrayLike, shape: tuple[int, ...], what: str) -> Array:
    """Check weights or counts."""
    values = np.asarray(given, dtype=float)
    if values.size == 0 and 0 in shape:
        return values.reshape(shape)
    if values.shape != shape or not (np.isfinite(values) & (values >= 0)).all():
        raise SimbenchError(f"{what} must be {' × '.join(map(str, shape))} finite numbers, none negative.")
    return values


def coded(groups: Groups, judgements: int) -> tuple[dict[str, Indices], dict[str, list[str]]]:
    """A caller's groupings as numbers, and the texts that those stand for."""
    numbers: dict[str, Indices] = {}
    levels = {}
    for given, values in (groups or {}).items():
        name = f"{given}_column" if given in RESERVED else given
        if np.shape(values) != (judgements,):
            raise SimbenchError(f'the grouping "{given}" needs one value for each of the {judgements} judgements.')
        if hasattr(values, "categories"):
            texts, values = values.categories, values.codes
        elif np.asarray(values).dtype.kind not in "iu":
            texts, values = np.unique(values, return_inverse=True)
        else:
            texts = None
        numbers[name] = np.asarray(values, dtype=np.int64)
        if texts is not None:
            levels[name] = [str(text) for text in texts.tolist()]
    return numbers, levels


def assemble(
    triplets: Indices,
    source: Indices | slice,
    groups: Groups,
    judgements: int,
    own: Mapping[str, Indices] | None = None,
    **rest: Any,
) -> Constraints:
    """Constraints that take their groupings from the judgements `source`, beside simbench's `own` groupings."""
    numbers, levels = coded(groups, judgements)
    carried = {name: values[source] for name, values in numbers.items()}
    return Constraints(triplets, groups={**(own or {}), **carried}, levels=levels, **rest)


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
