"""Charts of scores against training size, fit time and vote margin."""

import numpy as np
import pandas as pd

from simbench.analysis.agreement import MARGINS, by_margin
from simbench.report.charts import series
from simbench.report.charts.style import (
    DASHES,
    GREY,
    PICKED,
    SHAPES,
    Spec,
    data,
    fading,
    framed,
    keyed,
    layer,
    legend,
    name,
    number,
    picking,
    tips,
)
from simbench.report.view import View

MOST_BANDS = 6
MOST_IN_PANEL = 6
SPLITS = {"test": "test", "train": "training", "unused": "unused"}


def _sizes(view: View, samplings: list[str]) -> Spec:
    """The same scale in every panel, and a label at each of these samplings' own largest size."""
    every = view.sizes.to_numpy().clip(1)
    largest = sorted(set(view.sizes.loc[samplings].max(axis=1)), reverse=True)
    marks: list[int] = []
    for size in [*largest, *view.sizes.columns[-2::-1]]:
        apart = all(abs(np.log(max(size, 1) / mark)) > np.log(every.max() / every.min()) / 9 for mark in marks)
        marks += [int(size)] * bool(apart and 0 < size <= largest[0])
    axis = {
        "values": sorted(marks),
        "format": ",d",
        "labelOverlap": "greedy",
        "labelSeparation": 4,
        "labelFlush": False,
    }
    scale = {"type": "log", "nice": False, "domain": [every.min() / 1.08, every.max() * 1.08]}
    return number("constraints", "Training size", scale=scale, axis=axis)


def _lines(place: Spec, looks: Spec, tooltip: list[Spec], **dots: Spec) -> list[Spec]:
    return [
        layer("line", place | looks | {"opacity": fading()}, strokeWidth=2) | picking("algorithm"),
        layer("point", place | {"color": looks["color"], "tooltip": tooltip} | dots, PICKED, filled=True, opacity=1),
    ]


def learning_curves(view: View, sampling: str) -> Spec:
    every = view.scores().query("split == 'test' and constraints > 0")
    table = every[every["sampling"] == sampling]
    labels, few = series.applicable(table), len(view.looks) <= MOST_BANDS
    limits = view.ruler.span([every["mean"] + side * every["sd"].fillna(0) for side in (-few, few)])
    x, looks = _sizes(view, [sampling]), series.lines(view, labels)
    band = layer(
        "area",
        {"x": x, "y": view.ruler.axis("low", limits), "y2": {"field": "high"}, "color": looks["color"]}
        | {"opacity": fading(0.13, 0, at_first=few)},
        {"calculate": "datum.sd == null ? null : datum.mean - datum.sd", "as": "low"},
        {"calculate": "datum.mean + datum.sd", "as": "high"},
        clip=True,
    )
    tooltip = tips(algorithm="Algorithm", trained="Training size", score="Test score", deviation="Deviation over folds")
    shown = series.scored(view, table[table["algorithm"].isin(labels)])
    return framed(
        [band, *_lines({"x": x, "y": view.ruler.axis("mean", limits)}, looks, tooltip)],
        shown[["algorithm", "constraints", "mean", "sd", "trained", "score", "deviation"]],
        320,
        f"Test scores under {view.named(sampling)}",
        view.warning([sampling]),
        "Means over folds; a band is one deviation each way." if few else "Means over folds.",
        "Baselines are grey." if view.results.baselines else "",
        series.gaps(table),
    )


