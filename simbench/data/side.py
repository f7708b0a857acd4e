"""One side of a fold, or a part of it, whether its rows are constraints or rated pairs."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from simbench.base.types import Indices
from simbench.data.constraints import Constraints
from simbench.data.measures.tested import RatedRows
from simbench.data.ordering import Orderings
from simbench.data.ratings import Derived, Ratings
from simbench.data.rows import Rows
from simbench.data.space import Space

LEARNING_SAMPLE = 250_000  # of the constraints that a training set's ratings imply, unless the dataset sets `sample`
FEW_RATINGS = 1000


@dataclass(frozen=True)
class Side:
    """`rows` of `table`, ascending. From rated pairs, constraints are derived when first needed: `most` at most."""

    table: Rows
    rows: Indices
    most: int | None = None
    _spaces: dict[int, tuple[Space, Space]] = field(default_factory=dict)

    @staticmethod
    def to_learn(table: Rows, rows: Indices) -> Side:
        return Side(table, rows, LEARNING_SAMPLE if isinstance(table, Ratings) and table.sample is None else None)

    @cached_property
    def constrained(self) -> tuple[Constraints, Indices]:
        """Constraints, and the rows of them that this side holds."""
        if isinstance(self.table, Ratings):
            derived = self.table.derive(self.rows, self.most)
            return derived, np.arange(len(derived))
        assert isinstance(self.table, Constraints)
        return self.table, self.rows

    @cached_property
    def orderings(self) -> Orderings | None:
        """Its constraints, if they are all that its ratings imply and are quicker counted than derived."""
        if not isinstance(self.table, Ratings) or self.table.sample is not None or len(self.rows) < FEW_RATINGS:
            return None
        found = self.table.orderings(self.rows)
        return found if found.cost / 20 < found.count <= (self.most or found.count) else None

    def within(self, space: Space) -> tuple[Space, Indices]:
        """The same on a feature set's vectors."""
        constraints, rows = self.constrained
        if constraints is space.constraints:
            return space, rows
        if id(space) not in self._spaces:
            self._spaces[id(space)] = space, replace(space, constraints=constraints)
        return self._spaces[id(space)][1], rows

    @cached_property
    def ratings(self) -> tuple[Ratings, Indices] | None:
        """The ratings, and the rows of them that this side holds or that its constraints compare."""
        if isinstance(self.table, Ratings):
            return self.table, self.rows
        ratings = self.table.origin if isinstance(self.table, Derived) else getattr(self.table, "ratings", None)
        if ratings is None:
            return None
        return ratings, np.flatnonzero(np.bincount(self.table.sources[:, self.rows].ravel()))  # type: ignore[attr-defined]

    @cached_property
    def rated(self) -> RatedRows:
        """Those ratings as a score sees them."""
        assert self.ratings is not None
        return RatedRows(*self.ratings)
