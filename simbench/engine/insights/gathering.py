"""From what the cells of all folds found to the cube's groups `insights` and `maps`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from simbench.base.types import Array
from simbench.cube import Details
from simbench.data.measures.variance import Clusters
from simbench.engine.assemble import storable, texts
from simbench.engine.cell import Cell
from simbench.engine.insights.choosing import Chosen
from simbench.engine.insights.explainer import INSIGHT, MAP, under
from simbench.engine.insights.misses import MOST_MISSES, worst
from simbench.engine.plan import Plan, Position

ENOUGH_PEOPLE = 5
PAIR = ("algorithm", "sampling")

Folds = Mapping[tuple[int, int], Sequence[Cell]]  # by algorithm and sampling


def explained(details: Details, plan: Plan, cells: Mapping[Position, Cell]) -> Details:
    """The details with the groups `insights` and `maps`, and with the labels that those call the items by."""
    if plan.explainer.score is None:
        return details
    chosen, constraints = Chosen(plan, cells), details.constraints
    if labels := dict(list(plan.dataset.labels.items())[:2]):
        names = np.array([[storable(str(text)) for text in each] for each in labels.values()], dtype=object)
        constraints = constraints.assign(label=(("label_name", "item"), names), label_name=texts(list(labels)))
    algorithms, samplings = [each.label for each in plan.study.algorithms], [each.name for each in plan.samplings]
    folds = {pair: [cells[place] for place in places] for pair, places in chosen.explained.items() if places}
    faults = np.full((len(algorithms), len(samplings)), "", dtype=object)
    for place in chosen.mapped:
        faults[place[0]] = storable(cells[place].values.get(MAP, {}).get("fault", ""))
    for pair, own in list(folds.items()):
        if fault := max(cell.values.get(INSIGHT, {}).get("fault", "") for cell in own):
            faults[pair] = storable(fault)
            del folds[pair]
    insights = xr.Dataset(
        _importances(folds, faults.shape) | _misses(folds, faults.shape) | {"fault": (PAIR, faults)},
        {
            "algorithm": texts(algorithms),
            "sampling": texts(samplings),
            "score": ("algorithm", texts([plan.explainer.score.name] * len(algorithms))),
        },
    )
    maps = {algorithms[place[0]]: _map(plan, place[1], under(MAP, cells[place])) for place in chosen.mapped}
    return replace(details, constraints=constraints, insights=insights, maps={k: m for k, m in maps.items() if m})


def _map(plan: Plan, s: int, arrays: Mapping[str, np.ndarray]) -> xr.Dataset:
    if not arrays:
        return xr.Dataset()
    dimensions = {"member": ("point",), "position": ("point", "axis"), "neighbour": ("point", "nearest")}
    facts = dict(zip(("agreement", "kept"), arrays["faithful"], strict=True))
    facts |= {"sampling": plan.samplings[s].name, "training": min(plan.samplings[s].sizes[0], plan.sizes[-1])}
    return xr.Dataset({name: (own, arrays[name]) for name, own in dimensions.items()}, attrs=facts)


def _importances(folds: Folds, shape: tuple[int, ...]) -> dict[str, Any]:
    found = {pair: _importance(cells) for pair, cells in folds.items()}
    names = dict.fromkeys(name for widths, _ in found.values() for name in widths)
    position = {name: k for k, name in enumerate(names)}
    arrays = np.full((4, *shape, len(names)), np.nan)
    for (a, s), (widths, figures) in found.items():
        arrays[:, a, s, [position[name] for name in widths]] = [list(widths.values()), *figures]
    variables = zip(("columns", "importance", "low", "high"), arrays, strict=True)
    labels = {"feature": ("feature", texts([storable(name) for name in names]))}
    return {name: ((*PAIR, "feature"), each) for name, each in variables} | labels if names else {}


def _widths(cells: Sequence[Cell]) -> dict[str, int]:
    """The parts of any fold, but of the columns that were tried alone only those that every fold has picked."""
    widths, picked = dict[str, int](), []
    for facts in (cell.values[INSIGHT] for cell in cells):
        fixed = len(facts["parts"]) - facts["alone"]
        widths |= dict(facts["parts"][:fixed])
        picked.append([name for name, _ in facts["parts"][fixed:]])
    return widths | {name: 1 for name in picked[0] if all(name in each for each in picked)}


def _importance(cells: Sequence[Cell]) -> tuple[dict[str, int], list[Array]]:
    """Each part's width, and the mean over folds of its loss with a 95% interval over items, and over people if many.

    Tuning may choose another feature set in each fold. A part that a fold's model lacks costs it nothing.
    """
    from scipy.special import stdtrit

    cells = [cell for cell in cells if np.sum(cell.arrays.get(f"{INSIGHT}.weights", 0)) > 0]
    if not cells:
        return {}, [np.empty(0)] * 3
    widths, found = _widths(cells), [under(INSIGHT, cell) for cell in cells]
    losses = []
    for cell, own in zip(cells, found, strict=True):
        rows = dict(zip((name for name, _ in cell.values[INSIGHT]["parts"]), own["losses"], strict=True))
        losses.append([rows.get(name, np.zeros(len(own["weights"]))) for name in widths])
    values = np.hstack(losses, dtype=float)
    shares = np.concatenate([own["weights"] / own["weights"].sum() for own in found]) / len(found)
    items, people = (np.concatenate([own[name] for own in found]) for name in ("items", "people"))
    spread = Clusters(values, shares, items, people if len(np.unique(people)) >= ENOUGH_PEOPLE else None).spread(1)
    reach = stdtrit(spread.freedom.diagonal(), 0.975) * np.sqrt(np.maximum(spread.variance.diagonal(), 0))
    mean = values @ shares
    return widths, [mean, mean - reach, mean + reach]


def _misses(folds: Folds, shape: tuple[int, ...]) -> dict[str, Any]:
    dimensions = {"members": ("end",), "sureness": (), "places": ("judge",)}
    arrays: dict[str, Array] = {}
    for pair, cells in folds.items():
        found = [own for cell in cells if (own := under(f"{INSIGHT}.missed", cell))]
        if not found:
            continue
        joined = {name: np.concatenate([own[name] for own in found]) for name in found[0]}
        rows = worst(joined["members"], joined["sureness"])
        for name, values in joined.items():
            if name not in arrays:
                arrays[name] = np.full((*shape, MOST_MISSES, *values.shape[1:]), np.nan)
            arrays[name][pair][: len(rows)] = values[rows]
    return {name: ((*PAIR, "miss", *dimensions[name]), array) for name, array in arrays.items()}
