"""Charts of what an algorithm learned at the largest size."""

import altair as alt
import pandas as pd

from simbench.analysis import weights
from simbench.analysis.results import Source, opened
from simbench.report.style import BLUE, GREY, RED, Chart, data, framed, rows, tips


def facet_weights(cube: Source, algorithm: str, sampling: str | None = None, most: int = 20) -> Chart:
    """The `most` largest facet weights by name, with their range over folds."""
    folds = weights.facet_weights(cube, algorithm, sampling)
    table = pd.DataFrame({"weight": folds.mean(), "least": folds.min(), "most": folds.max()})
    table = table.loc[table["weight"].abs().nlargest(most).index].sort_values("weight", ascending=False, kind="stable")
    title = "Weight (1 is the average size)"
    base = alt.Chart().encode(
        y=rows("facet", list(table.index)), tooltip=tips("facet", weight=".2f", least=".2f", most=".2f")
    )
    colour = alt.when("datum.weight < 0").then(alt.value(RED)).otherwise(alt.value(BLUE))
    return framed(
        [
            base.mark_bar(height=10).encode(x=alt.X("weight:Q", title=title, axis={"tickCount": 5}), color=colour),
            base.mark_rule(color=GREY, strokeWidth=1.5).encode(x=alt.X("least:Q", title=title), x2="most:Q"),
        ],
        table.rename_axis("facet").reset_index(),
        16 * len(table),
        f"Facet weights of {algorithm}",
        f"The {len(table)} largest of {folds.shape[1]}." if len(table) < folds.shape[1] else "",
        f"Lines span the {len(folds)} folds.",
    )


def heat_map(cube: Source, algorithm: str, sampling: str | None = None, most: int = 24) -> Chart:
    """The matrix W, on the `most` columns with the largest diagonal entries."""
    results = opened(cube)
    matrix = weights.mean_matrix(results, algorithm, sampling, most)
    columns = results.details.models[algorithm].sizes["column"]
    names, limit = list(matrix.index), max(float(matrix.abs().to_numpy().max()), 1e-9)
    table = pd.DataFrame({"row": names, "column": [names] * len(names), "W": matrix.round(3).to_numpy().tolist()})
    # Zero is transparent, so it has the colour of the page in either theme.
    scale = alt.Scale(
        domain=[-limit, -limit / 1e3, limit / 1e3, limit], range=[RED, f"{RED}00", f"{BLUE}00", BLUE], interpolate="rgb"
    )
    axis = alt.Axis(labelAngle=-90, labelLimit=110, labelFontSize=10, labelOverlap=True, ticks=False, domain=False)
    cells = (
        alt.Chart()
        .transform_flatten(["column", "W"])
        .mark_rect()
        .encode(
            x=alt.X("column:N", title=None, scale=alt.Scale(domain=names), axis=axis),
            y=rows("row", names),
            color=alt.Color("W:Q", scale=scale, legend={"gradientThickness": 8}),
            tooltip=tips("row", "column", W=".2f"),
        )
    )
    note = f"On the {most} of {columns} columns that weigh most." if columns > most else ""
    return framed(
        [cells], table, 14 * len(names), f"W of {algorithm}", "Mean over folds; the diagonal averages 1.", note
    )


def component_order(cube: Source, algorithm: str, sampling: str | None = None) -> Chart:
    """Each principal component's rank by learned weight against its rank by variance."""
    folds = weights.component_order(cube, algorithm, sampling)
    table = folds.groupby("facet", as_index=False).agg(
        variance_rank=("variance_rank", "mean"),
        weight_rank=("weight_rank", "mean"),
        best=("weight_rank", "min"),
        worst=("weight_rank", "max"),
    )
    scale, axis = alt.Scale(domain=[0.5, len(table) + 0.5], nice=False, zero=False), alt.Axis(tickMinStep=1)
    x = alt.X("variance_rank:Q", title="Rank by variance", scale=scale, axis=axis)

    def y(field: str) -> alt.Y:
        return alt.Y(f"{field}:Q", title="Rank by learned weight", scale=scale, axis=axis)

    base = alt.Chart().encode(x=x, tooltip=tips("facet", weight_rank=".1f", best=".0f", worst=".0f"))
    diagonal = alt.Chart(data(pd.DataFrame({"variance_rank": [1, len(table)]})))
    return framed(
        [
            diagonal.mark_line(color=GREY, strokeDash=[4, 3], strokeWidth=1).encode(x=x, y=y("variance_rank")),
            base.mark_rule(color=GREY).encode(y=y("best"), y2="worst:Q"),
            base.mark_circle(color=BLUE, size=60, opacity=1).encode(y=y("weight_rank")),
        ],
        table,
        240,
        f"Principal components of {algorithm}",
        f"The two orders differ by {folds['displacement'].mean():.0%} of the index range on average.",
        f"A random order would by {(len(table) + 1) / (3 * len(table)):.0%}. Lines span the folds.",
    )
