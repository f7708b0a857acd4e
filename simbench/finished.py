"""A study's run, up to its cube and page. What would come out the same as last time is not made again."""

import importlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simbench.base.files import replacing
from simbench.base.hashing import digest, file_digest
from simbench.base.outputs import CUBE
from simbench.base.plain import as_written
from simbench.core.study import Study
from simbench.engine.cell import Cell
from simbench.engine.plan import Plan, Position, make_plan
from simbench.engine.run import fill

if TYPE_CHECKING:
    from simbench.analysis.results import Results


def run_study(study: Study, folder: Path, **options: Any) -> Finished:
    """The options are those of `fill`."""
    CUBE.check(folder / "cube.nc")
    plan = make_plan(study, options.get("executor"))
    return Finished(plan, fill(plan, folder, meanwhile=_import_writers, **options), folder, folder / "cache")


class Finished:
    """Writes the cube. A receipt in the cache says what the folder's files were made from, and what they held."""

    def __init__(self, plan: Plan, cells: Mapping[Position, Cell], folder: Path, cache: Path) -> None:
        self.folder, self._origin = folder, _origin(plan, cells)
        self.has_failures = any(cell.error for cell in cells.values())
        self._receipt, self._made = cache / "receipts" / digest(os.path.relpath(folder, cache)), dict[str, str]()
        with suppress(OSError, ValueError, KeyError, TypeError):
            self._made = dict(json.loads(self._receipt.read_bytes())[self._origin])
        self._write("cube.nc", lambda path: self._write_cube(plan, cells, path))

    @cached_property
    def results(self) -> Results:
        from simbench.analysis.results import Results

        return Results(self.folder)

    def write_page(self) -> None:
        self._write("report.html", self._write_page)

    def _write(self, name: str, write: Callable[[Path], None]) -> None:
        """Write a file of the folder, unless it is still as this same run left it."""
        path = self.folder / name
        if not (path.is_file() and self._made.get(name) == file_digest(path)):
            write(path)
            self._note(name, file_digest(path))

    def text(self, name: str, make: Callable[[], str]) -> str:
        """A text about the run, made once."""
        if name not in self._made:
            self._note(name, make())
        return self._made[name]

    def _write_cube(self, plan: Plan, cells: Mapping[Position, Cell], path: Path) -> None:
        from simbench.analysis.results import Results
        from simbench.cube import write_cube
        from simbench.engine.assemble import assemble
        from simbench.engine.insights.gathering import explained

        cube, details = assemble(plan, cells)
        write_cube(cube, explained(details, plan, cells), path)
        self.results = Results(cube)

    def _write_page(self, path: Path) -> None:
        from simbench.report import write_report

        write_report(self.results, path)

    def _note(self, name: str, value: str) -> None:
        self._made[name] = value
        with replacing(self._receipt, durable=False) as partial:
            partial.write_text(json.dumps({self._origin: self._made}))


def _origin(plan: Plan, cells: Mapping[Position, Cell]) -> str:
    """A hash of all that a cube and its page come from."""
    study, dataset = plan.study, plan.dataset
    package = Path(__file__).parent
    files = [file for pattern in ("*.py", "*.html", "*.css", "*.js") for file in sorted(package.rglob(pattern))]
    code = [file.read_bytes() for file in files], plan.code.versions
    # As a text, since the order of its tables counts.
    spec = str(study.spec.model_dump(mode="json", fallback=as_written)), study.stem, study.dataset.written()
    labels = {name: list(texts) for name, texts in dataset.labels.items()}
    data = plan.hashes, labels, plan.constraints.counts, plan.constraints.catches, plan.constraints.judged.levels
    folds = [(each.table, each.hashes, [(fold.name, fold.repeat) for fold in each.folds]) for each in plan.samplings]
    # Its duration tells a fit from any other.
    fits = [
        (position, cell.error, cell.values.get("fit_seconds"), list(cell.arrays)) for position, cell in cells.items()
    ]
    return digest(code, spec, data, folds, plan.scoring.traits, fits)


def _import_writers() -> None:
    """Load the libraries that the cube and the page need, which takes as long as a small run's fits."""
    for module in ("xarray", "netCDF4", "scipy.sparse.csgraph", "scipy.special", "simbench.report.page"):
        importlib.import_module(module)
