"""`simbench.run`."""

import os
import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import xarray as xr

from simbench.base.outputs import PAGE
from simbench.core.study import SpecSource
from simbench.engine.run import output_folder
from simbench.finished import run_study
from simbench.suites.loading import Suite, load


def run(
    spec: SpecSource,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    executor: Executor | None = None,
    report: bool = False,
    algorithms: Sequence[str] = (),
) -> xr.Dataset | xr.DataTree:
    """Run a benchmark and return its cube. Failed cells are NaN, hold their error, and cause a warning.

    A suite gives a tree with one child for each study. One that cannot run has none, and causes a warning.

    spec: a file, the name of a shipped spec, or a dict.
    out: the folder for cube.nc and the cache; by default results/<the spec's stem>.
    jobs: how many worker processes; by default one per core. With 0, cells run in this process, without timeouts.
    fresh: fit every cell again, whatever the cache holds.
    executor: where to run instead, such as a Dask client or its executor.
    report: write report.html too. One that is already there is always brought up to date.
    algorithms: learners to add to the spec's, by name or as "file.py:function".
    """
    study = load(spec, [algorithms] if isinstance(algorithms, str) else algorithms)
    folder = output_folder(study.stem, out)
    if report:
        PAGE.check(folder / "report.html")
    if isinstance(study, Suite):
        return _run_suite(study, folder, report, jobs=jobs, fresh=fresh, executor=executor)
    finished = run_study(study, folder, jobs=jobs, fresh=fresh, executor=executor)
    if report or PAGE.is_at(folder / "report.html"):
        finished.write_page()
    cube = finished.results.cube
    if failed := _failures(cube):
        warnings.warn(failed, stacklevel=2)
    return cube


def _run_suite(suite: Suite, folder: Path, report: bool, **options: Any) -> xr.DataTree:
    from simbench.suites.running import SuiteRun

    report = report or PAGE.is_at(folder / "report.html")
    record = SuiteRun(suite, folder, report=report, **options).run()
    if report:
        from simbench.suites.page import write_suite_page
        from simbench.suites.ranking import Ranking

        write_suite_page(Ranking(record), folder / "report.html")
    for name, problem in record.problems.items():
        warnings.warn(f"{name} cannot run: {problem}", stacklevel=3)
    for name, cube in record.cubes.items():
        if failed := _failures(cube):
            warnings.warn(f"{name}: {failed}", stacklevel=3)
    return record.tree()


def _failures(cube: xr.Dataset) -> str:
    errors = [error for error in cube["error"].values.ravel() if error]
    return f"{len(errors)} cells failed; see cube['error']. The first: {errors[0]}" if errors else ""
