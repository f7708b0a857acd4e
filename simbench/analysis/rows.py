"""The test rows of one sampling and score: what every interval, test and ceiling is worked out from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simbench.analysis.results import Results
from simbench.base.types import Array, Indices
from simbench.data.rows import ANSWER

ANSWERS = (ANSWER, "trial", "ranking")  # groupings whose rows are one answer


@dataclass(frozen=True)
class TestRows:
    """The rows of all folds, one fold after the other.

    values: algorithms × rows; NaN in a fold that failed or does not apply.
    shares: each row's part of the mean over folds.
    items: rows × 2 or 3.
    unit: each row's group under the grouping `unit_name`, if rows go together in a way that their items do not show.
    derived: the rows are constraints that follow from values of pairs.
    sampled: the rows are only a sample of those that were scored.
    """

    __test__ = False

    values: Array
    shares: Array
    items: Indices
    person: Indices | None = None
    unit: Indices | None = None
    unit_name: str = ""
    derived: bool = False
    sampled: bool = False

    @cached_property
    def people(self) -> int:
        return 0 if self.person is None else len(np.unique(self.person))

    @cached_property
    def holds_out_people(self) -> bool:
        """Whether the folds' unit is the person, under whichever name."""
        if self.unit is None or self.person is None or self.unit_name in ANSWERS:
            return False
        both = self.unit.astype(np.int64) * (self.person.max() + 1) + self.person
        return len(np.unique(both)) == len(np.unique(self.unit)) == self.people

    def give(self, scores: Array) -> bool:
        """Whether these are the rows' means."""
        means = np.array([row @ self.shares for row in self.values])
        return self.sampled or not (np.abs(means - scores) > 1e-5 * np.maximum(np.abs(scores), 1)).any()


def fold_shares(fold: Indices, weights: Array) -> Array:
    """Each row's part of the mean over folds of weighted means."""
    totals = np.bincount(fold, weights)
    return weights / np.where(totals > 0, totals * np.count_nonzero(totals), 1)[fold]


def rows_of(results: Results, sampling: str, metric: str) -> TestRows:
    """Read them from the cube's outcomes."""
    outcomes, score = results.outcomes(sampling, metric), results.score(metric)
    is_rated = score.rows == "ratings"
    data = results.ratings if is_rated else results.constraints
    assert data is not None
    derived = not is_rated and results.constraints.derived
    fold, rows = outcomes["test_fold"].values, outcomes["rating" if is_rated else "constraint"].values
    weights = outcomes["weight"].values if score.weighted or is_rated else np.ones(len(fold))
    name = str(results.cube["grouping"].sel(sampling=sampling).item())
    unit: Indices | None = outcomes["unit"].values
    if name in ("item", "triple", "constraint") or name.startswith("pair") or (outcomes["unit"].values < 0).any():
        name = ANSWER if not derived and not is_rated and data.question != data.asked else ""
        unit = data.group(ANSWER)[rows] if name else None
    person = data.groups["participant"][rows] if "participant" in data.groups else None
    sampled = not is_rated and bool(results.cube["rows"].sel(sampling=sampling) == "rated pairs")
    shares = fold_shares(fold, weights)
    return TestRows(outcomes["hit"].values, shares, data.distinct[rows], person, unit, name, derived, sampled)
