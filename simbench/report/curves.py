"""Charts of scores against training size, fit time and vote margin."""

from typing import Any

import altair as alt
import pandas as pd
import xarray as xr

from simbench.analysis.agreement import MARGINS, by_margin
from simbench.analysis.notes import listed
from simbench.analysis.results import Results, Source, opened
from simbench.analysis.scores import final, over_folds
from simbench.report.style import COLOURS, DASHES, Chart, Series, data, framed, score_title, share, span, tips

MOST_BANDS = 6


def _by_size(results: Results, cube: xr.Dataset, score: str) -> pd.DataFrame:
    """`over_folds` beside the mean number of training constraints, which a sampling may keep below the size's label."""
    real = results.cube["n_constraints"].sel(split="train").mean(["algorithm", "fold"]).fillna(cube["size"])
    return over_folds(cube, score).join(real.round().to_series().rename("constraints"), on=["sampling", "size"])


def _sizes(table: pd.DataFrame) -> alt.X:
    ticks = sorted(set(table[["size", "constraints"]].max(axis=1)))
    ends = table["constraints"].min() / 1.08, table["constraints"].max() * 1.08
    ticks = [tick for tick in ticks if tick < ends[1] / 1.2] + [table["constraints"].max()]
    axis = alt.Axis(values=ticks, format=",d", labelOverlap="greedy", labelSeparation=6, labelFlush=False)
    scale = alt.Scale(type="log", nice=False, domain=ends)
    return alt.X("constraints:Q", title="Training constraints", scale=scale, axis=axis)


def _gaps(table: pd.DataFrame, missing: pd.Series) -> str:
    names = list(table["algorithm"][missing].unique())
    return f"Left out where a fold failed: {listed(names)}." if names else ""


def _lines(series: Series, x: alt.X, y: alt.Y, tooltip: list[alt.Tooltip], dash: Any = None) -> list[alt.Chart]:
    base = alt.Chart().encode(x=x, y=y, color=series.colour("stroke"), opacity=series.opacity())
    return [
        base.mark_line(strokeWidth=2).encode(strokeDash=series.dash() if dash is None else dash),
        base.mark_circle(size=30, stroke="transparent", strokeWidth=10)
        .encode(tooltip=tooltip)
        .add_params(series.picked),
    ]


