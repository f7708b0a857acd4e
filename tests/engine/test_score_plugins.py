"""Score plugins in runs: correlations, log loss, a score of one's own, and tuning by the leading one."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import simbench
from simbench import SimbenchError
from simbench.analysis import ceiling
from simbench.analysis.claim import reversed_note
from simbench.analysis.results import Results
from simbench.data.ratings import Ratings
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.scoring import TAKEN, Scoring

PLUGINS = """
import numpy as np, simbench

def world():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(12, 3))
    pairs = np.transpose(np.triu_indices(12, 1))
    true = np.square(X[pairs[:, 0]] - X[pairs[:, 1]]) @ [2, 1, 0]
    return X, pairs, np.round(-true + 3 * rng.normal(size=(5, len(pairs))))

def rated():
    X, pairs, liking = world()
    groups = {"participant": np.arange(5).repeat(len(pairs))}
    given = simbench.judgements.ratings(
        np.tile(pairs, (5, 1)), liking.ravel(), higher="similar", groups=groups, within="participant"
    )
    return simbench.Dataset(range(12), {"x": X}, given)

def sparse():
    X, pairs, liking = world()
    groups = {"participant": np.arange(len(pairs)) // 2}
    given = simbench.judgements.ratings(pairs, liking[0], higher="similar", groups=groups, within="participant")
    return simbench.Dataset(range(12), {"x": X}, given)

def reversed():
    X, pairs, liking = world()
    return simbench.Dataset(range(12), {"x": X}, simbench.judgements.ratings(pairs, liking.mean(0), higher="different"))

def large():
    X = np.random.default_rng(0).normal(size=(280, 2))
    matrix = np.square(X[:, None] - X).sum(axis=2)
    return simbench.Dataset(range(280), {"x": X}, simbench.judgements.matrix(matrix, higher="different"))

def ranked():
    rng = np.random.default_rng(0)
    shown = np.array([rng.permutation(20)[:4] for _ in range(50)])
    given = simbench.judgements.rankings(shown[:, 0], shown[:, 1:2], shown[:, 2:])
    return simbench.Dataset(range(20), {"x": rng.normal(size=(20, 2))}, given)

@simbench.score_traits(label="spread", better="lower", range=(0, None))
def spread(test, *, times: float = 1):
    return times * test.far

@simbench.score_traits(better="higher", range=(0, 1))
def error(test):
    return test.satisfied

@simbench.score_traits(better="higher", range=(0, 1))
def short(test):
    return test.satisfied[1:]

def scaled(train, rng, *, by: float = 1):
    return simbench.WeightedFacets(np.full(len(train.facet_names), by))
"""
CORRELATIONS = {"spearman": stats.spearmanr, "kendall": stats.kendalltau, "pearson": stats.pearsonr}


@pytest.fixture(autouse=True)
def world(write):
    write("own.py", PLUGINS)
    exec(PLUGINS, names := {})
    return names["world"]()


@pytest.fixture
def run():
    return lambda spec: simbench.run(spec, "out", jobs=0)


def rated(**keys):
    return {"dataset": {"use": "own.py:rated"}, "samplings": {"whole": {}}, "algorithms": {"euclidean": {}}} | keys


@pytest.mark.slow
def test_correlations_and_their_ceilings_are_means_over_people(run, world):
    X, pairs, liking = world
    cube = run(rated(scores=["kendall", "pearson"]))
    assert cube.attrs["metric"] == "spearman" and cube.accuracy.sel(split="test").notnull().all()
    distances = np.square(X[pairs[:, 0]] - X[pairs[:, 1]]).sum(axis=1)
    for name, correlate in CORRELATIONS.items():
        assert cube[name].sel(split="test").item() == pytest.approx(
            np.mean([correlate(distances, -r)[0] for r in liking])
        )
        pool = stats.zscore(liking, axis=1) if name == "pearson" else stats.rankdata(liking, axis=1)
        lower = np.mean([correlate(pool.sum(axis=0) - own, r)[0] for own, r in zip(pool, liking, strict=True)])
        upper = np.mean([correlate(pool.sum(axis=0), r)[0] for r in liking])
        found = ceiling(cube, name, "whole")
        assert (found.lower, found.upper, found.people) == pytest.approx((lower, upper, 5))
        assert found.reached["euclidean"] == pytest.approx(cube[name].sel(split="test").item() / lower)
    assert 0.5 < ceiling(cube, "accuracy").lower < ceiling(cube, "accuracy").upper < 1


@pytest.mark.slow
@pytest.mark.parametrize("sampler", [{"use": "groups"}, {"use": "items"}, {"use": "constraints", "folds": 2}])
def test_every_score_of_ratings_is_compared_under_every_sampler(run, sampler):
    algorithms = {"euclidean": {}, "random": {}, "svm": {"tune": {"C": [0.1, 1]}}}
    cube = run(rated(scores=["log_loss"], samplings={"one": sampler}, algorithms=algorithms))
    assert (cube.error == "").all()
    for name in ("spearman", "accuracy", "log_loss"):
        table = simbench.compare(cube, metric=name, against="euclidean").set_index("algorithm")
        assert (table["over"] == "both").all() and (table["low"] < table["high"]).all()
        assert (table.loc["svm", "difference"] < 0) == (name == "log_loss")


def test_ratings_of_which_nobody_gave_three_lead_with_accuracy(run):
    cube = run(rated(dataset={"use": "own.py:sparse"}))
    assert cube.attrs["metric"] == "accuracy" and "spearman" not in cube
    with pytest.raises(SimbenchError, match="metric: spearman needs somebody who rated three pairs"):
        run(rated(dataset={"use": "own.py:sparse"}, metric="spearman"))


def test_reversed_ratings_are_noticed_even_by_a_run_that_leads_with_a_loss(run):
    cube = run(rated(dataset={"use": "own.py:reversed"}, metric="log_loss"))
    assert "reversed" in reversed_note(Results(cube))[0]


@pytest.mark.slow
def test_objects92_has_the_ceiling_that_rsatoolbox_gives(run, real_data):
    found = ceiling(run(rated(dataset={"use": "objects92"})), sampling="whole")
    assert (round(found.lower, 3), round(found.upper, 3), found.people) == (0.477, 0.577, 16)


def test_over_people_is_the_paired_t_test(run, world):
    X, pairs, liking = world
    features = {name: {"transforms": [{"use": "select", "columns": f"x_{k}"}]} for k, name in enumerate("ab", 1)}
    table = simbench.compare(run(rated(features=features)), over="people", against="euclidean b")
    rho = [[stats.spearmanr(np.abs(x[pairs[:, 0]] - x[pairs[:, 1]]), -r)[0] for r in liking] for x in X.T[:2]]
    assert table["p"].item() == pytest.approx(stats.ttest_rel(*rho).pvalue, rel=1e-4)


@pytest.mark.slow
def test_a_large_matrix_is_scored_without_its_constraints(run, cli):
    cube = run(rated(dataset={"use": "own.py:large"}))
    assert "accuracy" not in cube and cube.spearman.sel(split="test").item() == pytest.approx(1)
    assert cli("report", "out")[0] == 0
    with pytest.raises(SimbenchError, match=r"metric: accuracy needs the constraints.*`sample`"):
        run(rated(dataset={"use": "own.py:large"}, metric="accuracy"))


@pytest.mark.slow
def test_a_score_beside_the_spec_reaches_the_cube_compare_and_the_report(spec, cli):
    algorithms = {"euclidean": {}, "small": {"use": "own.py:scaled", "by": 0.5}}
    given = spec(algorithms, scores=[{"use": "own.py:spread", "times": 2}], metric="spread")
    cube = simbench.run(given, "out", jobs=1)
    np.testing.assert_allclose(cube.spread.sel(algorithm="small"), cube.spread.sel(algorithm="euclidean") / 2)
    assert simbench.compare(cube).loc[0, ["algorithm", "significant"]].tolist() == ["small", True]
    assert cli("report", "out")[0] == 0
    assert "small scores best, with a spread of" in Path("out/report.html").read_text("utf-8")


@pytest.mark.slow
def test_tuning_goes_by_the_metric_in_its_own_direction(run, spec):
    tuned = spec({"one": {"use": "own.py:scaled", "tune": {"by": [-1, 2, 3]}}}, scores=["own.py:spread"])
    assert (run(tuned).choice == "by=2").all()
    assert (run(tuned | {"metric": "spread"}).choice == "by=-1").all()


def test_an_edited_score_is_run_again(run, spec, write):
    before = run(spec(scores=["own.py:spread"])).spread
    write("own.py", PLUGINS.replace("times * test.far", "3 * times * test.far"))
    np.testing.assert_allclose(run(spec(scores=["own.py:spread"])).spread, 3 * before)


def test_chance_is_what_guessing_scores_whatever_the_rule_for_ties(run, spec):
    def chance(given):
        return {score["name"]: score["chance"] for score in json.loads(run(given).attrs["scores"])}

    assert chance(spec(scores="log_loss"))["log_loss"] == pytest.approx(np.log(3))
    found = chance(spec(scores="log_loss", dataset={"use": "own.py:ranked"}, ties="wrong"))
    assert (found["ranking_accuracy"], found["log_loss"]) == pytest.approx((1 / 3, np.log(2)))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scores": ["spearman"]}, "scores: spearman needs ratings or a matrix"),
        ({"metric": "ranking_accuracy"}, "metric: ranking_accuracy needs judgements of that kind"),
        ({"metric": "log_los"}, "log_loss"),
        ({"scores": ["own.py:error"]}, 'cannot be called "error"'),
        ({"scores": ["own.py:scaled"]}, "must be defined as"),
    ],
)
def test_a_score_that_cannot_run_is_refused_before_any_work(run, spec, keys, message):
    with pytest.raises(SimbenchError, match=message):
        run(spec(**keys))


def test_a_score_that_breaks_its_contract_fails_its_cells(run, spec):
    with pytest.warns(UserWarning, match="cells failed"):
        cube = run(spec(scores=["own.py:short"]))
    assert all("one value for each" in error for error in cube.error.values.ravel())


@pytest.mark.parametrize(("directed", "guessing"), [(False, True), (True, False)])
def test_counting_the_constraints_of_ratings_gives_what_deriving_them_does(directed, guessing):
    class Patchy(simbench.WeightedFacets):
        def unknown(self, pairs):
            return pairs.left == 3

    rng = np.random.default_rng(0)
    pairs = rng.permuted(np.tile(np.arange(25), (2000, 1)), axis=1)[:, :2]
    table = Ratings(pairs, rng.integers(7, size=2000) * 1.0, rng.geometric(0.4, 2000) - 1, directed=directed)
    space, side = Space(rng.integers(4, size=(25, 3)) / 10, table, guessing=guessing), Side(table, np.arange(300, 2000))
    sitting = Scoring(table, {}, {}, "").sitting(space, Patchy([1, 2, 3]), side)
    assert side.orderings is not None
    derived = sitting.judged
    assert sitting.shares == pytest.approx((derived.satisfied.mean(), derived.tied.mean(), len(derived.tied)))


def test_no_score_can_take_the_name_of_another_variable(run):
    cube = run(rated())
    assert set(cube.variables) - set(Results(cube).scores) == set(TAKEN.split())
