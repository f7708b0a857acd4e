"""The cube's file: the five-dimensional scores at the root, and their details in groups below.

/constraints    triplet, weight and grouping (constraint × ...), and the items' ids
/raw            the same before consolidation, where there was one
/outcomes/N     for one sampling and metric: hit (algorithm × row), and each row's constraint, fold, weight and unit
/models/N       for one algorithm: its state arrays at the largest size, by sampling and fold
"""

import os
from dataclasses import dataclass
from pathlib import Path

import xarray as xr

from simbench.base.errors import SimbenchError
from simbench.base.files import replacing
from simbench.base.formats import check_version

DIMENSIONS = ("algorithm", "sampling", "fold", "size", "split")

CubeSource = str | os.PathLike[str] | xr.Dataset


@dataclass(frozen=True)
class Details:
    """The groups below the root. Outcomes are found by (sampling, metric), models by algorithm."""

    constraints: xr.Dataset
    raw: xr.Dataset | None
    outcomes: dict[tuple[str, str], xr.Dataset]
    models: dict[str, xr.Dataset]


def write_cube(cube: xr.Dataset, details: Details, path: Path) -> None:
    """Write the file, and tie `cube` to it. Labels never name a group, since a `/` in one would nest groups."""
    groups = {"/": cube, "/constraints": details.constraints}
    if details.raw is not None:
        groups["/raw"] = details.raw
    for k, ((sampling, metric), group) in enumerate(details.outcomes.items()):
        groups[f"/outcomes/{k}"] = group.assign_attrs(sampling=sampling, metric=metric)
    for k, (algorithm, group) in enumerate(details.models.items()):
        groups[f"/models/{k}"] = group.assign_attrs(algorithm=algorithm)
    groups = {name: group.drop_encoding() for name, group in groups.items()}
    encoding = {
        name: {key: {"zlib": True, "complevel": 1} for key, array in group.items() if _is_bulky(array)}
        for name, group in groups.items()
    }
    # Built in memory, so a full disk is an ordinary error and not a half-closed HDF5 file.
    content = xr.DataTree.from_dict(groups).to_netcdf(engine="netcdf4", encoding=encoding, write_inherited_coords=True)
    with replacing(path) as partial:
        partial.write_bytes(content)
    cube.encoding["source"] = str(path.resolve())


def _is_bulky(array: xr.DataArray) -> bool:
    return array.dtype.kind in "iuf" and array.size > 10_000


def read_cube(source: CubeSource) -> xr.Dataset:
    """The root of a cube, from its file, its folder, or the cube itself."""
    if isinstance(source, xr.Dataset):
        cube, name = source, "this dataset"
    else:
        path = Path(source) / "cube.nc" if Path(source).is_dir() else Path(source)
        if not path.is_file():
            raise SimbenchError(f"{path}: there is no such cube. A run writes it to results/<spec's name>/cube.nc.")
        try:
            cube, name = xr.load_dataset(path, engine="netcdf4"), str(path)
        except (OSError, ValueError, RuntimeError) as error:
            raise SimbenchError(f"{path}: this is not a readable netCDF file ({error}).") from None
    if "format_version" not in cube.attrs:
        raise SimbenchError(f"{name} is not a simbench cube.")
    check_version(cube.attrs["format_version"], name)
    return _from_format_1(cube) if cube.attrs["format_version"] == 1 else cube


def _from_format_1(cube: xr.Dataset) -> xr.Dataset:
    """That format had no traits, and two baselines."""
    applicable = xr.ones_like(cube["fit_seconds"]).where(cube["repeat"].notnull())
    return cube.assign(applicable=applicable).assign_coords(baseline=cube["learner"].isin(["euclidean", "random"]))


def read_details(cube: xr.Dataset) -> Details:
    """The groups of the file that a cube came from, for all of that file's algorithms and samplings."""
    path = cube.encoding.get("source")
    if not path or not Path(path).is_file():
        raise SimbenchError("this needs the cube's file, which holds the outcomes and models. Pass its path.")
    with xr.open_datatree(path, engine="netcdf4") as tree:
        if tree.attrs.get("run_hash") != cube.attrs["run_hash"]:
            raise SimbenchError(f"{path} has been replaced by another run since this cube was read. Pass its path.")
        groups = {node.path: node.to_dataset(inherit=False).load() for node in tree.subtree if not node.is_root}
    outcomes, models = {}, {}
    for name, group in groups.items():
        group = group.assign_coords({dim: tree[dim].values for dim in DIMENSIONS if dim in group.dims})
        if name.startswith("/outcomes/"):
            outcomes[group.attrs["sampling"], group.attrs["metric"]] = group
        elif name.startswith("/models/"):
            models[group.attrs["algorithm"]] = group
    return Details(groups["/constraints"], groups.get("/raw"), outcomes, models)
