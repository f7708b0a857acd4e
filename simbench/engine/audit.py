"""Figures about the data and the folds that need no fit."""

import numpy as np

from simbench.base.types import Indices
from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset
from simbench.data.folds import Fold
from simbench.features.loading import incomplete

SHARES = ("shared_triples", "shared_pairs", "shared_items")


def shared(constraints: Constraints, fold: Fold) -> dict[str, float]:
    """The shares of test constraints that have their triple, a compared pair, or an item in training too."""

    def share(parts: Indices) -> float:
        seen = np.zeros(parts.max() + 1, dtype=bool)
        seen[parts[:, fold.train]] = True
        return float(seen[parts[:, fold.test]].any(axis=0).mean())

    parts = constraints.group("triple")[None], constraints.pairs[2], constraints.triplets.T
    return dict(zip(SHARES, map(share, parts), strict=True))


def _contradictions(constraints: Constraints) -> int:
    left, _, (near, far) = constraints.pairs
    question = np.minimum(near, far) * len(left) + np.maximum(near, far)
    answers = np.sort(2 * question + (near < far))
    return int(((answers[1:] ^ answers[:-1]) == 1).sum())


def describe_data(dataset: Dataset) -> dict[str, float]:
    """Counts by plain description, for `simbench check` and the report."""
    constraints, items = dataset.constraints, len(dataset.ids)
    counts = {"items": items, "items never judged": items - len(constraints.items()), **constraints.counts}
    counts |= {
        "constraints": len(constraints),
        "triples": constraints.group("triple").max() + 1,
        "contradictions (constraints given both ways)": _contradictions(constraints),
        "connected components": constraints.group("component").max() + 1,
    }
    if constraints.votes:
        counts["votes behind the constraints"] = constraints.weights.sum()
    for name, block in dataset.loaded().items():
        if gaps := incomplete(block).sum():
            counts[f"items with a missing value in {name}, imputed or unused"] = gaps
    return {name: int(value) if value == int(value) else float(value) for name, value in counts.items()}
