"""The tables of a study's page, as texts."""

from collections import Counter
from typing import Any

import pandas as pd

from simbench.report import answer
from simbench.report.text import score_table
from simbench.report.view import View
from simbench.report.writing import Table

MOST_CHOICES = 40


def leaderboard(view: View, sampling: str) -> Table:
    """What `simbench show` prints for this sampling, best first, with the tested differences."""
    found, ruler = view.standing(sampling), view.ruler
    scores = found.board.reset_index().assign(leaks=view.reaches[sampling].leaks)
    if found.ceiling:
        scores["reached"] = scores["algorithm"].map(found.ceiling.reached)
    texts, labels = score_table(scores, ruler.score)
    for heading, other in {"against the best": found.best, "against baseline": found.baseline}.items():
        pairs = [view.versus(sampling, label, other) for label in found.board.index]
        if any(pairs):
            texts[heading] = [
                ruler.number(pair["difference"], "+") + "*" * pair["significant"] if pair else "–" for pair in pairs
            ]
    if found.ceiling:
        between = ruler.between(found.ceiling.lower, found.ceiling.upper)
        texts.loc[len(texts)] = ["noise ceiling", between, *[""] * (texts.shape[1] - 2)]
    caption = (
        f"Test scores ({ruler.score.title}) under {view.named(sampling)}, training size {view.size(sampling):,}. "
        f"Mean ± deviation over folds [95% interval {found.estimates.words}]; * is significant after Holm's correction."
    )
    return Table(texts, labels, caption)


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
