import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import NearestNeighbors

import simbench
from simbench import Learner, SimbenchError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(30, 4))
SHOWN = RNG.random((600, 30)).argsort(axis=1)[:, :3]
FIRST = np.subtract(*(np.linalg.norm(X[SHOWN[:, 0], :2] - X[SHOWN[:, k], :2], axis=1) for k in (1, 2))) < 0
ORDERED = np.where(FIRST[:, None], SHOWN, SHOWN[:, [0, 2, 1]])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "items"), [("svm", X), ("auto", X), ("embedding", None), ("svm", pd.DataFrame(X))])
def test_cross_validation_scores_as_fit_does(name, items):
    direct = [simbench.fit(name, items, ORDERED[a]).score(items, ORDERED[b]) for a, b in KFold(2).split(ORDERED)]
    assert cross_val_score(Learner(name, items=items), ORDERED, cv=2) == pytest.approx(direct)
    assert min(direct) > 0.8


def test_a_grid_search_reaches_options_that_were_not_given():
    learner = Learner("embedding", tail="root", penalty=0.1)
    search = GridSearchCV(learner, {"dimensions": [1, 2]}, cv=2).fit(SHOWN, FIRST)
    assert search.best_params_ == {"dimensions": 2}
    assert search.transform(SHOWN).shape == (30, 2)
    assert "dimensions" not in learner.get_params()
    assert clone(search.best_estimator_).get_params() == learner.get_params() | {"dimensions": 2}


def test_a_grid_search_chooses_among_learners():
    search = GridSearchCV(Learner(items=X), {"name": ["euclidean", "logistic"]}, cv=2).fit(ORDERED)
    assert search.best_params_ == {"name": "logistic"}


@pytest.mark.parametrize("y", [FIRST, np.where(FIRST, 1, -1)], ids=["booleans", "signs"])
def test_responses_say_which_item_is_nearer(y):
    learner = Learner("logistic", items=X).fit(SHOWN, y)
    assert learner.distance_.weights == pytest.approx(simbench.fit("logistic", X, ORDERED).weights)
    assert learner.predict(SHOWN).dtype == y.dtype
    assert learner.score(SHOWN, y) == pytest.approx((learner.predict(SHOWN) == y).mean())
    assert cross_val_score(learner, SHOWN, y, cv=2, scoring="accuracy").min() > 0.95


def test_counts_weigh_and_an_undecided_answer_is_left_out():
    counts = np.resize([0, 1, 3], len(SHOWN))
    learner = Learner("logistic", items=X).fit(SHOWN, np.where(FIRST, counts, -counts))
    assert learner.distance_.weights == pytest.approx(simbench.fit("logistic", X, ORDERED, counts).weights, abs=1e-3)


def test_triplets_may_be_vectors():
    learner, new = Learner("lowrank").fit(X[ORDERED]), RNG.normal(size=(5, 2, 4))
    assert learner.score(X[ORDERED]) == pytest.approx(Learner("lowrank", items=X).fit(ORDERED).score(ORDERED), abs=0.01)
    lengths = np.linalg.norm(learner.transform(new[:, 0]) - learner.transform(new[:, 1]), axis=1)
    assert learner.pair_distance(new) == pytest.approx(lengths)
    assert learner.get_metric()(*new[0], squared=True) == pytest.approx(lengths[0] ** 2)


def test_a_known_vector_keeps_its_offset():
    learner = Learner("hybrid", items=X[:, 1:]).fit(ORDERED)
    assert learner.decision_function(X[:, 1:][ORDERED]) == pytest.approx(learner.decision_function(ORDERED))
    assert learner.score(ORDERED) > 0.9


def test_the_metric_serves_scikit_learn_and_outlives_another_fit():
    learner = Learner("logistic", items=X).fit(ORDERED)
    metric, points = learner.get_metric(), learner.transform()
    learner.fit(ORDERED[:5])
    theirs = NearestNeighbors(n_neighbors=2, metric=metric).fit(X).kneighbors(X[:2])[0]
    assert theirs == pytest.approx(NearestNeighbors(n_neighbors=2).fit(points).kneighbors(points[:2])[0], abs=1e-6)


@pytest.mark.parametrize(("name", "items"), [("auto", X), ("embedding", None)])
def test_a_fitted_learner_can_be_sent_to_another_process(name, items):
    learner = Learner(name, items=items).fit(ORDERED[:100])
    assert np.array_equal(pickle.loads(pickle.dumps(learner)).predict(SHOWN), learner.predict(SHOWN))


def test_an_unknown_item_is_a_tie_and_has_no_place():
    learner = Learner("embedding").fit(ORDERED[:100])
    assert learner.predict([[0, 1, 77]]) == [0] and learner.score([[0, 1, 77]]) == 0.5
    assert np.isnan(learner.transform([77])).all()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((SHOWN, FIRST.astype(int)), "pass y == 1"),
        ((SHOWN, FIRST[1:]), "600 booleans"),
        ((SHOWN + 1,), "rows 0 to 29"),
        ((SHOWN[:, :2],), "3 item numbers"),
        ((X[SHOWN] + 1,), "not among `items`"),
        ((SHOWN, FIRST, -np.ones(600)), "none negative"),
        ((SHOWN[:0],), "no triplets"),
    ],
)
def test_fit_says_what_is_wrong(arguments, complaint):
    with pytest.raises(SimbenchError, match=complaint):
        Learner("svm", items=X).fit(*arguments)


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        Learner().predict(SHOWN)
