"""The cube's file: the five-dimensional scores at the root, and their details in groups below.

/constraints    triplet, weight and grouping (constraint × ...), and the items' ids
/raw            the same before consolidation, where there was one
/ratings        the rated pairs, where there are any. /constraints then has only those that outcomes are kept for
/outcomes/N     for one sampling and metric: hit (algorithm × row), and each row's constraint, fold, weight and unit
/models/N       for one algorithm: its state arrays at the largest size, by sampling and fold
/models         instead of those, for many algorithms: all their arrays in one, and a layout in JSON for each
/insights       by algorithm and sampling: each feature's importance, and the judgements that were missed worst
/maps/N         for the best algorithm of a sampling: the items in two dimensions, and their neighbours
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import xarray as xr

from simbench.base.errors import SimbenchError
from simbench.base.formats import check_version
from simbench.base.outputs import CUBE
from simbench.data.measures.score import Score

DIMENSIONS = ("algorithm", "sampling", "fold", "size", "split")
NEEDED = (
    *("error", "repeat", "fold_hash", "n_constraints", "shared_triples", "shared_pairs", "shared_items"),
    *("learner", "features", "table", "options", "grouping", "subsets"),
)
NEEDED_SINCE_2 = (
    *("applicable", "train_size", "fold_name", "shared_answers", "known_items"),
    *("baseline", "drowned_by", "knows_items", "rows"),
)
MOST_MODEL_GROUPS = 40  # netCDF's time grows with the square of the number of groups

CubeSource = str | os.PathLike[str] | xr.Dataset | xr.DataTree


@dataclass(frozen=True)
class Details:
    """The groups below the root. Outcomes are found by (sampling, metric), models and maps by algorithm."""

    constraints: xr.Dataset
    raw: xr.Dataset | None
    outcomes: dict[tuple[str, str], xr.Dataset]
    models: dict[str, xr.Dataset]
    ratings: xr.Dataset | None = None
    insights: xr.Dataset | None = None
    maps: dict[str, xr.Dataset] = field(default_factory=dict)


def write_cube(cube: xr.Dataset, details: Details, path: Path) -> None:
    """Write the file, and tie `cube` to it. Labels never name a group, since a `/` in one would nest groups."""
    groups = {"/": cube, "/constraints": details.constraints}
    if details.raw is not None:
        groups["/raw"] = details.raw
    if details.ratings is not None:
        groups["/ratings"] = details.ratings
    if details.insights is not None:
        groups["/insights"] = details.insights
    for k, (algorithm, group) in enumerate(details.maps.items()):
        groups[f"/maps/{k}"] = group.assign_attrs(algorithm=algorithm)
    for k, ((sampling, metric), group) in enumerate(details.outcomes.items()):
        groups[f"/outcomes/{k}"] = group.assign_attrs(sampling=sampling, metric=metric)
    if len(details.models) > MOST_MODEL_GROUPS:
        groups["/models"] = _packed(details.models)
    else:
        for k, (algorithm, group) in enumerate(details.models.items()):
            groups[f"/models/{k}"] = group.assign_attrs(algorithm=algorithm)
    groups = {name: group.drop_encoding() for name, group in groups.items()}
    encoding = {
        name: {key: {"zlib": True, "complevel": 1} for key, array in group.items() if _is_bulky(array)}
        for name, group in groups.items()
    }
    # Built in memory, so a full disk is an ordinary error and not a half-closed HDF5 file.
    content = xr.DataTree.from_dict(groups).to_netcdf(engine="netcdf4", encoding=encoding, write_inherited_coords=True)
    CUBE.write(path, content)
    cube.encoding["source"] = str(path.resolve())


def _packed(models: dict[str, xr.Dataset]) -> xr.Dataset:
    layouts, arrays = [], []
    for algorithm, model in models.items():
        variables = {name: model.variables[name] for name in model.data_vars}
        labels = {name: index.tolist() for name, index in model.indexes.items() if name not in DIMENSIONS}
        shapes = {name: dict(variable.sizes) for name, variable in variables.items()}
        layouts.append(json.dumps({"algorithm": algorithm, "arrays": shapes, "labels": labels}))
        arrays += [variable.values.ravel() for variable in variables.values()]
    return xr.Dataset(
        {"layout": ("model", np.array(layouts, dtype=object)), "value": ("place", np.concatenate(arrays))}
    )


def _unpacked(group: xr.Dataset, shared: dict[str, np.ndarray]) -> dict[str, xr.Dataset]:
    models, values, start = {}, group["value"].values, 0
    for layout in map(json.loads, group["layout"].values):
        variables = {}
        for name, sizes in layout["arrays"].items():
            end = start + int(np.prod(list(sizes.values())))
            variables[name], start = (list(sizes), values[start:end].reshape(list(sizes.values()))), end
        labels = {name: np.array(texts, dtype=object) for name, texts in layout["labels"].items()}
        models[layout["algorithm"]] = xr.Dataset(variables, shared | labels, {"algorithm": layout["algorithm"]})
    return models


def _is_bulky(array: xr.DataArray) -> bool:
    return array.dtype.kind in "iuf" and array.size > 10_000


def _content(path: str | Path) -> bytes:
    """xarray shares open files by their path, so it would give the old run while a notebook still holds that."""
    return Path(path).read_bytes()


def read_cube(source: CubeSource) -> xr.Dataset:
    """The root of a cube, from its file, its folder, or the cube itself."""
    if isinstance(source, xr.DataTree):
        if "format_version" not in source.attrs and source.children:
            raise SimbenchError(
                f"this is a suite. Take one of its studies, as in tree[{next(iter(source.children))!r}]."
            )
        source = source.to_dataset()
    if isinstance(source, xr.Dataset):
        cube, name = source, "this dataset"
    else:
        path = Path(source) / "cube.nc" if Path(source).is_dir() else Path(source)
        if not path.is_file() and path.with_name("suite.json").is_file():
            raise SimbenchError(f"{source} holds a suite. Name the folder of one of its studies.")
        if not path.is_file():
            raise SimbenchError(f"{path}: there is no such cube. A run writes it to results/<spec's name>/cube.nc.")
        try:
            cube, name = xr.load_dataset(_content(path), engine="netcdf4"), str(path)
        except (OSError, ValueError, RuntimeError) as error:
            raise SimbenchError(f"{path}: this is not a readable netCDF file ({error}).") from None
        cube.encoding["source"] = str(path.resolve())
    if "format_version" not in cube.attrs:
        raise SimbenchError(f"{name} is not a simbench cube.")
    check_version(cube.attrs["format_version"], name)
    is_old = cube.attrs["format_version"] == 1 and "rows" not in cube
    _require(cube, name, NEEDED if is_old else NEEDED + NEEDED_SINCE_2)
    cube = _completed(_from_format_1(cube) if is_old else cube)
    return cube if "scores" in cube.attrs else cube.assign_attrs(scores=_scores_of_format_1())


def _require(cube: xr.Dataset, name: str, variables: tuple[str, ...]) -> None:
    """A user may have cut it down, and saved it again."""
    if lost := [dimension for dimension in DIMENSIONS if dimension not in cube.dims]:
        raise SimbenchError(
            f"{name} has lost its dimension {lost[0]}. Select with a list, as in cube.sel({lost[0]}=[...])."
        )
    lost = [variable for variable in variables if variable not in cube.variables]
    if lost := lost + ['the split "test"'] * ("test" not in cube["split"]):
        raise SimbenchError(f"{name} lacks what its tables rest on: {', '.join(lost)}. Use the run's own cube.nc.")


def _completed(cube: xr.Dataset) -> xr.Dataset:
    """In the usual order of dimensions, and with blanks for what only describes the fits, if that was dropped."""
    cube = cube.transpose(*DIMENSIONS, ...)
    blanks = {"choice": "", "left_out": "", "fit_seconds": np.nan, "converged": np.nan, "unused_accuracy": np.nan}
    for name in blanks.keys() - cube.keys():
        cube[name] = cube["error"].dims, np.full(cube["error"].shape, blanks[name])
    if "tied" not in cube:
        cube["tied"] = xr.full_like(cube["n_constraints"], np.nan, dtype=float)
    return cube


def _from_format_1(cube: xr.Dataset) -> xr.Dataset:
    """That format had no traits, two baselines, one rule for ties, a shorter audit and only folds of constraints."""
    derived = False
    with suppress(OSError, KeyError):
        group = xr.load_dataset(_content(cube.encoding["source"]), engine="netcdf4", group="constraints")
        derived = bool(group.attrs["derived"])
    parts_rankings = cube["grouping"].isin(["constraint", "triple"]) & ("ranking_accuracy" in cube)
    trained = cube["n_constraints"].reindex(split=["train"], fill_value=cube["size"].max().item())
    cube = cube.assign(
        applicable=xr.ones_like(cube["error"], dtype=float).where(cube["repeat"].notnull()),
        left_out=xr.full_like(cube["error"], ""),
        fold_name=xr.full_like(cube["fold_hash"], ""),
        train_size=trained.max(["algorithm", "size", "split"]),
        shared_answers=cube["shared_pairs"] * (parts_rankings & (cube["shared_pairs"].mean("fold") >= 0.5)),
        known_items=cube["shared_items"],
    )
    return cube.assign_attrs(ties="wrong").assign_coords(
        baseline=cube["learner"].isin(["euclidean", "random"]),
        drowned_by=xr.full_like(cube["learner"], ""),
        knows_items=xr.zeros_like(cube["learner"], dtype=bool),
        rows=("sampling", np.full(cube.sizes["sampling"], "derived " * derived + "constraints", dtype=object)),
    )


def _scores_of_format_1() -> str:
    share = Score("accuracy", "constraints satisfied", "constraints", "higher", 0, 1, 1 / 2, True, pooling="majority")
    weighted = replace(share, weighted=True)
    scores = [
        share,
        replace(weighted, name="weighted_accuracy", label="constraints satisfied, by weight", values_of="accuracy"),
        replace(
            weighted, name="ranking_accuracy", label="rankings fully correct", rows="ranking", chance=None, pooling=None
        ),
        replace(weighted, name="odd_one_out_accuracy", label="odd ones out picked", rows="odd_one_out", chance=1 / 3),
    ]
    return json.dumps([asdict(score) for score in scores])


def read_details(cube: xr.Dataset) -> Details:
    """The groups of the file that a cube came from, for all of that file's algorithms and samplings."""
    path = cube.encoding.get("source")
    if not path or not Path(path).is_file():
        raise SimbenchError("this needs the cube's file, which holds the outcomes and models. Pass its path.")
    with xr.open_datatree(_content(path), engine="netcdf4") as tree:
        if tree.attrs.get("run_hash") != cube.attrs["run_hash"]:
            raise SimbenchError(f"{path} has been replaced by another run since this cube was read. Pass its path.")
        groups = {node.path: node.to_dataset(inherit=False).load() for node in tree.subtree if not node.is_root}
    if "/constraints" not in groups:
        raise SimbenchError(
            f"{path} lacks the constraints, outcomes and models, which `to_netcdf` does not save with the scores. "
            "The run's own cube.nc has them."
        )
    outcomes, models, maps = {}, {}, {}
    for name, group in groups.items():
        groups[name] = group = group.assign_coords({dim: tree[dim].values for dim in DIMENSIONS if dim in group.dims})
        if name.startswith("/outcomes/"):
            outcomes[group.attrs["sampling"], group.attrs["metric"]] = group
        elif name.startswith("/models/"):
            models[group.attrs["algorithm"]] = group
        elif name.startswith("/maps/"):
            maps[group.attrs["algorithm"]] = group
        elif name == "/models" and "layout" in group:
            models = _unpacked(group, {dim: tree.dataset[dim].values for dim in ("sampling", "fold")})
    raw, ratings, insights = (groups.get(name) for name in ("/raw", "/ratings", "/insights"))
    return Details(groups["/constraints"], raw, outcomes, models, ratings, insights, maps)
