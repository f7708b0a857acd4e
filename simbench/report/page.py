"""The report as one HTML file that needs no network."""

import io
import os
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from ruamel.yaml import YAML

from simbench.analysis.merging import sources
from simbench.analysis.notes import cautions, counted, failures
from simbench.analysis.results import METRICS, Results, Source, opened
from simbench.analysis.standing import standing
from simbench.base.errors import SimbenchError
from simbench.base.files import cache_folder, replacing
from simbench.report.answer import board, finding
from simbench.report.figures import VEGA_LITE, sections
from simbench.report.text import p_value, percent

MOST_CHOICES = 40


def write_report(cube: Source, path: str | os.PathLike[str], metric: str | None = None) -> None:
    """Write the page for a cube, its file or its folder. It leads with `metric`, by default the spec's."""
    results = opened(cube)
    metric = results.metric(metric)
    standings = [standing(results, name, metric) for name in results.strictest_first]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("simbench.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "p_value": p_value, "counted": counted, "yaml": _yaml}
    environment.tests["known"] = pd.notna
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.get_template("page.html").render(
        cube=results.cube,
        measure=METRICS[metric],
        finding=finding(results, standings),
        boards=[board(results, each, standings) for each in standings],
        failures=failures(results.cube),
        cautions=cautions(results.cube, metric),
        sections=sections(results, metric),
        choices=_choices(results),
        data=results.attribute("data_summary"),
        blocks=results.attribute("blocks"),
        sources=sources(results),
        bundle=_bundle(),
    )
    with replacing(Path(path)) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def _choices(results: Results) -> list[tuple[Any, ...]]:
    """For each tuned algorithm, sampling and size: each choice with its number of folds, and the failed folds."""
    choice = results.cube["choice"]
    tuned = results.cube[["choice", "error"]].isel(algorithm=(choice.values != "").any(axis=(1, 2, 3)))
    if tuned["choice"].size > MOST_CHOICES * tuned.sizes["fold"]:
        tuned = tuned.isel(size=[-1])
    cells = tuned.to_dataframe(["algorithm", "sampling", "size", "fold"])
    return [
        (*place, list(own["choice"][own["choice"] != ""].value_counts().items()), (own["error"] != "").sum())
        for place, own in cells.groupby(level=[0, 1, 2], sort=False)
    ]


def _yaml(spec: dict[str, Any]) -> str:
    writer, text = YAML(typ="safe"), io.StringIO()
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(spec, text)
    return text.getvalue()


def _bundle() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. It takes seconds to build, so it is kept between runs."""
    path = cache_folder("report") / f"vega-lite-{VEGA_LITE}-by-{version('vl-convert-python')}.js"
    with suppress(OSError, UnicodeError):
        if script := path.read_text(encoding="utf-8"):
            return script
    import vl_convert

    script = vl_convert.javascript_bundle(vl_version=VEGA_LITE).replace("</script", r"<\/script")  # type: ignore[call-arg]
    with suppress(SimbenchError), replacing(path) as partial:  # a cache that cannot be written only costs time
        partial.write_text(script, encoding="utf-8")
    return script
