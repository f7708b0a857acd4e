"""The leaderboard of one sampling."""

from dataclasses import dataclass

import pandas as pd

from simbench.analysis.agreement import Ceiling, ceiling
from simbench.analysis.comparison import differences, intervals
from simbench.analysis.jackknife import estimate
from simbench.analysis.results import Results
from simbench.analysis.scores import final


@dataclass(frozen=True)
class Standing:
    """The algorithms of one sampling, best first and failed ones last.

    board: by algorithm, the columns of `over_folds` and the interval from `low` to `high`.
    pairs: by algorithm and against, the columns of `compare`.
    best, baseline: the highest score, and the highest of those that learn nothing; None without one.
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

    def values(self) -> list[float]:
        """Every share that a leaderboard draws."""
        human = [self.ceiling.value] if self.ceiling else []
        return [*self.board[["low", "mean", "high"]].to_numpy().ravel(), *self.published["value"], *human]

    def versus(self, algorithm: str, other: str | None) -> pd.Series | None:
        """The tested difference of `algorithm` from `other`, if there is one."""
        for key, sign in (((algorithm, other), 1), ((other, algorithm), -1)):
            if key in self.pairs.index:
                row = self.pairs.iloc[self.pairs.index.get_loc(key)].copy()
                row["difference"] *= sign
                return None if pd.isna(row["p"]) else row
        return None


def standing(results: Results, sampling: str | None = None, metric: str | None = None) -> Standing:
    """By default the strictest sampling and the spec's metric. It is worked out once for each."""
    key = results.sampling(sampling), results.metric(metric)
    if key not in results.standings:
        results.standings[key] = _standing(results, *key)
    return results.standings[key]


def _standing(results: Results, sampling: str, metric: str) -> Standing:
    found = estimate(results, sampling, metric)
    low, high = intervals(found)
    board = final(results.cube.sel(sampling=[sampling]), metric).assign(low=low, high=high).set_index("algorithm")
    board = board.sort_values("mean", ascending=False, kind="stable")
    ranked = board.index[board["mean"].notna()]
    figures = [
        figure
        for figure in results.attribute("spec")["published"]
        if metric == results.cube.attrs["metric"] and figure.get("sampling", sampling) == sampling
    ]
    earlier = [each for each in results.standings.values() if each.metric == metric]
    return Standing(
        sampling,
        metric,
        board,
        differences(found, results.labels("algorithm")).set_index(["algorithm", "against"]),
        next(iter(ranked), None),
        next((label for label in ranked if label in results.baselines), None),
        earlier[0].ceiling if earlier else _telling_ceiling(results, metric),
        pd.DataFrame(figures, columns=["algorithm", "value", "source"]),
    )


def _telling_ceiling(results: Results, metric: str) -> Ceiling | None:
    """A few triples that were drawn twice by accident say nothing about people."""
    found = ceiling(results, metric)
    return found if found and found.answers >= 100 else None
