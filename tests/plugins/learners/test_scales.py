"""Whatever the features' unit, and however little there is to learn, a distance tells pairs apart."""

import numpy as np
import pytest

import simbench
import simbench_plugins
from simbench_plugins.datasets.simulated import simulated

DATA = simulated(items=40, judgements=150, columns=8)
X = np.hstack([DATA.block(name).values for name in DATA.blocks])
TRIPLETS = DATA.constraints.triplets
OPTIONS = {"estimator": {"estimator": "sklearn.linear_model.LogisticRegression"}}
FORMS = [(name, OPTIONS.get(name, {})) for name in simbench_plugins.simbench_learners()]
FORMS += [("logistic", {"nonnegative": False}), ("svm", {"nonnegative": True})]
FORMS += [
    ("mlr", {"diagonal": d, "regularizer": r}) for d, r in [(True, "frobenius"), (True, "trace"), (False, "trace")]
]
each_learner = pytest.mark.parametrize(("name", "options"), FORMS, ids=str)


@pytest.mark.slow
@pytest.mark.parametrize("unit", [1e-5, 1e5])
@each_learner
def test_features_may_have_any_unit(name, options, unit):
    floor = simbench.fit("random" if name == "random" else "euclidean", X, TRIPLETS).score(X, TRIPLETS)
    assert simbench.fit(name, X * unit, TRIPLETS, **options).score(X * unit, TRIPLETS) > floor - 0.02


@pytest.mark.parametrize("name", ["auto", "hybrid", "lowrank"])
def test_the_learners_that_scale_their_features_learn_alike_in_any_unit(name):
    scores = [simbench.fit(name, X * unit, TRIPLETS[:200]).score(X * unit, TRIPLETS[200:]) for unit in (1e-5, 1, 1e5)]
    assert np.ptp(scores) <= 0.02


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["reversed", "contradicted"])
@each_learner
def test_no_distance_is_constant(name, options, kind):
    turned = TRIPLETS[:, [0, 2, 1]]
    triplets = turned if kind == "reversed" else np.vstack([TRIPLETS, turned])
    pairs = simbench.Pairs(X, *np.triu_indices(len(X), 1))
    values = simbench.fit(name, X, triplets, **options).measure(pairs)
    assert np.ptp(values) > 1e-6 * np.abs(values).max()
