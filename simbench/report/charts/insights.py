"""Charts of what matters to a model, and of where it puts the items."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simbench.analysis import insights
from simbench.base.types import Array
from simbench.report.charts.style import (
    FAINT,
    INK,
    PAPER,
    WIDTH,
    Spec,
    data,
    framed,
    layer,
    name,
    number,
    rows,
    span,
    tips,
)
from simbench.report.view import View

MOST_FEATURES = 20
ASPECT, EDGE = 0.75, 1.15  # the map's height over its width, and its half-width where the items reach from −1 to 1
ROOMS = (280, 500, 700)  # the widths of the map at which more labels fit
LABEL_LENGTH, LABEL_CANDIDATES = 24, 300


def worded(view: View, algorithm: str, sampling: str) -> pd.DataFrame:
    """`analysis.importance` with its texts."""
    table = insights.importance(view.results, algorithm, sampling).reset_index()
    ruler = view.ruler_of(table.attrs["score"])
    return table.assign(
        feature=table["feature"] + [f" ({count:,} columns)" * (count > 1) for count in table["columns"]],
        loss=[ruler.number(value) for value in table["importance"]],
        interval=list(map(ruler.between, table["low"], table["high"], strict=True)),
    )


def importance(
    view: View, algorithm: str, sampling: str, beside: Sequence[str] = (), most: int = MOST_FEATURES
) -> Spec:
    """`beside` names the algorithms whose charts have the same scale."""
    every = {label: worded(view, label, sampling) for label in {algorithm, *beside}}
    table, ruler = every[algorithm][:most], view.ruler_of(every[algorithm].attrs["score"])
    limits = span([0, *pd.concat([each[:most] for each in every.values()])[["low", "importance", "high"]].stack()])
    words = f"Loss in {ruler.score.label}" if ruler.score.sign > 0 else f"Rise in {ruler.score.label}"
    y, colour = rows("feature", list(table["feature"])), view.looks[algorithm].colour

    def x(field: str) -> Spec:
        axis = ruler.axis(field, limits, words + ", in points" * ruler.score.percent)
        return axis | {"axis": axis["axis"] | {"labelExpr": "replace(datum.label, '%', '')"}}

    tooltip = tips(feature="Shuffled", loss="Importance", interval="95% interval")
    return framed(
        [
            layer("rule", {"x": x("zero")}, color=FAINT) | {"data": {"values": [{"zero": 0}]}},
            layer("rule", {"y": y, "x": x("low"), "x2": {"field": "high"}}, color=colour, strokeWidth=2),
            layer("circle", {"y": y, "x": x("importance"), "tooltip": tooltip}, color=colour, size=70, opacity=1),
        ],
        table,
        20 * len(table),
        f"Importance to {algorithm} under {view.named(sampling)}",
        view.warning([sampling]),
        "With 95% intervals. Correlated features share their importance.",
        f"The {most} most important of {len(every[algorithm])}." if len(every[algorithm]) > most else "",
    )


def item_map(view: View, algorithm: str) -> Spec:
    """The page fills the data `chosen` with an item and its neighbours (templates/map.js)."""
    table = insights.item_map(view.results, algorithm)
    facts, place = table.attrs, {item: row for row, item in enumerate(table.index)}
    position = table[["x", "y"]].to_numpy(dtype=float, copy=True)
    position -= (position.min(axis=0) + position.max(axis=0)) / 2
    position /= (np.abs(position) / [1, ASPECT]).max() or 1
    points = pd.DataFrame(position.round(3), columns=["x", "y"]).assign(
        id=table.index, near=[[place[item] for item in near] for near in table["neighbours"]]
    )
    named = bool((table["name"] != table.index).any())
    points = points.assign(name=table["name"].to_numpy()) if named else points
    at = {
        field: number(field, axis=None, scale={"domain": [-reach, reach], "nice": False})
        for field, reach in (("x", EDGE), ("y", EDGE * ASPECT))
    }
    tooltip = {"tooltip": tips(name="Item", id="Id") if named else tips(id="Item")}
    size, colour = float(np.clip(12_000 / len(table), 6, 60)), view.looks[algorithm].colour
    labels, chosen = {"data": data(_labels(position, list(table["name"])))}, {"data": {"name": "chosen", "values": []}}
    fits, words = {"filter": "datum.room <= width && !length(data('chosen'))"}, at | {"text": name("text")}
    halo = {"stroke": PAPER, "strokeWidth": 3, "strokeJoin": "round", "aria": False}
    count = len(table["neighbours"].iloc[0])
    total = view.results.details.constraints.sizes["item"]
    chart = framed(
        [
            layer("circle", at | tooltip, color=colour, size=size, opacity=0.65, aria=False),
            layer("circle", at, fits, color=INK, size=10, opacity=1) | labels,
            layer("text", words, fits, fontSize=10, dy=-9, **halo) | labels,
            layer("text", words, fits, fontSize=10, dy=-9, color=INK) | labels,
            layer("rule", at | {"x2": {"field": "x0"}, "y2": {"field": "y0"}}, color=INK) | chosen,
            layer("circle", at, color=INK, size=40, opacity=1) | chosen,
            layer("text", words, fontSize=12, dy=-11, **halo) | chosen,
            layer("text", words, fontSize=12, dy=-11, color=INK, fontWeight="bold") | chosen,
        ],
        points,
        round(WIDTH * ASPECT),
        f"The items under {algorithm}",
        f"Two dimensions order {facts['agreement']:.0%} of triplets as the model does (chance is 50%),",
        f"and keep {facts['kept']:.0%} of each item's {count} nearest. The axes have no meaning of their own.",
        f"From one fit under {view.named(facts['sampling'])}, at training size {facts['training']:,}.",
        f"It has {len(table):,} of the {total:,} items, the most judged." if len(table) < total else "",
    )
    chart["usermeta"]["aspect"] = ASPECT
    return chart


def _labels(position: Array, names: list[str]) -> pd.DataFrame:
    """The items that get a label, each with the least `room` in which it touches neither another nor the edge."""
    texts = [
        text if len(text) <= LABEL_LENGTH else f"{text[: LABEL_LENGTH - 8]}…{text[-7:]}"
        for text in names[:LABEL_CANDIDATES]
    ]
    half = (
        np.array([[sum(3.4 if each.isascii() and not each.isupper() else 5 for each in text), 8] for text in texts]) + 4
    )
    rooms: dict[int, int] = {}
    for room in ROOMS:
        pixels = position[: len(texts)] * (room - 12) / (2 * EDGE)
        free = np.abs(pixels[:, 0]) + half[:, 0] < room / 2 - 6
        for item in [*rooms, *range(len(texts))]:
            if free[item]:
                rooms.setdefault(item, room)
                free &= (np.abs(pixels - pixels[item]) > half + half[item]).any(axis=1)
    x, y = position[list(rooms)].round(3).T
    return pd.DataFrame({"x": x, "y": y, "text": [texts[item] for item in rooms], "room": list(rooms.values())})
