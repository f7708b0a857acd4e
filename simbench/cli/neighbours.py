"""`simbench neighbours MODEL ITEM`."""

from pathlib import Path
from typing import Literal


def neighbours(
    model: Path,
    item: str,
    /,
    *,
    count: int = 10,
    format: Literal["table", "csv", "markdown", "latex"] = "table",
    code: Path | None = None,
) -> None:
    """List the items most similar to one, with their labels and the facets that make up each distance.

    Parameters
    ----------
    model
        A file that `simbench fit` wrote.
    item
        The id of one of its items.
    count
        How many to list.
    format
        csv has every facet's share; the others name the three largest.
    code
        The spec's folder, if the model uses plugins from files there. They are run.
    """
    from simbench.models.model import load_model
    from simbench.report.text import render

    loaded = load_model(model, code)
    table = loaded.neighbours(item, count).reset_index(allow_duplicates=True)
    labels = 1 + len(loaded.labels)
    if format != "csv":
        shares, distances = table.iloc[:, labels + 1 :], table.iloc[:, labels]
        table = table.iloc[:, :labels].copy()
        table.insert(labels, "distance", distances.map("{:.4g}".format), allow_duplicates=True)
        largest = [
            ", ".join(f"{name.removeprefix('share ')} {share:.0%}" for name, share in row.nlargest(3).items() if share)
            for _, row in shares.iterrows()
        ]
        table.insert(labels + 1, "largest shares of the distance", largest)
        labels += 2
    print(render(table, format, labels))
