"""What a learner regularises toward, in place of zero."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

import simbench
from simbench import Array, SimbenchError, Training

Prior = Literal["equal"] | Path | None


def prior_weights(prior: Prior, train: Training) -> Array:
    """One weight per facet: 0, 1, or those of a saved model with the same facets."""
    if not isinstance(prior, Path):
        return np.full(len(train.facet_names), float(prior == "equal"))
    model = _loaded(prior, train)
    if not isinstance(model.fitted, simbench.WeightedFacets):
        raise SimbenchError(f"the prior {prior.name} is not a set of facet weights, as `logistic` or `svm` would give.")
    return model.fitted.weights[_positions(model.pipeline.facet_names, train.facet_names, prior)]


def prior_factor(prior: Prior, train: Training) -> Array | None:
    """The L of a prior W = LLᵀ: the identity, or that of a saved model on the same columns."""
    if not isinstance(prior, Path):
        return np.eye(len(train.columns)) if prior else None
    model = _loaded(prior, train)
    return model.factor[_positions(model.pipeline.columns, train.columns, prior)]


def _loaded(path: Path, train: Training) -> simbench.Model:
    """The model, if its weights mean the same here. Columns that a transform makes are new each time it is fitted."""
    model = simbench.load_model(path)
    pipeline = model.pipeline
    theirs = [step.plugin.name for step in pipeline.features.transforms]
    remade = any(hasattr(fitted, "names") and not plugin.traits.per_item for plugin, fitted in pipeline.transforms)
    if train.transforms is not None and "saved" not in train.transforms and (remade or theirs != train.transforms):
        raise SimbenchError(
            f"the prior {path.name} was fitted after transforms ({', '.join(theirs) or 'none'}) whose result differs "
            f'here. Give this feature set transforms = [{{ use = "saved", model = "{path.name}" }}].'
        )
    return model


def _positions(theirs: Sequence[str], ours: Sequence[str], path: Path) -> list[int]:
    if different := sorted(set(theirs) ^ set(ours)):
        raise SimbenchError(
            f"the prior {path.name} was fitted on other features: only one of the two has {', '.join(different[:5])}."
        )
    position = {name: index for index, name in enumerate(theirs)}
    return [position[name] for name in ours]
