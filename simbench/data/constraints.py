"""Constraints with their groupings."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices, Mask
from simbench.data.rows import Rows, crossed

if TYPE_CHECKING:
    from simbench.data.ratings import Ratings

FIELDS = ("triplets", "weights", "groups", "levels", "votes", "derived", "raw", "counts", "catches", "twins")


class Constraints(Rows):
    """Statements that d(anchor, near) < d(anchor, far).

    triplets: one row of item indices (anchor, near, far) per constraint.
    weights: what each counts for; 1 by default.
    groups: named groupings, one value per constraint, such as `participant`. Text becomes numbers, and `levels`
        names those. Folds keep each `trial`, `ranking` and `odd_one_out` whole, and the last two define a score.
    votes: the weights are counts of votes, so learners get their roots by default.
    derived: they come from ratings, a matrix or labels, so only folds that hold items out are honest.
    raw: the constraints as they were before consolidation.
    counts: what was read, merged and dropped on the way here, by plain description, for the report.
    catches: by participant's name, how many catch trials were left out, and how many of those were failed.
    ratings: the rated pairs behind them, if they come from ratings or a matrix.
    """

    asked = "triple"
    ratings: Ratings | None = None

    def __init__(
        self,
        triplets: ArrayLike,
        weights: ArrayLike | None = None,
        groups: Mapping[str, ArrayLike] | None = None,
        *,
        levels: Mapping[str, Sequence[str]] | None = None,
        votes: bool = False,
        derived: bool = False,
        raw: Constraints | None = None,
        counts: Mapping[str, float] | None = None,
        catches: Mapping[str, tuple[int, int]] | None = None,
        twins: Indices | None = None,
    ) -> None:
        self.triplets: Indices = _checked_triplets(np.asarray(triplets))
        self.weights: Array = np.ones(len(self)) if weights is None else np.asarray(weights, dtype=float)
        if self.weights.shape != (len(self),) or not (np.isfinite(self.weights) & (self.weights >= 0)).all():
            raise SimbenchError(f"weights must be {len(self)} finite numbers, none negative: one per constraint.")
        self._set_groups(groups, levels)
        self.votes, self.derived, self.raw, self.counts = votes, derived, raw, dict(counts or {})
        self.catches, self.twins = dict(catches or {}), twins

    @property
    def members(self) -> Indices:  # type: ignore[override]
        return self.triplets

    @property
    def judged(self) -> Rows:
        """The rows that people gave: the rated pairs if there are any, else these constraints."""
        return self if self.ratings is None else self.ratings

    def replace(self, **changes: Any) -> Constraints:
        """A copy with some of the constructor's arguments changed."""
        return Constraints(**{name: getattr(self, name) for name in FIELDS} | changes)

    def take(self, rows: Indices | Mask) -> Constraints:
        """The constraints in these rows, with their weights and groupings."""
        groups = {name: values[rows] for name, values in self.groups.items()}
        return self.replace(triplets=self.triplets[rows], weights=self.weights[rows], groups=groups)

    def among(self, kept: Mask) -> Constraints:
        """Those on the kept items, which are numbered anew."""
        part = self.take(np.flatnonzero(kept[self.triplets].all(axis=1)))
        raw = None if self.raw is None else self.raw.among(kept)
        return part.replace(triplets=(np.cumsum(kept) - 1)[part.triplets], raw=raw)

    def _unnamed_answers(self) -> Indices:
        """Votes on a triple are one whole. So is a choice among many: a run of rows with one anchor and one near."""
        alone, person = np.arange(len(self)), self.groups.get("participant", np.zeros(len(self), dtype=np.int64))
        if self.votes or self.raw is not None:
            return crossed(self.group("triple"), person)
        keys = np.column_stack([self.triplets[:, :2], person])
        runs = np.cumsum(np.diff(keys, axis=0, prepend=keys[:1]).any(axis=1))
        is_usual = 2 * np.count_nonzero(np.bincount(runs) == 1) < len(self)  # else they are runs by chance
        return runs if is_usual and not self.derived else alone


def _checked_triplets(triplets: np.ndarray) -> Indices:
    if triplets.size == 0:
        return np.empty((0, 3), dtype=np.int64)
    whole = triplets.dtype.kind in "iu" or (triplets.dtype.kind == "f" and (triplets % 1 == 0).all())
    if triplets.ndim != 2 or triplets.shape[1] != 3 or not whole or triplets.min() < 0:
        raise SimbenchError("triplets must be rows of three item indices (anchor, near, far), counted from 0.")
    return triplets.astype(np.int64, copy=False)
