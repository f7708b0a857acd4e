"""The learner to use when in doubt."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator

from simbench import Array, Pairs, Training, traits
from simbench_plugins.learners.auto.blend import Blend
from simbench_plugins.learners.placed.distance import Embedding
from simbench_plugins.learners.placed.embedding import embedding

if TYPE_CHECKING:
    from simbench_plugins.learners.auto.experts import Expert
    from simbench_plugins.learners.selection import InnerFolds

TRUST = 0.3  # the weight of a held-out constraint against the usual shares
USUAL = 1.5  # the sum of the shares without evidence, for margins of size 1
LEAST = 1e-3  # the share that equal weights always keep, so that no two items coincide for want of evidence


@traits(features_optional=True)
def auto(train: Training, rng: Generator) -> Blend | Embedding:
    """A blend of facet weights, low-rank metrics and offsets, with penalties and shares chosen on inner folds.

    Each model gets the penalty with the least logistic loss on held-out constraints. Their shares move from the usual
    ones as far as those constraints give reason to. With too few constraints for inner folds, they are equal.
    Offsets take part only where the held-out constraints are about known items. Without features, it is `embedding`.
    Its `weights` are only a summary: the facet weights that come nearest to the whole blend.
    """
    from simbench_plugins.learners.auto.experts import experts, nothing
    from simbench_plugins.learners.auto.facets import FacetTable
    from simbench_plugins.learners.placed.fitting import check_memory
    from simbench_plugins.learners.selection import InnerFolds

    if not train.vectors.shape[1]:
        return embedding(train, rng)
    check_memory(train, None)
    table = FacetTable(InnerFolds(train), train.vectors, train.facets)
    panel, blend = list(experts(train, table, rng)), nothing(train)
    shares = _shares(panel, table.inner) if table.inner.tests else _equal_shares(panel, train)
    for expert, share in zip(panel, shares, strict=True):
        if share > 0:
            expert.add(blend, share)
    blend.weights = table.nearest(blend)
    return blend


def _shares(panel: list[Expert], inner: InnerFolds) -> Array:
    """A non-negative logistic regression on the held-out margins, held toward the usual shares."""
    from simbench_plugins.solvers.logistic import solve_logistic

    margins = np.column_stack([expert.margins for expert in panel])
    sizes = np.sqrt((margins**2).mean(axis=0))
    units = np.where(sizes > 0, sizes, 1.0)
    costs = TRUST * inner.weights / inner.unit
    if not inner.items_recur:  # however many constraints there are on new items, the evidence is in the items
        costs *= min(1.0, len(inner.items) / len(costs))
    credits = np.array([expert.credit for expert in panel])
    shares = solve_logistic(margins / units, costs, USUAL * credits / credits.sum(), True).weights * (sizes > 0)
    shares[0] = max(shares[0], LEAST * shares.sum()) or 1.0
    return shares / units


def _equal_shares(panel: list[Expert], train: Training) -> Array:
    """Shares that make the models' distances on the training pairs equally large."""
    from simbench_plugins.learners.auto.experts import nothing

    anchors, others = np.repeat(train.triplets[:, 0], 2), train.triplets[:, 1:].ravel()
    pairs, sizes = Pairs(train.vectors, anchors, others, train.facets, train.items), np.empty(len(panel))
    for k, expert in enumerate(panel):
        expert.add(alone := nothing(train), 1.0)
        sizes[k] = alone.over(pairs).std()
    return 1 / np.where(sizes > 0, sizes, 1.0)
