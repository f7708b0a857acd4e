"""Do groups of listeners hear similarity differently? (The 2011 paper's future work.)"""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import xarray as xr

from simbench.base.errors import SimbenchError, located
from simbench.base.types import Array
from simbench.core.study import SpecSource, load_study
from simbench.data.space import Space
from simbench.engine.plan import make_plan
from simbench.engine.tuning import fit_algorithm
from simbench.models.building import pick

EVERYONE = "(everyone)"
MAX_GROUPS = 500


def listeners(spec: SpecSource, by: str, algorithm: str | None = None) -> xr.Dataset:
    """Fit each group of a column such as country, and score each model on every group's test constraints.

    The folds are those of the spec's first sampling. The result has `accuracy` and `n_constraints` by `trained_on`,
    `tested_on` and `fold`; each group's `weights` by facet (for a matrix its diagonal), scaled to a mean size of 1
    and averaged over the folds; and the `correlation` of those weights between groups.
    """
    study = load_study(spec)
    chosen = pick(study, algorithm)
    plan = make_plan(replace(study, algorithms=[chosen]))
    constraints, folds = plan.constraints, plan.samplings[0].folds
    with located(study.name):
        by = constraints.grouping_named(by)
    codes, member = np.unique(constraints.groups[by], return_inverse=True)
    if not 2 <= len(codes) <= MAX_GROUPS:
        raise SimbenchError(f"{study.name}: {by} has {len(codes):,} values, and needs 2 to {MAX_GROUPS}.")
    names = [constraints.level(by, code) for code in codes]
    accuracy = np.full((len(names) + 1, len(names), len(folds)), np.nan)
    tested = np.array([np.bincount(member[fold.test], minlength=len(names)) for fold in folds]).T
    found: list[list[dict[str, float]]] = [[] for _ in accuracy]
    for f, fold in enumerate(folds):
        space_of = cache(lambda name, fold=fold: plan.data.prepared.space(name, fold.train)[0])
        for g, rows in enumerate([*(fold.train[member[fold.train] == g] for g in range(len(names))), fold.train]):
            if not len(rows):
                continue
            with located(f"{study.name}: {chosen.label} on {[*names, EVERYONE][g]}"):
                choice, distance = fit_algorithm(chosen, space_of, rows, fold.grouping, study.spec.seed)
                space = space_of(chosen.candidates[choice].features)
                hits = np.bincount(member[fold.test], space.judge(distance, fold.test).satisfied, len(names))
            accuracy[g, :, f] = hits / np.where(tested[:, f], tested[:, f], np.nan)
            found[g].append(_named_weights(distance, space))
    facets = list(dict.fromkeys(name for group in found for weights in group for name in weights))
    weights = np.array([_mean_weights(group, facets) for group in found])
    with np.errstate(invalid="ignore", divide="ignore"):  # equal weights have no correlation
        correlation = np.corrcoef(weights) if len(facets) > 1 else np.full((len(found),) * 2, np.nan)
    return xr.Dataset(
        {
            "accuracy": (("trained_on", "tested_on", "fold"), accuracy),
            "n_constraints": (("tested_on", "fold"), tested),
            "weights": (("trained_on", "facet"), weights),
            "correlation": (("trained_on", "tested_on"), correlation[:, :-1]),
        },
        {"trained_on": [*names, EVERYONE], "tested_on": names, "facet": facets},
        {"algorithm": chosen.label, "by": by, "sampling": plan.samplings[0].name},
    )


def _named_weights(distance: Any, space: Space) -> dict[str, float]:
    weights = np.asarray(getattr(distance, "weights", np.empty(0)))
    names, weights = (space.columns, weights.diagonal()) if weights.ndim == 2 else (space.facet_names, weights)
    if len(weights) != len(names) or hasattr(distance, "draws"):
        return {}
    return dict(zip(names, weights / (np.abs(weights).mean() or 1), strict=True))


def _mean_weights(folds: list[dict[str, float]], facets: list[str]) -> Array:
    rows = [[weights.get(name, 0.0) for name in facets] for weights in folds]
    return np.mean(rows, axis=0) if rows else np.full(len(facets), np.nan)
