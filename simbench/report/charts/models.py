"""Charts of what an algorithm learned at the largest size."""

import pandas as pd

from simbench.analysis import weights
from simbench.report.charts.style import BLUE, FAINT, GREY, RED, Spec, framed, layer, name, number, rows, tips
from simbench.report.view import View


def _ranges(least: pd.Series, most: pd.Series, form: str) -> list[str]:
    return [f"{low:{form}} to {high:{form}}" for low, high in zip(least, most, strict=True)]


def facet_weights(view: View, algorithm: str, sampling: str, most: int = 20) -> Spec:
    folds = weights.facet_weights(view.results, algorithm, sampling)
    table = pd.DataFrame({"weight": folds.mean(), "least": folds.min(), "most": folds.max()})
    table = table.loc[table["weight"].abs().nlargest(most).index].sort_values("weight", ascending=False, kind="stable")
    table = table.assign(
        mean=table["weight"].map("{:z.2f}".format), span=_ranges(table["least"], table["most"], "z.2f")
    )
    title, y = "Weight (1 is the average size)", rows("facet", list(table.index))
    tooltip = tips(facet="Facet", mean="Mean weight", span="Over folds")
    bars = {"y": y, "x": number("weight", title, axis={"tickCount": 4}), "tooltip": tooltip}
    return framed(
        [
            layer("bar", bars, height=10, color=view.looks[algorithm].colour),
            layer("rule", {"y": y, "x": number("least", title), "x2": {"field": "most"}}, color=FAINT),
        ],
        table.rename_axis("facet").reset_index(),
        16 * len(table),
        f"Facet weights of {algorithm}",
        f"Under {view.named(sampling)}.",
        f"The {len(table)} largest of {folds.shape[1]}." if len(table) < folds.shape[1] else "",
        f"Lines span the {len(folds)} folds." if len(folds) > 1 else "",
    )


def heat_map(view: View, algorithm: str, sampling: str, most: int = 24) -> Spec:
    matrix = weights.mean_matrix(view.results, algorithm, sampling, most)
    columns = view.results.details.models[algorithm].sizes["column"]
    names, limit = list(matrix.index), max(float(matrix.abs().to_numpy().max()), 1e-9)
    table = pd.DataFrame({"row": names, "column": [names] * len(names), "W": matrix.round(3).to_numpy().tolist()})
    # Zero is transparent, so it has the colour of the page in either theme.
    scale = {"domain": [-limit, -limit / 1e3, limit / 1e3, limit], "range": [RED, f"{RED}00", f"{BLUE}00", BLUE]}
    axis = {"labelAngle": -90, "labelLimit": 110, "labelFontSize": 10, "labelOverlap": True}
    key = {"gradientThickness": 8, "gradientLength": 120, "orient": "bottom", "tickCount": 3}
    cells = {
        "x": name("column", title=None, scale={"domain": names}, axis=axis | {"ticks": False, "domain": False}),
        "y": rows("row", names),
        "color": number("W", scale=scale | {"interpolate": "rgb"}, legend=key),
        "tooltip": [*tips(row="Row", column="Column"), number("W", "Entry of W", format=".2f")],
    }
    return framed(
        [layer("rect", cells, {"flatten": ["column", "W"]})],
        table,
        14 * len(names),
        f"W of {algorithm}",
        f"Mean over the folds of {view.named(sampling)}; the diagonal averages 1.",
        f"On the {most} of {columns} columns that weigh most." if columns > most else "",
    )


def component_order(view: View, algorithm: str, sampling: str) -> Spec:
    folds = weights.component_order(view.results, algorithm, sampling)
    table = folds.groupby("facet", as_index=False).agg(
        variance_rank=("variance_rank", "mean"),
        weight_rank=("weight_rank", "mean"),
        best=("weight_rank", "min"),
        worst=("weight_rank", "max"),
    )
    table = table.assign(
        mean=table["weight_rank"].map("{:.1f}".format), span=_ranges(table["best"], table["worst"], "g")
    )
    ranks = {"scale": {"domain": [0.5, len(table) + 0.5], "nice": False, "zero": False}, "axis": {"tickMinStep": 1}}

    def place(field: str) -> Spec:
        return {
            "x": number("variance_rank", "Rank by variance", **ranks),
            "y": number(field, "Rank by weight", **ranks),
        }

    diagonal = layer("line", place("variance_rank"), color=GREY, strokeDash=[4, 3], strokeWidth=1)
    tooltip = {"tooltip": tips(facet="Component", mean="Mean rank by weight", span="Over folds")}
    return framed(
        [
            diagonal | {"data": {"values": [{"variance_rank": 1}, {"variance_rank": len(table)}]}},
            layer("rule", place("best") | {"y2": {"field": "worst"}}, color=GREY),
            layer("circle", place("weight_rank") | tooltip, color=view.looks[algorithm].colour, size=60, opacity=1),
        ],
        table,
        240,
        f"Principal components of {algorithm}",
        f"Under {view.named(sampling)}, the two orders differ by {folds['displacement'].mean():.0%} of the index range",
        f"on average. A random order would by {(len(table) + 1) / (3 * len(table)):.0%}. Lines span the folds.",
    )
