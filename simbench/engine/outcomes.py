"""The cube's groups for the judgements, and for each algorithm's outcome on each test row."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from simbench.base.types import Indices
from simbench.data.constraints import Constraints
from simbench.data.ratings import Derived, Ratings
from simbench.data.rows import Rows
from simbench.engine.cell import Cell
from simbench.engine.plan import Plan
from simbench.engine.samplings import Sampling

Finished = Mapping[tuple[int, int, int], Cell]  # at the largest size, by algorithm, sampling and fold


def judgement_group(table: Rows) -> xr.Dataset:
    """Constraints or ratings. Groups are numbers, so that a shared cube names no participant."""
    row = "rating" if isinstance(table, Ratings) else "constraint"
    groups = np.array([table.group(name) for name in table.groups], dtype=np.int32).reshape(-1, max(len(table), 1))
    group = xr.Dataset({"group": (("group_name", row), groups)}, {"group_name": np.array(list(table.groups), str)})
    members = table.members.astype(np.int32)
    if isinstance(table, Ratings):
        columns = {"distance": (row, table.distances), "person": (row, table.person.astype(np.int32))}
        return group.assign(columns).assign(pair=((row, "end"), members)).assign_attrs(directed=int(table.directed))
    assert isinstance(table, Constraints)
    group = group.assign(triplet=((row, "role"), members), weight=(row, table.weights))
    group.coords["role"] = np.array(["anchor", "near", "far"], dtype=object)
    return group.assign_attrs(votes=int(table.votes), derived=int(table.derived))


def recorded_constraints(plan: Plan) -> tuple[Constraints, list[list[Indices]]]:
    """The constraints that the cube holds, and the rows of them that each fold of each sampling has outcomes for.

    Under folds of rated pairs, those are the ones that each test side records, one fold after the other.
    """
    if plan.constraints.ratings is None:
        return plan.constraints, [[fold.test for fold in sampling.folds] for sampling in plan.samplings]
    rows: list[list[Indices]] = []
    triplets, sources, start = [], [], 0
    for sampling in plan.samplings:
        rows.append([])
        for f in range(len(sampling.folds)):
            derived, own = sampling.recorded(plan.constraints, f).constrained
            triplets.append(derived.triplets[own])
            sources.append(derived.sources[:, own])  # type: ignore[attr-defined]
            rows[-1].append(start + np.arange(len(own)))
            start += len(own)
    return Derived(plan.constraints.ratings, np.vstack(triplets), np.hstack(sources)), rows


def outcome_group(
    plan: Plan, s: int, metric: str, constraints: Constraints, tested: list[Indices], finished: Finished
) -> xr.Dataset:
    """One row per test constraint, or per test question, of each fold."""
    kind = plan.questions.get(metric)
    asked = [rows if kind is None else kind.within(rows) for rows in tested]
    question, counts = np.concatenate(asked), [len(each) for each in asked]
    rows = question if kind is None else kind.representatives(question)
    hit, ends = np.full((len(plan.study.algorithms), len(rows)), np.nan, dtype=np.float32), np.cumsum(counts)
    for (a, sampling, f), cell in finished.items():
        if sampling == s:
            hit[a, ends[f] - counts[f] : ends[f]] = cell.arrays[f"outcomes.{metric}"]
    columns = {
        "question": question,
        "constraint": rows,
        "test_fold": np.repeat(np.arange(len(asked)), counts),
        "unit": units(plan.samplings[s], constraints)[rows],
    }
    variables = {name: ("row", values.astype(np.int32)) for name, values in columns.items()}
    group = xr.Dataset(variables).assign(weight=("row", (kind or constraints).weights[question]))
    labels = np.array([each.label for each in plan.study.algorithms], dtype=object)
    return group.assign(hit=(("algorithm", "row"), hit)).assign_coords(algorithm=labels)


def units(sampling: Sampling, table: Rows) -> Indices:
    """What an interval resamples, for each row: its group, or -1 where that is its items or its pairs."""
    unit = sampling.design.unit
    if unit == "item" or not len(table) or (unit.startswith("pair") and not isinstance(table, Ratings)):
        return np.full(len(table), -1)
    return table.group(table.question if unit == "constraint" else unit)
