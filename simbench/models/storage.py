"""The model file: an npz of plain arrays, one of which holds JSON. Loading it runs no code but the plugins it names."""

import inspect
import io
import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, get_args

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.files import replacing
from simbench.base.formats import FORMAT_VERSION, check_version
from simbench.core.plugin import Plugin, annotation
from simbench.core.registry import installed
from simbench.core.study import FeatureSet, Step
from simbench.data.distances import Mahalanobis, WeightedFacets
from simbench.data.pairs import squared_differences
from simbench.features.facets import Facets, Part
from simbench.models.inputs import Input
from simbench.models.model import Model

STOCK = {"WeightedFacets": WeightedFacets, "Mahalanobis": Mahalanobis}


def state_of(plugin: Plugin, fitted: Any) -> dict[str, np.ndarray]:
    """What a plugin fitted, as named arrays from which `restore` can rebuild it."""
    state = {name: np.asarray(value) for name, value in getattr(fitted, "state", dict)().items()}
    if not hasattr(fitted, "state") or any(value.dtype.hasobject for value in state.values()):
        raise SimbenchError(
            f"the {plugin.kind} {plugin.name} cannot be saved: what it returns has no state() of named arrays."
        )
    return state


def restore(plugin: Plugin, kind: str, state: Mapping[str, np.ndarray]) -> Any:
    """Call the class that the plugin is annotated to return with the state as keywords."""
    if kind in STOCK:
        return STOCK[kind](**state)
    with located(f"the {plugin.kind} {plugin.name} cannot be restored"):
        returned = annotation(plugin.function, inspect.signature(plugin.function).return_annotation)
        classes = [each for each in get_args(returned) or [returned] if hasattr(each, "state")]
        classes = [each for each in classes if len(classes) == 1 or each.__name__ == kind]
        if not classes:
            raise SimbenchError(f"annotate it as returning {kind}, a class that takes its state() as keywords.")
        return classes[0](**state)


def save_model(model: Model, path: Path) -> None:
    if path.suffix != ".npz":
        raise SimbenchError(f"{path}: a model's name must end in .npz.")
    fitted = [(model.learner, model.fitted), *model.transforms]
    arrays: dict[str, Any] = {"known": model.known}
    for k, (plugin, each) in enumerate(fitted):
        arrays |= {f"state{k}.{name}": value for name, value in state_of(plugin, each).items()}
    parts = model.facets.parts if isinstance(model.facets, Facets) else []
    if isinstance(model.facets, Facets):
        arrays["divisors"] = model.facets.divisors
    about = {
        "algorithm": model.algorithm,
        "choice": model.choice,
        "fitted": [
            {"kind": plugin.kind, "use": _qualified(plugin), "class": type(each).__name__} for plugin, each in fitted
        ],
        "inputs": {name: {"columns": list(form.columns), "frames": form.frames} for name, form in model.inputs.items()},
        "transforms": [_written(step) for step in model.features.transforms],
        "facets": [_written(part.step) | {"positions": part.columns} for part in parts],
        "origin": model.origin,
        "transformed_columns": list(model.transformed_columns),
        "facet_names": list(model.facet_names),
        "columns": list(model.columns),
        "ids": list(model.ids),
        "labels": {name: list(map(str, values)) for name, values in model.labels.items()},
    }
    text = np.frombuffer(json.dumps(about).encode(), dtype=np.uint8)
    content = io.BytesIO()
    np.savez(content, format_version=FORMAT_VERSION, about=text, **arrays)
    if model.sample:
        _check_copy(model, load_model(io.BytesIO(content.getvalue()), model.learner.folder))
    with replacing(path) as partial:
        partial.write_bytes(content.getvalue())


def _check_copy(model: Model, copy: Model) -> None:
    """A state can leave out what its plugin needs, so the file is tried on a few items before it is written."""
    for k, (plugin, _) in enumerate([*model.transforms, (model.learner, None)]):
        mixed = replace(model, transforms=[*copy.transforms[: k + 1], *model.transforms[k + 1 :]])
        mixed = copy if plugin is model.learner else mixed
        with located(f"the {plugin.kind} {plugin.name} cannot be saved, since its state does not rebuild it"):
            if not np.allclose(mixed.distances(model.sample), model.distances(model.sample), rtol=1e-6, atol=1e-12):
                raise SimbenchError("the distances differ.")


def load_model(path: str | os.PathLike[str] | IO[bytes], code: str | os.PathLike[str] | None = None) -> Model:
    """Open a saved model.

    code: the folder of the spec, for a model that uses plugins from files beside it. Those files are then run.
    """
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        version = arrays["format_version"].item()
    except FileNotFoundError:
        raise SimbenchError(f"{path}: there is no such model. `simbench fit` writes one.") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise SimbenchError(f"{path}: this is not a simbench model, or it is damaged.") from None
    check_version(version, str(path))

    def plugin(kind: str, use: str, given: Mapping[str, Any] = {}) -> Plugin:
        found = Plugin(kind, use, given, Path(code or ".").absolute())
        if found.is_local and code is None:
            raise SimbenchError(
                f"it uses {use}. If you trust that file, name its folder with --code (code= in Python)."
            )
        return found

    def step(kind: str, written: dict[str, Any]) -> Step:
        source = plugin(kind, written["use"], written["options"])
        return Step(
            written["where"], source, *(written[key] for key in ("blocks", "columns", "name", "per_column", "scale"))
        )

    with located(str(path) if isinstance(path, str | os.PathLike) else "the model"):
        about = json.loads(arrays["about"].tobytes())
        fitted = []
        for k, entry in enumerate(about["fitted"]):
            kind, use, name = entry["kind"], entry["use"], entry["class"]
            state = {key.partition(".")[2]: value for key, value in arrays.items() if key.startswith(f"state{k}.")}
            source = Plugin(kind, use) if name in STOCK else plugin(kind, use)
            fitted.append((source, restore(source, name, state)))
        parts = [Part(step("facet", written), written["positions"]) for written in about["facets"]]
        transforms = [step("transform", written) for written in about["transforms"]]
        return Model(
            algorithm=about["algorithm"],
            choice=about["choice"],
            learner=fitted[0][0],
            fitted=fitted[0][1],
            features=FeatureSet("features", None, transforms, [part.step for part in parts]),
            inputs={name: Input(form["columns"], form["frames"]) for name, form in about["inputs"].items()},
            transforms=fitted[1:],
            facets=Facets(parts, arrays["divisors"] != 1, arrays["divisors"]) if parts else squared_differences,
            known=arrays["known"],
            **{
                name: about[name]
                for name in ("facet_names", "columns", "ids", "labels", "origin", "transformed_columns")
            },
        )


def _qualified(plugin: Plugin) -> str:
    """With its package, so that a later plugin of the same name cannot take its place."""
    use = str(plugin.use)
    return use if ":" in use else f"{installed().entries[plugin.kind][use][0].package}:{use}"


def _written(step: Step) -> dict[str, Any]:
    """A fitted transform is all in its state, so only facets keep their options."""
    options = {
        key: value for key, value in step.plugin.written().items() if key != "use" and step.plugin.kind == "facet"
    }
    fields = ("where", "blocks", "columns", "name", "per_column", "scale")
    return {"use": _qualified(step.plugin), "options": options} | {name: getattr(step, name) for name in fields}
