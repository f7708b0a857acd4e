"""`simbench.run`."""

import os
import warnings
from concurrent.futures import Executor
from typing import TYPE_CHECKING

from simbench.base.outputs import PAGE
from simbench.core.study import SpecSource, load_study
from simbench.engine.run import output_folder, run_study

if TYPE_CHECKING:
    import xarray as xr


def run(
    spec: SpecSource,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    executor: Executor | None = None,
    report: bool = False,
) -> xr.Dataset:
    """Run a benchmark and return its cube. Failed cells are NaN, hold their error, and cause a warning.

    spec: a file, the name of a shipped spec, or a dict.
    out: the folder for cube.nc and the cache; by default results/<the spec's stem>.
    jobs: how many worker processes; by default one per core. With 0, cells run in this process, without timeouts.
    fresh: fit every cell again, whatever the cache holds.
    executor: where to run instead, such as a Dask client or its executor.
    report: write report.html too. One that is already there is always brought up to date.
    """
    study = load_study(spec)
    folder = output_folder(study, out)
    if report:
        PAGE.check(folder / "report.html")
    cube = run_study(study, folder, jobs=jobs, fresh=fresh, executor=executor)
    if report or PAGE.is_at(folder / "report.html"):
        from simbench.report import write_report

        write_report(cube, folder / "report.html")
    if errors := [error for error in cube["error"].values.ravel() if error]:
        warnings.warn(f"{len(errors)} cells failed; see cube['error']. The first: {errors[0]}", stacklevel=2)
    return cube
