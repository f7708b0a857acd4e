"""`simbench report CUBE`."""

from pathlib import Path
from typing import Literal

from simbench.base.errors import SimbenchError


def report(
    cube: Path,
    /,
    *,
    out: Path | None = None,
    metric: str | None = None,
    figures: Literal["svg", "png", "pdf"] | None = None,
) -> None:
    """Rebuild the report from a cube, or export its figures.

    Parameters
    ----------
    cube
        A cube.nc or its folder, or a suite's folder.
    out
        The page's file, or the folder for the figures. By default report.html or figures/, beside the cube.
    metric
        The score to lead with. By default the spec's metric.
    figures
        Write each chart as a file of this kind, in place of the page.
    """
    from simbench.analysis.results import Results
    from simbench.cli.suite import refuse_options, report_suite
    from simbench.report import export_figures, write_report
    from simbench.suites.record import holds_suite

    if is_suite := holds_suite(cube):
        refuse_options(cube, {"metric": metric, "figures": figures})
    source = cube / "cube.nc" if cube.is_dir() else cube
    if figures:
        print(*export_figures(Results(cube), out or source.with_name("figures"), figures, metric), sep="\n")
        return
    path = out or source.with_name("report.html" if source.stem == "cube" else f"{source.stem}.html")
    path = path / "report.html" if path.is_dir() or not path.suffix else path
    if path.suffix.lower() not in (".html", ".htm"):
        raise SimbenchError(f"{path}: the report is a page, so its name must end in .html. For images, use --figures.")
    if is_suite:
        report_suite(cube, path)
    else:
        write_report(Results(cube), path, metric)
    print(f"Report: {path}")
