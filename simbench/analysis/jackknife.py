"""The sampling error of a cube's scores, over answers, items, people or both. See docs/statistics.md."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from simbench.analysis.results import Results
from simbench.analysis.rows import TestRows, rows_of
from simbench.analysis.scores import final, over_folds
from simbench.base.errors import SimbenchError, unknown
from simbench.base.types import Array, Indices
from simbench.data.measures.score import Score
from simbench.data.measures.variance import Clusters, overfitted, with_training

Over = Literal["answers", "items", "people", "both"]
ENOUGH_PEOPLE = 5
MEANINGS = {
    "answers": "other questions about these items",
    "items": "other items",
    "people": "other people, asked about these items",
    "both": "other items and other people",
}


@dataclass(frozen=True)
class Estimates:
    """Scores by algorithm (NaN if a fold failed), and the variance and degrees of freedom of each and of each pair.

    counts: how many there are of each kind of unit that is resampled, such as {"item": 92, "participant": 16}.
    questions: how many different questions were tested.
    """

    score: Score
    scores: Array
    variances: Array
    freedom: Array
    between: Array
    between_freedom: Array
    over: Over
    counts: dict[str, int]
    questions: int

    @property
    def units(self) -> int:
        """The number of the scarcest unit."""
        return min(self.counts.values(), default=0)

    @property
    def unit(self) -> str:
        return " and ".join(self.counts)

    @property
    def words(self) -> str:
        return in_words(self.over)

    @property
    def meaning(self) -> str:
        """What the intervals generalise to, and what was resampled for that."""
        resampled = " and ".join(f"by {name} ({count:,})" for name, count in self.counts.items()) or "nothing"
        return f"{self.words}: they allow for {MEANINGS[self.over]}, by resampling {resampled}"


def in_words(over: str) -> str:
    return f"over {'items and people' if over == 'both' else over}"


def estimate(results: Results, sampling: str, metric: str, over: str | None = None) -> Estimates:
    """Estimate the mean over folds of a metric's test scores at the largest size.

    By default it generalises over items, and over people too if there are five or more or the folds hold them out.
    """
    score, rows = results.score(metric), rows_of(results, sampling, metric)
    means = over_folds(results.cube.sel(sampling=[sampling]).isel(size=[-1]), score.name)
    train, test = (means["mean"][means["split"] == split].to_numpy() for split in ("train", "test"))
    if len(train) != len(test) or not rows.give(test):
        raise SimbenchError("outcomes are kept for all folds at the largest size. Select no folds, sizes or splits.")
    learns = ~np.isin(results.labels("algorithm"), results.baselines)
    return from_rows(score, rows, test, learns * overfitted(train, test, score.chance), _over(over, rows))


def from_rows(score: Score, rows: TestRows, scores: Array, luck: Array, over: Over) -> Estimates:
    """`luck` is the share of each model that is due to the luck of its training data."""
    if not len(rows.shares):
        return _without_errors(score, scores, over)
    width = rows.items.shape[1]
    sharing = {"answers": 2 if rows.derived else width, "people": None}.get(over, 1)
    name, group = _group(rows, over)
    clusters = Clusters(rows.values, rows.shares, rows.items, group)
    spread = clusters.spread(sharing)
    variance = with_training(np.maximum(spread.variance, 0), luck)
    counts = {} if sharing is None else {("item", "pair", "triple")[sharing - 1]: clusters.count(sharing)}
    counts |= {} if group is None else {name: clusters.count(0)}
    own = variance.diagonal(), spread.freedom.diagonal()
    return Estimates(score, scores, *own, variance, spread.freedom, over, counts, clusters.count(width))


def unresampled(results: Results, sampling: str, metric: str) -> Estimates:
    """The scores alone, for a cube that has lost its outcomes."""
    scores = final(results.cube.sel(sampling=[sampling]), metric)["mean"].to_numpy()
    return _without_errors(results.score(metric), scores, "items")


def _without_errors(score: Score, scores: Array, over: Over) -> Estimates:
    each, pairs = np.full(len(scores), np.nan), np.full((len(scores),) * 2, np.nan)
    return Estimates(score, scores, each, each, pairs, pairs, over, {}, 0)


def _over(wanted: str | None, rows: TestRows) -> Over:
    if wanted is None:
        return "both" if rows.people >= ENOUGH_PEOPLE or (rows.people > 1 and rows.holds_out_people) else "items"
    if wanted not in get_args(Over):
        raise SimbenchError(unknown("value of over", wanted, get_args(Over)))
    if wanted in ("people", "both") and rows.people < 2:
        raise SimbenchError(
            f'over = "{wanted}" needs the answers of two people or more, and this data does not tell people apart. '
            'Name the dataset\'s `participant` column, or use over = "items".'
        )
    return wanted  # type: ignore[return-value]


def _group(rows: TestRows, over: Over) -> tuple[str, Indices | None]:
    """What is resampled whole beside the items: the coarser of the people, if they count, and the folds' unit."""
    groups = [] if rows.unit is None or rows.holds_out_people else [(rows.unit_name, rows.unit)]
    if over in ("people", "both") and rows.person is not None:
        groups.insert(0, ("participant", rows.person))
    return min(groups, key=lambda group: len(np.unique(group[1]))) if groups else ("", None)