def training_curves(view: View, table: str) -> Spec:
    every = view.scores()
    if view.metric == "accuracy":
        unused = view.scores("unused_accuracy").assign(split="unused").query("scored == folds or failed > 0")
        every = pd.concat([every, unused], ignore_index=True)
    table_of = dict(zip(view.results.labels("algorithm"), view.results.labels("table"), strict=True))
    own = [label for label in view.ranked if table_of[label] == table]
    by_colour = {view.looks[label].colour: label for label in reversed(own)}  # here the dashes tell the splits apart
    labels = [label for label in own if label in by_colour.values()][:MOST_IN_PANEL]
    scores = series.scored(view, every[every["algorithm"].isin(labels) & (every["constraints"] > 0)])
    scores = scores.assign(split=scores["split"].map(SPLITS))
    splits = [split for split in SPLITS.values() if split in set(scores["split"])]
    key = legend(splits, lines=True, orient="top", symbolStrokeColor=GREY, symbolSize=300, columns=3, offset=6)
    marked = [view.marked(each) for each in view.samplings]
    looks = {
        "color": series.colours(view, labels, legend(labels, lines=True)),
        "strokeDash": keyed("split", dict(zip(splits, DASHES, strict=False)), key),
        "detail": name("under"),
        "strokeWidth": {"condition": {"test": {"field": "under", "equal": marked[0]}, "value": 2.2}, "value": 1},
    }
    place = {"x": _sizes(view, view.samplings), "y": view.ruler.axis("mean", view.ruler.span(every["mean"]))}
    tooltip = tips(algorithm="Algorithm", under="Sampling", split="Scored on", trained="Training size", score="Score")
    shape = {"shape": series.shapes("under", marked)}
    return framed(
        _lines(place, looks, tooltip, **shape if view.samplings[1:] else {}),
        scores[["algorithm", "under", "split", "constraints", "mean", "trained", "score"]],
        220,
        table if view.samplings[1:] else f"{table} under {view.named(view.samplings[0])}",
        view.warning(view.samplings),
        f"{len(labels)} of its {len(own)} algorithms, from the best down." if len(labels) < len(own) else "",
        series.gaps(scores),
    )


def fit_time(view: View, sampling: str) -> Spec:
    every, times = view.final(), view.final("fit_seconds")
    table = every[(every["sampling"] == sampling) & (every["split"] == "test")]
    seconds = times["mean"][times["sampling"] == sampling].clip(lower=1e-6).to_numpy()
    shown = series.scored(view, table).assign(seconds=seconds, time=[f"{each:.3g} s" for each in seconds])
    shown = shown[shown["mean"].notna()]
    labels = list(shown["algorithm"])
    key, axis = legend(labels), {"format": "~g", "values": [10.0**power for power in range(-6, 7)]}
    points = {
        "x": number("seconds", "Seconds per fit", scale={"type": "log"}, axis=axis | {"labelOverlap": True}),
        "y": view.ruler.axis("mean", view.ruler.span(table["mean"])),
        "color": series.colours(view, labels, key),
        "shape": keyed("algorithm", {label: SHAPES[view.looks[label].turn % len(SHAPES)] for label in labels}, key),
    }
    tooltip = tips(algorithm="Algorithm", score="Test score", time="One fit")
    return framed(
        [
            layer("point", points, size=110, filled=True, opacity=0.1) | picking("algorithm"),
            layer("point", points | {"tooltip": tooltip}, PICKED, size=110, filled=True, opacity=1),
        ],
        shown[["algorithm", "mean", "seconds", "score", "time"]],
        260,
        f"Test score against fit time under {view.named(sampling)}",
        view.warning([sampling]),
        f"At the largest size. {'Upper' if view.ruler.score.sign > 0 else 'Lower'} left is better.",
        series.gaps(table),
    )


def vote_margins(view: View, sampling: str) -> Spec:
    table, ruler, every = by_margin(view.results, sampling), view.ruler_of("accuracy"), view.final("accuracy")
    every = every[every["sampling"] == sampling]
    labels = series.applicable(every)
    table = table[table["algorithm"].isin(labels)]
    table = table.assign(score=ruler.texts(table["accuracy"]), count=[f"{n:,}" for n in table["constraints"]])
    counts = table.drop_duplicates("margin")[["margin", "count"]]
    order = [margin for margin in MARGINS if margin in set(counts["margin"])]
    x = name("margin", title="Votes for, less votes against", scale={"domain": order}, axis={"labelAngle": 0})
    place = {"x": x, "y": ruler.axis("accuracy", ruler.span(table["accuracy"]))}
    tooltip = tips(algorithm="Algorithm", margin="Vote margin", count="Constraints", score="Satisfied")
    sizes = layer("text", {"x": x, "y": {"value": 0}, "text": name("count")}, fontSize=10, dy=-8)
    return framed(
        [*_lines(place, series.lines(view, labels), tooltip), sizes | {"data": data(counts)}],
        table,
        260,
        f"Accuracy by vote margin under {view.named(sampling)}",
        view.warning([sampling]),
        "Each majority verdict counts once. Their numbers stand above; a point on few is uncertain.",
        series.gaps(every),
    )
