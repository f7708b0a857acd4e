import numpy as np
import pytest

import simbench
from simbench import Constraints, Fold, Training, judgements
from simbench.analysis.notes import reach
from simbench.data.design import design_of
from simbench.data.folds import subset
from simbench.data.space import Space
from simbench_plugins.samplers import drawn
from simbench_plugins.samplers.given import given
from simbench_plugins.samplers.items import items


def trials(rng, n_items, count, named=True):
    """Five rows a trial, with one anchor and one chosen item. Each of four people numbers theirs from 1."""
    shown = rng.random((count, n_items)).argsort(axis=1)[:, :7]
    rows = np.array([[each[0], each[1], other] for each in shown for other in each[2:]])
    trial = np.repeat(np.arange(count), 5)
    groups = {"participant": trial % 4} | ({"trial": trial // 4 + 1} if named else {})
    return Constraints(rows, groups=groups), trial


def shares(numbers, fold):
    return bool(set(numbers[fold.train]) & set(numbers[fold.test]))


@pytest.mark.parametrize("named", [True, False])
def test_a_trial_is_whole_in_outer_folds_inner_folds_and_subsets(rng, named):
    data, trial = trials(rng, 80, 120, named)
    assert data.group("whole answer").max() + 1 == 120
    folds = drawn.groups(data, rng)
    assert not any(shares(trial, fold) or shares(data.group("triple"), fold) for fold in folds)

    design, rows = design_of(data, folds), folds[0].train
    train = Training(Space(np.eye(80), data), rows, np.ones(len(rows)), design.inner)
    assert train.inner_folds() and not any(shares(trial[rows], fold) for fold in train.inner_folds())
    assert set(np.bincount(trial[subset(data, rows, design.subsets, 103, rng)])) == {0, 5}


def test_chained_trials_stay_whole_and_training_loses_the_tested_triples(rng):
    data, trial = trials(rng, 10, 100)
    assert data.largest_share(data.question) > 0.5
    folds = drawn.groups(data, rng)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(data)))
    assert not any(shares(trial, fold) or shares(data.group("triple"), fold) for fold in folds)


def test_a_sampler_that_parts_trials_does_as_asked_and_is_audited(rng, run):
    results = run(trials(rng, 80, 120)[0], samplings={"parted": {"use": "groups", "by": "triple"}, "groups": {}})
    assert [reach(results, name).leaks for name in ("parted", "groups")] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize("column", [None, "fold", "split"])
def test_the_default_samplings_test_questions_items_and_a_given_split(rng, run, answered, column):
    rows = answered(rng.normal(size=(30, 2)), 300)
    groups = {column: np.resize(["train", "train", "test"], 300)} if column else {}
    assert run(Constraints(rows, groups=groups)).labels("sampling") == ["groups", "items", *["given"] * bool(column)]


def test_for_sortings_a_new_question_is_a_new_person(rng):
    person = np.repeat(np.arange(6), 12)
    data = judgements.labels(
        rng.integers(3, size=72), np.tile(np.arange(12), 6), groups={"participant": person}, within="participant"
    )
    assert not any(shares(data.group("participant"), fold) for fold in drawn.groups(data, rng))


@pytest.mark.slow
@pytest.mark.parametrize("column", ["participant", "study"])
def test_the_same_folds_get_the_same_verdict_and_interval_from_any_sampler(rng, run, answered, tmp_path, column):
    (tmp_path / "own.py").write_text(
        "import numpy as np, simbench\n"
        "def each(constraints, rng, *, by: str):\n"
        "    group = constraints.group(by)\n"
        "    return [simbench.Fold(np.flatnonzero(group != k), np.flatnonzero(group == k)) for k in range(8)]\n"
    )
    data = Constraints(answered(rng.normal(size=(12, 2)), 800), groups={column: np.arange(800) % 8})
    samplings = {"groups": {"by": column}, "given": {"column": column}, "own": {"use": "own.py:each", "by": column}}
    results = run(data, samplings=samplings, algorithms={"euclidean": {}, "logistic": {}})
    assert len({reach(results, name) for name in samplings}) == 1 and not reach(results, "own").leaks
    tables = [simbench.compare(results.cube, sampling=name)[["low", "high"]].to_numpy(float) for name in samplings]
    assert np.allclose(tables, tables[0])


