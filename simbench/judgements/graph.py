"""The constraint graph (Wolff, Stober, Nürnberger and Weyde 2012, section 3.2).

Its nodes are pairs of items. The constraint (s, a, b) is an edge from the pair {s, a} to the pair {s, b}, and a
cycle is a set of constraints that no distance can satisfy.
"""

from collections.abc import Sequence

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.rows import ANSWER, codes, crossed, joined
from simbench.judgements.cycles import feedback_edges


def consolidate(constraints: Constraints, within: Sequence[str] = ()) -> Constraints:
    """Merge repeated constraints, net opposing ones, and break longer cycles at the least weight that can be found.

    The input is kept as `raw`. A grouping survives if all constraints that were merged or netted agree on it.
    Those named in `within` always do: where merging would mix their groups, each is consolidated on its own.
    """
    left, _, ends = constraints.pairs
    weights, nodes = constraints.weights, len(left)
    first, link = _links(ends, nodes)
    named = [constraints.groups[name] for name in within if name in constraints.groups]
    if mixed := [values for values in named if (values[first][link] != values).any()]:
        ends = codes(crossed(*mixed) * nodes + ends).reshape(2, -1)
        nodes = int(ends.max()) + 1
        first, link = _links(ends, nodes)
    near, far = ends
    along = near == near[first][link]
    pro, contra = (np.bincount(link, weights * side, len(first)) for side in (along, ~along))
    net = np.abs(pro - contra)
    links = np.flatnonzero(net > 1e-12 * (pro + contra))  # 0.1 + 0.2 against 0.3 is a draw
    links = links[np.argsort(first[links])]
    rows, net, turned = first[links], net[links], (contra > pro)[links]
    tail, head = np.where(turned, [far[rows], near[rows]], [near[rows], far[rows]])
    kept = ~feedback_edges(tail, head, net, nodes)
    triplets = constraints.triplets[rows]
    triplets[turned] = triplets[turned][:, [0, 2, 1]]
    given = constraints.groups
    groups = {name: own for name, own in given.items() if name != "odd_one_out" and (own[first][link] == own).all()}
    if "trial" in given and any(name in given and name not in groups for name in ("trial", "participant", "file")):
        groups["trial"] = codes(joined(constraints.group(ANSWER), link))  # trials that were merged stay together
    return constraints.replace(
        triplets=triplets[kept],
        weights=net[kept],
        groups={name: values[rows[kept]] for name, values in groups.items()},
        levels={name: texts for name, texts in constraints.levels.items() if groups.get(name) is given.get(name)},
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


def _links(ends: Indices, nodes: int) -> tuple[Indices, Indices]:
    """The first edge between each two nodes, in either direction, and for each edge which of those it is."""
    _, first, link = np.unique(ends.min(axis=0) * nodes + ends.max(axis=0), return_index=True, return_inverse=True)
    return first, link


def _total(weights: Array) -> float:
    total = float(weights.sum())
    return int(total) if total.is_integer() else total
