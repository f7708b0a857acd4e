"""`simbench SPEC`."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from simbench.base.terminal import progress_bar

if TYPE_CHECKING:
    from simbench.finished import Finished


def run(
    spec: str,
    /,
    *,
    algorithm: list[str] | None = None,
    out: Path | None = None,
    jobs: int | None = None,
    fresh: bool = False,
    scheduler: str | None = None,
) -> int:
    """Run a study or a suite, and write its cubes and report.

    Parameters
    ----------
    spec
        A TOML or YAML file, or the name of a shipped spec, such as demo, ismir2012 or public.
    algorithm
        A learner to add to the spec's: an installed one's name, or file.py:function. May be given several times.
    out
        The folder for cube.nc, report.html and the cache. By default results/<the spec's name>.
    jobs
        How many worker processes. By default one per core. With 0, cells run in this process, as for a debugger.
    fresh
        Fit every cell again, whatever the cache holds.
    scheduler
        The address of a Dask scheduler to run on.
    """
    from simbench.suites.loading import Suite, load

    study = load(spec, algorithm or ())

    from simbench.base.outputs import PAGE
    from simbench.cli.suite import conclude_suite, run_suite
    from simbench.engine.run import output_folder
    from simbench.finished import run_study

    folder = output_folder(study.stem, out)
    PAGE.check(folder / "report.html")
    with ExitStack() as stack:
        client = None
        if scheduler:
            from simbench.engine.workers.cluster import connect

            client = stack.enter_context(connect(scheduler))
            if not client.nthreads():
                print(f"The scheduler at {scheduler} has no workers yet. Waiting for one.", file=sys.stderr)
        progress = stack.enter_context(_progress_bar(shown=jobs != 0))
        options = {"jobs": jobs, "fresh": fresh, "executor": client, "progress": progress}
        if isinstance(study, Suite):
            record = run_suite(study, folder, **options)
            stack.close()
            return conclude_suite(record, folder)
        finished = run_study(study, folder, **options)

    print(finished.text(f"summary in {shutil.get_terminal_size((0, 0)).columns} columns", lambda: _summary(finished)))
    print(f"\nCube:   {folder / 'cube.nc'}", flush=True)
    finished.write_page()
    print(f"Report: {folder / 'report.html'}")
    return int(finished.has_failures)


def _summary(finished: Finished) -> str:
    from simbench.cli.summary import summary

    return summary(finished.results)


@contextmanager
def _progress_bar(shown: bool) -> Iterator[Callable[[int, int], None]]:
    from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn, TimeRemainingColumn

    columns = ("Fitting", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    bar = progress_bar(*columns, shown=shown)

    def update(done: int, total: int) -> None:
        if not bar.task_ids:
            bar.add_task("", total=0, completed=done)
            bar.start()
        if added := total - int(bar.tasks[0].total or 0):  # without workers, a suite adds one study after another
            print(
                f"{added:,} cells: {added - total + done:,} cached, {total - done:,} to fit.",
                file=sys.stderr,
                flush=True,
            )
        bar.update(bar.task_ids[0], total=total, completed=done)

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
