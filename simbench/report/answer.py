"""The top of the page: the finding in words, and the leaderboards."""

from typing import Any

import numpy as np
import pandas as pd

from simbench.analysis.notes import counted, listed, reach
from simbench.analysis.results import METRICS, Results
from simbench.analysis.standing import Standing
from simbench.report.style import span
from simbench.report.text import percent

MOST_ROWS = 15


def finding(results: Results, standings: list[Standing]) -> tuple[str, list[str]]:
    """A headline for the first sampling that has scores, and the sentences that qualify it."""
    found = next((each for each in standings if each.best), standings[0])
    if found.best is None:
        return f"No algorithm has a score in every fold of sampling “{found.sampling}”.", []

    def under(each: Standing) -> str:
        return f"{'the leaking ' * reach(results, each.sampling).leaks}sampling “{each.sampling}”"

    top, others = found.board.loc[found.best], list(found.board["mean"].dropna().index[1:])
    verb = "scores highest, with" if others else "has"
    if others and np.isclose(top["mean"], found.board["mean"][others[0]]):
        verb = "shares the highest score,"
    headline = f"{found.best} {verb} {percent(top['mean'])}% of {METRICS[found.metric]}."
    interval = f" (95% interval {percent(top['low'])} to {percent(top['high'])}%)" if pd.notna(top["low"]) else ""
    sentences = [f"That is on test data under {under(found)}{interval}."]
    if found.baseline == found.best and others:
        sentences.append("It is a baseline: no other algorithm does better.")
    elif (lead := found.versus(found.best, found.baseline)) is not None:
        verdict = "a significant lead" if lead["significant"] else "a lead that could be chance"
        sentences.append(f"It is {percent(lead['difference'])} points above the baseline {found.baseline}, {verdict}.")
    rivals = [label for label in others if label != found.baseline]
    close = [label for label in rivals if (pair := found.versus(found.best, label)) is None or not pair["significant"]]
    if close:
        sentences.append(f"The data cannot tell it apart from {listed(close)}.")
    elif rivals:
        sentences.append(f"It is significantly ahead of {listed(rivals)}.")
    if other := next((each for each in standings if each.best not in (None, found.best)), None):
        score = percent(other.board["mean"].max())
        sentences.append(f"Under {under(other)}, {other.best} comes first instead, with {score}%.")
    if human := found.ceiling:
        sentences.append(
            f"The human ceiling is {percent(human.value)}%: how often other people predict an answer, measured on "
            f"{counted(human.answers, 'answer')} to "
            f"{counted(human.questions, 'repeated question')} ({100 * human.share:.3g}% of all answers)."
        )
        if human.answers < 10 * human.questions:
            sentences.append("With so few answers to each question, a good model can exceed that.")
    return headline, sentences


def board(results: Results, found: Standing, standings: list[Standing]) -> dict[str, Any]:
    """What the template needs to draw one sampling's leaderboard, on the scale of all."""
    table = found.board
    low, high = span([value for each in standings for value in each.values()])
    step = 0.05 if high - low < 0.31 else 0.1 if high - low < 0.61 else 0.2
    figures: dict[str, list[Any]] = {}
    for figure in found.published.to_dict("records"):
        figures.setdefault(figure["algorithm"], []).append(figure)
    rows = [
        {
            "label": label,
            "baseline": label in results.baselines,
            "folded": rank >= MOST_ROWS and not (label in figures or label in results.baselines or row["failed"]),
            "published": figures.pop(label, []),
            "best": found.versus(label, found.best),
            "base": found.versus(label, found.baseline),
        }
        | row
        for rank, (label, row) in enumerate(table.to_dict("index").items())
    ]
    return {
        "found": found,
        "reach": reach(results, found.sampling),
        "rows": rows + [{"label": label, "published": own} for label, own in figures.items()],
        "folded": sum(row["folded"] for row in rows),
        "long": max(map(len, table.index)) > 30,
        "place": lambda value: f"{100 * (value - low) / (high - low):.2f}%",
        "ticks": step * np.arange(np.ceil(low / step - 1e-6), high / step + 1e-6),
        "sources": [source for source in found.published["source"].unique() if source],
    }
