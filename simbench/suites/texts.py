"""A suite's result in words and tables, for the terminal and the page alike."""

from collections.abc import Iterator

import pandas as pd

from simbench.analysis.notes import Reach, counted, listed, reach
from simbench.analysis.scores import final
from simbench.analysis.standing import Standing
from simbench.report.text import marked
from simbench.suites.ranking import Column, Ranking

ABSENT = {"failed": "failed", "not applicable": "n/a", "not run": "not run"}
RULE = (
    "In each study the best algorithm has rank 1. Those without a score there share its last places, so skipping a "
    "study gains nothing. The 95% interval of a mean rank draws the studies again, and moves each score by its error."
)


def finding(ranking: Ranking) -> tuple[str, list[str]]:
    """The headline, and what follows it."""
    if not ranking.counted:
        return "No study can be ranked.", []
    table, studies = ranking.table, _studies(len(ranking.counted))
    best, top = table.index[0], table.iloc[0]
    if len(table) == 1:
        return f"{best} is the only algorithm, so there is nothing to rank.", []
    if len(level := list(table.index[table["mean_rank"] - top["mean_rank"] < 1e-9])) > 1:
        return f"{listed(level)} share the best mean rank, {top['mean_rank']:.2f} over {studies}.", []
    wins = int((ranking.ranks.loc[best] == ranking.ranks.min()).sum())
    sentences = [
        f"Its 95% interval is {top['low']:.1f} to {top['high']:.1f}, and it has the best score in {_studies(wins)}."
    ]
    if close := [row for row in table.index[1:] if not ranking.is_ahead(best, row)]:
        sentences.append(f"These studies cannot tell it apart from {listed(close)}.")
    else:
        sentences.append(f"It is ahead of {listed(list(table.index[1:]))} beyond that uncertainty.")
    return f"{best} has the best mean rank, {top['mean_rank']:.2f} over {studies}.", sentences


def _studies(count: int) -> str:
    return f"{count} {'study' if count == 1 else 'studies'}"


def cautions(ranking: Ranking) -> list[str]:
    """Studies that do not count, and those that count although they leak."""
    notes = [f"{each.name} is not ranked: {each.unranked}." for each in ranking.columns if each.unranked]
    return notes + [
        f"{each.name} is ranked by the sampling “{each.found.sampling}”, which leaks. {each.reach.meaning}"
        for each in ranking.counted
        if each.reach.leaks
    ]


def failures(ranking: Ranking) -> list[str]:
    """Studies that could not run, and the first error of each algorithm that failed somewhere."""
    notes = [f"{name} could not run, and is not ranked: {why}" for name, why in ranking.record.problems.items()]
    for each in ranking.columns:
        for label, errors in zip(each.results.labels("algorithm"), each.results.cube["error"].values, strict=True):
            if len(errors := errors[errors != ""]):
                notes.append(f"{label} failed in {counted(len(errors), 'cell')} of {each.name}: {errors[0]}")
    return notes


def other_samplings(column: Column) -> Iterator[tuple[str, Reach, str, float]]:
    """Each sampling that is not the ranked one, with its best algorithm and score."""
    results, score = column.results, column.found.score
    means = final(results.cube, score.name).dropna(subset="mean")
    for name, own in means[means["sampling"] != column.found.sampling].groupby("sampling", sort=False):
        best = own.iloc[(score.sign * own["mean"]).argmax()]
        yield str(name), reach(results, str(name)), best["algorithm"], best["mean"]


def beside(ranking: Ranking) -> list[str]:
    """The best scores under the samplings that do not count."""
    notes = [
        f"{each.name} ({marked(name, audit.leaks)}) {best} {each.found.score.text(score)}"
        for each in ranking.columns
        for name, audit, best, score in other_samplings(each)
    ]
    return [f"Not ranked, the best under other samplings: {'; '.join(notes)}."] if notes else []


def entry(column: Column, row: str) -> str:
    state = column.state(row)
    return ABSENT.get(state) or column.found.score.number(column.found.board["mean"][column.labels[row]])


def baseline(found: Standing) -> str:
    return found.score.number(found.board["mean"][found.baseline]) if found.baseline else "–"


def ceiling(found: Standing) -> str:
    return found.score.number(found.ceiling.lower) if found.ceiling else "–"


def chance(found: Standing) -> str:
    return "–" if found.score.chance is None else found.score.number(found.score.chance)


def mean_rank(figures: pd.Series) -> str:
    return "–" if pd.isna(figures["low"]) else "{mean_rank:.2f} [{low:.1f}, {high:.1f}]".format(**figures)


def score_table(ranking: Ranking) -> tuple[pd.DataFrame, str]:
    """Algorithms by studies, and its caption."""
    columns = ranking.columns
    rows = [
        [row, mean_rank(figures), *(entry(each, str(row)) for each in columns)]
        for row, figures in ranking.table.iterrows()
    ]
    for name, text in {"(chance)": chance, "(baseline)": baseline, "(ceiling)": ceiling}.items():
        rows.append([name, "", *(text(each.found) for each in columns)])
    names = [marked(each.name, each.reach.leaks) for each in columns]
    by_score: dict[str, list[str]] = {}
    for each in columns:
        by_score.setdefault(each.found.score.title, []).append(f"{each.name} ({each.found.sampling})")
    scores = "; ".join(f"{title} in {', '.join(own)}" for title, own in by_score.items())
    caption = f"Test scores, with each study's sampling: {scores}. The ceiling is the lower noise ceiling. {RULE}"
    return pd.DataFrame(rows, columns=["algorithm", "mean rank", *names]), caption


def long_table(ranking: Ranking) -> pd.DataFrame:
    """One row for each algorithm and study, for CSV."""
    records = []
    for row, overall in ranking.table.iterrows():
        for each in ranking.columns:
            found, own = each.found, each.found.board.reindex([each.labels.get(str(row))]).iloc[0]
            records.append(
                {"algorithm": row, "study": each.name, "sampling": found.sampling, "metric": found.metric}
                | {"state": each.state(str(row)), "mean": own["mean"], "low": own["low"], "high": own["high"]}
                | {"baseline": found.board["mean"].get(found.baseline), "leaks": each.reach.leaks}
                | {"ceiling_lower": found.ceiling and found.ceiling.lower}
                | {"ceiling_upper": found.ceiling and found.ceiling.upper}
                | {"rank": None if each.unranked else ranking.ranks[each.name][row]}
                | {"mean_rank": overall["mean_rank"], "rank_low": overall["low"], "rank_high": overall["high"]}
            )
    return pd.DataFrame(records)
