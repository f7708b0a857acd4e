"""What a learner is given: training constraints, and the features of their items alone."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simbench.base.hashing import seed_from
from simbench.base.limits import require_memory
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.distances import as_distance
from simbench.data.folds import Fold, group_folds, held_out_folds, item_folds, question_folds
from simbench.data.pairs import TABLE_LIMIT, PairFunction, squared_differences
from simbench.data.rows import ANSWER
from simbench.data.space import Space

MIN_INNER_CONSTRAINTS = 20
ENOUGH_INNER_TESTS = 300


class Training:
    """Constraints to learn from. The arrays are made on first use, and are this learner's own.

    vectors: the training items × columns.
    items: the place in the dataset of each row of `vectors`, as in `Pairs.items`.
    triplets: rows of `vectors` as (anchor, near, far).
    weights: the factor on each constraint's loss.
    groups: the named groupings, such as `ranking` or `participant`, as one number per constraint.
    margins: constraints × facets, the far distance minus the near one.
    facets: the function from left and right vectors to pairs × facets.
    facet_names, columns: the names of the facets, and of the columns of `vectors`.
    transforms: the names of the transforms that made `vectors`, or None if the caller gave them.
    """

    def __init__(self, space: Space, rows: Indices, weights: Array, inner: str = "question", seed: int = 0) -> None:
        self._space, self._rows, self.weights = space, rows, weights
        self._describe(space, inner, seed)

    def _describe(self, space: Space, inner: str, seed: int) -> None:
        self._inner, self._seed = inner, seed
        self.facets: PairFunction = space.facets
        self.facet_names: Sequence[str] = space.facet_names
        self.columns: Sequence[str] = space.columns
        self.transforms: Sequence[str] | None = space.transforms

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def squared_facets(self) -> bool:
        """Whether the facets are the default ones, so that facet weights are the diagonal of a W."""
        return self.facets is squared_differences

    @cached_property
    def items(self) -> Indices:
        return self._space.constraints.items(self._rows)

    @cached_property
    def vectors(self) -> Array:
        return self._space.vectors[self.items]

    @cached_property
    def triplets(self) -> Indices:
        position = np.zeros(len(self._space.vectors), dtype=np.int64)
        position[self.items] = np.arange(len(self.items))
        return position[self._space.constraints.triplets[self._rows]]

    @cached_property
    def groups(self) -> Mapping[str, Indices]:
        return {name: values[self._rows] for name, values in self._space.constraints.groups.items()}

    @cached_property
    def margins(self) -> Array:
        facets = len(self.facet_names)
        require_memory(8 * len(self) * facets, f"the margins of {len(self):,} constraints on {facets:,} facets")
        return self._space.margins(self._rows)

    def margin_chunks(self, size: int | None = None) -> Iterator[tuple[slice, Array]]:
        """The margins, `size` constraints at a time, each with its slice of the constraints."""
        size = size or max(1, TABLE_LIMIT // len(self.facet_names))
        for start in range(0, len(self), size):
            yield slice(start, start + size), self._space.margins(self._rows[start : start + size])

    def subset(self, rows: Indices) -> Training:
        """The same for some of the constraints, such as one side of an inner fold."""
        return Training(self._space, self._rows[rows], self.weights[rows], self._inner, self._seed)

    def gaps(self, distance: Any) -> Array:
        """Each constraint's far distance minus its near distance; 0 where a pair is unknown."""
        near, far = self._space.compared(as_distance(distance), self._rows)
        return np.nan_to_num(far - near, copy=False)

    def score(self, distance: Any) -> float:
        """The share of these constraints that a distance satisfies, with ties as the spec counts them."""
        return float(self._space.judge(as_distance(distance), self._rows).satisfied.mean())

    def inner_folds(self, folds: int = 5) -> list[Fold]:
        """Folds of these constraints that hold out what the outer folds do. None if there are too few to split."""
        if len(self) < MIN_INNER_CONSTRAINTS:
            return []
        whole = self._space.constraints
        rng = np.random.default_rng(seed_from(self._seed, "inner folds", self._rows))
        # Groups come from all constraints: a subset of a joint grouping may fall apart into smaller groups.
        names = {ANSWER, self._inner} - {"item", "pair", "question"}
        groups = {name: whole.group(name)[self._rows] for name in names}
        own = Constraints(whole.distinct[self._rows], groups=groups)
        if self._inner == "question":
            return question_folds(own, rng, folds)
        if self._inner == "pair":
            return held_out_folds(own.pairs[2].T, rng, 3, min(5, math.ceil(3 * ENOUGH_INNER_TESTS / len(self))))
        grouping = "component" if self._inner == "item" else self._inner
        if self._inner == "item" and own.largest_share(grouping) > 0.5:
            # Three folds of items test a ninth of the constraints, so small studies take several passes.
            return item_folds(own, rng, 3, min(5, math.ceil(9 * ENOUGH_INNER_TESTS / len(self))))
        folds = min(folds, own.group(grouping).max() + 1)
        return group_folds(own, rng, grouping, folds) if folds > 1 else []

    @property
    def new_items(self) -> bool:
        """Whether the fit will be tested on items that it has not seen."""
        return self._inner == "item"
