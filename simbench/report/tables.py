"""The tables of a study's page, as texts."""

from collections import Counter
from typing import Any

import pandas as pd

from simbench.report import answer
from simbench.report.text import score_text
from simbench.report.view import View
from simbench.report.writing import Table

MOST_CHOICES = 40


def leaderboard(view: View, board: dict[str, Any]) -> Table:
    """The rows of `answer.board`, with the figures of `simbench show`."""
    found, ruler = board["found"], view.ruler

    def against(pair: pd.Series | None) -> str:
        return "–" if pair is None else ruler.number(pair["difference"], "+") + "*" * bool(pair["significant"])

    rows = [
        [
            row["label"],
            score_text(*(row[key] for key in ("mean", "sd", "folds", "scored", "failed"))),
            ruler.between(row["low"], row["high"]),
            against(row["best"]),
            against(row["base"]),
        ]
        for row in board["rows"]
        if "mean" in row
    ]
    columns = ["algorithm", view.marked(found.sampling), "95% interval", "against the best", "against baseline"]
    caption = (
        f"{ruler.score.title}, on test data under {view.named(found.sampling)}, training size {board['size']:,}. "
        "Mean ± deviation over folds; * is significant at 5% after Holm's correction."
    )
    return Table(pd.DataFrame(rows, columns=columns).iloc[:, : None if found.baseline else -1], 1, caption)


def matrix(view: View, sampling: str) -> dict[str, Any]:
    """Each algorithm's lead over those behind it, as cells for the template and as a table to copy."""
    rank, leads = answer.leads(view, sampling)
    cells = {(rank[pair["algorithm"]], rank[pair["against"]]): pair for pair in leads.to_dict("records")}
    rows = {f"{k}. {label}": [cells.get((k, other)) for other in range(2, len(rank) + 1)] for label, k in rank.items()}
    texts = [
        [label, *("" if pair is None else pair["lead"] + "*" * pair["significant"] for pair in pairs)]
        for label, pairs in rows.items()
    ]
    columns = [f"lead under {view.marked(sampling)}", *map(str, range(2, len(rank) + 1))]
    caption = f"Each row's lead over the algorithm with the column's number, in {view.ruler.steps}; * is significant."
    return {"rows": rows, "table": Table(pd.DataFrame(texts, columns=columns), 1, caption)}


def choices(view: View) -> Table | None:
    """For each tuned algorithm, sampling and size: each choice with its number of folds, and the failed folds."""
    choice, error = (view.cube[name].transpose("algorithm", "sampling", "size", "fold") for name in ("choice", "error"))
    tuned = [a for a, own in enumerate(choice.values) if (own != "").any()]
    sizes = list(range(choice.sizes["size"]))
    if len(tuned) * view.sizes.size > MOST_CHOICES:
        sizes = sizes[-1:]
    labels, rows = view.results.labels("algorithm"), []
    for a in tuned:
        for s, sampling in enumerate(view.sizes.index):
            for z in sizes:
                counts = Counter(filter(None, choice.values[a, s, z])).most_common()
                counts += [("failed", failed)] if (failed := (error.values[a, s, z] != "").sum()) else []
                chosen = "; ".join(f"{words} ×{count}" for words, count in counts) or "n/a"
                rows.append([labels[a], view.marked(sampling), f"{view.sizes.iloc[s, z]:,}", chosen])
    return Table(pd.DataFrame(rows, columns=["Algorithm", "Sampling", "Size", "Choices"]), 4) if rows else None


def counts(values: dict[str, float], *columns: str) -> Table:
    return Table(pd.DataFrame([(key, f"{round(count, 2):,}") for key, count in values.items()], columns=list(columns)))
