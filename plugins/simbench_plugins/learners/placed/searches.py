"""The order in which the parts of a set-up are tried on inner folds. `given` holds those that are not to be tried."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from simbench import Array
from simbench_plugins.learners.placed.fitting import DIMENSIONS, Placer, Setup
from simbench_plugins.learners.selection import Search, Trial
from simbench_plugins.solvers.smooth.points import Layout
from simbench_plugins.solvers.smooth.tails import CAUCHY, LOG, ROOT, Tail

TAILS = (ROOT, LOG, CAUCHY)
# Where the walks start, for each unit of the constraints' mean weight.
HOLD, PENALTY, PENALTY_BESIDE_FEATURES = 32.0, 2.0, 8.0
WORTH = 0.003  # the share of the held-out loss that offsets must save
SLACK = 0.02  # with few answers the loss can rise a little on the way down to the right dimension


def free_search(placer: Placer, tail: Tail | Callable[[int], Tail], **given: Any) -> Trial:
    """Offsets alone, under one tail, or one for each number of dimensions."""

    def complete(setup: Setup) -> Setup:
        return replace(setup, tail=tail if isinstance(tail, Tail) else tail(setup.dimensions))

    def on_folds(setup: Setup, last: list[Layout] | None) -> tuple[list[Layout], Array]:
        return placer.on_folds(complete(setup), last)

    search = Search(placer.inner, on_folds, Setup(DIMENSIONS[0], ROOT, penalty=PENALTY * placer.inner.unit), **given)
    search.scale("penalty")
    search.walk("dimensions", DIMENSIONS, SLACK)
    search.scale("penalty")
    search.scale("penalty", 2)
    return search.best._replace(setup=complete(search.best.setup))


def thorough_search(placer: Placer, **given: Any) -> Trial:
    """Offsets alone. Each tail has its own best penalty and dimensions, so each gets a search of its own."""
    return min((free_search(placer, tail, **given) for tail in TAILS), key=lambda trial: trial.loss)


def quick_search(placer: Placer) -> Trial:
    """The same in a third of the time."""
    search = Search(placer.inner, placer.on_folds, Setup(DIMENSIONS[0], LOG, penalty=PENALTY * placer.inner.unit))
    search.walk("dimensions", DIMENSIONS, SLACK)
    search.walk("tail", TAILS)
    search.scale("penalty")
    return search.best


def metric_search(placer: Placer) -> Trial:
    """Features alone."""
    start = Setup(min(DIMENSIONS[0], placer.points.shape[1]), ROOT, hold=HOLD * placer.inner.unit)
    search = Search(placer.inner, placer.on_folds, start)
    search.scale("hold")
    search.walk("tail", TAILS)
    return search.best


def hybrid_search(placer: Placer, **given: Any) -> Trial:
    """Features and offsets."""
    search = _beside_features(placer, HOLD * placer.inner.unit, **given)
    _refine(search)
    search.scale("hold", 2)
    search.scale("penalty", 1.4)
    return search.best


def offsets_search(placer: Placer, metric: Trial) -> Trial | None:
    """Offsets on top of the result of `metric_search`, unless they add nothing to it."""
    search = _beside_features(placer, metric.setup.hold)
    if search.best.loss > (1 - WORTH) * metric.loss:
        return None
    _refine(search)
    return search.best


def _beside_features(placer: Placer, hold_at_first: float, **given: Any) -> Search:
    start = Setup(DIMENSIONS[0], ROOT, hold_at_first, PENALTY_BESIDE_FEATURES * placer.inner.unit)
    search = Search(placer.inner, placer.on_folds, start, **given)
    search.scale("penalty")
    return search


def _refine(search: Search) -> None:
    """A tail is judged only once the penalties suit the first one, since it would else stand in for them."""
    search.scale("hold")
    search.scale("penalty", 2)
    search.walk("tail", TAILS)
    search.scale("penalty", 2)
