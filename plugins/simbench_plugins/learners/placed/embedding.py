"""Coordinates from the judgements alone."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.random import Generator
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from simbench import SimbenchError, Training, traits
from simbench_plugins.learners.placed.distance import Embedding
from simbench_plugins.solvers.smooth.tails import NAMED, PLAIN, UNSQUARED, Tail, TailName, student

EMPTY = 1e-4  # the share of the variance below which a dimension is not in use
# The losses that each of these options belongs to.
BELONGS = {"tail": ("softmax",), "margin": ("soe", "gnmds"), "alpha": ("tste",), "mu": ("ckl",)}


@traits(featureless=True)
def embedding(
    train: Training,
    rng: Generator,
    *,
    dimensions: PositiveInt | None = None,
    loss: Literal["softmax", "soe", "ste", "tste", "ckl", "gnmds"] = "softmax",
    tail: TailName | None = None,
    penalty: NonNegativeFloat | None = None,
    margin: PositiveFloat | None = None,
    alpha: PositiveFloat | None = None,
    mu: PositiveFloat | None = None,
    steps: PositiveInt = 500,
) -> Embedding:
    """A free point for each item, without features. An item that training never saw is unknown.

    Minimises Σ loss + ½ penalty·‖u‖² over the points u. Dimensions, tail and penalty are chosen on inner folds, unless
    they are given. The problem is not convex.

    dimensions: of the points; by default as many as help, up to 32.
    loss: `softmax` is the likelihood of each answer, from the distances under `tail`. The others are the published
        ones, on each constraint alone: soft ordinal embedding, stochastic triplet embedding and its t-distributed
        form, crowd kernel learning, and generalised non-metric scaling.
    tail: how `softmax` sees a squared distance s: as s (`none`), 2√(1 + s) (`root`), 2 log(1 + s/2) (`log`) or
        log(1 + s) (`cauchy`). The later ones mind a stray answer less.
    penalty: on the points' squared lengths; 0 for none.
    margin: of `soe` and `gnmds`; by default 1.
    alpha: the degrees of freedom of `tste`; by default one less than the dimensions, and at least 1.
    mu: what `ckl` adds to each squared distance; by default 1.
    steps: the most L-BFGS steps of the final fit.
    """
    from simbench_plugins.learners.placed.fitting import Placer, check_memory
    from simbench_plugins.learners.placed.searches import free_search, thorough_search
    from simbench_plugins.learners.selection import InnerFolds
    from simbench_plugins.solvers.smooth.losses import Hinge, softmax

    for option, value in {"tail": tail, "margin": margin, "alpha": alpha, "mu": mu}.items():
        if value is not None and loss not in BELONGS[option]:
            raise SimbenchError(
                f'{option} has no meaning for loss = "{loss}", only for {" and ".join(BELONGS[option])}.'
            )
    check_memory(train, dimensions)
    open_tail = loss == "softmax" and tail is None
    inner = InnerFolds(train, open_tail or dimensions is None or penalty is None, questions=loss == "softmax")
    placer = Placer(inner, np.empty((len(train.items), 0)), rng)
    if open_tail:
        best = thorough_search(placer, dimensions=dimensions, penalty=penalty)
    else:
        measure = Hinge(margin or 1.0, squared=loss == "soe") if loss in BELONGS["margin"] else softmax
        seen = NAMED[tail] if tail else _published_tail(loss, alpha, mu)
        best = free_search(placer, seen, dimensions=dimensions, penalty=penalty, loss=measure)
    found = placer.fitted(best.setup, best.state, steps)
    return found if dimensions else _without_empty_dimensions(found)


def _without_empty_dimensions(found: Embedding) -> Embedding:
    """The offsets lie along their principal axes, and the penalty has drained those that the answers do not need."""
    variances = found.offsets.var(axis=0)
    used = variances >= EMPTY * variances.sum()
    projection, offsets = found.projection[:, used], found.offsets[:, used]
    return Embedding(projection, found.centre, found.items, offsets, found.tail, found.converged)


def _published_tail(loss: str, alpha: float | None, mu: float | None) -> Tail | Callable[[int], Tail]:
    if loss == "tste":
        return lambda dimensions: student(alpha or max(dimensions - 1, 1))
    return {"soe": UNSQUARED, "ste": PLAIN, "gnmds": PLAIN, "ckl": Tail(0.0, mu or 1.0)}[loss]
