"""Constraints that follow from ratings of pairs, or from classes of items.

These grow with the cube of the number of items. Where there are more than `sample`, that many are drawn, uniformly and
by `seed`. `within` names the grouping, such as the participant, inside which judgements are compared; only groupings
that are constant inside it reach the constraints.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError, unknown
from simbench.base.types import Array, Indices, Mask
from simbench.data.constraints import Constraints, codes
from simbench.judgements.building import (
    Groups,
    assemble,
    coded,
    enumerated,
    item_rows,
    ordered_pairs,
    require_room,
    runs,
)

Higher = Literal["similar", "different"]
LABEL_SAMPLE = 100_000
ADVICE = "Set `sample` to the number of constraints to draw, such as 100000."


def ratings(
    pairs: ArrayLike,
    values: ArrayLike,
    *,
    higher: Higher,
    groups: Groups = None,
    within: str | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Constraints:
    """A constraint for every two rated pairs that share an item and differ. Repeated ratings count as their mean."""
    pairs, distances = item_rows(pairs, 2), _distances(values, higher)
    if distances.shape != (len(pairs),) or not np.isfinite(distances).all():
        raise SimbenchError(f"ratings must be {len(pairs)} finite numbers: one per pair.")
    unit, groups = _units(groups, within, len(pairs))
    base = int(pairs.max(initial=0)) + 1
    keys = codes(unit * base + pairs.min(axis=1)) * base + pairs.max(axis=1)
    _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
    # Averaging the differences keeps the mean of equal ratings exact, and so keeps ties.
    means = distances[first] + np.bincount(pair, distances - distances[first][pair]) / np.bincount(pair)
    source, anchor, other = np.tile(first, 2), pairs[first].T.ravel(), pairs[first].T[::-1].ravel()
    near, far, total = ordered_pairs(unit[source] * base + anchor, np.tile(means, 2), sample, seed, ADVICE)
    counts = {"judgements": len(pairs), "repeated ratings averaged": len(pairs) - len(first)}
    triplets = np.column_stack([anchor[near], other[near], other[far]])
    return assemble(triplets, source[near], groups, len(pairs), derived=True, counts=_counts(counts, total, len(near)))


def matrix(values: ArrayLike, *, higher: Higher, sample: int | None = None, seed: int = 0) -> Constraints:
    """Constraints from a square matrix, in which row i holds anchor i's values.

    The diagonal is ignored. A triangle of only zeros or NaN, or of one repeated filler, mirrors the other one.
    Any other NaN takes the value opposite, or leaves its pair unrated.
    """
    distances = _distances(values, higher)
    if distances.ndim != 2 or distances.shape[0] != distances.shape[1]:
        raise SimbenchError(f"a matrix must be square, not {' × '.join(map(str, distances.shape))}.")
    np.fill_diagonal(distances, np.nan)
    below = np.tri(len(distances), k=-1, dtype=bool)
    blank = [triangle for triangle in (below, below.T) if _is_filler(distances[triangle])]
    if blank:
        distances[min(blank, key=lambda triangle: np.count_nonzero(np.nan_to_num(distances[triangle])))] = np.nan
    given = int((~np.isnan(distances)).sum())
    np.copyto(distances, distances.T, where=np.isnan(distances))
    rated = ~np.isnan(distances)
    if sample is None:
        implied = 0
        for row, held in zip(distances, rated, strict=True):
            ties = np.unique(row[held], return_counts=True)[1]
            implied += (ties.sum() ** 2 - (ties**2).sum()) // 2
            require_room(implied, ADVICE)
    anchor, other = np.nonzero(rated)
    near, far, total = ordered_pairs(anchor, distances[rated], sample, seed, ADVICE)
    counts = {"judgements": given, "pairs without a value": int((~rated[below]).sum())}
    triplets = np.column_stack([anchor[near], other[near], other[far]])
    return Constraints(triplets, derived=True, counts=_counts(counts, total, len(near)))


def labels(
    classes: ArrayLike,
    items: ArrayLike | None = None,
    *,
    prototypes: ArrayLike | None = None,
    groups: Groups = None,
    within: str | None = None,
    sample: int | None = LABEL_SAMPLE,
    seed: int = 0,
) -> Constraints:
    """An item is nearer to the others in its class than to those outside it.

    classes: one per item; or, for a hierarchy, one row per item from the widest class to the narrowest.
    items: the item that each row is about; by default 0, 1, 2, ...
    prototypes: true for the one item that stands for each class. Every other item is then nearer to its own
        prototype than to each of the others (Wolff, Stober, Nürnberger and Weyde 2012, equation 2).
    """
    levels = [codes(level) for level in np.atleast_2d(np.asarray(classes).T)]
    n = len(levels[0])
    items = item_rows(np.reshape(np.arange(n) if items is None else items, (-1, 1)), 1)[:, 0]
    unit, groups = _units(groups, within, n)
    if len(items) != n or len(np.unique(unit * (items.max(initial=0) + 1) + items)) != n:
        raise SimbenchError("labels need exactly one class for each item.")
    keys = np.stack([unit, *levels, items])
    order = np.lexsort(keys[::-1])
    # After sorting, each class is a range of positions inside its parent's; the last ranges are single items.
    ranges = np.array([runs(*keys[: depth + 1, order]) for depth in range(len(keys))])
    if prototypes is None:
        positions, total = _by_class(ranges, sample, seed)
    elif np.shape(prototypes) == (n,):
        positions, total = _by_prototype(ranges, np.asarray(prototypes, dtype=bool)[order], sample, seed)
    else:
        raise SimbenchError("prototypes must be true or false for each item.")
    counts = _counts({"judgements": n, "classes": len(np.unique(ranges[-2, 0]))}, total, len(positions))
    return assemble(items[order[positions]], order[positions[:, 0]], groups, n, derived=True, counts=counts)


def _by_class(ranges: Indices, sample: int | None, seed: int) -> tuple[Indices, int]:
    """At each depth, near is in the anchor's class but not in its subclass, and far is outside that class."""
    sizes = ranges[:, 1] - ranges[:, 0]
    nears, fars = sizes[1:-1] - sizes[2:], sizes[0] - sizes[1:-1]
    run, place = enumerated((nears * fars).ravel(), sample, seed, ADVICE)
    depth, anchor = np.unravel_index(run, nears.shape)
    near, far = np.divmod(place, fars[depth, anchor])
    near, far = near + ranges[depth + 1, 0, anchor], far + ranges[0, 0, anchor]
    near += np.where(near >= ranges[depth + 2, 0, anchor], sizes[depth + 2, anchor], 0)
    far += np.where(far >= ranges[depth + 1, 0, anchor], sizes[depth + 1, anchor], 0)
    return np.column_stack([anchor, near, far]), int((nears * fars).sum())


