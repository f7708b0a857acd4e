"""The test judgements of a fold that a distance gets wrong most confidently."""

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.distances import Distance
from simbench.data.pairs import Pairs
from simbench.data.ratings import Ratings
from simbench.data.rows import codes
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.insights.mapping import measured

MOST_MISSES = 20


def misses(space: Space, distance: Distance, test: Side) -> dict[str, np.ndarray]:
    """members: a constraint's items, or a rated pair's. sureness: higher for a worse miss, on one scale for all folds.

    For a constraint that is the wrong margin, in units of the fold's mean margin. For a pair it is the gap between its
    two `places`: the shares of test pairs that people, and that the model, find further apart.
    """
    return _constraints(space, distance, test.rows) if test.ratings is None else _pairs(space, distance, *test.ratings)


def worst(members: Indices, sureness: Array) -> Indices:
    """The rows of the worst misses, no two on the same items."""
    order = np.argsort(-sureness, kind="stable")[: np.count_nonzero(sureness > 0)]
    seen: dict[frozenset[int], int] = {}
    for row in order:
        seen.setdefault(frozenset(members[row].tolist()), row)
        if len(seen) == MOST_MISSES:
            break
    return np.array(list(seen.values()), dtype=int)


def _constraints(space: Space, distance: Distance, test: Indices) -> dict[str, np.ndarray]:
    position = space.constraints.pairs[2][:, test]
    used = np.flatnonzero(np.bincount(position.ravel()))
    near, far = measured(distance, space.pairs.take(used))[np.searchsorted(used, position)]
    margins = np.nan_to_num(near - far) * (space.constraints.weights[test] > 0)
    sureness = np.round(margins / (np.abs(margins).mean() or 1), 9)
    rows = worst(members := space.constraints.triplets[test], sureness)
    return {"members": members[rows], "sureness": sureness[rows]}


def _pairs(space: Space, distance: Distance, ratings: Ratings, test: Indices) -> dict[str, np.ndarray]:
    left, right, (position,) = ratings.pairs
    used, pair = np.unique(position[test], return_inverse=True)
    model = measured(distance, Pairs(space.vectors, left[used], right[used], space.facets))
    known = ~np.isnan(model)
    own = _places(ratings.distances[test], codes(ratings.person[test]))
    human = np.bincount(pair, own) / np.bincount(pair)
    places = np.column_stack([_places(each[known], np.zeros(known.sum(), dtype=int)) for each in (-human, model)])
    members, sureness = np.column_stack([left, right])[used[known]], np.abs(places[:, 0] - places[:, 1])
    rows = worst(members, sureness)
    return {"members": members[rows], "sureness": sureness[rows], "places": places[rows]}


def _places(distances: Array, group: Indices) -> Array:
    """For each distance, the share of the others in its group that are larger. Equal ones count half."""
    rank = codes(distances)
    keys, sizes = group * len(rank) + rank, np.bincount(group)
    ordered = np.sort(keys)
    middle = (np.searchsorted(ordered, keys, "left") + np.searchsorted(ordered, keys, "right") + 1) / 2
    return np.where(sizes[group] > 1, (np.cumsum(sizes)[group] - middle) / np.maximum(sizes[group] - 1, 1), 0.5)
