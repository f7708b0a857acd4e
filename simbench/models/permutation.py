"""A permutation test of whether groups judge differently. See docs/statistics.md.

Nothing before the shuffles knows the groups, so the test is exact however well the common model fits.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.rows import ANSWER, codes, crossed
from simbench.data.space import Space

SHUFFLES = 999
MOST_VALUES = 2_000_000  # in one array. Beyond it, the model is fitted on a sample, and a sample of units is shuffled


class Permuted(NamedTuple):
    """`shuffled` says what changed groups, and `units` how many there are. Both are empty where there is no test."""

    p: float
    shuffled: str
    units: int


def groups_differ(space: Space, rows: Indices, group: Indices, rng: Generator) -> Permuted:
    """`group` has the group of each of these rows of the space's constraints."""
    shuffled, unit, within = _units(space.constraints, rows, group)
    if not shuffled or len(np.unique(group)) < 2:
        return Permuted(np.nan, "", 0)
    has_facets = space.vectors.shape[1] > 0
    values = (unit.max() + 1) * len(space.facet_names) if has_facets else 10 * len(rows)  # sparse ones take longer
    if values > MOST_VALUES and unit.max() > 1000:
        kept = (rng.permutation(unit.max() + 1) < (unit.max() + 1) * MOST_VALUES / values)[unit]
        rows, group, unit, within = rows[kept], group[kept], codes(unit[kept]), within[kept]
    pulls = _pulls_on_facets(space, rows, unit, rng) if has_facets else _pulls_on_pairs(space.constraints, rows, unit)
    first = np.unique(unit, return_index=True)[1]
    labels, sizes = codes(group[first]), np.bincount(unit, space.constraints.weights[rows])
    strata = codes(within[first])
    places, shuffled_labels = np.argsort(strata, kind="stable"), np.empty_like(labels)
    observed, reached = _between(pulls, sizes, labels), 0
    for _ in range(SHUFFLES):
        shuffled_labels[places] = labels[np.argsort(strata + rng.random(len(labels)))]
        reached += _between(pulls, sizes, shuffled_labels) >= observed * (1 - 1e-9)
    return Permuted((reached + 1) / (SHUFFLES + 1), shuffled, len(labels))


def _units(data: Constraints, rows: Indices, group: Indices) -> tuple[str, Indices, Indices]:
    """What is shuffled; and for each row its unit, and the stratum that its unit is shuffled within."""
    anywhere = np.zeros(len(rows), dtype=np.int64)
    if "participant" in data.groups and len(rows):
        person = codes(data.groups["participant"][rows])
        unit = crossed(person, group)
        if unit.max() > person.max() > 0:
            return "the groups within each person", unit, person
        if unit.max() >= len(np.unique(group)):
            return "people", unit, anywhere
    if data.derived or not len(rows):
        return "", anywhere, anywhere
    return "answers", crossed(data.group(ANSWER)[rows], group), anywhere


def _pulls_on_facets(space: Space, rows: Indices, unit: Indices, rng: Generator) -> Array:
    """Units × facets: how each unit pulls on a logistic model of everyone, in each facet's own spread."""
    weights, step = space.constraints.weights, max(MOST_VALUES // len(space.facet_names), 100)
    some = np.sort(rng.permutation(rows)[:step])
    model = _logistic(space.margins(some), weights[some] / (weights[some].mean() or 1))
    pulls = np.zeros((unit.max() + 1, len(model)))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        margins = space.margins(part)
        doubt = weights[part] * expit(-margins @ model)
        pulls += _sums(unit[start : start + step], len(pulls), doubt) @ margins
    spread = np.sqrt(np.square(pulls).mean(axis=0))
    return pulls / np.where(spread > 0, spread, 1)


def _logistic(margins: Array, weights: Array) -> Array:
    scale = np.sqrt(np.square(margins).mean(axis=0))
    scale[scale == 0] = 1
    margins = margins / scale

    def loss(w: Array) -> tuple[float, Array]:
        gaps = margins @ w
        return weights @ np.logaddexp(0, -gaps) + w @ w / 2, w - (weights * expit(-gaps)) @ margins

    return minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": 50}).x / scale


def _pulls_on_pairs(data: Constraints, rows: Indices, unit: Indices) -> Any:
    """Without features, a constraint pulls its near pair together and its far pair apart."""
    near, far = codes(data.pairs[2][:, rows]).reshape(2, -1)
    weights = data.weights[rows]
    return sparse.csr_array((np.append(weights, -weights), (np.tile(unit, 2), np.append(near, far))))


def _sums(labels: Indices, count: int, weights: Array) -> Any:
    """The matrix that adds rows up by their labels."""
    return sparse.csc_array((weights, labels, np.arange(len(labels) + 1)), shape=(count, len(labels)))


def _between(pulls: Any, sizes: Array, labels: Indices) -> float:
    """The sum of squares between the groups, but for a term that no shuffle changes."""
    totals = _sums(labels, int(labels.max()) + 1, np.ones(len(labels))) @ pulls
    return float(((totals * totals).sum(axis=1) / np.maximum(np.bincount(labels, sizes), 1e-12)).sum())
