"""The leaderboard of one sampling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simbench.analysis.agreement import Ceiling, ceiling
from simbench.analysis.comparison import differences, intervals
from simbench.analysis.jackknife import Estimates, estimate, unresampled
from simbench.analysis.notes import reach
from simbench.analysis.results import Results
from simbench.analysis.scores import final, over_folds, select
from simbench.data.measures.score import Score


@dataclass(frozen=True)
class Standing:
    """The algorithms of one sampling, best first and failed ones last.

    board: by algorithm, the columns of `over_folds` and the interval from `low` to `high`.
    pairs: by algorithm and against, the columns of `compare`.
    best, baseline: the best score, and the best of those that learn nothing; None without one.
    published: the spec's figures (algorithm, value, source) for this sampling and metric.
    """

    sampling: str
    metric: str
    board: pd.DataFrame
    pairs: pd.DataFrame
    best: str | None
    baseline: str | None
    ceiling: Ceiling | None
    published: pd.DataFrame
    estimates: Estimates

    @property
    def score(self) -> Score:
        return self.estimates.score

    def values(self) -> list[float]:
        """Every figure that a leaderboard draws."""
        human = [self.ceiling.lower, self.ceiling.upper] if self.ceiling else []
        return [*self.board[["low", "mean", "high"]].to_numpy().ravel(), *self.published["value"], *human]

    def versus(self, algorithm: str, other: str | None) -> pd.Series | None:
        """The tested difference of `algorithm` from `other`, if there is one."""
        for key, sign in (((algorithm, other), 1), ((other, algorithm), -1)):
            if key in self.pairs.index:
                row = self.pairs.iloc[self.pairs.index.get_loc(key)].copy()
                row["difference"] *= sign
                row["low"], row["high"] = sorted(sign * row[["low", "high"]])
                return None if pd.isna(row["p"]) else row
        return None


def standing(results: Results, sampling: str | None = None, metric: str | None = None) -> Standing:
    """By default the strictest sampling and the spec's metric. It is worked out once for each."""
    key = results.sampling(sampling), results.metric(metric)
    if key not in results.standings:
        results.standings[key] = _standing(results, *key)
    return results.standings[key]


def _standing(results: Results, sampling: str, metric: str) -> Standing:
    found = unresampled(results, sampling, metric) if results.lacks else estimate(results, sampling, metric)
    low, high = intervals(found)
    board = final(results.cube.sel(sampling=[sampling]), metric).assign(low=low, high=high).set_index("algorithm")
    board = board.sort_values("mean", ascending=found.score.sign < 0, kind="stable")
    ranked = board.index[board["mean"].notna()]
    figures = [
        figure
        for figure in results.attribute("spec")["published"]
        if metric == results.cube.attrs["metric"] and figure.get("sampling", sampling) == sampling
    ]
    return Standing(
        sampling,
        metric,
        board,
        differences(found, results.labels("algorithm")).set_index(["algorithm", "against"]),
        next(iter(ranked), None),
        next((label for label in ranked if label in results.baselines), None),
        _telling_ceiling(results, sampling, metric),
        pd.DataFrame(figures, columns=["algorithm", "value", "source"]),
        found,
    )


def _telling_ceiling(results: Results, sampling: str, metric: str) -> Ceiling | None:
    """A few triples that were drawn twice by accident say nothing about people."""
    found = None if results.lacks else ceiling(results, metric, sampling)
    return found if found and found.answers >= 100 else None


def summary(
    results: Results,
    metric: str,
    filters: Mapping[str, Sequence[str]] = {},
    over: str | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """`over_folds` of any variable on the cells that the filters select; by default on test data at the largest size.

    There, and over all folds, a score also has its interval from `low` to `high`, what that is `over`, and its ceiling.
    """
    chosen = select(results.cube, {"size": ["all"], "split": ["test"], **filters})
    table = over_folds(chosen, metric)
    samplings = chosen["sampling"].values.tolist()
    table["leaks"] = table["sampling"].map({name: reach(results, name).leaks for name in samplings})
    table = table.assign(low=np.nan, high=np.nan, over="", ceiling_lower=np.nan, ceiling_upper=np.nan, reached=np.nan)
    if metric not in results.scores or results.lacks or chosen.sizes["fold"] < results.cube.sizes["fold"]:
        return table
    kept = (table["size"] == results.labels("size")[-1]) & (table["split"] == "test")
    for name, rows in table[kept].groupby("sampling", sort=False):
        found = estimate(results, str(name), metric, over)
        places = pd.Index(results.labels("algorithm")).get_indexer(rows["algorithm"])
        table.loc[rows.index, ["low", "high"]] = np.transpose(intervals(found, level))[places]
        table.loc[rows.index, "over"] = found.over
        if human := _telling_ceiling(results, str(name), metric):
            table.loc[rows.index, ["ceiling_lower", "ceiling_upper"]] = human.lower, human.upper
            table.loc[rows.index, "reached"] = [human.reached.get(label, np.nan) for label in rows["algorithm"]]
            table.attrs[name] = human
    return table
