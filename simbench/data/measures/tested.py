"""What a score is given: a model's distances on the rows of one split, beside what people answered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.measures.ranks import Ranking, group_means, standardised
from simbench.data.ratings import Ratings
from simbench.data.rows import codes

FEWEST_PAIRS = 3


@dataclass(frozen=True)
class Rated:
    """Ratings of pairs. Everyone in it has rated at least three pairs, and not all alike.

    distances: the model's distance for each rating. A pair that it does not know has the median of the others.
    ratings: turned so that higher is more different.
    person: who gave each rating, numbered from 0.
    pairs: ratings × 2 items.
    """

    distances: Array
    ratings: Array
    person: Indices
    pairs: Indices

    def __len__(self) -> int:
        return len(self.ratings)

    def mean(self, values: Array) -> Array:
        """For each rating, the mean of these values over its person's ratings."""
        return group_means(values, self.person)

    def standardised(self, values: Array) -> tuple[Array, Array]:
        """These values as standard scores within each person, and the factor that made them: 0 if they do not vary."""
        return standardised(values, self.person)

    def ranking(self, values: Array) -> Ranking:
        """These values in order within each person."""
        return Ranking(values, self.person)


class RatedRows:
    """Of some rows of ratings, those that a score sees: one for each person and pair, with the mean of its repeats.

    rows: their places in `table`.
    weights: what each counts for, so that every person counts once.
    """

    def __init__(self, table: Ratings, rows: Indices) -> None:
        rows, ratings = table.averaged(rows)
        person = codes(table.person[rows])
        counts = (np.bincount(person)[person] >= FEWEST_PAIRS) & (standardised(ratings, person)[1] > 0)
        self.table, self.rows, self.ratings, self.person = table, rows[counts], ratings[counts], codes(person[counts])
        self.weights: Array = 1 / np.bincount(self.person)[self.person]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def distinct(self) -> tuple[Indices, Indices]:
        """The table's pairs that occur, and each row's place among those."""
        pair = self.table.pairs[2][0, self.rows]
        used = np.bincount(pair) > 0
        return np.flatnonzero(used), (np.cumsum(used) - 1)[pair]

    def against(self, distances: Array) -> Rated:
        return Rated(*map(_frozen, (distances, self.ratings, self.person, self.table.members[self.rows])))


def _frozen(array: np.ndarray) -> np.ndarray:
    """Other scores and models get the same array, so a score must not change it."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


class Compared:
    """Constraints, each a row of its own or gathered into whole answers.

    satisfied: per row, 1 if the model has all of it right, 0 if not, and between where it ties.
    weights: per row, its weight or votes.
    row: per constraint, the row that it belongs to, ascending.
    triplets: per constraint, its items (anchor, near, far).
    near, far: per constraint, the model's two distances. They are equal where it does not know a pair.
    """

    def __init__(
        self,
        satisfied: Array,
        weights: Array,
        row: Indices,
        triplets: Callable[[], Indices],
        measure: Callable[[], tuple[Array, Array]],
    ) -> None:
        self.satisfied, self.weights, self.row = map(_frozen, (satisfied, weights, row))
        self._triplets, self._measure = triplets, measure

    def __len__(self) -> int:
        return len(self.satisfied)

    @cached_property
    def triplets(self) -> Indices:
        return self._triplets()

    @cached_property
    def _distances(self) -> list[Array]:
        return [_frozen(side) for side in self._measure()]

    @property
    def is_measured(self) -> bool:
        """Whether its distances have been asked for."""
        return "_distances" in vars(self)

    @property
    def near(self) -> Array:
        return self._distances[0]

    @property
    def far(self) -> Array:
        return self._distances[1]
