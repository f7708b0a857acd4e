"""The learner to use when in doubt."""

import numpy as np
from numpy.random import Generator

from simbench import Training
from simbench_plugins.learners.blend import Blend

PATH = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
USUAL = 2  # the place on the path that is taken without evidence
ENOUGH_TESTS = 10_000
TRUST = 0.3  # the weight of a held-out constraint against equal shares


def auto(train: Training, rng: Generator) -> Blend:
    """A blend of facet weights and low-rank metrics, with penalties and shares chosen on inner folds.

    Each model gets the penalty with the least logistic loss on held-out constraints. Their shares start equal, and
    move as far as those constraints give reason to. With too few constraints for inner folds, they stay equal.
    Its `weights` are only a summary: the facet weights that come nearest to the whole blend.
    """
    from simbench_plugins.learners.experts import experts, nothing, summarised
    from simbench_plugins.solvers.logistic import softplus, solve_logistic

    blend = nothing(train)
    panel, folds = experts(train, blend), train.inner_folds()
    folds = folds[: np.searchsorted(np.cumsum([len(fold.test) for fold in folds]), ENOUGH_TESTS) + 1]
    places, shares = [USUAL] * len(panel), np.full(len(panel), 1 / len(panel))
    if folds:
        tests = [train.subset(fold.test) for fold in folds]
        weights, held_out = np.concatenate([test.weights for test in tests]), []
        for k, expert in enumerate(panel):
            least, best = np.inf, np.empty(0)
            paths = [expert(train.subset(fold.train), PATH) for fold in folds]
            for place, models in enumerate(zip(*paths, strict=True)):
                gaps = np.concatenate([test.gaps(model) for test, model in zip(tests, models, strict=True)])
                if (loss := weights @ softplus(-gaps)) >= least:
                    break
                least, best, places[k] = loss, gaps, place
            held_out.append(best)
        shares = solve_logistic(np.column_stack(held_out), TRUST * weights, shares, True).weights
    for expert, place, share in zip(panel, places, shares, strict=True):
        if share > 0:
            blend = blend.plus(next(expert(train, [PATH[place]])), share)
    return summarised(blend, train)
