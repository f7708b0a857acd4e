"""The page of a suite."""

import os
from typing import Any
from urllib.parse import quote

import pandas as pd

from simbench.analysis.standing import Standing
from simbench.report.charts.style import BLUE, ROW, Ruler, Spec, framed, layer, number, rows, ticks, tips
from simbench.report.writing import Table, write_page
from simbench.suites import texts
from simbench.suites.ranking import Column, Ranking


def write_suite_page(ranking: Ranking, path: str | os.PathLike[str], studies: str = ".") -> None:
    """`studies` is the way from the page to the folder that holds the studies' folders."""
    scores, caption = texts.score_table(ranking)
    headline, sentences = texts.finding(ranking)
    last = max(len(ranking.rows), 2)
    write_page(
        "suite.html",
        path,
        title=ranking.record.title,
        headline=headline,
        sentences=sentences,
        failures=texts.failures(ranking),
        cautions=texts.cautions(ranking),
        rule=texts.RULE,
        counted=len(ranking.counted),
        ranks=ranking.table.to_dict("index"),
        ticks=[tick for tick in ticks((1, last)) if tick % 1 == 0],
        place=lambda rank: f"{100 * (rank - 1) / (last - 1):.2f}%",
        chart=_chart(ranking, last),
        table=Table(scores, 1, caption),
        studies=[_study(ranking, column, studies) for column in ranking.columns],
    )


def _study(ranking: Ranking, column: Column, folder: str) -> dict[str, Any]:
    found, ruler, summary = column.found, Ruler(column.found.score), column.results.attribute("data_summary")
    return {
        "name": column.name,
        "title": column.results.cube.attrs["title"],
        "link": quote(f"{folder}/{column.name}/report.html".removeprefix("./"), errors="replace"),
        "sampling": found.sampling,
        "reach": column.reach,
        "score": ruler.score.title,
        "unranked": column.unranked,
        "items": summary["items"] - summary.get("items never judged", 0),
        "cells": {row: _cell(ranking, column, row) for row in ranking.rows},
        "chance": "–" if found.score.chance is None else ruler.number(found.score.chance),
        "baseline": ruler.number(found.board["mean"].get(found.baseline, float("nan"))),
        "ceiling": found.ceiling and [ruler.number(found.ceiling.lower), ruler.number(found.ceiling.upper)],
        "published": [
            f"{figure['algorithm']} {ruler.text(figure['value'])}" for figure in found.published.to_dict("records")
        ],
        "beside": _beside(column),
    }


def _cell(ranking: Ranking, column: Column, row: str) -> dict[str, Any]:
    found, ruler, state = column.found, Ruler(column.found.score), column.state(row)
    rank = None if column.unranked else ranking.ranks[column.name][row]
    ranked = [] if rank is None else [f"rank {rank:g}"]
    if state != "scored":
        return {"state": state, "text": texts.ABSENT[state], "tip": "; ".join([f"{row}: {state}", *ranked])}
    label = column.labels[row]
    own, notes = found.board.loc[label], [label, *ranked]
    if pd.notna(own["low"]):
        notes.append(f"95% interval {ruler.between(own['low'], own['high'])}")
    if (pair := found.versus(label, found.best)) is not None:
        notes.append(f"{'' if pair['significant'] else 'not '}significantly behind {found.best}")
    return {
        "state": state,
        "text": ruler.number(own["mean"]),
        "tip": "; ".join(notes),
        "best": found.score.sign * own["mean"] >= pd.Series(column.merits(ranking.rows)).max() - 1e-9,
        "lead": _lead(found, label),
    }


def _lead(found: Standing, label: str) -> str:
    """Its difference from the baseline, with a star if that is significant."""
    if found.baseline in (None, label):
        return "baseline" if found.baseline else ""
    pair, means = found.versus(label, found.baseline), found.board["mean"]
    star = "*" if pair is not None and pair["significant"] else ""
    return Ruler(found.score).number(means[label] - means[found.baseline], "+") + star


def _beside(column: Column) -> list[dict[str, Any]]:
    """The best score under each sampling that is not the ranked one."""
    ruler = Ruler(column.found.score)
    return [
        {"sampling": name, "reach": audit, "best": best, "score": ruler.text(score)}
        for name, audit, best, score in texts.other_samplings(column)
    ]


def _chart(ranking: Ranking, last: int) -> Spec:
    table = ranking.table.reset_index()
    table["text"] = [texts.mean_rank(figures) for _, figures in table.iterrows()]
    y = rows("algorithm", list(table["algorithm"]))

    def x(field: str) -> Spec:
        return number(field, "Mean rank (1 is best)", scale={"domain": [1, last], "nice": False, "zero": False})

    tooltip = tips(algorithm="Algorithm", text="Mean rank")
    layers = [
        layer("rule", {"y": y, "x": x("low"), "x2": {"field": "high"}}, color=BLUE, strokeWidth=2),
        layer("circle", {"y": y, "x": x("mean_rank"), "tooltip": tooltip}, color=BLUE, size=80, opacity=1),
    ]
    return framed(layers, table, ROW * len(table), f"Mean rank: {ranking.record.title}", "With 95% intervals.")
