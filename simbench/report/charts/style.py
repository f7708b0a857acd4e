"""What all charts share: colours, scales, legends, data and the frame around them."""

import json
import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simbench.data.measures.score import Score

Spec = dict[str, Any]

VEGA_LITE = "6.4"  # the same as in hatch_build.py
# Okabe and Ito's colours for colour-blind readers, without the black and the yellow that one theme or the other hides,
# and three more that show on both.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#8d5fd3", "#999933", "#b5446e")
SAFE_COLOURS = 6
BLUE, _, GREEN, RED = COLOURS[:4]
GREY = "#8a8f98"
INK, FAINT, PAPER = "#1f2328", "#59636e", "#ffffff"  # page.css gives these three their dark forms
DASHES = ([1, 0], [7, 3], [2, 2], [9, 3, 2, 3], [14, 4], [4, 4], [2, 6], [9, 3, 2, 3, 2, 3], [14, 3, 5, 3])
SHAPES = ("circle", "triangle-up", "square", "diamond", "cross", "triangle-down", "triangle-left", "triangle-right")
WIDTH = 560
ROW = 22
PICKING = "series"  # the name of the layer whose legend picks
PICKED = {"filter": {"param": "picked"}}


@dataclass(frozen=True)
class Ruler:
    """A score's figures and axes, in its own units."""

    score: Score

    @property
    def title(self) -> str:
        words = self.score.label[:1].upper() + self.score.label[1:]
        return words if self.score.sign > 0 else f"{words} (lower is better)"

    @property
    def steps(self) -> str:
        """What a difference is counted in."""
        return "points" if self.score.percent else "the score's units"

    def number(self, value: float, sign: str = "") -> str:
        return self.score.number(value, sign).replace("-", "−")

    def text(self, value: float) -> str:
        return self.score.text(value).replace("-", "−")

    def texts(self, values: Iterable[float]) -> list[str]:
        return [self.text(value) for value in values]

    def between(self, low: float, high: float, sign: str = "") -> str:
        return "–" if pd.isna(low) else f"{self.number(low, sign)} to {self.number(high, sign)}"

    def best_first(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.sort_values("mean", ascending=self.score.sign < 0, kind="stable")

    def span(self, values: Any) -> tuple[float, float]:
        """Round limits around these scores, within the score's range."""
        least, most = self.score.bounds
        low, high = span(np.clip(np.asarray(values, dtype=float), least, most), 0.1 * self.score.percent)
        return max(low, least), min(high, most)

    def axis(self, field: str, limits: Sequence[float], title: str | None = None) -> Spec:
        axis = {"values": ticks(limits), "format": "~%" if self.score.percent else ",~g", "labelOverlap": True}
        scale = {"domain": list(limits), "nice": False, "zero": False}
        return number(field, title or self.title, scale=scale, axis=axis | {"labelSeparation": 6})


def _step(width: float, most: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that cuts this width into at most so many parts."""
    power = 10.0 ** math.floor(math.log10(width / most))
    return next(factor * power for factor in (1, 2, 5, 10) if width / (factor * power) <= most + 1e-9)


def span(values: Any, narrowest: float = 0) -> tuple[float, float]:
    """Round limits that leave a little room around these values."""
    values = np.asarray(values, dtype=float)
    known = values[np.isfinite(values)]
    if not len(known):
        return 0, 1
    step = _step(max(np.ptp(known), narrowest, 1e-6 * np.abs(known).max()) or 1, 10)
    return round(step * math.floor(known.min() / step - 0.1), 12), round(step * math.ceil(known.max() / step + 0.1), 12)


def ticks(limits: Sequence[float]) -> list[float]:
    low, high = limits
    step = _step(high - low, 7)
    return [round(k * step, 12) for k in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def data(table: pd.DataFrame) -> Spec:
    """Inline rows, rounded, with null for NaN."""
    return {"values": json.loads(table.to_json(orient="records", double_precision=8))}


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def name(field: str, **more: Any) -> Spec:
    return {"field": field, "type": "nominal", **more}


def layer(mark: str, encoding: Spec, *transforms: Spec, **looks: Any) -> Spec:
    spec: Spec = {"mark": {"type": mark, **looks}, "encoding": encoding}
    return spec | {"transform": list(transforms)} if transforms else spec


def tips(**titles: str) -> list[Spec]:
    """A tooltip of these fields under these titles. The fields hold text, so they read as the tables do."""
    return [name(field, title=title) for field, title in titles.items()]


def _shortened(characters: str) -> str:
    """Labels that differ usually do so at the end, so the middle goes. `room` is the width that the chart has."""
    return f"truncate(datum.label, floor({characters}), 'center', '…')"


def rows(field: str, labels: Sequence[str]) -> Spec:
    """One row for each label, in this order."""
    axis = {"labelExpr": _shortened("room / 15"), "labelLimit": 0, "ticks": False, "domain": False, "labelPadding": 6}
    return name(field, scale={"domain": list(labels)}, axis=axis, title=None)


def keyed(field: str, values: Mapping[str, Any], legend: Spec | None) -> Spec:
    """A channel that gives each label its value."""
    return name(field, scale={"domain": list(values), "range": list(values.values())}, legend=legend)


def legend(labels: Sequence[str], lines: bool = False, **more: Any) -> Spec:
    """A legend in as many columns as there is room for."""
    longest = min(max(map(len, labels), default=1), 44)
    return {
        "title": None,
        "orient": "bottom",
        "direction": "horizontal",
        "columns": {"expr": f"max(1, floor((room - 44) / {6 * longest + (40 if lines else 28)}))"},
        "labelExpr": _shortened("min(44, room / 8.5)"),
        "labelLimit": 0,
        "symbolLimit": 0,
        "symbolOpacity": 1,
        **({"symbolType": "stroke", "symbolSize": 500, "symbolStrokeWidth": 2.5} if lines else {}),
        **more,
    }


def picking(field: str) -> Spec:
    """Makes a layer's legend pick series. Values are on a layer that is filtered by PICKED: a faded mark has none."""
    picked = {"name": "picked", "select": {"type": "point", "fields": [field]}, "bind": "legend"}
    return {"name": PICKING, "params": [picked]}


def fading(shown: float = 1, hidden: float = 0.06, at_first: bool = True) -> Spec:
    return {"condition": {"param": "picked", "empty": at_first, "value": shown}, "value": hidden}


def framed(layers: Sequence[Spec], table: pd.DataFrame, height: int, title: str, *notes: str) -> Spec:
    """One chart of these layers, on this table unless a layer has its own."""
    note = " ".join(filter(None, notes))
    return {
        "data": data(table),
        "layer": list(layers),
        "width": WIDTH,
        "height": height,
        "title": {"text": textwrap.wrap(title, 70), "subtitle": textwrap.wrap(note, 100)},
        "params": [{"name": "room", "value": WIDTH + 100}],
        "usermeta": {"title": title, "note": note},
        "config": {
            "view": {"stroke": None},
            "text": {"color": FAINT},
            "title": {"anchor": "start", "fontSize": 14, "offset": 12, "color": INK, "subtitleColor": FAINT},
            "axis": {
                **{"labelFontSize": 11, "labelColor": INK, "titleFontSize": 12, "titleFontWeight": "normal"},
                **{"titleColor": FAINT, "gridColor": f"{GREY}30", "domainColor": GREY, "tickColor": GREY},
            },
            "legend": {
                **{"labelFontSize": 11, "labelColor": INK, "titleFontWeight": "normal", "titleColor": FAINT},
                **{"columnPadding": 12, "rowPadding": 5, "offset": 10},
            },
        },
    }
