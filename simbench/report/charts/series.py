"""One look for one thing on the whole page: a colour stands for an algorithm, and a shape for a sampling or split."""

from collections.abc import Iterable, Sequence

import pandas as pd

from simbench.analysis.notes import listed
from simbench.report.charts.style import DASHES, GREY, SHAPES, Spec, keyed, legend
from simbench.report.view import View


def colours(view: View, labels: Iterable[str], key: Spec | None = None) -> Spec:
    return keyed("algorithm", {label: view.looks[label].colour for label in labels}, key)


def lines(view: View, labels: Sequence[str]) -> Spec:
    """The channels that tell these algorithms' lines apart, with one legend."""
    key = legend(labels, lines=True)
    dashes = {label: DASHES[view.looks[label].turn] for label in labels}
    return {"color": colours(view, labels, key), "strokeDash": keyed("algorithm", dashes, key)}


def shapes(field: str, labels: Sequence[str]) -> Spec:
    key = legend(labels, symbolFillColor=GREY, symbolStrokeWidth=0)
    return keyed(field, {label: SHAPES[k % len(SHAPES)] for k, label in enumerate(labels)}, key)


def scored(view: View, table: pd.DataFrame) -> pd.DataFrame:
    """Rows of `over_folds`, with the texts of their tooltips."""
    return table.assign(
        score=view.ruler.texts(table["mean"]),
        deviation=[view.ruler.number(value) for value in table["sd"]],
        trained=[f"{count:,}" for count in table["constraints"]],
        under=[view.marked(sampling) for sampling in table["sampling"]],
    )


def applicable(table: pd.DataFrame) -> list[str]:
    """The algorithms that apply in any of these rows of `over_folds`."""
    return list(table["algorithm"][table["applicable"] > 0].unique())


def gaps(table: pd.DataFrame) -> str:
    """Names whatever a chart of these rows of `over_folds` lacks."""
    failed, present = list(table["algorithm"][table["failed"] > 0].unique()), applicable(table)
    absent = [label for label in table["algorithm"].unique() if label not in present]
    notes = [f"Left out where a fold failed: {listed(failed)}."] if failed else []
    return " ".join(notes + ([f"Not applicable: {listed(absent)}."] if absent else []))
