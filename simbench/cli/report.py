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
        A cube.nc, or its folder.
    out
        The page's file, or the folder for the figures. By default report.html or figures/, beside the cube.
    metric
        The score to lead with. By default the spec's metric.
    figures
        Write each chart as a file of this kind, in place of the page.
    """
    from simbench.analysis.results import Results
    from simbench.report import export_figures, write_report

    results = Results(cube)
    source = cube / "cube.nc" if cube.is_dir() else cube
    if figures:
        print(*export_figures(results, out or source.with_name("figures"), figures, metric), sep="\n")
        return
    path = out or source.with_name("report.html" if source.stem == "cube" else f"{source.stem}.html")
    path = path / "report.html" if path.is_dir() or not path.suffix else path
    if path.suffix.lower() not in (".html", ".htm"):
        raise SimbenchError(f"{path}: the report is a page, so its name must end in .html. For images, use --figures.")
    write_report(results, path, metric)
    print(f"Report: {path}")
