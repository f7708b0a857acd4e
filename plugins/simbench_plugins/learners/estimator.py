"""Other libraries' estimators as learners."""

import warnings
from typing import Any

import numpy as np
from numpy.random import Generator

from simbench import Array, Mahalanobis, SimbenchError, Training, WeightedFacets
from simbench_plugins.learners.fallback import usable
from simbench_plugins.scikit import ClassName, build


def as_classes(train: Training) -> tuple[Array, Array, Array]:
    """Each constraint as the examples (x, +1) and (−x, −1), with its weight (the 2012 paper, equation 8)."""
    labels = np.repeat([1.0, -1.0], len(train))
    return np.vstack([train.margins, -train.margins]), labels, np.tile(train.weights, 2)


def estimator(
    train: Training,
    rng: Generator,
    *,
    estimator: ClassName,
    params: dict[str, Any] = {},  # noqa: B006
) -> WeightedFacets | Mahalanobis:
    """A scikit-learn linear classifier on the margins, or a metric-learn estimator on the triplets.

    estimator: the class, such as "sklearn.linear_model.LogisticRegression". The class "metric_learn.SCML" fails in
        metric-learn 0.7 on scikit-learn 1.8 and later, and needs a release that supports those.
    params: its parameters, as a table. A classifier gets no intercept.
    """
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import has_fit_parameter

    weighted = np.ptp(train.weights) > 0
    model = build(estimator, params, rng, fit_intercept=False, preprocessor=train.vectors)
    on_triplets = hasattr(model, "get_mahalanobis_matrix")
    takes_weights = not on_triplets and has_fit_parameter(model, "sample_weight")
    if weighted and not takes_weights:
        raise SimbenchError(f'{estimator} cannot weigh constraints. Set weighting = "none" for this algorithm.')
    if on_triplets:
        return usable(Mahalanobis(model.fit(train.triplets).get_mahalanobis_matrix()), train)
    examples, labels, weights = as_classes(train)
    with warnings.catch_warnings(record=True, action="always") as caught:
        model.fit(examples, labels, **({"sample_weight": weights} if takes_weights else {}))
    if not hasattr(model, "coef_"):
        raise SimbenchError(f"{estimator} is not a linear classifier: it has no coef_.")
    return usable(
        WeightedFacets(np.ravel(model.coef_), not any(each.category is ConvergenceWarning for each in caught)), train
    )
