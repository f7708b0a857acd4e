"""Do groups of listeners hear similarity differently? (The 2011 paper's future work.)"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import seed_from
from simbench.base.types import Indices
from simbench.core.study import SpecSource, load_study
from simbench.data.ordering import SAMPLE_ADVICE
from simbench.data.side import Side
from simbench.engine.cell import Cell
from simbench.engine.plan import Plan, make_plan
from simbench.engine.run import fill, output_folder
from simbench.models.building import pick
from simbench.models.permutation import Permuted, groups_differ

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
    Its attribute `p` is that of a permutation test of whether the groups differ, which `shuffled` so many `units`.
    """
    study = pick(load_study(spec), algorithm)
    chosen, plan = study.algorithms[0], make_plan(study)
    sampling = plan.samplings[0]
    table = sampling.folds[0].table(plan.constraints)
    with located(study.name):
        by = table.grouping_named(by)
        if not plan.scoring.has_constraints:
            raise SimbenchError(f"groups are compared on constraints, and these ratings give too many. {SAMPLE_ADVICE}")
    codes = np.unique(table.groups[by])
    if not 2 <= len(codes) <= MAX_GROUPS:
        raise SimbenchError(f"{study.name}: {by} has {len(codes):,} values, and needs 2 to {MAX_GROUPS}.")
    names = [table.level(by, code) for code in codes]

    algorithms = [*(replace(chosen, only=(by, int(code))) for code in codes), chosen]
    study = replace(study, algorithms=algorithms, spec=study.spec.model_copy(update={"explain": False}))
    plan = replace(plan, study=study, samplings=[sampling], sizes=[max(sampling.sizes)])
    cells = fill(plan, output_folder(study.stem, out), jobs=jobs)

    members = [_members(sampling.recorded(plan.constraints, f), by, names) for f in range(len(sampling.folds))]
    tested = np.array([np.bincount(member, minlength=len(names) + 1)[:-1] for member in members]).T
    hits = np.full((len(algorithms), *tested.shape), np.nan)
    by_fold: list[list[dict[str, float]]] = [[] for _ in algorithms]
    for (g, _, f, _), cell in cells.items():
        if cell.error:
            raise SimbenchError(f"{study.name}: {chosen.label} on {[*names, EVERYONE][g]}: {cell.error}")
        if cell.values:
            hits[g, :, f] = np.bincount(members[f], cell.arrays["outcomes.accuracy"], len(names) + 1)[:-1]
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
        {"algorithm": chosen.label, "by": by, "sampling": sampling.name} | _test(plan, by, names)._asdict(),
    )


def _test(plan: Plan, by: str, names: list[str]) -> Permuted:
    """On all judgements, and the facets of the algorithm's first feature set."""
    table = plan.constraints.judged
    side = Side.to_learn(table, np.arange(len(table)))
    features = plan.study.algorithms[0].candidates[0].features
    space, rows = side.within(plan.fitted(features, side.rows, table)[1])
    member, rng = _members(side, by, names), np.random.default_rng(seed_from(plan.study.spec.seed, "shuffles"))
    return groups_differ(space, rows[member < len(names)], member[member < len(names)], rng)


def _members(side: Side, by: str, names: list[str]) -> Indices:
    """Each constraint's place among the names, or one past them if its ratings are from several groups."""
    constraints, rows = side.constrained
    codes, member = np.unique(constraints.groups[by][rows], return_inverse=True)
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(constraints.level(by, code), len(names)) for code in codes], dtype=int)[member]


def _named_weights(cell: Cell) -> dict[str, float]:
    if "model.factor" in cell.arrays:
        names, weights = cell.values["columns"], np.square(cell.arrays["model.factor"]).sum(axis=1)
    else:
        names, weights = cell.values["facets"], cell.arrays.get("model.weights", np.empty(0))
    if weights.shape != (len(names),):
        return {}
    return dict(zip(names, weights / (np.abs(weights).mean() or 1), strict=True))
