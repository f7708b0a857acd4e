import numpy as np
import pytest

from simbench import Constraints
from simbench.analysis.claim import claim, reversed_note
from simbench.analysis.notes import cautions
from simbench.report.view import View

LEARNING = {"euclidean": {}, "logistic": {}}


def words(results):
    answer = claim(results)
    return " ".join([answer.headline, *answer.sentences])


@pytest.fixture
def real(rng, answered):
    """Answers that follow two of six features."""
    features = rng.normal(size=(40, 6))
    return Constraints(answered(features[:, :2], 900)), features


@pytest.mark.slow
def test_real_features_explain_and_the_answer_names_the_sampling_and_chance(run, real):
    results = run(*real, algorithms=LEARNING)
    assert (claim(results).verdict, claim(results).sampling) == ("explains", "items")
    assert "logistic scores best" in words(results) and "chance is 50" in words(results)


@pytest.mark.slow
def test_remembering_known_items_is_no_claim_about_the_features(rng, run, answered):
    data = Constraints(answered(rng.normal(size=(20, 2)), 1500))
    results = run(data, rng.normal(size=(20, 40)), algorithms={"euclidean": {}, "lowrank": {}, "embedding": {}})
    assert results.cube["accuracy"].sel(algorithm="lowrank", sampling="groups", split="test").mean() > 0.8
    assert claim(results).verdict == "nothing" and "without features" in words(results)


def test_without_new_items_a_learner_proves_nothing_about_the_features(run, real):
    results = run(*real, algorithms={"logistic": {}}, samplings={"groups": {"folds": 3}})
    assert claim(results).verdict == "untested" and "does not show that the features explain" in words(results)


@pytest.mark.slow
def test_few_answers_conclude_nothing(run, real):
    results = run(real[0].take(np.arange(36)), real[1], algorithms=LEARNING)
    assert claim(results).verdict == "too few" and "too few answers" in words(results)


@pytest.mark.slow
def test_the_best_point_of_a_grid_is_no_winner(run, real):
    algorithms = {"euclidean": {}, "logistic": {"grid": {"C": [1e-4, 10]}}}
    text = words(run(*real, algorithms=algorithms, samplings={"items": {}}))
    assert "picked from a grid" in text and "scores best" not in text


def test_nor_is_the_first_of_several_that_tie(run, real):
    text = words(run(*real, algorithms={"a": "logistic", "b": "logistic"}, samplings={"items": {}}))
    assert "2 algorithms share the best score" in text and "scores best" not in text


def test_a_lead_that_comes_from_the_units_is_no_finding(run, real):
    text = words(run(real[0], real[1] * [1, 1, 1, 1, 1, 300], algorithms=LEARNING, samplings={"items": {}}))
    assert "is no finding" in text and "units of x_6" in text


@pytest.mark.slow
def test_only_a_score_significantly_below_chance_asks_whether_the_data_is_reversed(rng, run, real):
    assert "reversed" in reversed_note(run(Constraints(real[0].triplets[:, [0, 2, 1]]), real[1]))[0]
    coin = rng.random(900) < 0.5
    rows = np.where(coin[:, None], real[0].triplets, real[0].triplets[:, [0, 2, 1]])
    for each in (rows, rows[:, [0, 2, 1]]):  # one of the two scores under 50%
        assert not reversed_note(run(Constraints(each), real[1]))


def test_a_candidate_that_raises_is_left_out_and_reported(run, real, tmp_path):
    (tmp_path / "own.py").write_text(
        "import simbench\ndef learn(train, rng, *, k: int = 1):\n    return simbench.WeightedFacets([1 / k] * 6)\n"
    )
    algorithms = {"own": {"use": "own.py:learn", "tune": {"k": [0, 1]}}}
    cube = run(*real, algorithms=algorithms, samplings={"groups": {"folds": 2}}).cube
    assert (cube["error"] == "").all() and (cube["choice"] == "k=1").all()
    assert "ZeroDivisionError" in cautions(cube, "accuracy")[0]


@pytest.mark.slow
def test_a_sampling_under_which_nothing_applies_does_not_lead(run, real):
    results = run(*real, algorithms={"embedding": {"dimensions": 2, "penalty": 1.0}})
    assert results.sampling(None) == "groups" and View(results).samplings == ["groups"]
