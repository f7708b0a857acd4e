import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

import simbench
from simbench import SimbenchError
from simbench.data.space import Space
from simbench_plugins.datasets.simulated import simulated, true_weights
from simbench_plugins.learners.lowrank import lowrank
from simbench_plugins.learners.papers.mlr import mlr
from simbench_plugins.solvers.perceptron import solve_updates

DATA = simulated(judgements=600)
X = np.hstack([DATA.block(name).values for name in DATA.blocks])
HELD_OUT = DATA.constraints.group("triple") % 3 == 0
TRAIN, TEST = DATA.constraints.triplets[~HELD_OUT], DATA.constraints.triplets[HELD_OUT]
ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(24, 24)))[0]


def accuracy(name, items=X, **options):
    return simbench.fit(name, items, TRAIN, **options).score(items, TEST)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gradient", "qp", "liblinear", "svm", "logistic", "lowrank", "mlr", "convex", "auto"])
def test_a_learner_beats_the_baseline_on_simulated_listeners(name):
    assert accuracy(name) > accuracy("euclidean") + 0.1


@pytest.mark.parametrize("items", [X @ ROTATION, X * np.logspace(-3, 3, 24)], ids=["rotated", "other units"])
def test_auto_copes_where_one_kind_of_model_fails(items):
    single = [accuracy("logistic", items), accuracy("lowrank", items)]
    assert accuracy("auto", items) > max(max(single) - 0.03, min(single) + 0.05)


def test_the_gradient_updates_are_the_papers():
    rng = np.random.default_rng(0)
    margins, weights, w = rng.normal(size=(30, 5)), rng.integers(1, 3, 30), np.ones(5)
    for x, weight in zip(margins, weights, strict=True):
        if w @ x <= 0:
            w = np.maximum(w + 0.2 * weight * x, 0)
            w /= w.mean()
    assert solve_updates(margins, weights, np.ones((1, 5)), 0.2, 1) == pytest.approx(w, abs=1e-4)


def test_random_scores_the_mean_of_its_weightings():
    distance = simbench.fit("random", X, TRAIN, draws=11)
    each = [simbench.WeightedFacets(w).score(X, TEST) for w in distance.weights.T]
    assert distance.score(X, TEST) == pytest.approx(np.mean(each))
    assert np.ptp(each) > 0


def test_lowrank_ends_where_the_softmax_objective_is_flat():
    points, odd = X[:, :4] / np.sqrt(X[np.unique(TRAIN[:200]), :4].var(axis=0).sum()), np.arange(200).repeat(2)
    pair = TRAIN[:200]
    triplets = np.stack([pair, pair[:, [1, 0, 2]]], axis=1).reshape(-1, 3)
    space = Space(points, simbench.Constraints(triplets, groups={"odd_one_out": odd}), columns=range(4))
    train = simbench.Training(space, np.arange(400), np.ones(400))
    centre = lowrank(train, None, rank=2, C=1e-9).factor
    assert np.abs(centre) == pytest.approx(np.abs(np.linalg.eigh(np.cov(train.vectors.T))[1][:, :1:-1]), abs=1e-4)

    def objective(flat):
        first, second, third = (points @ flat.reshape(4, 2))[pair.T]
        d = [((a - b) ** 2).sum(axis=1) for a, b in ((first, second), (first, third), (second, third))]
        return ((flat - centre.ravel()) ** 2).sum() / 2 + 0.5 * (d[0] + np.log(np.exp(-np.array(d)).sum(axis=0))).sum()

    found = lowrank(train, None, rank=2, C=0.5)
    slopes = [np.linalg.norm(approx_fprime(at.ravel(), objective)) for at in (found.factor, centre)]
    assert found.converged and slopes[0] < 1e-3 * slopes[1]


def test_mlr_shares_a_weight_of_one_among_the_constraints_of_a_ranking():
    ranking = np.r_[[0] * 4, 1:17]
    space = Space(X, simbench.Constraints(TRAIN[:20], groups={"ranking": ranking}), columns=range(24))
    ranked = mlr(simbench.Training(space, np.arange(20), np.ones(20)), None, C=0.01)
    weighted = simbench.fit("mlr", X, TRAIN[:20], np.r_[[0.25] * 4, [1] * 16], C=0.01)
    assert ranked.weights == pytest.approx(weighted.weights)


@pytest.mark.parametrize("name", ["svm", "logistic", "mlr", "lowrank"])
def test_a_strong_penalty_stays_at_the_prior(name):
    weights = simbench.fit(name, X, TRAIN[:13], C=1e-7, prior="equal").weights
    assert weights == pytest.approx(np.eye(24) if weights.ndim == 2 else np.ones(24), abs=1e-3)


