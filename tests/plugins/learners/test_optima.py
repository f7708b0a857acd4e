"""The convex learners against cvxpy, and against the optima known for the 2012 data."""

import numpy as np
import pytest

import simbench
from simbench.core.plugin import Plugin
from simbench.core.study import load_study
from simbench.data.training import Training
from simbench.engine.plan import make_plan

MEAN = {"mean": True, "C": 100}
FULL = MEAN | {"shape": "full"}
# Each learner with its options, and the same objective in the options of `convex`.
LEARNERS = {
    "qp": ("qp", {}, {"loss": "squared_hinge", "penalty": "none", "normalise": True}),
    "svm": ("svm", {}, {"nonnegative": False}),
    "svm small C": ("svm", {"C": 0.001}, {"C": 0.001, "nonnegative": False}),
    "svm nonnegative": ("svm", {"C": 100, "nonnegative": True}, {"C": 100}),
    "svm prior": ("svm", {"C": 0.1, "prior": "equal"}, {"C": 0.1, "nonnegative": False, "prior": "equal"}),
    "liblinear": ("liblinear", {}, {"loss": "squared_hinge", "C": 2, "nonnegative": False}),
    "logistic": ("logistic", {}, {"loss": "logistic"}),
    "logistic free": ("logistic", {"nonnegative": False}, {"loss": "logistic", "nonnegative": False}),
    "logistic prior": ("logistic", {"prior": "equal"}, {"loss": "logistic", "prior": "equal"}),
    "dmlr": ("mlr", {"C": 100, "diagonal": True}, MEAN),
    "dmlr prior": ("mlr", {"C": 100, "diagonal": True, "prior": "equal"}, MEAN | {"prior": "equal"}),
    "dmlr trace": ("mlr", {"C": 100, "diagonal": True, "regularizer": "trace"}, MEAN | {"penalty": "trace"}),
    "mlr": ("mlr", {"C": 100}, FULL),
    "mlr prior": ("mlr", {"C": 100, "prior": "equal"}, FULL | {"prior": "equal"}),
    "mlr trace": ("mlr", {"C": 100, "regularizer": "trace"}, FULL | {"penalty": "trace"}),
}
PROBLEMS = [
    "plain",
    "one",
    "thirteen",
    "wide",
    "constant",
    "identical",
    "contradictions",
    "tags",
    "large",
    "small",
    "mixed",
]


def problem(kind, seed=0):
    rng = np.random.default_rng([seed, PROBLEMS.index(kind)])
    n, d = {"one": (1, 6), "thirteen": (13, 6), "wide": (8, 20), "tags": (40, 24)}.get(kind, (60, 6))
    X = rng.normal(size=(30, d))
    triplets = np.array([rng.choice(30, 3, replace=False) for _ in range(n)])
    if kind == "constant":
        X[:, :2] = 3
    if kind == "identical":
        X[:15] = X[0]
    if kind == "contradictions":
        triplets[30:] = triplets[:30, [0, 2, 1]]
    if kind == "tags":
        X[:, 3:] = rng.random((30, d - 3)) < 0.04
    X *= {"large": 1e4, "small": 1e-4, "mixed": np.array([1e4, 1e-4, 1, 1, 1e4, 1e-4])}.get(kind, 1)
    return X, triplets, rng.integers(1, 4, n).astype(float)


def objective(weights, margins, costs, loss="hinge", penalty="frobenius", C=1, mean=False, prior=None, **_):
    slack = np.maximum(1 - margins, 0)
    losses = {"hinge": slack, "squared_hinge": slack**2, "logistic": np.logaddexp(0, -margins)}
    identity = np.eye(len(weights)) if weights.ndim == 2 else np.ones(len(weights))
    offset = weights - identity * bool(prior)
    penalties = {"frobenius": (offset**2).sum() / 2, "trace": (weights * identity).sum(), "none": 0}
    return penalties[penalty] + C * costs @ losses[loss] / (costs.sum() if mean else 1)


