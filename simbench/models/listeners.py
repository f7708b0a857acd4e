"""Do groups of listeners hear similarity differently? (The 2011 paper's future work.)"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from simbench.base.errors import SimbenchError, located
from simbench.core.study import SpecSource, load_study
from simbench.engine.cell import Cell
from simbench.engine.plan import make_plan
from simbench.engine.run import fill, output_folder
from simbench.models.building import pick

EVERYONE = "(everyone)"
MAX_GROUPS = 500


def listeners(
    spec: SpecSource,
    by: str,
    algorithm: str | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
) -> xr.Dataset:
    """Fit each group of a column such as country, and score each model on every group's test constraints.

    The folds are those of the spec's first sampling; `out` and `jobs` are as for `run`, whose cache it shares. The
    result has `accuracy` and `n_constraints` by `trained_on`, `tested_on` and `fold`; each group's `weights` by facet
    (for a matrix its diagonal), scaled to a mean size of 1 and averaged over the folds; and their `correlation`.
    """
    study = pick(load_study(spec), algorithm)
    chosen, plan = study.algorithms[0], make_plan(study)
    with located(study.name):
        by = plan.constraints.grouping_named(by)
    codes, member = np.unique(plan.constraints.groups[by], return_inverse=True)
    if not 2 <= len(codes) <= MAX_GROUPS:
        raise SimbenchError(f"{study.name}: {by} has {len(codes):,} values, and needs 2 to {MAX_GROUPS}.")
    names, folds = [plan.constraints.level(by, code) for code in codes], plan.samplings[0].folds

    algorithms = [*(replace(chosen, only=(by, int(code))) for code in codes), chosen]
    study = replace(study, algorithms=algorithms)
    plan = replace(plan, study=study, samplings=plan.samplings[:1], sizes=[len(plan.constraints)])
    cells = fill(plan, output_folder(study, out), jobs=jobs)

    tested = np.array([np.bincount(member[fold.test], minlength=len(names)) for fold in folds]).T
    hits = np.full((len(algorithms), *tested.shape), np.nan)
    by_fold: list[list[dict[str, float]]] = [[] for _ in algorithms]
    for (g, _, f, _), cell in cells.items():
        if cell.error:
            raise SimbenchError(f"{study.name}: {chosen.label} on {[*names, EVERYONE][g]}: {cell.error}")
        if cell.values:
            hits[g, :, f] = np.bincount(member[folds[f].test], cell.arrays["outcomes.accuracy"], len(names))
            by_fold[g].append(_named_weights(cell))
    weights = pd.DataFrame([pd.DataFrame(own).fillna(0).mean() for own in by_fold])
    weights = weights.fillna(0).where(weights.notna().any(axis=1), axis=0)
    return xr.Dataset(
        {
            "accuracy": (("trained_on", "tested_on", "fold"), hits / np.where(tested, tested, np.nan)),
            "n_constraints": (("tested_on", "fold"), tested),
            "weights": (("trained_on", "facet"), weights.to_numpy(float)),
            "correlation": (("trained_on", "tested_on"), weights.T.corr().to_numpy()[:, :-1]),
        },
        {"trained_on": [*names, EVERYONE], "tested_on": names, "facet": list(weights.columns)},
        {"algorithm": chosen.label, "by": by, "sampling": plan.samplings[0].name},
    )


def _named_weights(cell: Cell) -> dict[str, float]:
    if "model.factor" in cell.arrays:
        names, weights = cell.values["columns"], np.square(cell.arrays["model.factor"]).sum(axis=1)
    else:
        names, weights = cell.values["facets"], cell.arrays.get("model.weights", np.empty(0))
    if weights.shape != (len(names),):
        return {}
    return dict(zip(names, weights / (np.abs(weights).mean() or 1), strict=True))
