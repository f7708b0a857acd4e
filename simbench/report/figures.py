"""Which charts a cube gets, in the page and as files."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from simbench.analysis.agreement import by_margin
from simbench.analysis.insights import mapped
from simbench.analysis.results import Source
from simbench.analysis.weights import state
from simbench.base.errors import SimbenchError, unknown
from simbench.base.outputs import FIGURE, signed
from simbench.report import explaining
from simbench.report.charts import curves, insights, models, ranks
from simbench.report.charts.style import VEGA_LITE, Spec
from simbench.report.view import View
from simbench.report.writing import Table

MOST_PANELS = 9
MOST_MATRICES = 4
KINDS = ("svg", "png", "pdf")


@dataclass(frozen=True)
class Section:
    """Charts under a heading, each with a table to copy if there are `tables`; or tables alone.

    The name is the anchor in the page, and starts the names of exported files.
    """

    name: str
    link: str
    heading: str
    text: str
    charts: list[Spec]
    tables: Sequence[Table] = ()

    def __post_init__(self) -> None:
        for number, chart in enumerate(self.charts, 1):
            words = re.findall("[a-z0-9]+", chart["usermeta"]["title"].lower())
            chart["usermeta"]["file"] = "-".join([self.name, str(number), *words])[:80]


def sections(view: View) -> dict[str, Section]:
    """Every chart that says something about this cube, in the order of the page."""
    boards, differences = _standings(view)
    every = (boards, *_insights(view), differences, *_scores(view), *(() if view.results.lacks else _models(view)))
    return {each.name: each for each in every if each.charts or each.tables}


def compared(view: View) -> list[str]:
    """The samplings that get a matrix of differences."""
    return [name for name in view.samplings if view.standing(name).board["mean"].count() > 2]


def _capped(labels: list[str], most: int, function: str) -> tuple[list[str], str]:
    note = f" Shown are the best {most} of {len(labels)}; simbench.report.{function} draws any other."
    return labels[:most], note if len(labels) > most else ""


def _learners(view: View) -> list[str]:
    return [label for label in view.ranked if label not in view.results.baselines]


def _standings(view: View) -> list[Section]:
    return [
        Section("leaderboard", "Scores", "", "", [ranks.leaderboard(view, name) for name in view.samplings]),
        Section(
            "differences",
            "Differences",
            "Which differences are significant",
            "Each cell is the lead of its row over the algorithm with its column's number. Both were tested on the "
            "same judgements, so a lead can be significant where their intervals overlap.",
            [ranks.differences(view, name) for name in compared(view)],
        ),
    ]


def _insights(view: View) -> list[Section]:
    best, (words, misses) = explaining.compared(view), explaining.misses(view)
    return [
        Section(
            "importance",
            "What matters",
            "What matters",
            explaining.importance_text(view, best[0]) if best else "",
            [insights.importance(view, label, view.samplings[0], best) for label in best],
            [explaining.importance_table(view, label) for label in best],
        ),
        Section(
            "map",
            "Map",
            "Map of the items",
            "Items that the model finds alike lie close together, as far as two dimensions allow. The neighbours in "
            "the list are the model's own, in all its dimensions.",
            [
                insights.item_map(view, label)
                for label in mapped(view.results, explaining.telling_sampling(view), view.metric)[:1]
            ],
        ),
        Section("misses", "Misses", "What the best model misses", words, [], misses),
    ]


def _scores(view: View) -> list[Section]:
    results, names, growing = view.results, view.samplings, view.cube.sizes["size"] > 1
    trained = [name for name in names if view.sizes.loc[name].max() > 0]
    table_of = dict(zip(results.labels("algorithm"), results.labels("table"), strict=True))
    tables = list(dict.fromkeys(table_of[label] for label in _learners(view) or table_of))
    tables, more = _capped(tables, MOST_PANELS, "training_curves")
    unused = " Unused constraints are those of the training fold that a size leaves out." * (view.metric == "accuracy")
    voted = "accuracy" in results.scores and not results.lacks and not results.constraints.derived
    return [
        Section(
            "learning",
            "Learning",
            "Learning curves",
            "Click a legend entry to see it alone with its band, shift-click to add others, click the chart to reset.",
            [curves.learning_curves(view, name) for name in trained if growing],
        ),
        Section(
            "training",
            "Overfitting",
            "Training against test",
            f"A learner that does far better in training than in the test overfits.{unused}{more}" * growing,
            [curves.training_curves(view, table) for table in tables]
            if growing
            else [ranks.train_and_test(view, name) for name in trained],
        ),
        Section(
            "samplings", "Samplings", "Sampling against sampling", "", [ranks.samplings(view)] if names[1:] else []
        ),
        Section(
            "time",
            "Time",
            "What a score costs",
            "",
            [curves.fit_time(view, names[0])] if view.standing().board["mean"].count() > 1 else [],
        ),
        Section(
            "margins",
            "Votes",
            "Where people agree",
            "",
            [curves.vote_margins(view, names[0])] if voted and by_margin(results)["margin"].nunique() > 1 else [],
        ),
    ]


def _models(view: View) -> list[Section]:
    results, sampling = view.results, view.samplings[0]
    diagonal, full = (
        [label for label in _learners(view) if state(results, label, sampling, dimension) is not None]
        for dimension in ("facet", "column")
    )
    orders: list[Spec] = []
    for label in diagonal:
        with suppress(SimbenchError):  # its facets are not principal components
            facets = results.details.models[label]["facet"].values
            if len(orders) < MOST_PANELS and any(re.search(r"pc\d", facet) for facet in facets):
                orders.append(models.component_order(view, label, sampling))
    diagonal, more_diagonal = _capped(diagonal, MOST_PANELS, "facet_weights")
    full, more_full = _capped(full, MOST_MATRICES, "heat_map")

    def scales(panels: list[str] | list[Spec]) -> str:
        return " Each panel has its own scale." * (len(panels) > 1)

    return [
        Section(
            "weights",
            "Weights",
            "Facet weights",
            "Fitted at the largest size. A weight also makes up for its facet's units, so it is not an importance."
            f"{scales(diagonal)}{more_diagonal}",
            [models.facet_weights(view, label, sampling) for label in diagonal],
        ),
        Section(
            "matrices",
            "Metrics",
            "Full metrics",
            f"Fitted at the largest size. The squared distance is (a−b)ᵀW(a−b).{scales(full)}{more_full}",
            [models.heat_map(view, label, sampling) for label in full],
        ),
        Section(
            "components",
            "Components",
            "Does variance predict weight?",
            "If the components with the most variance mattered most to people, the points would follow the diagonal."
            f"{scales(orders)}",
            orders,
        ),
    ]


def export_figures(
    cube: Source, folder: str | os.PathLike[str], kind: Literal["svg", "png", "pdf"] = "svg", metric: str | None = None
) -> list[Path]:
    """Write every chart of the report into a folder, and return the files."""
    import vl_convert

    if kind not in KINDS:
        raise SimbenchError(unknown("kind of figure", kind, KINDS))
    convert, options = getattr(vl_convert, f"vegalite_to_{kind}"), {"scale": 2} if kind == "png" else {}
    paths = []
    for section in sections(View(cube, metric)).values():
        for chart in section.charts:
            paths.append(Path(folder, f"{chart['usermeta']['file']}.{kind}"))
            content = convert(chart, vl_version=VEGA_LITE, **options)
            FIGURE.write(paths[-1], signed(content))
    return paths
