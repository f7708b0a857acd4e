"""The shipped specs, against the figures of an independent implementation."""

import tomllib

import numpy as np
import pytest

import simbench

pytestmark = pytest.mark.slow


@pytest.fixture
def scores(repository):
    """Run a shipped spec with some keys changed, and give its mean percentages by algorithm, sampling, size, split."""

    def run(name, only=None, **changes):
        spec = tomllib.loads((repository / f"specs/{name}.toml").read_text(encoding="utf-8")) | changes
        spec["algorithms"] = {key: table for key, table in spec["algorithms"].items() if not only or key in only}
        cube = simbench.run(spec | {"published": [], "explain": False})
        assert cube.converged.min() == 1
        return 100 * cube[cube.metric].mean("fold")

    return run


def test_the_demo_curves_rise_above_the_baseline(scores):
    test = scores("demo").sel(split="test").squeeze("sampling")
    for learner in set(test.algorithm.values) - {"euclidean"}:
        curve = test.sel(algorithm=learner).values
        assert curve[0] + 5 < curve[-1] > test.sel(algorithm="euclidean")[-1] + 15


def test_the_2012_experiment_is_reproduced(scores, real_data):
    found = scores("ismir2012", sizes=[13, 104, "all"])
    final = found.isel(size=-1).sel(split="test")
    expected = {"qp coarse": 71.7, "qp fine": 73.1, "liblinear coarse": 71.5, "liblinear fine": 69.4, "random": 60.0}
    expected |= {"svm": 68.9, "dmlr": 72.2, "mlr": 67.4}
    assert final.sel(sampling="B", algorithm=list(expected)).values == pytest.approx(list(expected.values()), abs=1)
    assert final.sel(sampling="B", algorithm="euclidean") == pytest.approx(59.8, abs=0.05)
    assert (found.sel(algorithm="mlr", split="train") == 100).all()
    assert -np.diff(final.sel(algorithm="mlr", sampling=["A", "B"])) > 5


def test_the_2011_experiment_is_reproduced(scores, real_data):
    final = (
        scores("ismir2011", only=["euclidean", "sc03", "dmlr all", "mlr all"], sizes=["all"])
        .sel(split="test")
        .squeeze()
    )
    assert final.sel(algorithm=["euclidean all", "sc03 all", "dmlr all", "mlr all"]).values == pytest.approx(
        [64.9, 73.9, 76.5, 83], abs=3
    )


def test_noise_scores_well_only_where_the_sampling_leaks(scores, real_data):
    noise = scores("leakage").sel(algorithm="mlr noise", split="test").squeeze()
    assert noise.sel(sampling="A") > 70
    assert 44 < noise.sel(sampling="components") < 56


def test_auto_beats_the_best_learner_of_the_2012_paper(scores, real_data):
    assert scores("best", only=["auto"], sizes=["all"]).sel(split="test").item() >= 76


def test_lowrank_learns_what_carries_over_to_unseen_things(scores, real_data):
    found = scores("things", only=["euclidean", "lowrank"], samplings={"items": {}}, ranked="items")
    found = found.sel(split="test").squeeze()
    assert found.sel(algorithm="lowrank") >= 52.5 > found.sel(algorithm="euclidean")
