"""Judgements on three items at a time."""

import numpy as np
from numpy.typing import ArrayLike

from simbench.data.constraints import Constraints
from simbench.data.ordering import require_room
from simbench.judgements import graph
from simbench.judgements.building import Groups, amounts, assemble, item_rows

# For the odd item in each place of a triple: the other two, then the odd one.
ODD_LAST = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])
BOTH_ANCHORS = [0, 1, 2, 1, 0, 2]


def triplets(rows: ArrayLike, weights: ArrayLike | None = None, groups: Groups = None) -> Constraints:
    """One constraint for each row (anchor, near, far)."""
    rows = item_rows(rows, 3)
    require_room(len(rows))
    return assemble(rows, slice(None), groups, len(rows), weights=weights, counts={"judgements": len(rows)})


def odd_one_out(rows: ArrayLike, weights: ArrayLike | None = None, groups: Groups = None) -> Constraints:
    """Two constraints, (i, j, k) and (j, i, k), for each row (i, j, k) whose last item is the odd one out."""
    rows = item_rows(rows, 3)
    require_room(2 * len(rows))
    answer = np.arange(2 * len(rows)) >> 1
    both = np.empty((len(rows), 6), dtype=np.int64)
    for start in range(0, len(rows), 4096):  # in pieces that the processor's cache holds
        both[start : start + 4096] = rows[start : start + 4096, BOTH_ANCHORS]
    return assemble(
        both.reshape(-1, 3),
        answer,
        groups,
        len(rows),
        own={"odd_one_out": answer},
        weights=None if weights is None else amounts(weights, (len(rows),), "weights")[answer],
        counts={"judgements": len(rows)},
    )


def votes(triples: ArrayLike, counts: ArrayLike, groups: Groups = None, consolidate: bool = True) -> Constraints:
    """Constraints weighted by votes, from three items a row and the votes for each as the odd one out."""
    triples = item_rows(triples, 3)
    counts = amounts(counts, triples.shape, "counts")
    require_room(2 * int(np.count_nonzero(counts)))
    row, odd = np.nonzero(counts)
    answer = np.repeat(np.arange(len(row)), 2)
    total = round(counts.sum())
    raw = assemble(
        triples[row[:, None], ODD_LAST[:, BOTH_ANCHORS][odd]].reshape(-1, 3),
        row[answer],
        groups,
        len(triples),
        own={"odd_one_out": answer},
        weights=counts[row, odd][answer],
        votes=True,
        counts={"vote histograms": len(triples), "judgements": total},
    )
    return graph.consolidate(raw, within=("fold", "split")) if consolidate else raw
