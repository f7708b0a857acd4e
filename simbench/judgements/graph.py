"""The constraint graph (Wolff, Stober, Nürnberger and Weyde 2012, section 3.2).

Its nodes are pairs of items. The constraint (s, a, b) is an edge from the pair {s, a} to the pair {s, b}, and a
cycle is a set of constraints that no distance can satisfy.
"""

import numpy as np

from simbench.base.types import Array
from simbench.data.constraints import Constraints
from simbench.judgements.cycles import feedback_edges


def consolidate(constraints: Constraints) -> Constraints:
    """Merge repeated constraints, net opposing ones, and break longer cycles at the least weight that can be found.

    The input is kept as `raw`. A grouping survives if all constraints that were merged or netted agree on it.
    """
    left, _, (near, far) = constraints.pairs
    weights = constraints.weights
    _, first, link = np.unique(
        np.minimum(near, far) * len(left) + np.maximum(near, far), return_index=True, return_inverse=True
    )
    along = near == near[first][link]
    pro, contra = (np.bincount(link, weights * side, len(first)) for side in (along, ~along))
    net = np.abs(pro - contra)
    links = np.flatnonzero(net > 1e-12 * (pro + contra))  # 0.1 + 0.2 against 0.3 is a draw
    links = links[np.argsort(first[links])]
    rows, net, turned = first[links], net[links], (contra > pro)[links]
    tail, head = np.where(turned, [far[rows], near[rows]], [near[rows], far[rows]])
    kept = ~feedback_edges(tail, head, net, len(left))
    triplets = constraints.triplets[rows]
    triplets[turned] = triplets[turned][:, [0, 2, 1]]
    return constraints.replace(
        triplets=triplets[kept],
        weights=net[kept],
        groups={
            name: values[rows[kept]]
            for name, values in constraints.groups.items()
            if name != "odd_one_out" and (values[first][link] == values).all()
        },
        votes=constraints.votes or bool((weights == 1).all()),
        raw=constraints if constraints.raw is None else constraints.raw,
        counts={
            **constraints.counts,
            "edges": _total(weights),
            "distinct edges": int(np.count_nonzero(pro) + np.count_nonzero(contra)),
            "pairs of opposing edges": int(np.count_nonzero(pro * contra)),
            "edges after netting": _total(net),
            "distinct edges after netting": len(net),
            "edges removed to break longer cycles": _total(net[~kept]),
        },
    )


def _total(weights: Array) -> float:
    total = float(weights.sum())
    return int(total) if total.is_integer() else total
