"""The losses of `embedding` and `hybrid`, each written out again in plain NumPy."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

import simbench
from simbench.data.space import Space
from simbench_plugins.learners.placed.embedding import embedding
from simbench_plugins.solvers.smooth.losses import Comparisons, Hinge, softmax
from simbench_plugins.solvers.smooth.points import _loss_at
from simbench_plugins.solvers.smooth.tails import NAMED, PLAIN, UNSQUARED, Tail, student

RNG = np.random.default_rng(0)
TRUE = RNG.normal(size=(12, 3))
SHOWN = RNG.random((400, 12)).argsort(axis=1)[:, :3]
WEIGHTS = RNG.integers(1, 4, 400).astype(float)


def squares(points, triplets):
    anchor, near, far = points[triplets.T]
    return ((anchor - near) ** 2).sum(axis=1), ((anchor - far) ** 2).sum(axis=1)


TRIPLETS = np.where(
    (np.subtract(*squares(TRUE, SHOWN)) < 3 * RNG.normal(size=400))[:, None], SHOWN, SHOWN[:, [0, 2, 1]]
)


def choice(similarity):
    return lambda near, far: -np.log(similarity(near) / (similarity(near) + similarity(far)))


def t_kernel(alpha):
    return lambda s: (1 + s / alpha) ** (-(alpha + 1) / 2)


# The options, the formula on the near and far squared distance, and the parts that the solver is given.
LOSSES = {
    "soe": (
        {"loss": "soe", "margin": 0.5},
        lambda near, far: np.maximum(0, np.sqrt(near) + 0.5 - np.sqrt(far)) ** 2,
        (UNSQUARED, Hinge(0.5, squared=True)),
    ),
    "gnmds": ({"loss": "gnmds"}, lambda near, far: np.maximum(0, near + 1 - far), (PLAIN, Hinge(1, squared=False))),
    "ste": ({"loss": "ste"}, choice(lambda s: np.exp(-s)), (PLAIN, softmax)),
    "tste": ({"loss": "tste"}, choice(t_kernel(2)), (student(2), softmax)),
    "tste, alpha": ({"loss": "tste", "alpha": 5}, choice(t_kernel(5)), (student(5), softmax)),
    "ckl": (
        {"loss": "ckl", "mu": 0.3},
        lambda near, far: -np.log((far + 0.3) / (near + far + 0.6)),
        (Tail(0.0, 0.3), softmax),
    ),
    "none": ({"tail": "none"}, choice(lambda s: np.exp(-s)), (NAMED["none"], softmax)),
    "root": ({"tail": "root"}, choice(lambda s: np.exp(-2 * np.sqrt(1 + s))), (NAMED["root"], softmax)),
    "log": ({"tail": "log"}, choice(lambda s: (1 + s / 2) ** -2), (NAMED["log"], softmax)),
    "cauchy": ({"tail": "cauchy"}, choice(lambda s: 1 / (1 + s)), (NAMED["cauchy"], softmax)),
}


def assert_least(objective, found):
    """A general solver that starts there gains next to nothing."""
    polished = minimize(objective, found.ravel(), method="L-BFGS-B", options={"maxiter": 15})
    assert objective(found.ravel()) < 1.003 * polished.fun


@pytest.mark.parametrize("dimensions", [2, 9])
@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_and_its_gradient_follow_the_formula(name, dimensions):
    _, formula, parts = LOSSES[name]
    points = np.random.default_rng(1).normal(size=(12, dimensions)).astype(np.float32) / 2

    def total(flat):
        return WEIGHTS @ formula(*squares(flat.reshape(points.shape), TRIPLETS))

    value, gradient = _loss_at(points, Comparisons.of(TRIPLETS, WEIGHTS), *parts)
    flat = points.ravel().astype(float)
    assert value == pytest.approx(total(flat), rel=1e-5)
    assert gradient.ravel() == pytest.approx(approx_fprime(flat, total, 1e-7), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", LOSSES)
def test_the_options_lead_to_a_minimum_of_their_formula(name):
    options, formula, _ = LOSSES[name]
    found = simbench.fit("embedding", None, TRIPLETS, WEIGHTS, dimensions=3, penalty=2, **options)
    assert found.converged
    assert_least(lambda u: WEIGHTS @ formula(*squares(u.reshape(12, 3), TRIPLETS)) + u @ u, found.offsets)


def test_an_odd_one_out_answer_is_one_choice_among_three_pairs():
    constraints = simbench.judgements.odd_one_out(TRIPLETS)
    train = simbench.Training(Space(np.empty((12, 0)), constraints), np.arange(800), np.ones(800))

    def objective(u):
        pair, second = squares(u.reshape(12, 3), TRIPLETS)
        third = squares(u.reshape(12, 3), TRIPLETS[:, [1, 0, 2]])[1]
        return (pair + np.log(np.exp(-np.array([pair, second, third])).sum(axis=0))).sum() + u @ u

    assert_least(objective, embedding(train, np.random.default_rng(0), dimensions=3, tail="none", penalty=2).offsets)


def test_hybrid_ends_at_a_minimum_over_projection_and_offsets():
    X = np.random.default_rng(2).normal(size=(12, 2)) + TRUE[:, :2]
    X = (X - X.mean(axis=0)) / np.sqrt(X.var(axis=0).sum())
    fixed = {"dimensions": 2, "tail": "root"}
    start = simbench.fit("hybrid", X, TRIPLETS, hold=1e9, penalty=1e9, **fixed).projection
    assert np.abs(start) == pytest.approx(np.abs(np.linalg.eigh(X.T @ X)[1][:, ::-1]), abs=1e-4)

    def objective(flat):
        L, u = flat[:4].reshape(2, 2), flat[4:].reshape(12, 2)
        return LOSSES["root"][1](*squares(X @ L + u, TRIPLETS)).sum() + 3 * ((L - start) ** 2).sum() + (u**2).sum()

    found = simbench.fit("hybrid", X, TRIPLETS, hold=6, penalty=2, **fixed)
    assert_least(objective, np.vstack([found.projection, found.offsets]))


def test_a_hopeless_constraint_costs_its_margin_and_still_pulls():
    asked = Comparisons.of(np.array([[0, 1, 2]]), np.ones(1))
    value, slopes = softmax(asked, np.array([500, 0], np.float32))
    assert value == pytest.approx(500) and slopes == pytest.approx([1, -1])


@pytest.mark.parametrize("options", [{"loss": "soe", "tail": "log"}, {"margin": 1}, {"loss": "ckl", "alpha": 2}])
def test_an_option_of_another_loss_is_refused(options):
    with pytest.raises(simbench.SimbenchError, match="has no meaning for loss"):
        simbench.fit("embedding", None, TRIPLETS, **options)