def test_people_of_very_different_counts_are_each_left_out_once(rng, answered):
    counts = [600, 150, 80, 40, 20, 10]
    data = Constraints(answered(rng.normal(size=(40, 2)), 900), groups={"participant": np.repeat(range(6), counts)})
    assert sorted(len(fold.test) for fold in drawn.groups(data, rng, by="participant")) == sorted(counts)


def test_holding_out_people_on_ratings_is_no_leak(rng, run, rated):
    found = reach(run(rated(rng.normal(size=(10, 2)), 4), samplings={"groups": {"by": "participant"}}), "groups")
    assert (found.tests, found.leaks) == ("new people, known items", False)


def test_a_grouping_of_ratings_reaches_the_samplers(rng, rated):
    data = rated(rng.normal(size=(8, 2)), 4, study=lambda person: person // 2)
    assert [len(fold.test) for fold in given(data, rng, column="study")] == [56, 56]


def test_a_fold_of_ratings_holds_pairs_and_sizes_count_them(rng, run, rated):
    data = rated(rng.normal(size=(15, 2)), 3)
    assert not any(shares(data.ratings.group("pair"), fold) for fold in drawn.groups(data, rng))
    cube = run(data, sizes=[20, "all"], samplings={"groups": {"folds": 5}}).cube
    assert cube["size"].values.tolist() == [20, 84]
    assert np.array_equal(np.unique(cube["n_pairs"].sel(split="train")), [20, 84])


@pytest.mark.parametrize("count", [12, 30, 31, 50])
def test_new_items_are_tested_on_nearly_every_rated_pair(rng, rated, count):
    data = rated(rng.normal(size=(count, 2)))
    folds = items(data, rng)
    assert len(set(np.concatenate([fold.test for fold in folds]))) >= 0.95 * len(data.ratings)
    assert not any(set(data.ratings.items(fold.train)) & set(data.ratings.items(fold.test)) for fold in folds)


def test_new_anchors_test_every_constraint_once(rng, run, answered):
    data = Constraints(answered(rng.normal(size=(30, 2)), 300))
    folds = items(data, rng, new="anchor")
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(300))
    assert not any(set(data.triplets[fold.test, 0]) & set(data.items(fold.train)) for fold in folds)
    found = reach(run(data, samplings={"items": {"new": "anchor"}}), "items")
    assert (found.tests, found.tests_features) == ("new items among known ones", False)


def test_a_sampler_of_constraints_still_splits_ratings(rng, run, rated):
    data = rated(rng.normal(size=(8, 2)))
    folds = drawn.constraints(data, rng)
    assert all(isinstance(fold, Fold) and not fold.rated for fold in folds)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(data)))
    assert reach(run(data, samplings={"constraints": {}}), "constraints").leaks


def test_under_whole_only_what_learns_nothing_applies(rng, run, answered):
    data = Constraints(answered(rng.normal(size=(20, 2)), 100))
    cube = run(data, samplings={"whole": {}}, algorithms={"euclidean": {}, "logistic": {}}).cube
    assert cube["accuracy"].sel(split="test").notnull().values.ravel().tolist() == [True, False]
    assert (cube["error"] == "").all()


def test_more_repeats_on_many_ratings_run_into_the_same_folder(rng, run, rated, monkeypatch):
    monkeypatch.setattr("simbench.engine.samplings.RECORDED", 600)
    data = rated(rng.normal(size=(25, 2)))
    once, twice = (run(data, samplings={"groups": {"folds": 3, "repeats": count}}).cube for count in (1, 2))
    assert np.array_equal(twice["accuracy"][:, :, :3], once["accuracy"])
