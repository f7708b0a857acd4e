"""The constraint graph (Wolff, Stober, Nürnberger and Weyde 2012, section 3.2).

Its nodes are pairs of items. The constraint (s, a, b) is an edge from the pair {s, a} to the pair {s, b}, and a
cycle is a set of constraints that no distance can satisfy.
"""

from collections.abc import Sequence

import numpy as np

from simbench.base.types import Array, Indices, Mask
from simbench.data.constraints import Constraints
from simbench.data.rows import ANSWER, codes, crossed, joined
from simbench.judgements.cycles import feedback_edges


def consolidate(constraints: Constraints, within: Sequence[str] = ()) -> Constraints:
    """Merge repeated constraints, net opposing ones, and break longer cycles at the least weight that can be found.

    The input is kept as `raw`. A grouping survives if all constraints that were merged or netted agree on it.
    Those named in `within` always do: where merging would mix their groups, each is consolidated on its own.
    """
    weights, (anchor, near, far), items = constraints.weights, constraints.triplets.T, constraints.n_items
    sides = _pair(near, far, items)
    asked = (sides if items < 2**20 else codes(sides)) * items + anchor
    first, link = _links(asked)
    named = [constraints.groups[name] for name in within if name in constraints.groups]
    mixed = [values for values in named if (values[first][link] != values).any()]
    if mixed:
        first, link = _links(crossed(*mixed, asked))
    along = near == near[first][link]
    pro, contra = (np.bincount(link, weights * side, len(first)) for side in (along, ~along))
    net = np.abs(pro - contra)
    decided = net > 1e-12 * (pro + contra)  # 0.1 + 0.2 against 0.3 is a draw
    rows, net, turned = first[decided], net[decided], np.flatnonzero((contra > pro)[decided])
    triplets = constraints.triplets.take(rows, axis=0)
    triplets[turned] = triplets[turned][:, [0, 2, 1]]
    ends = np.concatenate([_pair(triplets[:, 0], triplets[:, side], items) for side in (1, 2)])
    kept = ~_on_cycles(crossed(np.tile(crossed(*mixed)[rows], 2), ends) if mixed else ends, net)
    given = constraints.groups
    groups = {name: own for name, own in given.items() if name != "odd_one_out" and (own[first][link] == own).all()}
    if "trial" in given and any(name in given and name not in groups for name in ("trial", "participant", "file")):
        groups["trial"] = codes(joined(constraints.group(ANSWER), link))  # trials that were merged stay together
    return constraints.replace(
        triplets=triplets if kept.all() else triplets[kept],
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


def _pair(first: Indices, second: Indices, items: int) -> Indices:
    return np.minimum(first, second) * items + np.maximum(first, second)


def _repeats(keys: Indices) -> tuple[Indices, Indices]:
    """The places of the keys that have come before, and of the first that is like each."""
    bits = len(keys).bit_length()
    # One sort of each key with its place in the low bits stays in the processor's cache, where an argsort does not.
    packed = (codes(keys) if int(keys.max(initial=0)) >> (63 - bits) else keys) << bits
    packed |= np.arange(len(keys))
    packed.sort()
    later = np.flatnonzero((packed[1:] ^ packed[:-1]) < 1 << bits) + 1
    starts = np.maximum.accumulate(np.where(np.diff(later, prepend=-1) > 1, later - 1, 0))
    return packed[later] & ((1 << bits) - 1), packed[starts] & ((1 << bits) - 1)


def _links(keys: Indices) -> tuple[Indices, Indices]:
    """The first edge between each two nodes, in either direction, and for each edge which of those it is."""
    later, earliest = _repeats(keys)
    is_first = np.ones(len(keys), dtype=bool)
    is_first[later] = False
    link = np.cumsum(is_first) - 1
    link[later] = link[earliest]
    return np.flatnonzero(is_first), link


def _on_cycles(ends: Indices, weights: Array) -> Mask:
    """The edges to remove. `ends` has all tails, then all heads. An edge with an end of its own is on no cycle."""
    shared = np.zeros(len(ends), dtype=bool)
    shared[np.concatenate(_repeats(ends))] = True
    removed = shared[: len(weights)] & shared[len(weights) :]
    if len(edges := np.flatnonzero(removed)):
        tail, head = nodes = codes(ends.reshape(2, -1)[:, edges]).reshape(2, -1)
        removed[edges] = feedback_edges(tail, head, weights[edges], int(nodes.max()) + 1)
    return removed


def _total(weights: Array) -> float:
    total = float(weights.sum())
    return int(total) if total.is_integer() else total
