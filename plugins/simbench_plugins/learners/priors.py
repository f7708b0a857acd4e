"""What a learner regularises toward, in place of zero."""

from pathlib import Path
from typing import Any, Literal

import numpy as np

import simbench
from simbench import Array, SimbenchError, Training

Prior = Literal["equal"] | Path | None


def prior_weights(prior: Prior, train: Training) -> Array:
    """One weight per facet: 0, 1, or those of a saved model with the same facets."""
    if not isinstance(prior, Path):
        return np.full(len(train.facet_names), float(prior == "equal"))
    model = simbench.load_model(prior)
    weights = _weights(model, prior)
    if weights.ndim != 1:
        raise SimbenchError(
            f"the prior {prior.name} is a full matrix, so it suits `mlr` and `lowrank`, not this learner."
        )
    return weights[_positions(model.facet_names, train.facet_names, prior)]


def prior_factor(prior: Prior, train: Training) -> Array | None:
    """The L of a prior W = LLᵀ: the identity, or that of a saved model on the same columns."""
    if not isinstance(prior, Path):
        return np.eye(len(train.columns)) if prior else None
    model = simbench.load_model(prior)
    return model.factor[_positions(model.columns, train.columns, prior)]


def _weights(model: Any, path: Path) -> Array:
    if not hasattr(model.distance, "weights"):
        raise SimbenchError(f"the model {path.name} has no weights to use as a prior.")
    return model.distance.weights


def _positions(theirs: Any, ours: Any, path: Path) -> list[int]:
    if different := sorted(set(theirs) ^ set(ours)):
        raise SimbenchError(
            f"the prior {path.name} was fitted on other features: only one of the two has {', '.join(different[:5])}."
        )
    position = {name: index for index, name in enumerate(theirs)}
    return [position[name] for name in ours]
