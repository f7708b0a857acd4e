"""From finished cells to the cube and its groups."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import xarray as xr

from simbench.base.formats import FORMAT_VERSION
from simbench.base.hashing import digest
from simbench.base.plain import as_written
from simbench.core.study import Algorithm
from simbench.cube import DIMENSIONS, Details
from simbench.engine.audit import SHARES, describe_data, shared
from simbench.engine.bounds import chance_levels, rated_ceilings
from simbench.engine.cell import Cell
from simbench.engine.outcomes import judgement_group, outcome_groups, recorded_constraints
from simbench.engine.plan import Plan, Position
from simbench.engine.samplings import Sampling

Cells = Mapping[Position, Cell]


def assemble(plan: Plan, cells: Cells) -> tuple[xr.Dataset, Details]:
    cube = _root(plan, cells)
    last = len(plan.sizes) - 1
    final = {position[:3]: cell for position, cell in cells.items() if position[3] == last and cell.values}
    by_algorithm: dict[int, dict[tuple[int, int], Cell]] = {}
    for (a, s, f), cell in sorted(final.items()):
        by_algorithm.setdefault(a, {})[s, f] = cell
    recorded, tested = recorded_constraints(plan)
    outcomes = outcome_groups(plan, recorded, tested, final)
    if plan.constraints.ratings is not None:
        cube.attrs["ceilings"] = json.dumps(rated_ceilings(plan, recorded, tested))
    models = {plan.study.algorithms[a].label: _models(own, cube["repeat"].shape) for a, own in by_algorithm.items()}
    constraints = judgement_group(recorded).assign(id=("item", texts(plan.dataset.ids)))
    if (twins := plan.constraints.twins) is not None:
        constraints["twin"] = "item", twins.astype(np.int32)
    given = plan.constraints.raw, plan.constraints.ratings
    raw, ratings = (None if each is None else judgement_group(each) for each in given)
    models = {label: model for label, model in models.items() if model}
    return cube, Details(constraints, raw, outcomes, models, ratings=ratings)


def texts(values: Sequence[str]) -> np.ndarray:
    return np.array(list(values), dtype=object)


def _root(plan: Plan, cells: Cells) -> xr.Dataset:
    algorithms, samplings = plan.study.algorithms, plan.samplings
    shape = (len(algorithms), len(samplings), max(len(each.folds) for each in samplings), len(plan.sizes))
    pairs = ["n_pairs"] if plan.constraints.ratings is not None else []
    arrays: dict[str, np.ndarray] = {
        name: np.full((*shape, 2), np.nan) for name in (*plan.scoring.traits, "tied", "n_constraints", *pairs)
    }
    arrays |= {name: np.full(shape, np.nan) for name in ("unused_accuracy", "fit_seconds", "converged")}
    applicable = np.full(shape, np.nan)
    error, choice, left_out = np.full((3, *shape), "", dtype=object)
    for position, cell in cells.items():
        applicable[position] = bool(cell.values or cell.error)
        if cell.error:
            error[position] = storable(cell.error)
        if not cell.values:
            continue
        choice[position] = algorithms[position[0]].candidates[cell.values["choice"]].choice
        left_out[position] = storable(cell.values["left_out"])
        values = cell.values | cell.values["scores"]
        for name, array in arrays.items():
            array[position] = values[name]
    arrays |= {"applicable": applicable, "error": error, "choice": choice, "left_out": left_out}
    variables: dict[str, Any] = {name: (DIMENSIONS[: array.ndim], array) for name, array in arrays.items()}

    folds = {name: np.full(shape[1:3], np.nan) for name in (*SHARES, "repeat", "train_size")}
    folds["fold_hash"], folds["fold_name"] = np.full((2, *shape[1:3]), "", dtype=object)
    for s, sampling in enumerate(samplings):
        for f, fold in enumerate(sampling.folds):
            facts: dict[str, Any] = {"repeat": fold.repeat, "train_size": sampling.sizes[f]}
            facts |= shared(plan.constraints, fold)
            facts |= {"fold_hash": sampling.hashes[f], "fold_name": storable(fold.name)}
            for name, value in facts.items():
                folds[name][s, f] = value
    variables |= {name: (("sampling", "fold"), array) for name, array in folds.items()}

    coordinates = {
        "algorithm": texts([each.label for each in algorithms]),
        "sampling": texts([each.name for each in samplings]),
        "fold": np.arange(shape[2]),
        "size": list(plan.sizes),
        "split": texts(["train", "test"]),
        "learner": ("algorithm", texts([each.candidates[0].learner.name for each in algorithms])),
        "baseline": ("algorithm", [each.is_baseline for each in algorithms]),
        "drowned_by": ("algorithm", texts(_drowned_by(plan, cells))),
        "knows_items": ("algorithm", [_has_prior_on_items(plan, each) for each in algorithms]),
        "features": ("algorithm", texts([each.features for each in algorithms])),
        "table": ("algorithm", texts([each.table for each in algorithms])),
        "options": ("algorithm", texts([json.dumps(_fixed_options(each)) for each in algorithms])),
        "grouping": ("sampling", texts([each.design.unit for each in samplings])),
        "rows": ("sampling", texts([_rows(plan, each) for each in samplings])),
        "subsets": ("sampling", texts(["nested" if each.nested else "fresh" for each in samplings])),
    }
    return xr.Dataset(variables, coordinates, _attributes(plan, [arrays[name] for name in plan.scoring.traits]))


def _rows(plan: Plan, sampling: Sampling) -> str:
    """What its folds hold, and its sizes count."""
    return "rated pairs" if sampling.folds[0].rated else "derived " * plan.constraints.derived + "constraints"


def storable(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()[:1000]


def _drowned_by(plan: Plan, cells: Cells) -> list[str]:
    """For each baseline, the first facets that drown the others by their units."""
    names = [""] * len(plan.study.algorithms)
    for (a, *_), cell in cells.items():
        names[a] = names[a] or storable(", ".join(cell.values.get("drowned_by", [])[:3]))
    return names


def _has_prior_on_items(plan: Plan, algorithm: Algorithm) -> bool:
    return any(not set(model.ids).isdisjoint(plan.dataset.ids) for model in plan.priors(algorithm))


def _fixed_options(algorithm: Algorithm) -> dict[str, Any]:
    """The learner's options, but for those that are tuned."""
    first, *others = (candidate.learner.written() for candidate in algorithm.candidates)
    return {key: value for key, value in first.items() if key != "use" and all(o[key] == value for o in others)}


