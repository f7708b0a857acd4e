"""The cube's groups for the judgements, and for each algorithm's outcome on each test row."""

from collections.abc import Mapping, Sequence, Sized

import numpy as np
import xarray as xr

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.ratings import Derived, Ratings
from simbench.data.rows import Rows
from simbench.engine.cell import Cell
from simbench.engine.plan import Plan
from simbench.engine.questions import Questions
from simbench.engine.samplings import Sampling

Finished = Mapping[tuple[int, int, int], Cell]  # at the largest size, by algorithm, sampling and fold


def judgement_group(table: Rows) -> xr.Dataset:
    """Constraints or ratings. Groups are numbers, so that a shared cube names no participant."""
    row = "rating" if isinstance(table, Ratings) else "constraint"
    groups = np.array([table.group(name) for name in table.groups], dtype=np.int32)
    groups = groups.reshape(len(table.groups), len(table))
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
    if not plan.scoring.has_constraints:
        return plan.constraints.ratings.derive(np.arange(0)), [[] for _ in plan.samplings]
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


def outcome_groups(
    plan: Plan, constraints: Constraints, tested: list[list[Indices]], finished: Finished
) -> dict[tuple[str, str], xr.Dataset]:
    """By sampling and score, one row per test constraint, question or rating of each fold."""
    labels = np.array([each.label for each in plan.study.algorithms], dtype=object)
    groups = {}
    for s, sampling in enumerate(plan.samplings):
        for name, score in plan.scoring.traits.items():
            if score.values_of:
                continue
            if score.rows == "ratings":
                group = _rated_rows(plan, s)
            else:
                kind = None if score.rows == "constraints" else plan.scoring.questions(score.rows)
                group = _asked_rows(sampling, constraints, kind, tested[s])
            bounds = np.searchsorted(group["test_fold"].values, np.arange(len(sampling.folds) + 1))
            hit = np.full((len(labels), bounds[-1]), np.nan, dtype=np.float32)
            for (a, own, f), cell in finished.items():
                if own == s:
                    hit[a, bounds[f] : bounds[f + 1]] = cell.arrays[f"outcomes.{name}"]
            groups[sampling.name, name] = group.assign(hit=(("algorithm", "row"), hit)).assign_coords(algorithm=labels)
    return groups


def _asked_rows(
    sampling: Sampling, constraints: Constraints, kind: Questions | None, tested: list[Indices]
) -> xr.Dataset:
    asked = [rows if kind is None else kind.within(rows) for rows in tested]
    question = np.concatenate(asked)
    rows = question if kind is None else kind.representatives(question)
    columns = {"question": question, "constraint": rows, "unit": units(sampling, constraints)[rows]}
    return _rows(columns, asked, (kind or constraints).weights[question])


def _rated_rows(plan: Plan, s: int) -> xr.Dataset:
    rated = plan.rated_tests[s]
    rows = np.concatenate([each.rows for each in rated])
    columns = {"rating": rows, "unit": units(plan.samplings[s], rated[0].table)[rows]}
    return _rows(columns, rated, np.concatenate([each.weights for each in rated]))


def _rows(columns: dict[str, Indices], folds: Sequence[Sized], weights: Array) -> xr.Dataset:
    columns = columns | {"test_fold": np.repeat(np.arange(len(folds)), [len(each) for each in folds])}
    variables = {name: ("row", values.astype(np.int32)) for name, values in columns.items()}
    return xr.Dataset(variables).assign(weight=("row", weights))


def units(sampling: Sampling, table: Rows) -> Indices:
    """What an interval resamples, for each row: its group, or -1 where that is its items or its pairs."""
    unit = sampling.design.unit
    foreign = "triple" if isinstance(table, Ratings) else "pair"
    if unit == "item" or not len(table) or unit.partition("+")[0] == foreign:
        return np.full(len(table), -1)
    return table.group(table.question if unit == "constraint" else unit)
