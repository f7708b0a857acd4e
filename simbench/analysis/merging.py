"""Joining the algorithms of cubes that were made on the same data, on the samplings, sizes and scores they share."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from simbench.analysis import insights
from simbench.analysis.results import Results
from simbench.base.errors import SimbenchError
from simbench.base.formats import FORMAT_VERSION
from simbench.base.hashing import digest
from simbench.base.outputs import PAGE
from simbench.cube import CubeSource, Details, write_cube


def merge(cubes: Sequence[CubeSource], out: str | os.PathLike[str]) -> xr.Dataset:
    """Write one cube with the algorithms of all, and return it.

    cubes: cubes, their files or their folders. The first gives the title and the leading metric.
    out: a file that ends in .nc, or a folder for cube.nc.

    It has the samplings, sizes and scores that all of them have, and its attribute `left_out` lists the others.
    An algorithm that has the same label and the same results in two cubes, such as the baseline, is kept once. If the
    results differ, the later label gets its cube's number: `svm (2)`.
    """
    if isinstance(cubes, str | os.PathLike | xr.Dataset) or len(cubes) < 2:
        raise SimbenchError("merging takes a list of two cubes or more.")
    parts = [Results(source) for source in cubes]
    names = [part.cube.encoding.get("source", f"cube {k}") for k, part in enumerate(parts, 1)]
    path = Path(out) if Path(out).suffix == ".nc" else Path(out) / "cube.nc"
    for k, part in enumerate(parts):
        if path.resolve() == Path(names[k]).resolve():
            raise SimbenchError(f"{path} is one of the cubes to merge. Write the result somewhere else.")
        for earlier, name in zip(parts[:k], names, strict=False):
            if difference := _difference(earlier, part):
                raise SimbenchError(f"{name} and {names[k]} cannot be merged: {difference}")

    shared = _Shared(parts)
    scores = [shared.cut(part) for part in parts]
    labels = _labels(scores, shared.scores)
    cube = _joined(scores, labels)
    cube.attrs = _attributes(parts, labels, shared)
    write_cube(cube, _details(parts, labels, cube, shared), path)
    if path.name == "cube.nc" and PAGE.is_at(page := path.with_name("report.html")):
        page.unlink()  # it shows the cube that was just replaced
    return cube


class _Shared:
    """What all the cubes have, in the order of the first, and what only some have."""

    def __init__(self, parts: list[Results]) -> None:
        self.left_out: dict[str, list[Any]] = {}
        self.samplings = self._common("sampling", [part.labels("sampling") for part in parts])
        self.sizes = self._common("size", [_sizes(part) for part in parts])
        self.scores = self._common("score", [list(part.scores) for part in parts])
        self.variables = [name for name in parts[0].cube if all(name in part.cube for part in parts)]
        self.folds = int(parts[0].cube["repeat"].sel(sampling=self.samplings).count("fold").max())
        # The label of "all" is the largest training set of any sampling, so it can differ between the cubes.
        self.size_labels = [min(part.labels("size")[_sizes(part).index(size)] for part in parts) for size in self.sizes]
        self.has_largest = all(_sizes(part)[-1] == self.sizes[-1] for part in parts)

    def _common(self, what: str, lists: list[list[Any]]) -> list[Any]:
        common = [label for label in lists[0] if all(label in other for other in lists)]
        if not common:
            given = " and ".join(map(str, lists))
            raise SimbenchError(
                f"these cubes share no {what}: they have {given}. Copy one from one spec to the others."
            )
        if others := [label for each in lists for label in each if label not in common]:
            self.left_out[f"{what}s"] = list(dict.fromkeys(others))
        return common

    def cut(self, part: Results) -> xr.Dataset:
        places = [_sizes(part).index(size) for size in self.sizes]
        cube = part.cube[self.variables].sel(sampling=self.samplings).isel(size=places, fold=slice(self.folds))
        return cube.assign_coords(size=self.size_labels)


def _sizes(part: Results) -> list[int | str]:
    """A cube's sizes, with "all" for the one that is the whole of each training set."""
    sizes, asked = part.labels("size"), part.attribute("spec")["sizes"]
    return [size if size in asked and not (size == sizes[-1] and "all" in asked) else "all" for size in sizes]


def _joined(groups: list[xr.Dataset], labels: list[dict[str, str]]) -> xr.Dataset:
    chosen = [
        group.sel(algorithm=list(own)).assign_coords(algorithm=np.array(list(own.values()), dtype=object))
        for group, own in zip(groups, labels, strict=True)
        if own
    ]
    return xr.concat(chosen, "algorithm", data_vars="minimal", coords="minimal", compat="override", join="outer")


def _details(parts: list[Results], labels: list[dict[str, str]], cube: xr.Dataset, shared: _Shared) -> Details:
    """Outcomes and models are those of a cube's largest size, so they are kept only if that is shared."""
    first = min(parts, key=lambda part: bool(part.lacks)).details
    if not shared.has_largest or any(part.lacks for part in parts):
        return replace(first, outcomes={}, models={}, insights=None, maps={})
    outcomes = {
        key: _joined([part.details.outcomes[key] for part in parts], labels)
        for key in first.outcomes
        if key[0] in shared.samplings and key[1] in shared.scores
    }
    models = {}
    for part, own in zip(parts, labels, strict=True):
        for old in [label for label in own if label in part.details.models]:
            model = part.details.models[old]
            places = model.indexes["sampling"].get_indexer(shared.samplings)
            models[own[old]] = model.isel(sampling=places, fold=cube["fold"].values)
    explained = insights.joined(parts, labels, shared.samplings, shared.scores)
    return replace(first, outcomes=outcomes, models=models, **explained)


