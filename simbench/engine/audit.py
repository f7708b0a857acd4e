"""Figures about the data and the folds that need no fit."""

import numpy as np

from simbench.base.types import Indices
from simbench.data.constraints import Constraints, Fold
from simbench.features.data import Data, incomplete

SHARES = ("shared_triples", "shared_pairs", "shared_items")


def shared(constraints: Constraints, fold: Fold) -> dict[str, float]:
    """The shares of test constraints that have their triple, a compared pair, or an item in training too."""

    def share(parts: Indices) -> float:
        seen = np.zeros(parts.max() + 1, dtype=bool)
        seen[parts[:, fold.train]] = True
        return float(seen[parts[:, fold.test]].any(axis=0).mean())

    parts = constraints.group("triple")[None], constraints.pairs[2], constraints.triplets.T
    return dict(zip(SHARES, map(share, parts), strict=True))


def describe_data(data: Data) -> dict[str, float]:
    """Counts by plain description, for `simbench check` and the report."""
    constraints, items = data.prepared.constraints, len(data.prepared.ids)
    near, far = constraints.pairs[2]
    pairs = len(constraints.pairs[0])
    edges = np.sort(np.minimum(near, far) * 2 * pairs + np.maximum(near, far) * 2 + (near < far))
    counts = {"items": items, "items never judged": items - len(constraints.items()), **constraints.counts}
    counts |= {
        "constraints": len(constraints),
        "triples": constraints.group("triple").max() + 1,
        "contradictions (constraints given both ways)": ((edges[1:] ^ edges[:-1]) == 1).sum(),
        "connected components": constraints.group("component").max() + 1,
    }
    if constraints.votes:
        counts["votes behind the constraints"] = constraints.weights.sum()
    for name, block in data.loaded.items():
        if gaps := incomplete(block).sum():
            counts[f"items with a missing value in {name}, imputed or unused"] = gaps
    return {name: int(value) if value == int(value) else float(value) for name, value in counts.items()}
