"""Quick learners for the tests of analyses, reports and their commands."""

import numpy as np

import simbench


def ridge(train, rng, *, penalty: float = 1.0, converged: bool = True, full: bool = False):
    margins = np.asarray(train.margins)
    weights = np.linalg.solve(margins.T @ margins + penalty * np.eye(margins.shape[1]), margins.sum(axis=0))
    if full:
        return simbench.Mahalanobis(np.diag(weights.clip(0)))
    return simbench.WeightedFacets(weights, converged)


def brittle(train, rng):
    """Fails at the full size, in some folds only."""
    if len(train.triplets) > 100 and rng.random() < 0.5:
        raise RuntimeError("singular <b>matrix</b> \x1b[31m")
    return ridge(train, rng)
