"""A fold's test items with one part of their features shuffled at a time, taken through the fold's transforms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.dataset import Block
from simbench.data.distances import Distance
from simbench.data.pairs import Pairs
from simbench.data.ratings import Ratings
from simbench.data.rows import distinct_pairs
from simbench.data.side import Side
from simbench.engine.insights.parts import Part
from simbench.engine.scoring import MOST_DRAWS
from simbench.features.pipeline import Pipeline
from simbench.features.transforms import Blocks, Choice

BATCH = 4_000_000  # feature values that go through the transforms at once
PAIRS_EACH = 30


@dataclass(frozen=True)
class Shuffles:
    """`side` is a sample of the fold's test side. `donors` has, for each item, the one whose values it gets.

    pipeline: with the fold's fitted transforms, and not the per-item ones.
    blocks: the features as the dataset has them or, if `started`, after the per-item transforms.
    """

    pipeline: Pipeline
    blocks: Mapping[str, Block]
    started: bool
    parts: list[Part]
    side: Side
    donors: Indices
    seed: int

    def distances(self, distance: Distance) -> Iterator[Distance]:
        """The distance on the sample's pairs: as they are, and then with each part shuffled."""
        left, right = self._ends
        keys = _keys(left, right)
        for pairs in self._kept or self._batches():
            copies = np.arange(len(pairs)).reshape(-1, len(keys))
            if distance.draws:  # the values of all copies would not fit in memory
                draws = min(distance.draws, MOST_DRAWS)
                yield from (Measured(keys, distance.measure(pairs.take(rows))[:, :draws], draws) for rows in copies)
            else:
                yield from (Measured(keys, values) for values in distance.measure(pairs)[copies])

    @cached_property
    def _ends(self) -> tuple[Indices, Indices]:
        members = self.side.table.members[self.side.rows]
        if getattr(self.side.table, "raw", None) is not None:  # the answers behind a verdict compare its third pair
            members = np.vstack([members, members[:, [1, 2, 0]]])
        return distinct_pairs(members)[:2]

    @cached_property
    def _items(self) -> Indices:
        return np.union1d(*self._ends)

    @cached_property
    def _at_once(self) -> int:
        width = max(sum(len(block.columns) for block in self.blocks.values()), len(self.pipeline.columns))
        return max(1, BATCH // (len(self._items) * width))

    @cached_property
    def _kept(self) -> list[Pairs]:
        """The batches, if they are small enough to keep for all the fold's learners."""
        return list(self._batches()) if len(self.parts) < 4 * self._at_once else []

    def _batches(self) -> Iterator[Pairs]:
        choices: list[Choice] = [{}, *(part.choice for part in self.parts)]
        items, ends = self._items, np.searchsorted(self._items, self._ends)
        for start in range(0, len(choices), self._at_once):
            batch = choices[start : start + self._at_once]
            blocks = {name: self._copies(name, batch) for name in self.blocks}
            left, right = (ends[:, None] + len(items) * np.arange(len(batch))[:, None]).reshape(2, -1)
            vectors = self._transformed(blocks, np.tile(items, len(batch)))
            yield Pairs(vectors, left, right, self.pipeline.facets, np.tile(items, len(batch)))

    def _transformed(self, blocks: Blocks, items: Indices) -> Array:
        features = self.pipeline.features
        if not self.started:  # these transforms learn nothing from the items, so starting them again changes nothing
            blocks = Pipeline.start(features, blocks, items.astype(str).tolist(), self.seed)[1]
        return replace(self.pipeline, features=replace(features, transforms=features.per_fold)).vectors(blocks)

    def _copies(self, name: str, choices: list[Choice]) -> Block:
        block, items = self.blocks[name], self._items
        copies, given = np.tile(block.values[items], (len(choices), 1, 1)), block.values[self.donors[items]]
        for copy, choice in zip(copies, choices, strict=True):
            if name in choice:
                copy[:, choice[name]] = given[:, choice[name]]
        return Block(copies.reshape(-1, copies.shape[2]), block.columns)


class Measured(Distance):
    """A distance's values on some pairs, looked up. `keys` ascend."""

    def __init__(self, keys: Indices, values: Array, draws: int | None = None) -> None:
        self.keys, self.values, self.draws = keys, values, draws

    def measure(self, pairs: Pairs) -> Array:
        return self.values[np.searchsorted(self.keys, _keys(pairs.left, pairs.right))]


def _keys(left: Indices, right: Indices) -> Indices:
    return np.minimum(left, right) << 32 | np.maximum(left, right)


def donors(test: Side, rng: Generator) -> Indices:
    """The test items in a ring, in which each gets the values of the next, so that none keeps its own."""
    ring, result = rng.permutation(test.table.items(test.rows)), np.arange(test.table.n_items)
    result[ring] = np.roll(ring, 1)
    return result


def _units(side: Side, most: int) -> Indices:
    """What a sample keeps whole: questions or rated pairs, or people where each would keep too few to correlate."""
    table, rows = side.table, side.rows
    if not isinstance(table, Ratings):
        return table.group(table.question)[rows]
    people = table.person[rows]
    return people if most < PAIRS_EACH * len(np.unique(people)) else table.pairs[2][0, rows]


def sampled(test: Side, most: int, rng: Generator) -> Side:
    """About `most` of a side's rows, in whole questions. Constraints get a small table, which is quick to score."""
    table, rows = test.table, test.rows
    if len(rows) > most:
        _, question, sizes = np.unique(_units(test, most), return_inverse=True, return_counts=True)
        order = rng.permutation(len(sizes))
        rows = rows[np.isin(question, order[: np.searchsorted(np.cumsum(sizes[order]), most) + 1])]
    if not isinstance(table, Constraints) or table.ratings is not None:
        return Side(table, rows, most)
    small = table.take(rows)
    if table.raw is not None:
        candidates = table.raw.take(np.isin(table.raw.triplets, small.items()).all(axis=1))
        triples = Constraints(np.vstack([small.triplets, candidates.triplets])).group("triple")
        small = small.replace(raw=candidates.take(np.isin(triples[len(small) :], triples[: len(small)])))
    return Side(small, np.arange(len(small)))
