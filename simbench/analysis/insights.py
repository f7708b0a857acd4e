"""What a run found out about its models: what matters to them, what they miss, and where they put the items."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from simbench.analysis.results import Results, Source, as_constraints, opened
from simbench.analysis.standing import standing
from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints

WHY_NONE = (
    "A run explains its models that have no failed fold, and of more than 12 only the best 3 under each sampling, "
    "unless its spec has `explain = false`."
)


def explained(results: Results, variable: str, sampling: str, metric: str | None = None) -> list[str]:
    """The algorithms that have `importance`, or the `sureness` of misses, under a sampling. The best comes first."""
    insights = None if results.lacks else results.details.insights
    if insights is None or variable not in insights:
        return []
    has = np.isfinite(insights[variable].sel(sampling=sampling).values).any(axis=1)
    present = set(insights["algorithm"].values[has])
    return [label for label in standing(results, sampling, metric).board["mean"].dropna().index if label in present]


def fault(results: Results, algorithm: str, sampling: str) -> str:
    """What went wrong in explaining a model that has its scores, if anything."""
    insights = None if results.lacks else results.details.insights
    if insights is None:
        return ""
    return str(insights["fault"].sel(algorithm=results.known("algorithm", algorithm), sampling=sampling).item())


def _chosen(results: Results, what: str, offered: list[str], algorithm: str | None) -> str:
    if algorithm is None and offered:
        return offered[0]
    if algorithm is None or results.known("algorithm", algorithm) not in offered:
        others = f" It has that of: {', '.join(offered)}." if offered else ""
        whose = "" if algorithm is None else f' of "{algorithm}"'
        raise SimbenchError(results.lacks or f"this cube has no {what}{whose}.{others} {WHY_NONE}")
    return algorithm


def _insights(results: Results, what: str, variable: str, algorithm: str | None, sampling: str | None) -> xr.Dataset:
    sampling = results.sampling(sampling)
    offered = explained(results, variable, sampling)
    meant = algorithm or (offered[0] if offered else standing(results, sampling).best)
    if meant and meant not in offered and (why := fault(results, meant, sampling)):
        raise SimbenchError(f'"{meant}" has no {what}, because working that out failed: {why}')
    algorithm = _chosen(results, what, offered, algorithm)
    assert results.details.insights is not None
    return results.details.insights.sel(algorithm=algorithm, sampling=sampling)


def importance(cube: Source, algorithm: str | None = None, sampling: str | None = None) -> pd.DataFrame:
    """How much worse the leading test score gets when a facet, block or column is shuffled among the held-out items.

    It is by default that of the best algorithm under the strictest sampling. The rows are the features, the most
    important first, with their number of `columns`, the `importance` and its 95% interval from `low` to `high`.
    Correlated features share their importance. `attrs` names the algorithm, the sampling and the score.
    """
    own = _insights(opened(cube), "importance of features", "importance", algorithm, sampling)
    names = ["columns", "importance", "low", "high"]
    table = pd.DataFrame({name: own[name].values for name in names}, pd.Index(own["feature"].values, name="feature"))
    table = table.dropna(subset="importance").astype({"columns": int})
    table = table.sort_values("importance", ascending=False, kind="stable")
    table.attrs = {name: own[name].item() for name in ("algorithm", "sampling", "score")}
    return table


def missed(cube: Source, algorithm: str | None = None, sampling: str | None = None) -> pd.DataFrame:
    """The test judgements that a model gets wrong most confidently, the worst first; by default the best model's.

    Each row has the `judgement` in words and the ids of its items. A constraint has the model's wrong `margin`, in
    units of its mean margin, and the answers `for` and `against` it. A rated pair has the share of test pairs that
    `people` and that the `model` find less alike.
    """
    results = opened(cube)
    own = _insights(results, "list of missed judgements", "sureness", algorithm, sampling)
    filled = np.isfinite(own["sureness"].values)
    members, ids = own["members"].values[filled].astype(int), results.details.constraints["id"].values
    names = np.array([f"“{name}”" for name in item_names(results, members.ravel())]).reshape(members.shape)
    if "places" in own:
        people, model = own["places"].values[filled].T
        words = [
            f"People find {one} and {other} {'more' if is_alike else 'less'} alike than the model does."
            for (one, other), is_alike in zip(names, people > model, strict=True)
        ]
        figures = {"left": ids[members[:, 0]], "right": ids[members[:, 1]], "people": people, "model": model}
    else:
        given = results.constraints if results.details.raw is None else as_constraints(results.details.raw)
        is_odd = "odd_one_out" in given.groups
        words = [sentence(anchor, near, far, odd_one_out=is_odd) for anchor, near, far in names]
        figures = dict(zip(("anchor", "near", "far"), ids[members.T], strict=True))
        figures |= {"margin": own["sureness"].values[filled]}
        figures |= {"for": _answers(given, members), "against": _answers(given, members[:, [0, 2, 1]])}
    table = pd.DataFrame({"judgement": words} | figures)
    table.attrs = {name: own[name].item() for name in ("algorithm", "sampling")}
    return table


def sentence(anchor: str, near: str, far: str, odd_one_out: bool) -> str:
    if odd_one_out:
        return f"{far} is the odd one out beside {anchor} and {near}."
    return f"{anchor} is more like {near} than like {far}."


def _answers(data: Constraints, triplets: Indices) -> Array:
    """How many answers state each of these constraints."""
    rows = np.flatnonzero(np.isin(data.triplets[:, 0], triplets[:, 0]))
    votes = data.weights[rows] if data.votes else np.ones(len(rows))
    return np.array([votes[(data.triplets[rows] == triplet).all(axis=1)].sum() for triplet in triplets])


def mapped(results: Results, sampling: str | None = None, metric: str | None = None) -> list[str]:
    """The algorithms that have a map, the best under this sampling first."""
    maps = {} if results.lacks else results.details.maps
    return [label for label in standing(results, sampling, metric).board.index if label in maps]


def item_map(cube: Source, algorithm: str | None = None) -> pd.DataFrame:
    """The items in two dimensions, under the best algorithm of a sampling; by default of the strictest.

    The rows are ids, the most judged first, with their `name`, `x`, `y` and `neighbours`: the ids of the nearest items
    under the model itself. `attrs` has the algorithm, the `sampling` and `training` size of its fit, the share of
    triplets that the map orders as the model does (`agreement`), and the share of neighbours that it has `kept`.
    """
    results = opened(cube)
    found = results.details.maps[_chosen(results, "map", mapped(results), algorithm)]
    items, (x, y) = found["member"].values, found["position"].values.T
    ids = results.details.constraints["id"].values[items]
    columns = {
        "name": item_names(results, items),
        "x": x,
        "y": y,
        "neighbours": ids[found["neighbour"].values].tolist(),
    }
    table = pd.DataFrame(columns, pd.Index(ids, name="id"))
    table.attrs = dict(found.attrs)
    return table


def item_names(results: Results, items: Indices) -> list[str]:
    """Each item's first two labels, such as title and artist, and its id where those do not tell it from the others."""
    group = results.details.constraints
    ids = group["id"].values
    labels: Any = group["label"].values[:2].T if "label" in group else np.empty((len(ids), 0))
    names = [" · ".join(text for text in texts if text) for texts in labels.tolist()]
    counts = Counter(names)
    return [
        (names[item] if counts[names[item]] == 1 else f"{names[item]} ({ids[item]})") if names[item] else ids[item]
        for item in items.tolist()
    ]


