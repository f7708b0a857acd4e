"""Charts with one row per algorithm, at the largest size."""

import altair as alt
import pandas as pd

from simbench.analysis.notes import reach
from simbench.analysis.results import Results, Source, opened
from simbench.analysis.scores import final, over_folds
from simbench.analysis.standing import standing
from simbench.report.style import (
    BLUE,
    GREEN,
    GREY,
    RED,
    ROW,
    Chart,
    Series,
    data,
    framed,
    rows,
    score_title,
    share,
    span,
    tips,
)

MOST_IN_MATRIX = 20


def _failures(table: pd.DataFrame, y: alt.Y) -> alt.Chart:
    """Says so in the row of an algorithm whose mean is missing."""
    failed = table[table["failed"] > 0].groupby("algorithm", as_index=False)["failed"].max()
    texts = failed.assign(text=[f"failed in {count} fold{'s' * (count > 1)}" for count in failed["failed"]])
    return alt.Chart(data(texts)).mark_text(align="left", color=RED).encode(x=alt.value(4), y=y, text="text:N")


def leaderboard(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Test scores with their 95% intervals, beside the baseline, the ceiling and any published figures."""
    results = opened(cube)
    found = standing(results, sampling, metric)
    table, published = found.board.reset_index(), found.published
    marks = {} if found.baseline is None else {GREY: found.board["mean"][found.baseline]}
    marks |= {} if found.ceiling is None else {GREEN: found.ceiling.value}
    limits = span(found.values())
    labels = list(dict.fromkeys([*table["algorithm"], *published["algorithm"]]))
    y = rows("algorithm", labels)

    def x(field: str) -> alt.X:
        return alt.X(**share(field, score_title(found.metric), limits))

    base = alt.Chart().encode(y=y, tooltip=tips("algorithm", mean=".1%", low=".1%", high=".1%"))
    lines = [
        alt.Chart({"values": [{"at": value}]}).mark_rule(color=colour, strokeDash=[4, 3]).encode(x=x("at"))
        for colour, value in marks.items()
    ]
    diamonds = alt.Chart(data(published)).mark_point(shape="diamond", color=RED, size=70, opacity=1)
    return framed(
        [
            *lines,
            base.mark_rule(color=BLUE, strokeWidth=2).encode(x=x("low"), x2="high:Q"),
            base.mark_circle(color=BLUE, size=80, opacity=1).encode(x=x("mean")),
            diamonds.encode(x=x("value"), y=y, tooltip=tips("algorithm", "source", value=".2%")),
            _failures(table, y),
        ],
        table[["algorithm", "mean", "low", "high"]],
        ROW * len(labels),
        f"Test scores under sampling “{found.sampling}”",
        "This sampling leaks." if reach(results, found.sampling).leaks else "",
        "With 95% intervals.",
        "The grey line is the baseline." if GREY in marks else "",
        "The green line is the human ceiling." if GREEN in marks else "",
        "Diamonds are published figures." if len(published) else "",
    )


def differences(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Every pair's difference in test score, coloured where it is significant."""
    found = standing(opened(cube), sampling, metric)
    rank = {label: k for k, label in enumerate(found.board["mean"].dropna().index[:MOST_IN_MATRIX], 1)}
    table = found.pairs.reset_index()
    table = table[table["algorithm"].isin(rank) & table["against"].isin(rank)]
    names = {label: f"{k}. {label}" for label, k in rank.items()}
    table = table.assign(row=table["algorithm"].map(names), column=table["against"].map(rank))
    columns = alt.Scale(domain=list(rank.values())[1:])
    axis = alt.Axis(orient="top", labelAngle=0, ticks=False, domain=False, labelOverlap=True)
    base = alt.Chart().encode(
        x=alt.X("column:O", title="ahead of number", scale=columns, axis=axis),
        y=rows("row", list(names.values())),
        tooltip=tips("algorithm", "against", difference="+.1%", low="+.1%", high="+.1%", p_holm=".2~g"),
    )
    cells = base.mark_rect().encode(
        color=alt.when("datum.significant").then(alt.value(BLUE)).otherwise(alt.value(f"{GREY}28"))
    )
    numbers = base.transform_calculate(points=f"room > {44 * len(rank)} ? format(100 * datum.difference, '.1f') : ''")
    texts = [
        numbers.transform_filter(test).mark_text(fontSize=10, **look).encode(text="points:N")  # type: ignore[arg-type]
        for test, look in (("datum.significant", {"color": "white"}), ("!datum.significant", {}))
    ]
    return framed(
        [cells, *texts],
        table.drop(columns=["p", "units", "unit"]),
        ROW * max(len(rank), 1),
        f"Differences under sampling “{found.sampling}”",
        "In points. Blue is significant at 5%, after Holm's correction for all pairs.",
        f"The {len(rank)} highest of {len(found.board)} algorithms." if found.board["mean"].count() > len(rank) else "",
    ).configure_scale(rectBandPaddingInner=0.08)


def _dots(results: Results, table: pd.DataFrame, series: Series, metric: str, title: str, note: str) -> Chart:
    """A dot for each of the series in each algorithm's row, ordered by the first."""
    first = table[table[series.field] == series.labels[0]]
    y = rows("algorithm", list(first.sort_values("mean", ascending=False, kind="stable")["algorithm"]))
    base = alt.Chart().encode(x=alt.X(**share("mean", score_title(metric), span(table["mean"]))), y=y)
    dots = base.mark_point(size=80, filled=True).encode(
        color=series.colour(),
        shape=series.shape(),
        opacity=series.opacity(),
        tooltip=tips("algorithm", series.field, mean=".1%", sd=".1%"),
    )
    links = base.mark_line(color=GREY, strokeWidth=1.5).encode(detail="algorithm:N")
    layers = [links, dots.add_params(series.picked), _failures(table, y)]
    height = ROW * results.cube.sizes["algorithm"]
    return framed(layers, table[["algorithm", series.field, "mean", "sd"]], height, title, note)


def samplings(cube: Source, metric: str | None = None) -> Chart:
    """Each algorithm's test score under each sampling."""
    results = opened(cube)
    metric, series = results.metric(metric), Series("sampling", results.strictest_first)
    note = "An algorithm that gains from a looser sampling relies on what test and training share."
    return _dots(results, final(results.cube, metric), series, metric, "Test scores by sampling", note)


def train_and_test(cube: Source, sampling: str | None = None, metric: str | None = None) -> Chart:
    """Each algorithm's score on its training constraints and on the test constraints."""
    results = opened(cube)
    sampling, metric = results.sampling(sampling), results.metric(metric)
    table = over_folds(results.cube.sel(sampling=[sampling]).isel(size=[-1]), metric)
    title, note = f"Training and test scores under sampling “{sampling}”", "A wide gap means overfitting."
    return _dots(results, table, Series("split", ["test", "train"]), metric, title, note)
