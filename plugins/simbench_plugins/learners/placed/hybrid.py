"""Coordinates from the features, corrected by the judgements on each item."""

from numpy.random import Generator
from pydantic import PositiveFloat, PositiveInt

from simbench import Training
from simbench_plugins.learners.placed.distance import Embedding
from simbench_plugins.solvers.smooth.tails import NAMED, TailName


def hybrid(
    train: Training,
    rng: Generator,
    *,
    dimensions: PositiveInt = 32,
    tail: TailName | None = None,
    hold: PositiveFloat | None = None,
    penalty: PositiveFloat | None = None,
    steps: PositiveInt = 500,
) -> Embedding:
    """Each item at Lᵀx + u: a projection of its features, plus a free offset. A new item has no offset.

    Minimises the softmax loss of `embedding` + ½ hold·‖L − L₀‖² + ½ penalty·‖u‖², with L₀ and the features' scale as in
    `lowrank`. Tail, hold and penalty are chosen on inner folds, unless they are given. The problem is not convex.

    dimensions: of the points.
    tail: as in `embedding`.
    hold: how firmly L is held to the features' leading principal axes.
    penalty: on the offsets. The larger it is, the more the features alone decide.
    steps: the most L-BFGS steps of the final fit.
    """
    from simbench_plugins.learners.placed.fitting import Placer, check_memory
    from simbench_plugins.learners.placed.searches import hybrid_search
    from simbench_plugins.learners.selection import InnerFolds

    check_memory(train, dimensions)
    placer = Placer(InnerFolds(train, split=None in (tail, hold, penalty)), train.vectors, rng)
    best = hybrid_search(placer, dimensions=dimensions, tail=NAMED[tail] if tail else None, hold=hold, penalty=penalty)
    return placer.fitted(best.setup, best.state, steps)
