"""Figures about the data and the folds that need no fit."""

import numpy as np

from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset
from simbench.data.design import seen
from simbench.data.distances import Distance
from simbench.data.folds import Fold
from simbench.data.ratings import Ratings
from simbench.data.rows import ANSWER, distinct_pairs
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.features.loading import incomplete

SHARES = ("shared_answers", "shared_triples", "shared_pairs", "shared_items", "known_items")
DROWNING, DROWNED_SHARE = 25, 0.8


def shared(constraints: Constraints, fold: Fold) -> dict[str, float]:
    """The shares of test rows of which training has a part of the answer, the triple, a pair, an item, or all items."""
    table = fold.table(constraints)
    pairs = table.pairs[2] if table.twins is None else distinct_pairs(table.distinct)[2]
    items, triples = seen(table.distinct, fold), None if fold.rated else seen(table.group("triple"), fold)
    found = seen(table.group(ANSWER), fold), triples, seen(pairs.T, fold).any(axis=1), items.any(axis=1), items.all(1)
    return {name: 0.0 if rows is None else float(rows.mean()) for name, rows in zip(SHARES, found, strict=True)}


def drowning_facets(space: Space, train: Side, distance: Distance) -> list[str]:
    """The facets, if any, that make up most of a distance by being many times the size of the usual one."""
    members = train.table.members[train.rows] if len(train.rows) else train.table.members  # what transforms scaled
    left, right = members[:: max(1, len(members) // 200), :2].T
    terms = distance.terms(space.vectors[left], space.vectors[right], space.facets)[0]
    sizes = np.zeros(0) if terms is None else np.abs(terms).mean(axis=0)
    if np.count_nonzero(sizes) < 2:
        return []
    # A rare tag is small on average, but not in its unit.
    units = np.abs(terms).sum(axis=0) / np.maximum(np.count_nonzero(terms, axis=0), 1)  # type: ignore[arg-type]
    large = np.flatnonzero(units > DROWNING * np.quantile(units[units > 0], 0.25, method="lower"))
    is_drowned = sizes[large].sum() > DROWNED_SHARE * sizes.sum()
    return [space.facet_names[k] for k in large[np.argsort(-sizes[large])]] if is_drowned else []


def _contradictions(constraints: Constraints) -> int:
    left, _, (near, far) = constraints.pairs
    question = np.minimum(near, far) * len(left) + np.maximum(near, far)
    answers = np.sort(2 * question + (near < far))
    return int(((answers[1:] ^ answers[:-1]) == 1).sum())


def describe_data(dataset: Dataset) -> dict[str, float]:
    """Counts by plain description, for `simbench check` and the report."""
    constraints, items = dataset.constraints, len(dataset.ids)
    judged = constraints.judged
    counts = {"items": items, "items never judged": items - len(judged.items()), **constraints.counts}
    if judged.twins is not None:
        counts["items that are twins of an earlier one"] = (judged.twins != np.arange(items)).sum()
    if isinstance(judged, Ratings):
        counts["rated pairs"] = len(judged.pairs[0])
        if repeated := len(judged) - judged.repeats.max() - 1:
            counts["repeated ratings averaged"] = repeated
    else:
        counts["constraints"], counts["triples"] = len(constraints), constraints.group("triple").max() + 1
        counts["contradictions (constraints given both ways)"] = _contradictions(constraints)
    counts["connected components"] = judged.group("component").max() + 1
    if constraints.votes:
        counts["votes behind the constraints"] = constraints.weights.sum()
    for name, block in dataset.loaded().items():
        if gaps := int(incomplete(block).sum()):
            counts[f"items with a missing value in {name}, imputed or unused"] = gaps
    return {name: int(value) if value == int(value) else float(value) for name, value in counts.items()}
