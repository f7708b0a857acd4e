"""What a suite's run leaves: its studies' cubes, and `suite.json`, which lists them and says why any is missing."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from simbench.base.errors import SimbenchError, located
from simbench.base.formats import FORMAT_VERSION, check_version
from simbench.base.outputs import SUITE

if TYPE_CHECKING:
    import xarray as xr

    from simbench.analysis.results import Results

FILE = "suite.json"

type SuiteSource = str | os.PathLike[str] | xr.DataTree | Record


@dataclass(frozen=True)
class Record:
    """`studies` has all names in order. Each has either its results, or the problem that kept it from running."""

    title: str
    studies: Sequence[str]
    results: Mapping[str, Results]
    problems: Mapping[str, str]

    @property
    def cubes(self) -> dict[str, xr.Dataset]:
        return {name: each.cube for name, each in self.results.items()}

    def write(self, folder: Path) -> None:
        content = {"format_version": FORMAT_VERSION, "title": self.title, "studies": self.studies}
        SUITE.write(folder / FILE, json.dumps({"simbench": "suite", **content, "problems": self.problems}, indent=2))

    def tree(self) -> xr.DataTree:
        """One child for each study that ran."""
        import xarray as xr

        root = xr.Dataset(attrs={"title": self.title, "problems": json.dumps(self.problems)})
        return xr.DataTree.from_dict({"/": root, **self.cubes})


def holds_suite(folder: Path) -> bool:
    """Whether a suite, and no single study since, has written to this folder."""
    own, cube = folder / FILE, folder / "cube.nc"
    return SUITE.is_at(own) and not (cube.is_file() and cube.stat().st_mtime > own.stat().st_mtime)


def read_record(source: SuiteSource) -> Record:
    """From a suite's folder, or from the tree that `simbench.run` gave."""
    import xarray as xr

    from simbench.analysis.results import Results

    if isinstance(source, Record):
        return source
    if isinstance(source, xr.DataTree):
        results = {name: Results(child) for name, child in source.children.items()}
        problems = json.loads(source.attrs.get("problems", "{}"))
        return Record(source.attrs.get("title", "suite"), [*results, *problems], results, problems)
    if isinstance(source, xr.Dataset) or not (path := Path(source, FILE)).is_file():
        raise SimbenchError(f"this needs a suite: the folder with its {FILE}, or the tree that simbench.run returns.")
    with located(f"{path} is damaged, and running the suite again mends it"):
        content = json.loads(path.read_bytes())
        title, problems = str(content["title"]), dict(content["problems"])
        version, studies = content["format_version"], [Path(name).name for name in content["studies"]]
    check_version(version, str(path))
    results = {name: Results(path.parent / name / "cube.nc") for name in studies if name not in problems}
    return Record(title, studies, results, problems)
