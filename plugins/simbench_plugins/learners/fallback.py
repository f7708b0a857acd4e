"""No learner returns a distance that is the same for every pair."""

import numpy as np

from simbench import Mahalanobis, Pairs, Training, WeightedFacets


def usable[Stock: (WeightedFacets, Mahalanobis)](distance: Stock, train: Training) -> Stock:
    """The distance, or equal weights if it ties every training constraint, as it does where the optimum is 0."""
    first = Pairs(train.vectors[train.triplets[0]], np.array([0, 0]), np.array([1, 2]), train.facets)
    if np.ptp(distance.over(first)) or train.gaps(distance).any():  # the first constraint is nearly always enough
        return distance
    equal = np.ones(len(distance.weights)) if isinstance(distance, WeightedFacets) else np.eye(len(distance.factor))
    return type(distance)(equal, distance.converged)
