"""Constraints that follow from ratings of pairs, or from classes of items.

These grow with the cube of the number of items. Where there are more than `sample`, that many are drawn, uniformly and
by `seed`. `within` names the grouping, such as the participant, inside which judgements are compared. A constraint
whose judgements differ in another grouping has the value `(several)` there.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError, unknown
from simbench.base.types import Array, Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.ordering import SAMPLE_ADVICE, enumerated, runs
from simbench.data.ratings import RatedConstraints, Ratings, carried
from simbench.data.rows import codes
from simbench.judgements.building import Groups, coded, item_rows

Higher = Literal["similar", "different"]
LABEL_SAMPLE = 100_000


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
    """A constraint for every two rated pairs that share an item and differ. Repeated ratings count as their mean.

    The result keeps the `ratings`, and derives its constraints only when they are asked for.
    """
    pairs, distances = item_rows(pairs, 2), _distances(values, higher)
    if distances.shape != (len(pairs),) or not np.isfinite(distances).all():
        raise SimbenchError(f"ratings must be {len(pairs)} finite numbers: one per pair.")
    person = _people(groups, within, len(pairs))
    rated = Ratings(pairs, distances, person, *coded(groups, len(pairs)), sample=sample, seed=seed)
    return RatedConstraints(rated, {"judgements": len(pairs)})


def matrix(
    values: ArrayLike,
    *,
    higher: Higher,
    items: ArrayLike | None = None,
    groups: Groups = None,
    sample: int | None = None,
    seed: int = 0,
) -> Constraints:
    """As `ratings`, from a square matrix in which row i holds anchor i's values, or from a stack of one per person.

    The diagonal is ignored. A triangle of only zeros or NaN, or of one repeated filler, mirrors the other one.
    Any other NaN takes the value opposite, or leaves its pair unrated.

    items: the item of each row; by default 0, 1, 2, ...
    groups: one value for each matrix of the stack. By default they are numbered as `participant`.
    """
    stack = _distances(values, higher)
    if stack.ndim not in (2, 3) or stack.shape[-1] != stack.shape[-2]:
        raise SimbenchError(f"a matrix must be square, not {' × '.join(map(str, stack.shape))}.")
    stack = stack[None] if stack.ndim == 2 else stack
    given = sum(mirror(square) for square in stack)
    rated, above = ~np.isnan(stack), ~np.tri(stack.shape[1], dtype=bool)
    directed = bool(((stack != stack.transpose(0, 2, 1)) & rated).any())
    kept = rated if directed else rated & above
    person, *ends = np.nonzero(kept)
    pairs = np.column_stack(ends) if items is None else np.asarray(items, dtype=np.int64)[np.column_stack(ends)]
    numbers, levels = coded(groups, len(stack))
    numbers = {"participant": np.arange(len(stack))} | numbers if len(stack) > 1 else numbers
    numbers = {name: own[person] for name, own in numbers.items()}
    person = codes(numbers["participant"]) if len(stack) > 1 else person
    counts = {"judgements": given, "pairs without a value": int((above & ~rated).sum())}
    made = Ratings(pairs, stack[kept], person, numbers, levels, directed=directed, sample=sample, seed=seed)
    return RatedConstraints(made, {name: count for name, count in counts.items() if count})


def mirror(distances: Array) -> int:
    """Fill a matrix's blanks from the other side, in place, and count the values that it had."""
    np.fill_diagonal(distances, np.nan)
    below = np.tri(len(distances), k=-1, dtype=bool)
    if blank := [triangle for triangle in (below, below.T) if _is_filler(distances[triangle])]:
        distances[min(blank, key=lambda triangle: np.count_nonzero(np.nan_to_num(distances[triangle])))] = np.nan
    missing = np.isnan(distances)
    np.copyto(distances, distances.T, where=missing)
    return int(missing.size - missing.sum())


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
    unit = _people(groups, within, n)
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
    counts = {"judgements": n, "classes": len(np.unique(ranges[-2, 0]))}
    if len(positions) < total:
        counts |= {"constraints implied": total, "constraints drawn from those": len(positions)}
    numbers, names = carried(*coded(groups, n), order[positions].T)
    return Constraints(items[order[positions]], groups=numbers, levels=names, derived=True, counts=counts)


def _by_class(ranges: Indices, sample: int | None, seed: int) -> tuple[Indices, int]:
    """At each depth, near is in the anchor's class but not in its subclass, and far is outside that class."""
    sizes = ranges[:, 1] - ranges[:, 0]
    nears, fars = sizes[1:-1] - sizes[2:], sizes[0] - sizes[1:-1]
    run, place = enumerated((nears * fars).ravel(), sample, seed, SAMPLE_ADVICE)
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
    anchor, place = enumerated(sizes, sample, seed, SAMPLE_ADVICE)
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


def _people(groups: Groups, within: str | None, judgements: int) -> Indices:
    """Each judgement's unit of comparison."""
    if within is None:
        return np.zeros(judgements, dtype=np.int64)
    if not groups or within not in groups:
        raise SimbenchError(unknown("grouping", within, groups or ()))
    (numbers,) = coded({within: groups[within]}, judgements)[0].values()
    return codes(numbers)