def learning_curves(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """The test score of every algorithm as the training set grows, against the baseline."""
    results = opened(cube)
    sampling, metric = results.sampling(sampling), results.metric(metric)
    every = _by_size(results, results.cube.sel(split=["test"]), metric)
    table = every[every["sampling"] == sampling]
    series = Series("algorithm", results.labels("algorithm"), results.baselines)
    few = len(series.labels) <= MOST_BANDS
    limits = span(pd.concat([every["mean"] + side * every["sd"].fillna(0) for side in (-few, few)]))
    x, y = _sizes(table), alt.Y(**share("mean", score_title(metric), limits))
    band = (
        alt.Chart()
        .transform_calculate(low="datum.sd == null ? null : datum.mean - datum.sd", high="datum.mean + datum.sd")
        .mark_area(clip=True)
        .encode(x=x, y=alt.Y(**share("low", score_title(metric), limits)), y2="high:Q")
        .encode(color=series.colour("stroke"), opacity=series.opacity(0.13, 0, at_first=few))
    )
    return framed(
        [band, *_lines(series, x, y, tips("algorithm", constraints=",d", mean=".1%", sd=".1%", scored="d"))],
        table[["algorithm", "constraints", "mean", "sd", "scored"]],
        320,
        f"Test scores under sampling “{sampling}”",
        "Means over folds; a band is one deviation each way." if few else "Means over folds.",
        "Baselines are grey." if results.baselines else "",
        _gaps(table, table["failed"] > 0),
    )


def training_curves(cube: Source, table: str, metric: str | None = None) -> Chart:
    """One table of the spec, on training, test and unused constraints, across its feature sets and the samplings."""
    results = opened(cube)
    metric = results.metric(metric)
    own = results.cube.isel(algorithm=(results.cube["table"] == results.known("table", table)).values)
    scores = _by_size(results, own, metric)
    if metric == "accuracy":
        unused = _by_size(results, own, "unused_accuracy").assign(split="unused")
        scores = pd.concat([scores, unused.query("scored == folds or failed > 0")], ignore_index=True)
    several = own.sizes["sampling"] > 1
    scores["series"] = scores["algorithm"] + (", " + scores["sampling"] if several else "")
    last = scores[(scores["split"] == "test") & (scores["size"] == scores["size"].max())]
    best = set(last.sort_values("mean", ascending=False, kind="stable")["series"][: len(COLOURS)])
    gaps, scores = _gaps(scores, scores["failed"] > 0), scores[scores["series"].isin(best)]
    splits = [name for name in ("test", "train", "unused") if name in set(scores["split"])]
    dash = alt.StrokeDash(
        "split:N",
        scale=alt.Scale(domain=splits, range=list(DASHES[: len(splits)])),
        legend=alt.Legend(title=None, orient="top", symbolSize=500, symbolStrokeColor="#8a8f98", offset=6),
    )
    limits = span([*results.cube[metric].mean("fold").values.ravel(), *scores["mean"]])
    y = alt.Y(**share("mean", score_title(metric), limits))
    tooltip = tips("series", "split", constraints=",d", mean=".1%", sd=".1%")
    return framed(
        _lines(Series("series", list(scores["series"].unique())), _sizes(scores), y, tooltip, dash),
        scores[["series", "split", "constraints", "mean", "sd"]],
        220,
        table,
        f"The {len(best)} highest of {len(last)} on test data." if len(best) < len(last) else "",
        gaps,
    )


def fit_time(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """The test score against the seconds that one fit takes, at the largest size."""
    results = opened(cube)
    sampling, metric = results.sampling(sampling), results.metric(metric)
    own = results.cube.sel(sampling=[sampling])
    table = final(own, metric).assign(seconds=final(own, "fit_seconds")["mean"].clip(lower=1e-6))
    series = Series("algorithm", results.labels("algorithm"), results.baselines)
    ticks = alt.Axis(format="~g", values=[10.0**power for power in range(-6, 7)])
    points = (
        alt.Chart()
        .mark_point(size=110, filled=True)
        .encode(
            x=alt.X("seconds:Q", title="Seconds per fit", scale=alt.Scale(type="log", nice=True), axis=ticks),
            y=alt.Y(**share("mean", score_title(metric), span(table["mean"]))),
            color=series.colour(),
            shape=series.shape(),
            opacity=series.opacity(),
            tooltip=tips("algorithm", mean=".1%", seconds=".3~g"),
        )
        .add_params(series.picked)
    )
    return framed(
        [points],
        table[["algorithm", "mean", "seconds"]],
        260,
        f"Test score against fit time, sampling “{sampling}”",
        "At the largest size. Upper left is better.",
        _gaps(table, table["failed"] > 0),
    )


def vote_margins(cube: Source, sampling: str | None = None) -> Chart:
    """The share of test constraints satisfied, by how many more votes they had than their opposites."""
    results = opened(cube)
    table = by_margin(results, sampling)
    counts = table.drop_duplicates("margin").set_index("margin")["constraints"]
    order = [name for name in MARGINS if name in counts]
    x = alt.X(
        "margin:N", title="Votes for, less votes against", scale=alt.Scale(domain=order), axis=alt.Axis(labelAngle=0)
    )
    y = alt.Y(**share("accuracy", score_title("accuracy"), span(table["accuracy"])))
    series = Series("algorithm", results.labels("algorithm"), results.baselines)
    sizes = (
        alt.Chart(data(counts.reset_index().assign(text=[f"n = {count:,}" for count in counts])))
        .mark_text(fontSize=10, dy=-8)
        .encode(x=x, y=alt.value(0), text="text:N")
    )
    return framed(
        [*_lines(series, x, y, tips("algorithm", "margin", constraints=",d", accuracy=".1%")), sizes],
        table,
        260,
        f"Accuracy by vote margin, sampling “{results.sampling(sampling)}”",
        "Each majority verdict counts once. A point on few constraints (n) is uncertain.",
        _gaps(table, table["accuracy"].isna()),
    )