def _difference(left: Results, right: Results) -> str:
    """The first thing that would make their scores incomparable."""
    ours, theirs = left.attribute("data_hashes"), right.attribute("data_hashes")
    differing = [name for name in ours if theirs.get(name, ours[name]) != ours[name]]
    # An encoded block is the same if its values are, or else its recipe.
    recipes = {name: f"recipe {name.partition(' ')[2]}" for name in differing if not name.startswith("recipe ")}
    if changed := [name for name, own in recipes.items() if own in differing or own not in ours.keys() & theirs.keys()]:
        return f"their data differs, in: {', '.join(changed)}. Run both on the same files and dataset options."
    settings = {
        ("seeds", "seed"): [each.attribute("spec")["seed"] for each in (left, right)],
        ("rules for ties", "ties"): [each.cube.attrs.get("ties", "wrong") for each in (left, right)],
    }
    for (name, key), (one, other) in settings.items():
        if one != other:
            return f"their {name} differ: {one} and {other}. Run the second again with {key} = {json.dumps(one)}."
    for name in left.scores.keys() & right.scores.keys():
        traits = [
            (each.rows, each.better, each.bounds, each.weighted) for each in (left.scores[name], right.scores[name])
        ]
        if traits[0] != traits[1]:
            return f'they have different scores under the name "{name}". Rename one.'
    for sampling in [name for name in left.labels("sampling") if name in right.labels("sampling")]:
        a, b = (each.cube[["fold_hash"]].sel(sampling=sampling) for each in (left, right))
        one, other = ([code for code in each["fold_hash"].values if code] for each in (a, b))
        advice = "Copy its table from one spec to the other."
        if one != other:
            counts = f" ({len(one)} and {len(other)} folds)" if len(one) != len(other) else ""
            return f'the folds of sampling "{sampling}" differ{counts}. {advice}'
        if (one := a["subsets"].item()) != (other := b["subsets"].item()):
            return f'the subsets of sampling "{sampling}" differ: {one} and {other}. {advice}'
    if left.labels("split") != right.labels("split"):
        return f"their splits differ: {left.labels('split')} and {right.labels('split')}. Select no split."
    return ""


def _labels(cubes: list[xr.Dataset], scores: list[str]) -> list[dict[str, str]]:
    """For each cube, the algorithms to take and their labels in the result."""
    given = {label for cube in cubes for label in cube["algorithm"].values}
    seen: dict[str, list[np.ndarray]] = {}
    labels: list[dict[str, str]] = []
    taken: set[str] = set()
    for number, cube in enumerate(cubes, 1):
        labels.append({})
        results = np.stack([cube[name].values for name in scores], axis=1)
        for label, own in zip(cube["algorithm"].values.tolist(), results, strict=True):
            earlier = seen.setdefault(re.sub(r"( \(\d+\))+$", "", label), [])  # an earlier merge may have numbered it
            if not any(np.allclose(own, other, rtol=0, atol=1e-9, equal_nan=True) for other in earlier):
                new = label
                while new in taken or (new != label and new in given):
                    new += f" ({number})"
                labels[-1][label] = new
                taken.add(new)
                earlier.append(own)
    return labels


def _attributes(parts: list[Results], labels: list[dict[str, str]], shared: _Shared) -> dict[str, Any]:
    """The first cube's, with everybody's blocks and published figures. `sources` keeps each spec and its versions."""
    texts: dict[str, Any] = {
        name: {key: value for part in parts for key, value in part.attribute(name).items()}
        for name in ("data_hashes", "blocks", "data_summary")
    }
    first = parts[0].cube.attrs
    metric = first["metric"] if first["metric"] in shared.scores else shared.scores[0]
    published = [
        figure | {"algorithm": own.get(figure["algorithm"], figure["algorithm"])}
        for part, own in zip(parts, labels, strict=True)
        for figure in part.attribute("spec")["published"]
        if part.cube.attrs["metric"] == metric and figure.get("sampling", shared.samplings[0]) in shared.samplings
    ]
    spec = parts[0].attribute("spec")
    texts["spec"] = spec | {
        "published": list({str(each): each for each in published}.values()),
        "samplings": {name: spec["samplings"][name] for name in shared.samplings},
        "sizes": shared.sizes,
        "metric": metric,
    }
    texts["scores"] = [asdict(parts[0].scores[name]) for name in shared.scores]
    texts["left_out"] = shared.left_out
    texts["sources"] = [source for part in parts for source in sources(part)]
    hashes = {
        "data_hash": digest(texts["data_hashes"]),
        "run_hash": digest([part.cube.attrs["run_hash"] for part in parts], labels),
    }
    stamp = {"metric": metric, "format_version": FORMAT_VERSION, "ties": first.get("ties", "wrong")}
    return first | hashes | stamp | {name: json.dumps(value) for name, value in texts.items()}


def sources(results: Results) -> list[dict[str, Any]]:
    """The title, spec and versions of each run behind a cube: one, unless it was merged."""
    if "sources" in results.cube.attrs:
        return results.attribute("sources")
    return [{"title": results.cube.attrs["title"]} | {name: results.attribute(name) for name in ("spec", "versions")}]
