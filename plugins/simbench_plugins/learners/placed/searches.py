"""The order in which the parts of a set-up are tried on inner folds. What the caller gives is not tried."""

from collections.abc import Callable
from dataclasses import replace

from simbench import Array
from simbench_plugins.learners.placed.fitting import DIMENSIONS, Placer, Setup
from simbench_plugins.learners.selection import Search, Trial, powers
from simbench_plugins.solvers.smooth.losses import Loss, softmax
from simbench_plugins.solvers.smooth.points import Layout
from simbench_plugins.solvers.smooth.tails import CAUCHY, LOG, ROOT, Tail

TAILS = (ROOT, LOG, CAUCHY)
HOLD, PENALTY = 32.0, 2.0  # where the walks start, for each unit of the constraints' mean weight
WORTH = 0.003  # the share of the held-out loss that offsets must save
SLACK = 0.02  # with few answers the loss can rise a little on the way down to the right dimension


def free_search(
    placer: Placer, dimensions: int | None, tail: Callable[[int], Tail], penalty: float | None, loss: Loss = softmax
) -> Trial:
    """Offsets alone, under one tail, which may depend on the dimensions."""

    def on_folds(setup: Setup, last: list[Layout] | None) -> tuple[list[Layout], Array]:
        return placer.on_folds(replace(setup, tail=tail(setup.dimensions)), last)

    usual = PENALTY * placer.inner.unit
    penalties = powers(usual, 3, 3) if penalty is None else [penalty]
    start = Setup(dimensions or DIMENSIONS[0], ROOT, penalty=usual if penalty is None else penalty, loss=loss)
    search = Search(placer.inner, on_folds, start)
    search.walk("penalty", penalties)
    search.walk("dimensions", [dimensions] if dimensions else DIMENSIONS, SLACK)
    search.walk("penalty", penalties)
    return search.best._replace(setup=replace(search.best.setup, tail=tail(search.best.setup.dimensions)))


def thorough_search(placer: Placer, dimensions: int | None = None, penalty: float | None = None) -> Trial:
    """Offsets alone. Each tail has its own best penalty and dimensions, so each gets a search of its own."""
    trials = [free_search(placer, dimensions, lambda _, tail=tail: tail, penalty) for tail in TAILS]  # type: ignore[misc]
    return min(trials, key=lambda trial: trial.loss)


def quick_search(placer: Placer) -> Trial:
    """The same in a third of the time."""
    usual = PENALTY * placer.inner.unit
    search = Search(placer.inner, placer.on_folds, Setup(DIMENSIONS[0], LOG, penalty=usual))
    search.walk("dimensions", DIMENSIONS, SLACK)
    search.walk("tail", TAILS)
    search.walk("penalty", powers(usual, 3, 3))
    return search.best


def metric_search(placer: Placer) -> Trial:
    """Features alone."""
    usual, dimensions = HOLD * placer.inner.unit, min(DIMENSIONS[0], placer.points.shape[1])
    search = Search(placer.inner, placer.on_folds, Setup(dimensions, ROOT, hold=usual))
    search.walk("hold", powers(usual, 5, 4))
    return search.best


def offsets_search(placer: Placer, metric: Trial) -> Trial | None:
    """Offsets on top of the result of `metric_search`, unless they add nothing to it."""
    unit = placer.inner.unit
    holds, penalties = powers(HOLD * unit, 5, 4), powers(4 * PENALTY * unit, 5, 4)
    start = replace(metric.setup, dimensions=DIMENSIONS[0], penalty=4 * PENALTY * unit)
    search = Search(placer.inner, placer.on_folds, start)
    search.walk("penalty", penalties)
    if search.best.loss > (1 - WORTH) * metric.loss:
        return None
    search.walk("hold", holds)
    search.walk("tail", TAILS)
    search.walk("penalty", penalties)
    return search.best


def hybrid_search(
    placer: Placer,
    dimensions: int = DIMENSIONS[0],
    tail: Tail | None = None,
    hold: float | None = None,
    penalty: float | None = None,
) -> Trial:
    """Features and offsets."""
    usual_hold, usual_penalty = HOLD * placer.inner.unit, 4 * PENALTY * placer.inner.unit
    start = Setup(dimensions, tail or ROOT, hold or usual_hold, penalty or usual_penalty)
    search = Search(placer.inner, placer.on_folds, start)
    for _ in range(2):
        search.walk("hold", [hold] if hold else powers(usual_hold, 5, 4))
        search.walk("penalty", [penalty] if penalty else powers(usual_penalty, 5, 4))
        search.walk("tail", [tail] if tail else TAILS)
    return search.best
