"""The models that `auto` blends, each with its penalties chosen on the inner folds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from simbench import Array, Pairs, Training
from simbench_plugins.learners.auto.blend import Blend, directions
from simbench_plugins.learners.auto.facets import FacetTable, Weigher, Weighing
from simbench_plugins.learners.placed.distance import squared_lengths
from simbench_plugins.learners.placed.fitting import Placer
from simbench_plugins.learners.placed.searches import metric_search, offsets_search, quick_search
from simbench_plugins.learners.selection import InnerFolds, Search, Trial

UNLEARNED = 3.0  # the credit of a model that learns nothing, and so cannot overfit a handful of items
PENALTY = 0.5  # where the walk for facet weights starts, for each unit of the constraints' mean weight


@dataclass(frozen=True)
class Expert:
    """A model's held-out margins, and a function that fits it on all constraints and adds a multiple to a blend.

    credit: its share without evidence, against the others'.
    """

    margins: Array
    add: Callable[[Blend, float], None]
    credit: float = 1.0


def nothing(train: Training) -> Blend:
    """The distance that is 0 everywhere, with the centre and spread that all experts share."""
    centre = train.vectors.mean(axis=0)
    # The root of deviation times range is free of a column's unit and, unlike the deviation, spares a rare tag.
    spread = np.sqrt(train.vectors.std(axis=0) * np.abs(train.vectors - centre).max(axis=0))
    spread[spread <= 1e-12 * np.abs(centre)] = np.inf
    facets = len(train.facet_names)
    return Blend(np.zeros(facets), np.zeros(len(centre)), centre, spread, np.zeros(facets))


def experts(train: Training, table: FacetTable, rng: Generator) -> Iterator[Expert]:
    """The first has equal weights on the facets."""
    inner, vectors, zero = table.inner, train.vectors, nothing(train)
    yield Expert(table.equal_margins(), _add_equal, UNLEARNED)
    turned = directions(vectors, zero.centre)
    squares = [Pairs(turned, test.asked.left, test.asked.right).map(squared_lengths) for test in inner.tests]
    margins = [test.asked.margins(each) for test, each in zip(inner.tests, squares, strict=True)]
    yield Expert(np.concatenate([[], *margins]), _add_cosine, UNLEARNED)

    yield from (_weighted("on_facets", Weigher(table, rescaled)) for rescaled in (False, True))
    if train.squared_facets:
        yield _weighted("absolute", Weigher(FacetTable(inner, vectors, _absolute), rescaled=True))

    placers = {name: Placer(inner, zero.seen_by(name, vectors), rng) for name in ("linear", "angular")}
    metrics = {name: metric_search(placer) for name, placer in placers.items()}
    yield from (_placed(name, placers[name], trial) for name, trial in metrics.items())
    better = min(metrics, key=lambda name: metrics[name].loss)
    if inner.items_recur and (hybrid := offsets_search(placers[better], metrics[better])):
        yield _placed(f"hybrid_{better}", placers[better], hybrid)
        free = Placer(inner, vectors[:, :0], rng)
        yield _placed("free", free, quick_search(free))


def _absolute(left: Array, right: Array) -> Array:
    difference = left - right
    return np.abs(difference, out=difference)


def _add_equal(blend: Blend, share: float) -> None:
    blend.on_facets += share


def _add_cosine(blend: Blend, share: float) -> None:
    blend.cosine += share


def _weighted(term: str, weigher: Weigher) -> Expert:
    inner: InnerFolds = weigher.table.inner
    search = Search(inner, weigher.on_folds, Weighing(PENALTY * inner.unit))
    search.scale("penalty")

    def add(blend: Blend, share: float) -> None:
        weights, converged = weigher.fitted(search.best.setup, search.best.state)
        setattr(blend, term, getattr(blend, term) + share * weights)
        blend.converged &= converged

    return Expert(search.best.margins, add)


def _placed(name: str, placer: Placer, trial: Trial) -> Expert:
    return Expert(trial.margins, partial(_add_placed, name, placer, trial))


def _add_placed(name: str, placer: Placer, trial: Trial, blend: Blend, share: float) -> None:
    blend.placed[name] = placer.fitted(trial.setup, trial.state).scaled(share)
    blend.converged &= blend.placed[name].converged
