"""The top of the page: the finding in words, the leaderboards, and the differences between algorithms."""

from typing import Any

import numpy as np
import pandas as pd

from simbench.analysis.standing import Standing
from simbench.report.charts.style import GREY, ticks
from simbench.report.view import View

MOST_ROWS = 15
MOST_IN_MATRIX = 20


def limits(view: View) -> tuple[float, float]:
    """The scale that the leaderboards of all samplings share."""
    return view.ruler.span([value for name in view.samplings for value in view.standing(name).values()])


def ceiling(found: Standing) -> list[float]:
    """The lower and the upper ceiling, as far as the data has them."""
    return [found.ceiling.lower, found.ceiling.upper] if found.ceiling else []


def leads(view: View, sampling: str) -> tuple[dict[str, int], pd.DataFrame]:
    """The ranks of the best algorithms, and each one's lead over those behind it, in words too."""
    found, ruler, sign = view.standing(sampling), view.ruler, view.ruler.score.sign
    rank = {label: k for k, label in enumerate(found.board["mean"].dropna().index[:MOST_IN_MATRIX], 1)}
    table = found.pairs.reset_index()
    table = table[table["algorithm"].isin(rank) & table["against"].isin(rank)]
    ends = np.sort(sign * table[["low", "high"]].to_numpy(dtype=float), axis=1)
    return rank, table.assign(
        lead=[ruler.number(sign * difference) for difference in table["difference"]],
        interval=[ruler.between(low, high, "+") for low, high in ends],
    )


def board(view: View, sampling: str) -> dict[str, Any]:
    """What the template needs to draw one sampling's leaderboard."""
    found, baselines, (low, high) = view.standing(sampling), view.results.baselines, limits(view)
    figures: dict[str, list[Any]] = {}
    for figure in found.published.to_dict("records"):
        figures.setdefault(figure["algorithm"], []).append(figure)
    rows = [
        {
            "label": label,
            "colour": view.looks[label].colour,
            "baseline": label in baselines,
            "folded": rank >= MOST_ROWS and not (label in figures or label in baselines or row["failed"]),
            "published": figures.pop(label, []),
            "best": view.versus(sampling, label, found.best),
            "base": view.versus(sampling, label, found.baseline),
        }
        | row
        for rank, (label, row) in enumerate(found.board.to_dict("index").items())
    ]
    return {
        "found": found,
        "reach": view.reaches[sampling],
        "size": view.size(sampling),
        "ceiling": ceiling(found),
        "rows": rows + [{"label": label, "published": own, "colour": GREY} for label, own in figures.items()],
        "folded": sum(row["folded"] for row in rows),
        "long": max(map(len, found.board.index)) > 30,
        "place": lambda value: f"{100 * np.clip((value - low) / (high - low), 0, 1):.2f}%",
        "ticks": {tick: f"{view.ruler.score.factor * tick:zg}".replace("-", "−") for tick in ticks((low, high))},
        "sources": [source for source in found.published["source"].unique() if source],
    }