def _attributes(plan: Plan, scores: list[np.ndarray]) -> dict[str, Any]:
    study = plan.study
    spec = study.spec.model_dump(mode="json", exclude_none=True, fallback=as_written)
    spec["metric"] = study.spec.metric or plan.scoring.metric
    spec["dataset"] = study.dataset.written()
    spec["samplings"] = {each.name: spec["samplings"].get(each.name, {}) | each.table for each in plan.samplings}
    encoders = {each.name or each.written.name: each.table for each in plan.dataset.encoded.values()}
    for name in encoders.keys() & spec["encoders"].keys():
        spec["encoders"][name] |= encoders[name]["options"]
    for algorithm in study.algorithms:
        table = spec["algorithms"][algorithm.table]
        options = algorithm.candidates[0].learner.written()
        table |= {key: value for key, value in options.items() if key not in table["grid"] | table["tune"]}
    for name in study.features.keys() & spec["features"].keys():
        table, features = spec["features"][name], study.features[name]
        for written, step in zip(
            [*table["transforms"], *table["facets"].values()], [*features.transforms, *features.facets], strict=True
        ):
            written |= step.plugin.written()
    blocks = {name: len(block.columns) for name, block in plan.dataset.loaded().items()}
    described = {
        "spec": spec,
        "data_hashes": plan.hashes,
        "data_summary": describe_data(plan.dataset),
        "blocks": blocks,
        "scores": [asdict(score) for score in chance_levels(plan.scoring)],
        "encoders": encoders,
        "versions": dict(sorted(plan.code.versions.items())),
    }
    return {
        "format_version": FORMAT_VERSION,
        "title": study.spec.title or study.stem,
        "metric": plan.scoring.metric,
        "ties": study.spec.ties,
        "data_hash": digest(plan.hashes),
        "run_hash": digest(spec, plan.hashes, [each.hashes for each in plan.samplings], scores),
    } | {name: json.dumps(value) for name, value in described.items()}


def _models(cells: Mapping[tuple[int, int], Cell], shape: tuple[int, ...]) -> xr.Dataset:
    """Each state array by sampling and fold, padded with NaN. Facet weights and factors of W carry their names."""
    model = xr.Dataset()
    names = {name: None for cell in cells.values() for name in cell.arrays if name.startswith("model.")}
    for k, key in enumerate(names):
        name = key.removeprefix("model.")
        held = {place: cell for place, cell in cells.items() if key in cell.arrays}
        ndim = next(iter(held.values())).arrays[key].ndim
        held = {place: cell for place, cell in held.items() if cell.arrays[key].ndim == ndim}
        name = name if name.isidentifier() and name not in (*DIMENSIONS, "facet", "column", "rank") else f"state_{k}"
        dims = [f"{name}_{axis}" for axis in range(ndim)]
        extent = list(np.max([cell.arrays[key].shape for cell in held.values()], axis=0))
        labelled = {("weights", 1): ["facet"], ("factor", 2): ["column", "rank"]}.get((name, ndim))
        position: dict[str, int] = {}
        if labelled and all(len(cell.arrays[key]) == len(cell.values[f"{labelled[0]}s"]) for cell in held.values()):
            labels = dict.fromkeys(label for cell in held.values() for label in cell.values[f"{labelled[0]}s"])
            position, dims, extent[0] = {label: i for i, label in enumerate(labels)}, labelled, len(labels)
            model.coords[dims[0]] = texts(list(labels))
        stacked = np.full((*shape, *extent), np.nan)
        for place, cell in held.items():
            index: list[Any] = [slice(length) for length in cell.arrays[key].shape]
            if position:
                index[0] = [position[label] for label in cell.values[f"{dims[0]}s"]]
            stacked[place + (...,)][tuple(index)] = cell.arrays[key]  # noqa: RUF005
        if stacked.size:
            model[name] = ("sampling", "fold", *dims), stacked
    return model
