"""The items in two dimensions under one distance, with each item's true neighbours."""

from collections.abc import Callable

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.distances import Distance
from simbench.data.pairs import Pairs
from simbench.data.rows import Rows
from simbench.data.space import Space
from simbench.features.coordinates import Coordinates, scaling

NEIGHBOURS = 5
LANDMARKS = 300
MOST_POINTS = 10_000  # items, under a distance that has coordinates
MOST_MEASURED = 3_000  # under one that must be asked about every pair
BLOCK = 500

FromSome = Callable[[Indices], Array]


def draw_map(space: Space, distance: Distance, judged: Rows, most_pairs: float) -> dict[str, np.ndarray]:
    """Map as many items as are affordable, the most judged first, of those that the distance knows.

    member: each one's place in the dataset. position: items × 2. neighbour: the nearest, as rows of `member`.
    faithful: the share of triplets that the map orders as the distance does, and of neighbours that it keeps.
    """
    order = np.argsort(-np.bincount(judged.members.ravel(), minlength=len(space.vectors)), kind="stable")
    order = order[~np.isnan(measured(distance, Pairs(space.vectors, order, order, space.facets)))]
    points = Coordinates(distance, space.vectors, space.facets).own(space.vectors, np.arange(len(space.vectors)))
    most = min(MOST_MEASURED, int((2 * most_pairs) ** 0.5)) if points is None else MOST_POINTS
    items = order[:most]
    if len(items) < 4:
        return {}
    rows = _all_pairs(space, distance, items) if points is None else _between(points[items])
    landmarks = np.unique(np.linspace(0, len(items) - 1, LANDMARKS).astype(int))
    to_landmarks = rows(landmarks).astype(float)
    if not np.ptp(to_landmarks):
        return {}
    position = _scaled(to_landmarks, landmarks)
    count = min(NEIGHBOURS, (len(items) - 1) // 2)
    blocks = np.array_split(np.arange(len(items)), -(-len(items) // BLOCK))
    neighbour = np.vstack([_nearest(rows(block), block, count) for block in blocks])
    on_map = _between(position)(landmarks)
    kept = (_nearest(on_map, landmarks, count)[:, :, None] == neighbour[landmarks, None, :]).any(axis=1).mean()
    return {
        "member": items.astype(np.int32),
        "position": position.astype(np.float32),
        "neighbour": neighbour.astype(np.int32),
        "faithful": np.array([_agreement(to_landmarks, on_map, landmarks), kept]),
    }


def measured(distance: Distance, pairs: Pairs) -> Array:
    """One value a pair, also where the distance stands for many."""
    values = distance.measure(pairs)
    return values.mean(axis=1) if distance.draws else values


def _between(points: Array) -> FromSome:
    """The squared distances from some points to all."""
    points = points - points.mean(axis=0)
    lengths = np.einsum("ij,ij->i", points, points)
    left = np.column_stack([-2 * points, lengths, np.ones(len(points))])
    right = np.column_stack([points, np.ones(len(points)), lengths])
    return lambda rows: left[rows] @ right.T


def _all_pairs(space: Space, distance: Distance, items: Indices) -> FromSome:
    left, right = np.triu_indices(len(items))
    step, vectors = 500_000 // (distance.draws or 1), space.vectors[items]
    chunks = [slice(start, start + step) for start in range(0, len(left), step)]
    values = np.concatenate(
        [measured(distance, Pairs(vectors, left[at], right[at], space.facets, items)) for at in chunks]
    )
    matrix = np.empty((len(items), len(items)))
    matrix[left, right] = matrix[right, left] = np.where(np.isnan(values), np.nanmedian(values), values)
    return lambda rows: matrix[rows]


def _scaled(squared: Array, landmarks: Indices) -> Array:
    """Classical scaling of the landmarks, and every item placed by its distances to them."""
    means, axes = scaling(squared[:, landmarks])
    position = np.zeros((squared.shape[1], 2))
    position[:, : axes.shape[1]] = (means - squared.T) @ axes[:, :2] / 2
    position -= position.mean(axis=0)
    position *= np.where((position**3).sum(axis=0) < 0, -1, 1)  # an eigenvector's sign is arbitrary
    return position / (np.abs(position).max() or 1)


def _nearest(distances: Array, own: Indices, count: int) -> Indices:
    """For each row the columns of its least values, in order, other than its own."""
    distances, rows, found = distances.copy(), np.arange(len(own)), [own]
    for _ in range(count):
        distances[rows, found[-1]] = np.inf
        found.append(distances.argmin(axis=1))
    return np.column_stack(found[1:])


def _agreement(model: Array, on_map: Array, landmarks: Indices) -> float:
    """The share of random triplets on which the two agree, of those that the model does not tie."""
    rng = np.random.default_rng(0)
    anchor, (one, other) = rng.integers(len(landmarks), size=20_000), rng.integers(model.shape[1], size=(2, 20_000))
    true, shown = (np.sign(each[anchor, one] - each[anchor, other]) for each in (model, on_map))
    counts = (true != 0) & (one != landmarks[anchor]) & (other != landmarks[anchor])
    return float((1 + true * shown)[counts].mean() / 2) if counts.any() else np.nan
