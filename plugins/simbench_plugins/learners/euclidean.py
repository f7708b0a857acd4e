"""The baseline."""

import numpy as np
from numpy.random import Generator

from simbench import Training, WeightedFacets, traits


@traits(baseline=True)
def euclidean(train: Training, rng: Generator) -> WeightedFacets:
    """Equal weights on all facets, whatever the constraints say. On the default facets, the Euclidean distance."""
    return WeightedFacets(np.ones(len(train.facet_names)))
