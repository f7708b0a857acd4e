"""What a release has stored keeps opening, whole."""

import json
import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest

import simbench
from simbench.cube import read_cube, read_details

STORED = Path(__file__).parent / "fixtures/1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.slow
def test_a_cube_of_format_1_gives_its_scores_models_comparisons_and_report(cli):
    cube = read_cube(STORED)
    assert cube.accuracy.values.ravel() == pytest.approx(EXPECTED["accuracy"])
    assert set(read_details(cube).models) == {"logistic", "mlr", "auto"}
    assert simbench.compare(STORED)["difference"].values == pytest.approx(EXPECTED["differences"])
    assert cli("report", shutil.copy(STORED / "cube.nc", "cube.nc"))[0] == 0
    assert "logistic" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["logistic", "mlr", "auto"])
def test_a_model_of_format_1_gives_its_distances(name):
    model = simbench.load_model(STORED / f"{name}.npz")
    assert model.distance(np.arange(8) / 8, ["song0", "song1"]) == pytest.approx(EXPECTED[name])


SECOND = STORED.with_name("2")
EXPECTED_2 = json.loads((SECOND / "expected.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("name", [".", "ratings"])
def test_a_cube_of_format_2_gives_its_scores_comparisons_insights_and_report(cli, name):
    folder, expected = SECOND / name, EXPECTED_2[name]
    cube = read_cube(folder)
    assert cube[cube.metric].fillna(-9).values.ravel() == pytest.approx(expected["scores"])
    assert simbench.compare(folder)["difference"].fillna(-9).values == pytest.approx(expected["differences"])
    assert simbench.analysis.importance(folder)["importance"].values == pytest.approx(expected["importance"], abs=1e-6)
    assert simbench.analysis.item_map(folder)["x"].values == pytest.approx(expected["map"], abs=1e-6)
    assert cli("report", shutil.copy(folder / "cube.nc", "cube.nc"))[0] == 0


@pytest.mark.parametrize("name", ["embedding", "hybrid", "auto"])
def test_a_model_of_format_2_gives_its_distances(name):
    model = simbench.load_model(SECOND / f"{name}.npz")
    new = [] if name == "embedding" else model.distance(np.arange(8) / 8, ["song0"])
    assert [*model.distance("song2", ["song0", "song1"]), *new] == pytest.approx(EXPECTED_2[name], rel=1e-5)


def test_a_model_of_format_2_reads_new_items_as_it_read_its_table():
    new = pd.DataFrame({"x": [0.5], "live": ["yes"], "tags": ["a; c"]})
    model = simbench.load_model(SECOND / "ratings/logistic.npz")
    assert model.distance(new, ["s0", "s1"]) == pytest.approx(EXPECTED_2["table"])


def test_a_newer_format_is_refused(cli):
    with np.load(STORED / "mlr.npz") as file:
        np.savez("model.npz", **dict(file) | {"format_version": 3})
    with netCDF4.Dataset("cube.nc", "w") as cube:
        cube.format_version = 3
    for arguments in (["neighbours", "model.npz", "song0"], ["show", "cube.nc"]):
        status, printed = cli(*arguments)
        assert status == 1 and "format version 3" in printed and "Upgrade simbench" in printed
