"""What a score is given: a model's distances on the rows of one split, beside what people answered."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from simbench.base.types import Array, Indices
from simbench.data.ranks import Ranking, group_means, standardised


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
        triplets: Indices,
        measure: Callable[[], tuple[Array, Array]],
    ) -> None:
        self.satisfied, self.weights, self.row, self.triplets = satisfied, weights, row, triplets
        self._measure = measure

    def __len__(self) -> int:
        return len(self.satisfied)

    @cached_property
    def _distances(self) -> tuple[Array, Array]:
        return self._measure()

    @property
    def near(self) -> Array:
        return self._distances[0]

    @property
    def far(self) -> Array:
        return self._distances[1]