def reached(distance, X, triplets, costs, form):
    anchor, near, far = X[triplets.T]
    return objective(distance.weights, distance(anchor, far) - distance(anchor, near), costs, **form)


@pytest.mark.slow
@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize("learner", LEARNERS)
def test_a_learner_is_as_good_as_cvxpy(learner, kind):
    name, options, form = LEARNERS[learner]
    X, triplets, costs = problem(kind)
    ours = simbench.fit(name, X, triplets, costs, **options)
    theirs = simbench.fit("convex", X, triplets, costs, **form)
    value, optimum = (reached(distance, X, triplets, costs, form) for distance in (ours, theirs))
    assert ours.converged
    assert value <= optimum * (1 + 1e-3) + 1e-9
    assert optimum <= value * (1 + 1e-3) + 1e-4
    if ours.weights.ndim == 1 and form.get("nonnegative", True):
        assert ours.weights.min() >= 0
    if form.get("normalise"):
        assert ours.weights.mean() == pytest.approx(1)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_weight_of_two_is_the_row_twice_and_zero_is_no_row(learner):
    name, options, form = LEARNERS[learner]
    X, triplets, costs = problem("plain")
    costs[:5] = 0
    weighted = simbench.fit(name, X, triplets, costs, **options)
    repeated = simbench.fit(name, X, np.repeat(triplets, costs.astype(int), axis=0), **options)
    assert reached(weighted, X, triplets, costs, form) == pytest.approx(
        reached(repeated, X, triplets, costs, form), 1e-3
    )


def test_the_dual_method_agrees_with_the_interior_point_method():
    from simbench_plugins.solvers.graph import PairGraph
    from simbench_plugins.solvers.hinge import dual, interior, semidefinite
    from simbench_plugins.solvers.solution import Bracket

    X, triplets, costs = problem("identical")
    graph, first, second = PairGraph(triplets), Bracket(), Bracket()
    dual.dual_ascent(X, graph, costs / 10, np.eye(6), 2000, first)
    interior.interior_point(semidefinite.Semidefinite(X, graph, np.eye(6), 1.0), costs / 10, second, by_rows=False)
    assert first.solution().converged
    assert first.lower <= second.upper <= first.upper * (1 + 1e-4)


@pytest.fixture(scope="module")
def plan(real_data, repository):
    return make_plan(load_study(repository / "specs/ismir2012.toml"))


SQUARED = {"loss": "squared_hinge", "penalty": "none"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "features", "options", "form", "optimum"),
    [
        ("qp", "coarse", {}, SQUARED, 761.719876),
        ("qp", "fine", {}, SQUARED, 456.425126),
        ("svm", "all", {"C": 1}, {}, 316.454897),
        ("svm", "all", {"C": 100}, {}, 20215.2109),
        ("mlr", "all", {"C": 1e4, "diagonal": True}, {"mean": True}, 4723.46648),
        (
            "mlr",
            "all",
            {"C": 1e4, "diagonal": True, "regularizer": "trace"},
            {"mean": True, "penalty": "trace"},
            4725.1604,
        ),
        ("mlr", "all", {"C": 1e4}, {"mean": True}, 7.91950),
        ("mlr", "all", {"C": 10}, {"mean": True}, 3.303461),
        ("mlr", "all", {"C": 1e4, "regularizer": "trace"}, {"mean": True, "penalty": "trace"}, 16.0917),
    ],
)
def test_the_optima_of_the_authors_first_training_set_are_reached(plan, name, features, options, form, optimum):
    rows = plan.samplings[1].folds[0].train
    train = Training(plan.fitted(features, rows)[1], rows, np.ones(len(rows)))
    distance = Plugin("learner", name, options)(train, np.random.default_rng(0))
    assert distance.converged
    value = objective(distance.weights, train.gaps(distance), train.weights, C=options.get("C", 1), **form)
    assert value == pytest.approx(optimum, rel=1e-3)
