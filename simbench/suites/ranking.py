"""Algorithms by studies, and their mean rank."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from simbench.analysis.notes import Reach, reach
from simbench.analysis.results import Results
from simbench.analysis.standing import Standing, standing
from simbench.base.types import Array
from simbench.suites.record import SuiteSource, read_record

DRAWS = 2000
LEVEL = 0.95


@dataclass(frozen=True)
class Column:
    """One study under the sampling that it is ranked by.

    labels: for each row of the suite, the algorithm that stands for it in this study.
    unranked: why it does not count towards the mean rank, if it does not.
    """

    name: str
    results: Results
    found: Standing
    reach: Reach
    labels: dict[str, str]
    unranked: str

    def merits(self, rows: list[str]) -> Array:
        """The rows' scores, turned so that higher is better. NaN where there is none."""
        means = self.found.board["mean"].reindex([self.labels.get(row) for row in rows])
        return self.found.score.sign * means.to_numpy(dtype=float)

    def noise(self, rows: list[str], rng: np.random.Generator) -> Array:
        """Draws × rows: errors of the scores, whose differences vary as much as this study's tests say."""
        own = pd.Index(self.results.labels("algorithm"))
        places, noise = own.get_indexer([self.labels.get(row) for row in rows]), np.zeros((DRAWS, len(rows)))
        scored = np.flatnonzero(~np.isnan(self.merits(rows)))
        between = np.nan_to_num(self.found.estimates.between[np.ix_(places[scored], places[scored])], posinf=0)
        np.fill_diagonal(between, 0)
        centring = np.eye(len(scored)) - 1 / len(scored)
        variances, axes = np.linalg.eigh(-centring @ between @ centring / 2)
        noise[:, scored] = rng.normal(size=(DRAWS, len(scored))) * np.sqrt(variances.clip(0)) @ axes.T
        return noise

    def state(self, row: str) -> str:
        """One of: scored, failed, not applicable, not run."""
        if row not in self.labels:
            return "not run"
        own = self.found.board.loc[self.labels[row]]
        return "failed" if own["failed"] else "not applicable" if np.isnan(own["mean"]) else "scored"


class Ranking:
    """The studies that ran as `columns`, and the algorithms of all of them as `rows`."""

    def __init__(self, source: SuiteSource) -> None:
        self.record = read_record(source)
        results = self.record.results
        labels = _rows_of(results)
        self.columns = [_column(name, each, labels[name]) for name, each in results.items()]
        self.counted = [column for column in self.columns if not column.unranked]
        self.rows = list(dict.fromkeys(row for column in self.columns for row in column.labels))

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Rows × the studies that count."""
        return pd.DataFrame({each.name: places(each.merits(self.rows)) for each in self.counted}, index=self.rows)

    @cached_property
    def draws(self) -> Array:
        """Draws × rows: the mean ranks with the studies drawn again, and each score moved by its own error."""
        rng, count = np.random.default_rng(0), len(self.counted)
        times = rng.multinomial(count, np.full(count, 1 / count), DRAWS).T
        ranks = (places(each.merits(self.rows) + each.noise(self.rows, rng)) for each in self.counted)
        return np.asarray(sum(own[:, None] * each for own, each in zip(times, ranks, strict=True))) / count

    @cached_property
    def table(self) -> pd.DataFrame:
        """By row, best first: `mean_rank` from `low` to `high`, the share of draws in which it is `first`, and the
        number of studies that `scored` it."""
        table = pd.DataFrame(np.nan, pd.Index(self.rows, name="algorithm"), ["mean_rank", "low", "high", "first"])
        if self.counted:
            means = self.ranks.mean(axis=1).to_numpy()
            low, high = np.quantile(self.draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
            leading = np.isclose(self.draws, self.draws.min(axis=1, keepdims=True))
            first = (leading / leading.sum(axis=1, keepdims=True)).mean(axis=0)
            table[:] = np.column_stack([means, np.minimum(low, means), np.maximum(high, means), first])
        table["scored"] = [sum(each.state(row) == "scored" for each in self.counted) for row in self.rows]
        return table.sort_values("mean_rank", kind="stable")

    def is_ahead(self, row: str, other: str) -> bool:
        """Whether the interval of the difference between two mean ranks leaves out 0."""
        lead = self.draws[:, self.rows.index(other)] - self.draws[:, self.rows.index(row)]
        return bool(np.quantile(lead, (1 - LEVEL) / 2) > 1e-9)


def places(merits: Array) -> Array:
    """Ranks from 1 along the last axis. Equals share their places, and those without a score share the last ones."""
    demerits = pd.DataFrame(-np.atleast_2d(merits).round(7))
    return demerits.rank(axis=1, na_option="bottom").to_numpy().reshape(merits.shape)


def ranked_sampling(results: Results) -> str:
    """The spec's `ranked`, or else the strictest sampling that does not leak and has a score, if there is one."""
    if (named := results.attribute("spec").get("ranked")) in results.labels("sampling"):
        return named
    sound = [name for name in results.strictest_first if not reach(results, name).leaks]
    return next((name for name in sound if standing(results, name).best), (sound or results.strictest_first)[0])


def _column(name: str, results: Results, labels: dict[str, str]) -> Column:
    sampling = ranked_sampling(results)
    found, audit, unranked = standing(results, sampling), reach(results, sampling), ""
    if audit.leaks and results.attribute("spec").get("ranked") != sampling:
        unranked = "all of its samplings leak"
    elif all(pd.isna(found.board["mean"][label]) for label in labels.values()):
        unranked = "no algorithm has a score in it"
    return Column(name, results, found, audit, labels, unranked)


def _rows_of(studies: Mapping[str, Results]) -> dict[str, dict[str, str]]:
    """For each study, its algorithms by the suite's rows.

    Where the studies agree on the labels that a table of the spec gives, those are the rows. Otherwise the table stands
    by the first of its feature sets in each study, since picking the best would be picking on test data.
    """
    entries = {
        name: list(zip(*map(results.labels, ("algorithm", "table", "features")), strict=True))
        for name, results in studies.items()
    }
    spellings: dict[str, set[frozenset[str]]] = {}
    for own in entries.values():
        for table in {table for _, table, _ in own}:
            spellings.setdefault(table, set()).add(frozenset(label for label, its, _ in own if its == table))
    rows: dict[str, dict[str, str]] = {name: {} for name in studies}
    for name, own in entries.items():
        for label, table, features in own:
            rest = f"{label} ".removeprefix(f"{table} {features} ")
            is_shared = len(spellings[table]) == 1 or rest == f"{label} "
            rows[name].setdefault(label if is_shared else f"{table} {rest}".strip(), label)
    return rows


def leaderboard(suite: SuiteSource) -> pd.DataFrame:
    """A suite's algorithms, best first, from its folder or from the tree that `simbench.run` returns.

    The columns are `mean_rank` with its 95% interval from `low` to `high`, the share of draws in which an algorithm
    comes `first`, the number of studies that `scored` it, and each study's score. `attrs["studies"]` has what each
    study is ranked by, as JSON.
    """
    ranking = Ranking(suite)
    table, rows = ranking.table, list(ranking.table.index)
    scores = pd.DataFrame({each.name: each.found.score.sign * each.merits(rows) for each in ranking.columns}, rows)
    table = table.join(scores, suffixes=("", " (study)"))
    table.attrs["studies"] = json.dumps(
        {each.name: {"sampling": each.found.sampling, "metric": each.found.metric} for each in ranking.columns}
    )
    return table
