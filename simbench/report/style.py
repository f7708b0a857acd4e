"""What all charts share: colours, legends, data and the frame around them."""

import json
import math
import textwrap
from collections.abc import Sequence
from itertools import cycle, product
from typing import Any

import altair as alt
import pandas as pd

from simbench.analysis.results import METRICS

Chart = alt.LayerChart

# Okabe and Ito's colours for colour-blind readers, without the black and the yellow that one theme or the other hides.
COLOURS = BLUE, ORANGE, GREEN, RED, PINK, SKY = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9")
GREY = "#8a8f98"
DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [14, 4], [4, 4], [2, 6], [9, 3, 2, 3, 2, 3], [14, 3, 5, 3])
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-left", "triangle-right")
WIDTH = 560
ROW = 22


def data(table: pd.DataFrame) -> Any:
    """Inline rows, rounded, with null for NaN."""
    return {"values": json.loads(table.to_json(orient="records", double_precision=6))}


def _shortened(characters: str) -> str:
    """Labels that differ usually do so at the end, so the middle goes. `room` is the width that the chart has."""
    return f"truncate(datum.label, floor({characters}), 'center', '…')"


def rows(field: str, labels: Sequence[str]) -> alt.Y:
    """One row for each label, in this order."""
    axis = alt.Axis(labelExpr=_shortened("room / 15"), labelLimit=0, ticks=False, domain=False, labelPadding=6)
    return alt.Y(f"{field}:N", scale=alt.Scale(domain=list(labels)), axis=axis, title=None)


def share(field: str, title: str | None, domain: Sequence[float] | None = None) -> dict[str, Any]:
    """The arguments of an X or a Y in percent."""
    scale = alt.Scale(zero=False) if domain is None else alt.Scale(domain=list(domain), nice=False)
    return {"shorthand": f"{field}:Q", "title": title, "scale": scale, "axis": alt.Axis(format=".1~%", tickCount=6)}


def score_title(metric: str) -> str:
    return METRICS[metric].capitalize()


def tips(*names: str, **formats: str) -> list[alt.Tooltip]:
    """A tooltip of these text fields, and of these numbers in their formats."""
    numbers = [alt.Tooltip(f"{name}:Q", format=form, title=name.replace("_", " ")) for name, form in formats.items()]
    return [*(alt.Tooltip(f"{name}:N") for name in names), *numbers]


class Series:
    """Tells labels apart by colour, then by dash or shape, in a legend that filters. `plain` ones are grey."""

    def __init__(self, field: str, labels: Sequence[str], plain: Sequence[str] = ()) -> None:
        self.field, self.labels = field, list(labels)
        coloured, grey = cycle(product(range(len(DASHES)), COLOURS)), cycle(product(range(1, len(DASHES)), [GREY]))
        self.looks = [next(grey if label in plain else coloured) for label in labels]
        self.picked = alt.selection_point(name="picked", fields=[field], bind="legend")

    def _channel(self, values: list[Any], symbol: str | None) -> dict[str, Any]:
        longest = min(max(map(len, self.labels)), 44)
        legend = alt.Legend(
            title=None,
            orient="bottom",
            columns=alt.ExprRef(f"max(1, floor((room - 50) / {6 * longest + 45}))"),
            labelExpr=_shortened("min(44, room / 8)"),
            labelLimit=0,
            symbolLimit=0,
            symbolOpacity=1,
            **({"symbolType": symbol, "symbolSize": 500, "symbolStrokeWidth": 2.5} if symbol else {}),  # type: ignore[arg-type]
        )
        return {"shorthand": f"{self.field}:N", "scale": alt.Scale(domain=self.labels, range=values), "legend": legend}

    def colour(self, symbol: str | None = None) -> alt.Color:
        return alt.Color(**self._channel([colour for _, colour in self.looks], symbol))

    def dash(self) -> alt.StrokeDash:
        return alt.StrokeDash(**self._channel([DASHES[turn] for turn, _ in self.looks], "stroke"))

    def shape(self) -> alt.Shape:
        few = len(self.labels) <= len(SHAPES)
        turns = [k if few else turn for k, (turn, _) in enumerate(self.looks)]
        return alt.Shape(**self._channel([SHAPES[turn % len(SHAPES)] for turn in turns], None))

    def opacity(self, shown: float = 1, hidden: float = 0.06, at_first: bool = True) -> Any:
        return alt.when(self.picked, empty=at_first).then(alt.value(shown)).otherwise(alt.value(hidden))


def span(values: Any) -> tuple[float, float]:
    """Round limits, in steps of 5 points, around these shares."""
    known = pd.Series(values, dtype=float).dropna().clip(0, 1)
    if known.empty:
        return 0, 1
    return max(math.floor(20 * known.min() - 0.1), 0) / 20, min(math.ceil(20 * known.max() + 0.1), 20) / 20


def framed(layers: Sequence[Any], table: pd.DataFrame, height: int, title: str, *notes: str) -> Chart:
    """One chart of these layers, on this table unless a layer has its own."""
    heading = alt.Title(textwrap.wrap(title, 75), subtitle=textwrap.wrap(" ".join(filter(None, notes)), 100))
    return (
        alt.LayerChart(data=data(table), layer=list(layers), width=WIDTH, height=height, title=heading)
        .add_params(alt.param(name="room", value=WIDTH + 100))
        .properties(usermeta={"title": title, "note": " ".join(filter(None, notes))})
        .configure(
            view={"stroke": None},
            title={"anchor": "start", "fontSize": 14, "offset": 12, "subtitleColor": "#59636e"},
            axis={"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#8a8f9830"},
            legend={"labelFontSize": 11, "titleFontWeight": "normal", "columnPadding": 14},
        )
    )
