"""Joining the algorithms of cubes that were made on the same data and folds."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from simbench.analysis.results import METRICS, Results
from simbench.base.errors import SimbenchError
from simbench.base.hashing import digest
from simbench.cube import CubeSource, Details, write_cube


def merge(cubes: Sequence[CubeSource], out: str | os.PathLike[str]) -> xr.Dataset:
    """Write one cube with the algorithms of all, and return it.

    cubes: cubes, their files or their folders. The first gives the title and the leading metric.
    out: a file that ends in .nc, or a folder for cube.nc.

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

    first, samplings = parts[0], parts[0].labels("sampling")
    labels = _labels(parts)

    def joined(groups: list[xr.Dataset]) -> xr.Dataset:
        chosen = [
            group.sel(algorithm=list(own)).assign_coords(algorithm=np.array(list(own.values()), dtype=object))
            for group, own in zip(groups, labels, strict=True)
            if own
        ]
        return xr.concat(chosen, "algorithm", data_vars="minimal", coords="minimal", compat="override", join="exact")

    cube = joined([part.cube.sel(sampling=samplings) for part in parts])
    cube.attrs = _attributes(parts, labels)
    outcomes = {
        key: joined([part.details.outcomes[key] for part in parts])
        for key in first.details.outcomes
        if key[0] in samplings
    }
    models = {
        new: part.details.models[old].sel(sampling=samplings, fold=cube["fold"].values)
        for part, own in zip(parts, labels, strict=True)
        for old, new in own.items()
        if old in part.details.models
    }
    write_cube(cube, Details(first.details.constraints, first.details.raw, outcomes, models), path)
    return cube


def _difference(left: Results, right: Results) -> str:
    """The first thing that would make their scores incomparable."""
    ours, theirs = left.attribute("data_hashes"), right.attribute("data_hashes")
    if changed := [name for name in ours if theirs.get(name, ours[name]) != ours[name]]:
        return f"their data differs, in: {', '.join(changed)}. Run both on the same files and dataset options."
    samplings = left.labels("sampling")
    settings = {
        "samplings": [sorted(each.labels("sampling")) for each in (left, right)],
        "seeds": [each.attribute("spec")["seed"] for each in (left, right)],
    }
    for name, (one, other) in settings.items():
        if one != other:
            return f"their {name} differ: {one} and {other}. Copy the {name} from one spec to the other."
    for sampling in samplings:
        a, b = (each.cube.sel(sampling=sampling) for each in (left, right))
        one, other = ([code for code in each["fold_hash"].values if code] for each in (a, b))
        if one != other:
            counts = f" ({len(one)} and {len(other)} folds)" if len(one) != len(other) else ""
            return f'the folds of sampling "{sampling}" differ{counts}. Copy its table from one spec to the other.'
        if a["subsets"].item() != b["subsets"].item():
            return (
                f'the subsets of sampling "{sampling}" differ: {a["subsets"].item()} and {b["subsets"].item()}. '
                "Copy its table from one spec to the other."
            )
    for name in ("size", "fold", "split"):
        if left.labels(name) != right.labels(name):
            return f"their {name}s differ: {left.labels(name)} and {right.labels(name)}. Use the same in both."
    return ""


def _labels(parts: list[Results]) -> list[dict[str, str]]:
    """For each cube, the algorithms to take and their labels in the result."""
    samplings, given = parts[0].labels("sampling"), {label for part in parts for label in part.labels("algorithm")}
    seen: dict[str, list[xr.Dataset]] = {}
    labels: list[dict[str, str]] = []
    taken: set[str] = set()
    for number, part in enumerate(parts, 1):
        labels.append({})
        scores = part.cube[[name for name in METRICS if name in part.cube]].sel(sampling=samplings)
        for label in part.labels("algorithm"):
            own = scores.sel(algorithm=label).reset_coords(drop=True)
            earlier = seen.setdefault(re.sub(r"( \(\d+\))+$", "", label), [])  # an earlier merge may have numbered it
            if not any(own.equals(other) for other in earlier):
                new = label
                while new in taken or (new != label and new in given):
                    new += f" ({number})"
                labels[-1][label] = new
                taken.add(new)
                earlier.append(own)
    return labels


def _attributes(parts: list[Results], labels: list[dict[str, str]]) -> dict[str, Any]:
    """The first cube's, with everybody's blocks and published figures. `sources` keeps each spec and its versions."""
    texts: dict[str, Any] = {
        name: {key: value for part in parts for key, value in part.attribute(name).items()}
        for name in ("data_hashes", "blocks", "data_summary")
    }
    first = parts[0].cube.attrs
    published = [
        figure | {"algorithm": own.get(figure["algorithm"], figure["algorithm"])}
        for part, own in zip(parts, labels, strict=True)
        for figure in part.attribute("spec")["published"]
        if part.cube.attrs["metric"] == first["metric"]
    ]
    texts["spec"] = parts[0].attribute("spec") | {"published": list({str(each): each for each in published}.values())}
    texts["sources"] = [source for part in parts for source in sources(part)]
    hashes = {
        "data_hash": digest(texts["data_hashes"]),
        "run_hash": digest([part.cube.attrs["run_hash"] for part in parts], labels),
    }
    return first | hashes | {name: json.dumps(value) for name, value in texts.items()}


def sources(results: Results) -> list[dict[str, Any]]:
    """The title, spec and versions of each run behind a cube: one, unless it was merged."""
    if "sources" in results.cube.attrs:
        return results.attribute("sources")
    return [{"title": results.cube.attrs["title"]} | {name: results.attribute(name) for name in ("spec", "versions")}]
