"""What holds because runs, models and listener groups share one pipeline and one engine."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import simbench
from simbench.analysis.results import Results
from simbench.engine import fingerprint

COUNTED = """
import simbench

def note(name):
    def apply(values):
        with open("calls", "a") as file:
            print(name, file=file)
        return values
    return apply

@simbench.traits(per_item=True)
def early(values, rng):
    return note("early")

def late(values, rng):
    return note("late")
"""


def calls():
    return Path("calls").read_text().split()


@pytest.mark.slow
def test_a_cached_run_repeats_no_transform(spec, run, write):
    write("mine.py", COUNTED)
    study = spec(features={"f": {"transforms": ["mine.py:early", "mine.py:late"]}}, explain=False)
    run(study, jobs=0)
    assert calls().count("early") == 1
    write("mine.py", COUNTED + "# edited")
    run(study, jobs=0)
    assert calls().count("early") == 2
    run(study | {"explain": True}, jobs=0)
    before = calls()
    run(study, jobs=0)
    run(study | {"explain": True}, jobs=0)
    assert calls() == before


def test_a_model_applies_each_transform_once(spec, write):
    write("mine.py", COUNTED)
    simbench.fit_model(spec(features={"f": {"transforms": ["mine.py:early", "mine.py:late"]}}))
    assert calls() == ["early", "late"]


@pytest.mark.parametrize("edited", ["mine.py", "helper.py"])
def test_fit_runs_a_file_as_it_is_now(write, edited):
    write("helper.py", "BASE = 1\n")
    write("mine.py", "import simbench, helper\ndef f(train, rng): return simbench.WeightedFacets([helper.BASE * 1])\n")
    assert simbench.fit("mine.py:f", [[0], [1], [3]], [[0, 1, 2]]).weights == 1
    write(edited, Path(edited).read_text().replace("1", "2"))
    assert simbench.fit("mine.py:f", [[0], [1], [3]], [[0, 1, 2]]).weights == 2


def test_neighbours_agree_with_distances_beside_a_timestamp(write):
    write(
        "mine.py",
        """
import numpy as np, simbench
def data():
    X = np.random.default_rng(0).normal(size=(40, 3)) + [1.7e9, 0, 0]
    return simbench.Dataset(range(40), {"x": X}, simbench.Constraints([[0, 1, 2]]))
def plain(train, rng):
    return simbench.Mahalanobis(np.eye(3))
""",
    )
    model = simbench.fit_model({"dataset": "mine.py:data", "algorithms": {"a": "mine.py:plain"}})
    distances, found = model.distances("0", model.ids)[0], model.neighbours("0", 39)
    assert list(found.index) == [str(item) for item in np.argsort(distances)[1:]]
    assert found["distance"].values == pytest.approx(np.sort(distances)[1:])


@pytest.mark.parametrize("file", ["engine/scoring.py", "data/space.py", "features/pipeline.py", "base/hashing.py"])
def test_an_edit_to_any_layer_that_a_cell_runs_changes_its_key(monkeypatch, file):
    copy = Path(shutil.copytree(Path(simbench.__file__).parent, "copy", ignore=shutil.ignore_patterns("*.js", "*.pyc")))
    monkeypatch.setattr(fingerprint, "__file__", str(copy / "engine/fingerprint.py"))
    before = fingerprint.Code([]).kernel
    (copy / file).write_text((copy / file).read_text() + "# edited")
    assert fingerprint.Code([]).kernel != before


def test_without_workers_cells_run_in_this_process_and_a_fault_names_the_plugins_line(spec, run, write):
    write("mine.py", "import os\ndef f(train, rng):\n    return lambda left, right: {}[os.getpid()]\n")
    with pytest.warns(UserWarning, match=rf"KeyError: {os.getpid()} \(mine.py, line 3\)"):
        run(spec({"a": "mine.py:f"}), jobs=0)


def test_a_third_partys_baseline_is_one(spec, run, write):
    write(
        "mine.py",
        "import simbench\n@simbench.traits(baseline=True)\ndef f(train, rng): return lambda a, b: abs(a - b).sum(1)",
    )
    assert Results(run(spec({"a": "mine.py:f", "euclidean": {}, "qp": {}}), jobs=0)).baselines == ["a", "euclidean"]


def test_listener_groups_are_cached_cells(spec, write):
    write(
        "mine.py",
        "import simbench\ndef f(train, rng):\n"
        "    with open('calls', 'a') as file: print('fit', file=file)\n"
        "    return simbench.WeightedFacets([1] * 6)",
    )
    study = spec({"a": "mine.py:f"})
    study["dataset"]["countries"] = 2
    first, second = (simbench.listeners(study, "country", jobs=0) for _ in range(2))
    assert first.accuracy.equals(second.accuracy) and len(calls()) == 3 * 2


UNKNOWING = """
import numpy as np, simbench

class Parity:
    def __init__(self, seen):
        self.seen = seen
    def over(self, pairs):
        return np.abs(pairs.items[pairs.left] - pairs.items[pairs.right]).astype(float)
    def unknown(self, pairs):
        return ~np.isin(pairs.items[[pairs.left, pairs.right]], self.seen).all(axis=0)
    def state(self):
        return {"seen": self.seen}

def f(train, rng, *, most: int) -> Parity:
    return Parity(train.items[train.items < most])
"""


def test_a_distance_knows_items_by_their_place_in_a_run_and_in_a_saved_model(spec, run, write):
    write("mine.py", UNKNOWING)
    assert (run(spec({"a": {"use": "mine.py:f", "most": 0}}), jobs=0).tied == 1).all()
    simbench.fit_model(spec({"a": {"use": "mine.py:f", "most": 10}})).save("model.npz")
    model = simbench.load_model("model.npz", code=".")
    np.testing.assert_array_equal(model.distance("song7", ["song2", "song20"]), [5, np.nan])
    assert np.isnan(model.distance("song7", np.zeros(6)))


BARE = """
import numpy as np, simbench

def data(*, features: bool):
    triplets = np.array([np.random.default_rng(k).choice(12, 3, replace=False) for k in range(200)])
    return simbench.Dataset(range(12), {"x": np.arange(12)} if features else {}, simbench.Constraints(triplets))

@simbench.traits(featureless=True)
def bare(train, rng):
    assert train.vectors.shape[1] == 0
    return lambda left, right: np.zeros(len(left))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("features", "expected"), [(True, [[1, 0], [1, 1]]), (False, [[1, 0], [0, 0]])])
def test_a_cell_that_does_not_apply_has_neither_scores_nor_an_error(run, write, features, expected):
    write("mine.py", BARE)
    study = {"dataset": {"use": "mine.py:data", "features": features}, "samplings": {"groups": {}, "items": {}}}
    for _ in ("cold", "cached"):
        cube = run(study | {"algorithms": {"bare": "mine.py:bare", "euclidean": {}}}, jobs=0).isel(fold=0, size=0)
        assert cube.applicable.values.tolist() == cube.accuracy.notnull().all("split").values.tolist() == expected
        assert (cube["error"] == "").all()