def test_convex_pins_and_caps_weights_by_name():
    frame = pd.DataFrame(X[:, :4], columns=["tempo", "key", "mfcc_1", "mfcc_2"])
    bounds = {"fixed": {"tempo": 2}, "lower": {"key": 0.5}, "upper": {"mfcc*": 0.001}}
    tempo, key, *mfcc = simbench.fit("convex", frame, TRAIN, **bounds).weights
    assert tempo == pytest.approx(2) and key > 0.499 and max(mfcc) < 0.00101
    with pytest.raises(SimbenchError, match="Did you mean tempo"):
        simbench.fit("convex", frame, TRAIN, fixed={"temp": 1})
    with pytest.raises(SimbenchError, match="contradict"):
        simbench.fit("convex", frame, TRAIN, lower={"key": 2}, upper={"key": 1})


def test_a_scikit_learn_classifier_learns_from_weighted_margins():
    weights, name = np.resize([1.0, 3.0], len(TRAIN)), f"sklearn.linear_model.{LogisticRegression.__name__}"
    theirs = simbench.fit("estimator", X, TRAIN, weights, estimator=name, params={"C": 0.05, "tol": 1e-8})
    ours = simbench.fit("logistic", X, TRAIN, weights, C=0.1, nonnegative=False)
    assert theirs.weights == pytest.approx(ours.weights, abs=0.02)


def test_an_estimator_in_the_style_of_metric_learn_gets_triplets(tmp_path, monkeypatch):
    (tmp_path / "tripled.py").write_text(
        "import numpy as np\n"
        "class Spread:\n"
        "    def __init__(self, preprocessor=None): self.items = preprocessor\n"
        "    def fit(self, triplets): self.far = self.items[triplets[:, 2]]; return self\n"
        "    def get_mahalanobis_matrix(self): return np.cov(self.far.T)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert simbench.fit("estimator", X, TRAIN, estimator="tripled.Spread").weights == pytest.approx(
        np.cov(X[TRAIN[:, 2]].T)
    )
    with pytest.raises(SimbenchError, match='weighting = "none"'):
        simbench.fit("estimator", X, TRAIN, np.arange(len(TRAIN)), estimator="tripled.Spread")


@pytest.mark.parametrize(("name", "options"), [("svm", {}), ("mlr", {"regularizer": "trace"}), ("convex", {})])
def test_a_problem_too_large_for_the_memory_is_refused_with_its_size(name, options, monkeypatch):
    if name == "convex":
        pytest.importorskip("cvxpy", reason="needs the convex extra")
    monkeypatch.setenv("SIMBENCH_MEMORY", "0.05")
    with pytest.raises(SimbenchError, match=r"would need \d+\.\d+ GB.*`lowrank`"):
        simbench.fit(name, np.tile(X, 10), np.tile(TRAIN, (40, 1)), **options)


@pytest.mark.parametrize(
    ("arguments", "options", "complaint"),
    [
        (("svn", X, TRAIN), {}, "Did you mean svm"),
        (("svm", X, TRAIN), {"c": 1}, "Did you mean C"),
        (("svm", X, TRAIN + 1), {}, "X has rows 0 to 299"),
        (("svm", X, TRAIN[:, :2]), {}, "three item indices"),
        (("svm", X * np.nan, TRAIN), {}, "finite"),
        (("svm", X, TRAIN, [1, 2]), {}, "one per constraint"),
    ],
)
def test_fit_says_what_is_wrong_with_its_input(arguments, options, complaint):
    with pytest.raises(SimbenchError, match=complaint):
        simbench.fit(*arguments, **options)


@pytest.mark.parametrize("name", ["svm", "auto"])
def test_a_distance_fitted_on_a_data_frame_goes_by_its_names(name):
    frame = pd.DataFrame(X).add_prefix("x")
    distance = simbench.fit(name, frame, TRAIN)
    assert distance.score(frame.iloc[:, ::-1], TEST) == distance.score(X, TEST)
    assert np.corrcoef(distance.weights, true_weights(24)[0])[0, 1] > 0.8


def test_margins_in_chunks_are_the_whole_margins():
    def chunked(train, rng):
        chunks = list(train.margin_chunks(100))
        assert sum(len(chunk) for _, chunk in chunks) == len(train) > 100
        assert all(np.array_equal(train.margins[rows], chunk) for rows, chunk in chunks)
        return simbench.WeightedFacets(np.ones(24))

    simbench.fit(chunked, X, TRAIN)


@pytest.mark.parametrize("nonnegative", [True, False])
@pytest.mark.parametrize("unit", [1e-5, 1, 1e5])
def test_logistic_finds_the_same_weights_from_a_table_of_shared_pairs(nonnegative, unit, monkeypatch):
    data = simulated(items=12, judgements=300, columns=8)
    items, triplets = unit * np.hstack([data.block(name).values for name in data.blocks]), data.constraints.triplets
    weights = np.resize([0, 1, 2], len(triplets))
    plain = simbench.fit("logistic", items, triplets, weights, nonnegative=nonnegative)
    monkeypatch.setattr("simbench_plugins.solvers.shared_pairs.FEW", 0)
    monkeypatch.setattr(simbench.Training, "margins", None)
    shared = simbench.fit("logistic", items, triplets, weights, nonnegative=nonnegative)
    assert shared.converged
    assert shared.weights == pytest.approx(plain.weights, abs=0.02 * np.abs(plain.weights).max())
