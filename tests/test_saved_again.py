"""A cube that a user cut down and saved with `to_netcdf` works with what it has, and names what it lacks."""

import pytest
import xarray as xr

import simbench
from simbench.cube import read_cube

pytestmark = pytest.mark.slow

CUTS = {
    "whole": lambda cube: cube,
    "one algorithm": lambda cube: cube.isel(algorithm=[0]),
    "test data": lambda cube: cube.sel(split=["test"]),
    "transposed": lambda cube: cube.transpose(..., "algorithm"),
    "no notes": lambda cube: cube.drop_vars(["choice", "fit_seconds", "converged", "tied", "unused_accuracy"]),
}


@pytest.fixture(scope="module", params=[1, 2])
def source(request, repository, tmp_path_factory):
    if request.param == 1:
        return repository / "tests/fixtures/1/cube.nc"
    spec = {"dataset": {"use": "simulated", "items": 30, "judgements": 90, "columns": 4}, "sizes": [20, "all"]}
    spec |= {"samplings": {"groups": {"folds": 2}}, "algorithms": {"euclidean": {}, "random": {}}}
    return simbench.run(spec, tmp_path_factory.mktemp("run"), jobs=0).encoding["source"]


@pytest.mark.parametrize("cut", CUTS)
def test_the_commands_work_with_what_is_left(source, cut, cli):
    cube = xr.load_dataset(source)
    CUTS[cut](cube).to_netcdf("saved.nc")
    mean = cube.accuracy.isel(algorithm=0, size=-1).sel(split="test").mean().item()
    status, printed = cli("show", "saved.nc")
    assert status == 0 and f"{100 * mean:.1f} ±" in printed and "lacks" in printed
    status, printed = cli("compare", "saved.nc")
    assert status == 1 and "lacks the constraints, outcomes and models" in printed
    assert cli("report", "saved.nc")[0] == 0
    status, printed = cli("merge", "saved.nc", source, "--out", "both.nc")
    assert (status == 1 and "splits differ" in printed) if cut == "test data" else status == 0


@pytest.mark.parametrize(
    ("cut", "complaint"),
    [
        (lambda cube: cube[["accuracy"]], "lacks .*: error, repeat"),
        (lambda cube: cube.drop_vars("shared_pairs"), "lacks .*: shared_pairs[.]"),
        (lambda cube: cube.sel(split=["train"]), 'lacks .*: the split "test"'),
        (lambda cube: cube.isel(algorithm=0), "lost its dimension algorithm"),
    ],
)
def test_what_cannot_be_done_without_is_named(source, cut, complaint):
    cut(xr.load_dataset(source)).to_netcdf("saved.nc")
    with pytest.raises(simbench.SimbenchError, match=complaint):
        read_cube("saved.nc")
