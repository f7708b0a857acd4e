"""Charts with one row per algorithm, at the largest size."""

import pandas as pd

from simbench.analysis.notes import counted
from simbench.report import answer
from simbench.report.charts import series
from simbench.report.charts.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    PICKED,
    RED,
    ROW,
    WIDTH,
    Spec,
    data,
    framed,
    layer,
    name,
    picking,
    rows,
    tips,
)
from simbench.report.text import p_value
from simbench.report.view import View


def _absences(table: pd.DataFrame, y: Spec) -> list[Spec]:
    """Says why, in the row of an algorithm that has no mean."""
    failed = table.groupby("algorithm", sort=False)["failed"].max()
    texts = {label: f"failed in {counted(count, 'fold')}" for label, count in failed.items() if count}
    texts |= {label: "n/a" for label in failed.index if label not in series.applicable(table)}
    colour = {"condition": {"test": "datum.text == 'n/a'", "value": FAINT}, "value": RED}
    words = layer("text", {"x": {"value": 4}, "y": y, "text": name("text"), "color": colour}, align="left")
    values = [{"algorithm": label, "text": text} for label, text in texts.items()]
    return [words | {"data": {"values": values}}] if texts else []


def leaderboard(view: View, sampling: str) -> Spec:
    found, ruler = view.standing(sampling), view.ruler
    table, published, limits = found.board.reset_index(), found.published, answer.limits(view)
    table = table.assign(
        score=ruler.texts(table["mean"]), interval=list(map(ruler.between, table["low"], table["high"], strict=True))
    )
    labels = list(dict.fromkeys([*table["algorithm"], *published["algorithm"]]))
    y, ceiling = rows("algorithm", labels), answer.ceiling(found)

    def x(field: str) -> Spec:
        return ruler.axis(field, limits)

    def line(value: float, colour: str) -> Spec:
        return layer("rule", {"x": x("at")}, color=colour, strokeDash=[4, 3]) | {"data": {"values": [{"at": value}]}}

    layers = [line(value, GREEN) for value in ceiling]
    layers += [] if found.baseline is None else [line(found.board["mean"][found.baseline], GREY)]
    own = {"y": y, "color": series.colours(view, table["algorithm"])}
    tooltip = tips(algorithm="Algorithm", score="Test score", interval="95% interval")
    layers += [
        layer("rule", own | {"x": x("low"), "x2": {"field": "high"}}, strokeWidth=2),
        layer("circle", own | {"x": x("mean"), "tooltip": tooltip}, size=80, opacity=1),
    ]
    if len(published):
        place = {"x": x("value"), "y": y, "tooltip": tips(algorithm="Algorithm", score="Published", source="Source")}
        diamonds = layer("point", place, shape="diamond", color=INK, size=70, opacity=1)
        layers.append(diamonds | {"data": data(published.assign(score=ruler.texts(published["value"])))})
    return framed(
        layers + _absences(table, y),
        table[["algorithm", "mean", "low", "high", "score", "interval"]],
        ROW * len(labels),
        f"Test scores under {view.named(sampling)}",
        view.warning([sampling]),
        f"With 95% intervals {found.estimates.words}." if table["low"].notna().any() else "",
        "The grey line is the baseline." if found.baseline else "",
        "The green lines are the lower and the upper noise ceiling." if ceiling else "",
        "Diamonds are published figures." if len(published) else "",
    )


def differences(view: View, sampling: str) -> Spec:
    rank, table = answer.leads(view, sampling)
    names, ruler = {label: f"{k}. {label}" for label, k in rank.items()}, view.ruler
    table = table.assign(
        row=table["algorithm"].map(names), column=table["against"].map(rank), p=list(map(p_value, table["p_holm"]))
    )
    axis = {"orient": "top", "labelAngle": 0, "ticks": False, "domain": False}
    x = name("column", title="ahead of number", scale={"domain": list(rank.values())[1:]}, axis=axis)
    place = {"x": x, "y": rows("row", list(names.values()))}
    tooltip = tips(algorithm="Algorithm", against="Ahead of", lead="By", interval="95% interval", p="Corrected p")

    def colour(significant: str, otherwise: str) -> Spec:
        return {"color": {"condition": {"test": "datum.significant", "value": significant}, "value": otherwise}}

    scored = view.standing(sampling).board["mean"].count()
    chart = framed(
        [
            layer("rect", place | colour(BLUE, f"{GREY}28") | {"tooltip": tooltip}),
            layer("text", place | colour("white", INK) | {"text": name("lead")}, fontSize=10),
        ],
        table[["algorithm", "against", "row", "column", "difference", "significant", "lead", "interval", "p"]],
        ROW * max(len(rank), 1),
        f"Differences under {view.named(sampling)}",
        view.warning([sampling]),
        f"In {ruler.steps}. Blue is significant at 5%, after Holm's correction for all pairs.",
        f"The {len(rank)} best of {scored} algorithms." if scored > len(rank) else "",
    )
    chart["config"]["scale"] = {"rectBandPaddingInner": 0.08}
    return chart | {"width": max(WIDTH, 36 * len(rank))}


def _dots(view: View, table: pd.DataFrame, field: str, labels: list[str], words: str) -> list[Spec]:
    """A dot for each of the labels in each algorithm's row, ordered by the first."""
    y = rows("algorithm", list(view.ruler.best_first(table[table[field] == labels[0]])["algorithm"]))
    every = view.final()
    place = {"x": view.ruler.axis("mean", view.ruler.span(every["mean"][every["split"].isin(table["split"])])), "y": y}
    dots = place | {"color": series.colours(view, view.looks), "shape": series.shapes(field, labels)}
    tooltip = tips(algorithm="Algorithm", **{field: words}, score="Score", deviation="Deviation over folds")
    return [
        layer("line", place | {"detail": name("algorithm")}, color=GREY, strokeWidth=1.5),
        layer("point", dots, size=90, filled=True, opacity=0.1) | picking(field),
        layer("point", dots | {"tooltip": tooltip}, PICKED, size=90, filled=True, opacity=1),
        *_absences(table, y),
    ]


def samplings(view: View) -> Spec:
    table = series.scored(view, view.final().query("split == 'test'"))
    return framed(
        _dots(view, table, "under", [view.marked(each) for each in view.samplings], "Sampling"),
        table[["algorithm", "under", "mean", "score", "deviation"]],
        ROW * len(view.looks),
        "Test scores by sampling",
        view.warning(view.samplings),
        "An algorithm that gains from a looser sampling relies on what test and training share.",
    )


def train_and_test(view: View, sampling: str) -> Spec:
    every = view.final()
    table = series.scored(view, every[every["sampling"] == sampling])
    table["part"] = table["split"].replace("train", "training")
    return framed(
        _dots(view, table, "part", ["test", "training"], "Scored on"),
        table[["algorithm", "part", "mean", "score", "deviation"]],
        ROW * len(view.looks),
        f"Training and test scores under {view.named(sampling)}",
        view.warning([sampling]),
        "A wide gap means overfitting.",
    )
