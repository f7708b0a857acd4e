"""The model file: an npz of plain arrays, one of which holds JSON. Loading it runs no code but the plugins it names."""

import io
import json
import os
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.formats import FORMAT_VERSION, check_version
from simbench.base.types import Array
from simbench.core.plugin import Plugin
from simbench.core.study import FeatureSet, Step
from simbench.data.distances import Distance, as_distance
from simbench.data.pairs import squared_differences
from simbench.features.facets import Facets, Part
from simbench.features.pipeline import Input, Pipeline
from simbench.features.states import STOCK, restore, state_of
from simbench.models.encoders import Encoders

OWN_FIELDS = ("algorithm", "choice", "ids", "labels", "origin")
PIPELINE_FIELDS = ("transformed_columns", "columns", "facet_names")
STEP_FIELDS = ("where", "blocks", "columns", "name", "per_column", "scale")


@dataclass(frozen=True, repr=False)
class Stored:
    """All that a model's file holds.

    known: the vectors of the items that `ids` names.
    seen: hashes of the judgements that it was trained on, by which a run refuses it as a prior for those.
    origin: what made it: the spec, the learner's options, the data's hashes, versions, and whether it converged.
    """

    algorithm: str
    choice: str
    learner: Plugin
    fitted: Distance
    pipeline: Pipeline
    ids: Sequence[str]
    labels: Mapping[str, Sequence[str]]
    known: Array
    origin: Mapping[str, Any]
    encoders: Encoders
    seen: np.ndarray

    def to_bytes(self) -> bytes:
        pipeline = self.pipeline
        about: dict[str, Any] = {name: getattr(self, name) for name in OWN_FIELDS}
        about |= {name: getattr(pipeline, name) for name in PIPELINE_FIELDS}
        about["inputs"] = {name: form._asdict() for name, form in pipeline.inputs.items()}
        about["encoders"] = self.encoders.written()
        about["transforms"] = [_written(step) for step in pipeline.features.transforms]
        about["facets"], about["fitted"] = [], []
        arrays: dict[str, Any] = {"known": self.known, "seen": self.seen}
        if isinstance(pipeline.facets, Facets):
            about["facets"] = [_written(part.step) | {"positions": part.columns} for part in pipeline.facets.parts]
            arrays["divisors"] = pipeline.facets.divisors
        for k, (plugin, fitted) in enumerate([(self.learner, self.fitted), *pipeline.transforms]):
            kind, state = state_of(plugin, fitted)
            about["fitted"].append({"kind": plugin.kind, "use": plugin.qualified, "class": kind})
            arrays |= {f"state{k}.{name}": value for name, value in state.items()}
        text, content = np.frombuffer(json.dumps(about).encode(), dtype=np.uint8), io.BytesIO()
        np.savez(content, format_version=FORMAT_VERSION, about=text, **arrays)
        return content.getvalue()

    @classmethod
    def load(cls, path: str | os.PathLike[str] | IO[bytes], code: str | os.PathLike[str] | None = None) -> Self:
        arrays = _read(path)
        with located(str(path) if isinstance(path, str | os.PathLike) else "the model"):
            about = json.loads(arrays["about"].tobytes())
            (learner, distance), *fitted = (_restored(k, each, arrays, code) for k, each in enumerate(about["fitted"]))
            parts = [Part(_step("facet", written, code), written["positions"]) for written in about["facets"]]
            transforms = [_step("transform", written, code) for written in about["transforms"]]
            pipeline = Pipeline(
                features=FeatureSet("features", None, transforms, [part.step for part in parts]),
                inputs={name: Input(**form) for name, form in about["inputs"].items()},
                transforms=fitted,
                facets=Facets(parts, arrays["divisors"]) if parts else squared_differences,
                **{name: about[name] for name in PIPELINE_FIELDS},
            )
            own = {name: about[name] for name in OWN_FIELDS}
            own["seen"] = arrays.get("seen", np.empty((0, 2), dtype=np.uint64))
            own["encoders"] = Encoders(
                **about.get("encoders", {}), code=None if code is None else Path(code).absolute()
            )
            return cls(learner=learner, fitted=as_distance(distance), pipeline=pipeline, known=arrays["known"], **own)


def _read(path: str | os.PathLike[str] | IO[bytes]) -> dict[str, np.ndarray]:
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        version = arrays["format_version"].item()
    except FileNotFoundError:
        raise SimbenchError(f"{path}: there is no such model. `simbench fit` writes one.") from None
    except OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile:
        raise SimbenchError(f"{path}: this is not a simbench model, or it is damaged.") from None
    check_version(version, str(path))
    return arrays


def _plugin(kind: str, use: str, given: Mapping[str, Any], code: Any) -> Plugin:
    plugin = Plugin(kind, use, given, Path(code or ".").absolute())
    if plugin.is_local and code is None:
        raise SimbenchError(f"it uses {use}. If you trust that file, name its folder with --code (code= in Python).")
    return plugin


def _restored(k: int, entry: dict[str, str], arrays: Mapping[str, np.ndarray], code: Any) -> tuple[Plugin, Any]:
    """A stock distance needs none of its learner's code."""
    state = {key.partition(".")[2]: value for key, value in arrays.items() if key.startswith(f"state{k}.")}
    kind, use = entry["kind"], entry["use"]
    plugin = Plugin(kind, use) if entry["class"] in STOCK else _plugin(kind, use, {}, code)
    return plugin, restore(plugin, entry["class"], state)


def _step(kind: str, written: dict[str, Any], code: Any) -> Step:
    plugin = _plugin(kind, written["use"], written["options"], code)
    return Step(plugin=plugin, **{name: written[name] for name in STEP_FIELDS})


def _written(step: Step) -> dict[str, Any]:
    """A fitted transform is all in its state, so only facets keep their options."""
    options = step.plugin.written() if step.plugin.kind == "facet" else {}
    options.pop("use", None)
    return {"use": step.plugin.qualified, "options": options} | {name: getattr(step, name) for name in STEP_FIELDS}
