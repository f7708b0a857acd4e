"""The 2012 paper's baseline."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from simbench import Array, Pairs, Training, traits


class RandomWeightings:
    """Many distances at once. Each score is their mean."""

    def __init__(self, seed: int, facets: int, draws: int) -> None:
        self.seed, self.draws = int(seed), int(draws)
        drawn = np.random.default_rng(self.seed).random((int(facets), self.draws))
        self.weights = drawn / drawn.mean(axis=0)

    def over(self, pairs: Pairs) -> Array:
        return pairs.weighted(self.weights)

    def state(self) -> dict[str, np.ndarray]:
        return {"seed": np.array(self.seed), "facets": np.array(len(self.weights)), "draws": np.array(self.draws)}


@traits(baseline=True)
def random(
    train: Training, rng: Generator, *, draws: Annotated[int, Field(ge=1, le=100_000)] = 1000
) -> RandomWeightings:
    """The mean score of random facet weightings, each uniform and scaled to sum to the number of facets.

    draws: how many weightings.
    """
    return RandomWeightings(int(rng.integers(2**31)), len(train.facet_names), draws)
