"""OASIS for simbench: an example of a learner that is installed on its own."""

import numpy as np
from pydantic import PositiveFloat, PositiveInt

import simbench


def oasis(
    train: simbench.Training, rng: np.random.Generator, *, C: PositiveFloat = 0.001, epochs: PositiveInt = 5
) -> simbench.Mahalanobis:
    """Online passive-aggressive updates of a full matrix, in OASIS's distance form (Chechik and others, 2010).

    W starts as the identity. Each constraint with a margin below 1 moves it just enough to reach that margin, and at
    the end W is projected onto the positive semidefinite matrices.

    C: the largest step.
    epochs: how many passes over the constraints.
    """
    W = np.eye(train.vectors.shape[1])
    for t in rng.permutation(np.tile(np.arange(len(train)), epochs)):
        anchor, near, far = train.vectors[train.triplets[t]]
        change = np.outer(anchor - far, anchor - far) - np.outer(anchor - near, anchor - near)
        loss, length = 1 - np.vdot(W, change), np.vdot(change, change)
        if loss > 0 and length > 0:
            W += min(C * train.weights[t], loss / length) * change
    values, axes = np.linalg.eigh(W)
    return simbench.Mahalanobis(factor=axes * np.sqrt(np.maximum(values, 0)))


@simbench.hookimpl
def simbench_learners() -> dict[str, object]:
    return {"oasis": oasis}
