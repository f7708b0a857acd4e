"""Which charts a cube gets, in the page and as files."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import altair as alt
from altair.utils.schemapi import debug_mode

from simbench.analysis.agreement import by_margin
from simbench.analysis.results import Results, Source, opened
from simbench.analysis.standing import standing
from simbench.analysis.weights import state
from simbench.base.errors import SimbenchError, unknown
from simbench.base.files import replacing
from simbench.report import curves, models, ranks

MOST_PANELS = 9
MOST_MATRICES = 4
VEGA_LITE = ".".join(alt.VEGALITE_VERSION.split(".")[:2])
KINDS = ("svg", "png", "pdf")


@dataclass(frozen=True)
class Section:
    """Vega-Lite specifications under a heading. The name is the anchor in the page and the stem of exported files."""

    name: str
    heading: str
    text: str
    charts: list[dict[str, Any]]


def _section(name: str, heading: str, text: str, charts: list[Any]) -> Section:
    return Section(name, heading, text, [chart.to_dict(validate=False) for chart in charts])


def _capped(labels: list[str], most: int, function: str) -> tuple[list[str], str]:
    note = f" Shown are the {most} highest-scoring of {len(labels)}; simbench.report.{function} draws any other."
    return labels[:most], note if len(labels) > most else ""


def sections(results: Results, metric: str) -> list[Section]:
    """Every chart that says something about this cube, but for the leaderboards."""
    with debug_mode(False):  # or Altair checks each object against its schema as it is made
        return [each for each in (*_scores(results, metric), *_models(results, metric)) if each.charts]


def _learners(results: Results, metric: str) -> list[str]:
    return [label for label in standing(results, None, metric).board.index if label not in results.baselines]


def _scores(results: Results, metric: str) -> list[Section]:
    names, cube = results.strictest_first, results.cube
    scored = {name: standing(results, name, metric).board["mean"].count() for name in names}
    growing = cube.sizes["size"] > 1
    table_of = dict(zip(results.labels("algorithm"), results.labels("table"), strict=True))
    tables = list(dict.fromkeys(table_of[label] for label in _learners(results, metric) or table_of))
    tables, more = _capped(tables, MOST_PANELS, "training_curves")
    unused = " Unused constraints are those of the training fold that a size leaves out." * (metric == "accuracy")
    voted = not results.constraints.derived and by_margin(results)["margin"].nunique() > 1
    return [
        _section(
            "differences",
            "Which differences are significant",
            "Each cell is the lead of its row over the algorithm with its column's number. Both were tested on the "
            "same constraints, so a lead can be significant where their intervals overlap.",
            [ranks.differences(results, name, metric) for name in names if scored[name] > 2],
        ),
        _section(
            "learning",
            "Learning curves",
            "Click a legend entry to see it alone with its band, shift-click to add others, click the chart to reset.",
            [curves.learning_curves(results, name, metric) for name in names if growing],
        ),
        _section(
            "training",
            "Training against test",
            f"A learner whose training score stays far above its test score overfits.{unused}{more}" * growing,
            [curves.training_curves(results, table, metric) for table in tables]
            if growing
            else [ranks.train_and_test(results, name, metric) for name in names],
        ),
        _section("samplings", "Sampling against sampling", "", [ranks.samplings(results, metric)] if names[1:] else []),
        _section(
            "time",
            "What a score costs",
            "",
            [curves.fit_time(results, None, metric)] if scored[names[0]] > 1 else [],
        ),
        _section("margins", "Where people agree", "", [curves.vote_margins(results)] if voted else []),
    ]


def _models(results: Results, metric: str) -> list[Section]:
    sampling, learners = results.sampling(None), _learners(results, metric)
    diagonal, full = (
        [label for label in learners if state(results, label, sampling, dimension) is not None]
        for dimension in ("facet", "column")
    )
    orders: list[Any] = []
    for label in diagonal:
        with suppress(SimbenchError):  # its facets are not principal components
            if len(orders) < MOST_PANELS and results.details.models[label]["facet"].str.contains(r"pc\d").any():
                orders.append(models.component_order(results, label))
    diagonal, more_diagonal = _capped(diagonal, MOST_PANELS, "facet_weights")
    full, more_full = _capped(full, MOST_MATRICES, "heat_map")
    fitted = f"Fitted at the largest size under sampling “{sampling}”."
    return [
        _section(
            "weights",
            "Facet weights",
            f"{fitted} A weight also makes up for its facet's scale, so it is not an importance.{more_diagonal}",
            [models.facet_weights(results, label) for label in diagonal],
        ),
        _section(
            "matrices",
            "Full metrics",
            f"{fitted} The squared distance is (a−b)ᵀW(a−b).{more_full}",
            [models.heat_map(results, label) for label in full],
        ),
        _section(
            "components",
            "Does variance predict weight?",
            "If the components with the most variance mattered most to people, the points would follow the diagonal.",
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
    results = opened(cube)
    metric = results.metric(metric)
    boards = [ranks.leaderboard(results, name, metric) for name in results.strictest_first]
    convert, options = getattr(vl_convert, f"vegalite_to_{kind}"), {"scale": 2} if kind == "png" else {}
    paths = []
    for section in (_section("leaderboard", "", "", boards), *sections(results, metric)):
        for number, chart in enumerate(section.charts, 1):
            words = re.findall("[a-z0-9]+", chart["usermeta"]["title"].lower())
            paths.append(Path(folder, f"{'-'.join([section.name, str(number), *words])[:80]}.{kind}"))
            content = convert(chart, vl_version=VEGA_LITE, **options)
            with replacing(paths[-1]) as partial:
                partial.write_bytes(content.encode() if isinstance(content, str) else content)
    return paths
