"""What a suite's run leaves: its studies' cubes, and `suite.json`, which lists them and says why any is missing."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from simbench.base.errors import SimbenchError, located
from simbench.base.formats import FORMAT_VERSION, check_version
from simbench.base.outputs import SUITE

if TYPE_CHECKING:
    import xarray as xr

FILE = "suite.json"

type SuiteSource = str | os.PathLike[str] | xr.DataTree | Record


@dataclass(frozen=True)
class Record:
    """`studies` has all names in order. Each has either a cube, or the problem that kept it from running."""

    title: str
    studies: Sequence[str]
    cubes: Mapping[str, xr.Dataset]
    problems: dict[str, str] = field(default_factory=dict)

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

    from simbench.cube import read_cube

    if isinstance(source, Record):
        return source
    if isinstance(source, xr.DataTree):
        cubes = {name: read_cube(child) for name, child in source.children.items()}
        problems = json.loads(source.attrs.get("problems", "{}"))
        return Record(source.attrs.get("title", "suite"), [*cubes, *problems], cubes, problems)
    if isinstance(source, xr.Dataset) or not (path := Path(source, FILE)).is_file():
        raise SimbenchError(f"this needs a suite: the folder with its {FILE}, or the tree that simbench.run returns.")
    with located(f"{path} is damaged, and running the suite again mends it"):
        content = json.loads(path.read_bytes())
        title, problems = str(content["title"]), dict(content["problems"])
        version, studies = content["format_version"], [Path(name).name for name in content["studies"]]
    check_version(version, str(path))
    cubes = {name: read_cube(path.parent / name / "cube.nc") for name in studies if name not in problems}
    return Record(title, studies, cubes, problems)
