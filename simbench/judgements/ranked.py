"""Rankings: for one anchor, which items are nearer than which."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.types import Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.ordering import ordered_pairs
from simbench.judgements.answers import ODD_LAST
from simbench.judgements.building import Groups, amounts, assemble, item_rows

Lists = Sequence[Sequence[int]] | Sequence[Indices] | Indices


def rankings(
    anchors: ArrayLike,
    similar: Lists,
    dissimilar: Lists | None = None,
    groups: Groups = None,
    *,
    ranks: ArrayLike | None = None,
) -> Constraints:
    """A constraint for each similar and each dissimilar item of an anchor (Wolff and Weyde 2011, equation 5).

    `similar` and `dissimilar` hold one list of items per anchor; -1 pads a short one. Without `dissimilar`,
    `similar` is an ordered list, nearest first, and each item is nearer than all that follow it.

    ranks: in place of that order, a number for each entry of `similar`, which is then an array. The lower is the
        nearer, and equal ones are not compared.
    """
    anchors = item_rows(np.reshape(anchors, (-1, 1)), 1)[:, 0]
    sides = [_flattened(lists, len(anchors)) for lists in (similar, dissimilar) if lists is not None]
    ranking, items = np.concatenate(sides, axis=1)
    if ranks is not None:
        if dissimilar is not None or np.shape(ranks) != np.shape(similar):
            raise SimbenchError("ranks need the shape of `similar`, and no `dissimilar`.")
        return _constraints(anchors, ranking, items, np.asarray(ranks)[np.asarray(similar) != -1], groups)
    side = np.repeat(np.arange(len(sides)), [len(entries[0]) for entries in sides])
    return _constraints(anchors, ranking, items, np.arange(len(items)) if dissimilar is None else side, groups)


def rankings_from_votes(triples: ArrayLike, counts: ArrayLike) -> Constraints:
    """One ranking per item from odd-one-out histograms (Wolff and Weyde 2011, equations 1 to 3).

    A histogram counts only if one item has more votes than each of the others. The other two are then similar to each
    other, and dissimilar to it. A ranking that holds an item on both sides is dropped. So are histograms that share two
    items and disagree, unless each one's odd item is its third (footnote 1).
    """
    triples = item_rows(triples, 3)
    counts = amounts(counts, triples.shape, "counts")
    decisive = (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) == 1
    rows = np.take_along_axis(triples, ODD_LAST[counts.argmax(axis=1)], axis=1)[decisive]
    base = int(triples.max(initial=0)) + 1
    inconsistent = np.unique(np.intersect1d(*_sides(rows, base)) // base)
    disputed = _disputed(rows, base)
    similar, dissimilar = _sides(rows[~disputed], base)
    anchor, items = np.divmod(np.concatenate([similar, dissimilar]), base)
    side = np.repeat([0, 1], [len(similar), len(dissimilar)])
    kept = ~np.isin(anchor, inconsistent)
    anchors, ranking = np.unique(anchor[kept], return_inverse=True)
    return _constraints(anchors, ranking, items[kept], side[kept], None).replace(
        counts={
            "vote histograms": len(triples),
            "judgements": round(counts.sum()),
            "histograms dropped for having no clear odd one out": int((~decisive).sum()),
            "histograms dropped for disagreeing with another": int(disputed.sum()),
            "rankings dropped as inconsistent": len(inconsistent),
            "rankings": len(anchors),
        }
    )


def _sides(rows: Indices, base: int) -> tuple[Indices, Indices]:
    """The similar and the dissimilar items of every anchor, each as anchor · base + item."""
    first, second, odd = rows.T
    return np.union1d(first * base + second, second * base + first), np.union1d(first * base + odd, second * base + odd)


def _disputed(rows: Indices, base: int) -> Mask:
    """Which rows share a pair with a row of another verdict on it: the lower is odd, the higher is, or neither."""
    left, right = rows[:, [0, 0, 1]], rows[:, [1, 2, 2]]
    pair = np.minimum(left, right) * base + np.maximum(left, right)
    verdicts = np.unique(3 * pair + np.where(left < right, 1, 2) * [0, 1, 1])
    pairs, different = np.unique(verdicts // 3, return_counts=True)
    return np.isin(pair, pairs[different > 1]).sum(axis=1) > 0


def _flattened(lists: Lists, anchors: int) -> Indices:
    """Each entry's ranking and item, as two rows."""
    if len(lists) != anchors:
        raise SimbenchError(f"rankings need one list of items for each of the {anchors} anchors, not {len(lists)}.")
    if isinstance(lists, np.ndarray) and lists.ndim == 2:
        sizes, items = np.full(anchors, lists.shape[1]), lists.ravel().astype(np.int64)
    else:
        sizes, items = np.fromiter(map(len, lists), np.int64), np.fromiter(chain.from_iterable(lists), np.int64)
    return np.stack([np.repeat(np.arange(anchors), sizes), items])[:, items != -1]


def _constraints(anchors: Indices, ranking: Indices, items: Indices, ranks: Indices, groups: Groups) -> Constraints:
    near, far, _ = ordered_pairs(ranking, ranks)
    return assemble(
        item_rows(np.column_stack([anchors[ranking[near]], items[near], items[far]]), 3),
        ranking[near],
        groups,
        len(anchors),
        own={"ranking": ranking[near]},
        counts={"judgements": len(anchors)},
    )
