"""A whole run: take from the cache what it has, do the rest, and write the cube."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing
from simbench.core.study import Study
from simbench.engine.cache import Cache
from simbench.engine.cell import Cell, Job
from simbench.engine.plan import Plan, Position, make_plan
from simbench.engine.workers.dispatch import dispatch

if TYPE_CHECKING:
    import xarray as xr

Progress = Callable[[int, int], None]


def output_folder(study: Study, out: str | os.PathLike[str] | None) -> Path:
    return Path("results", study.stem) if out is None else Path(out)


def run_study(study: Study, folder: Path, **options: Any) -> xr.Dataset:
    """The options are those of `fill`."""
    plan = make_plan(study, options.get("executor"))
    cells = fill(plan, folder, **options)

    from simbench.cube import write_cube
    from simbench.engine.assemble import assemble

    cube, details = assemble(plan, cells)
    write_cube(cube, details, folder / "cube.nc")
    return cube


def fill(
    plan: Plan,
    folder: Path,
    *,
    jobs: int | None = None,
    fresh: bool = False,
    executor: Any = None,
    progress: Progress = lambda done, total: None,
) -> dict[Position, Cell]:
    """`progress` is told how many cells are done and how many there are: first after reading the cache."""
    if jobs is not None and jobs < 0:
        raise SimbenchError(f"jobs must be 0 or more, not {jobs}.")
    plan.check_priors()
    cache = Cache(folder / "cache")
    keys, needed = {}, dict[str, Job]()
    for position, key, job in plan.cells():
        keys[position] = key
        if key not in needed or job.detailed > needed[key].detailed:
            needed[key] = job
    done: dict[str, Cell] = {}
    for key, job in () if fresh else needed.items():
        if cell := cache.get(key, job.detailed):
            done[key] = cell
    pending = [(key, job) for key, job in needed.items() if key not in done]
    if pending:
        plan.try_features()
    _check_writable(folder)
    progress(len(done), len(needed))
    if pending:
        runs_here = jobs == 0 or any(features.per_item for features in plan.study.features.values())
        is_trusted = not (runs_here and plan.code.is_outdated_here())
        with closing(dispatch(plan.work(), plan.code, pending, executor, jobs)) as cells:
            for key, cell in cells:
                if is_trusted and not cell.error:
                    cache.put(key, cell)
                done[key] = cell
                progress(len(done), len(needed))
    return {position: done[key] for position, key in keys.items()}


def _check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SimbenchError(f"{folder}: cannot write there ({error.strerror}). Choose another with --out.") from None
    with replacing(folder / "cache" / ".gitignore", durable=False) as partial:
        partial.write_text("*\n")