def _by_prototype(ranges: Indices, marked: Mask, sample: int | None, seed: int) -> tuple[Indices, int]:
    prototypes = np.flatnonzero(marked)
    (first, last), (own, after) = np.searchsorted(prototypes, ranges[[0, -2]])
    if (after - own != 1).any():
        raise SimbenchError("each class needs exactly one prototype.")
    sizes = np.where(marked, 0, last - first - 1)
    anchor, place = enumerated(sizes, sample, seed, ADVICE)
    far = first[anchor] + place
    far += far >= own[anchor]
    return np.column_stack([anchor, prototypes[own[anchor]], prototypes[far]]), int(sizes.sum())


def _distances(values: ArrayLike, higher: Higher) -> Array:
    if higher not in ("similar", "different"):
        raise SimbenchError('say what a higher value means: higher = "similar" or "different".')
    return np.asarray(values, dtype=float) * (-1 if higher == "similar" else 1)


def _is_filler(triangle: Array) -> bool:
    held = triangle[~np.isnan(triangle)]
    return not held.any() or (len(held) == len(triangle) > 3 and bool((held == held[0]).all()))


def _units(groups: Groups, within: str | None, judgements: int) -> tuple[Indices, Groups]:
    """Each judgement's unit of comparison, and the groupings that are constant inside every unit."""
    if within is None:
        return np.zeros(judgements, dtype=np.int64), None
    if not groups or within not in groups:
        raise SimbenchError(unknown("grouping", within, groups or ()))
    numbers = dict(zip(groups, coded(groups, judgements)[0].values(), strict=True))
    _, first, unit = np.unique(numbers[within], return_index=True, return_inverse=True)
    return unit, {name: groups[name] for name, values in numbers.items() if (values[first][unit] == values).all()}


def _counts(counts: dict[str, int], total: int, made: int) -> dict[str, int]:
    sampled = {"constraints implied": total, "constraints drawn from those": made} if made < total else {}
    return {name: count for name, count in counts.items() if count} | sampled