def joined(
    parts: list[Results], labels: list[dict[str, str]], samplings: list[str], scores: list[str]
) -> dict[str, Any]:
    """The groups of a merged cube that explain its models: it takes these algorithms of each part under these labels.

    An importance stays in the score that led its own run, so it is kept only if the merged cube has that score.
    """
    groups, maps = [], dict[str, xr.Dataset]()
    for part, own in zip(parts, labels, strict=True):
        found = part.details.maps
        maps |= {own[old]: found[old] for old in own if old in found and found[old].attrs["sampling"] in samplings}
        if own and part.details.insights is not None:
            group = part.details.insights.sel(algorithm=list(own), sampling=samplings)
            if group["score"].values[0] not in scores:
                group = group.drop_dims("feature", errors="ignore")
            groups.append(group.assign_coords(algorithm=np.array(list(own.values()), dtype=object)))
    if not groups:
        return {"insights": None, "maps": maps}
    every = np.array([new for own in labels for new in own.values()], dtype=object)
    insights = xr.concat(groups, "algorithm", data_vars="all", coords="minimal", compat="override", join="outer")
    insights = insights.reindex(algorithm=every, fill_value={"fault": "", "score": ""})
    named = next(part.details.constraints for part in parts if part.details.insights is not None)
    constraints = parts[0].details.constraints.assign({"label": named["label"]} if "label" in named else {})
    return {"insights": insights, "maps": maps, "constraints": constraints}
