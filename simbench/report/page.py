"""The page of one study."""

import io
import os
from typing import Any

from ruamel.yaml import YAML

from simbench.analysis.claim import claim, reversed_note
from simbench.analysis.merging import sources
from simbench.analysis.notes import cautions, failures
from simbench.analysis.results import Source
from simbench.report import answer, explaining, tables
from simbench.report.figures import compared, sections
from simbench.report.view import View
from simbench.report.writing import write_page


def write_report(cube: Source, path: str | os.PathLike[str], metric: str | None = None) -> None:
    """Write the page for a cube, its file or its folder. It leads with `metric`, by default the spec's."""
    view = View(cube, metric)
    results = view.results
    boards = [answer.board(view, name) for name in view.samplings]
    lacking = [f"There are no intervals or models: {results.lacks}"] if results.lacks else []
    write_page(
        "study.html",
        path,
        title=view.cube.attrs["title"],
        cube=view.cube,
        ruler=view.ruler,
        ties=view.cube.attrs["ties"],
        finding=claim(results, view.metric),
        boards=[board | {"table": tables.leaderboard(view, board["found"].sampling)} for board in boards],
        matrices=[tables.matrix(view, name) for name in compared(view)],
        failures=failures(view.cube),
        cautions=[
            *reversed_note(results, view.metric),
            *cautions(view.cube, view.metric),
            *lacking,
            *explaining.faults(view),
        ],
        sections=sections(view),
        choices=tables.choices(view),
        read=tables.counts(results.attribute("data_summary"), "What was read", "Count"),
        blocks=tables.counts(results.attribute("blocks"), "Feature block", "Columns"),
        sources=[source | {"spec": _yaml(source["spec"])} for source in sources(results)],
    )


def _yaml(spec: dict[str, Any]) -> str:
    writer, text = YAML(typ="safe"), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(spec, text)
    return text.getvalue()
