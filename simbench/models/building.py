"""Training one algorithm of a spec on all its judgements."""

from dataclasses import replace
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located, unknown
from simbench.core.study import Algorithm, SpecSource, Study, load_study
from simbench.data.dataset import Frames
from simbench.engine.fingerprint import Fingerprints
from simbench.engine.plan import make_plan
from simbench.engine.tuning import fit_algorithm
from simbench.features.data import load_data
from simbench.features.transforms import apply
from simbench.models.inputs import Input
from simbench.models.model import Model


def pick(study: Study, label: str | None) -> Algorithm:
    """The algorithm with this label, or the spec's only one."""
    by_label = {algorithm.label: algorithm for algorithm in study.algorithms}
    variants = [each.label for each in study.algorithms if label in (None, each.table)]
    if label not in by_label and len(variants) > 1:
        raise SimbenchError(f"{study.name}: choose one with --algorithm: {', '.join(variants)}.")
    if label is not None and label not in by_label:
        raise SimbenchError(f"{study.name}: {unknown('algorithm', label, by_label)}")
    return study.algorithms[0] if label is None else by_label[label]


def fit_model(spec: SpecSource, algorithm: str | None = None) -> Model:
    """Train the algorithm with this label on all of a spec's judgements, tuning it if the spec says so."""
    study = load_study(spec)
    chosen = pick(study, algorithm)
    names = dict.fromkeys(candidate.features for candidate in chosen.candidates)
    # The data and the inner folds are the benchmark's own, also where items are dropped or participants held out.
    plan = make_plan(study) if study.samplers else None
    data = plan.data if plan else load_data(study)
    prepared = data.prepared
    rows = np.arange(len(prepared.constraints))
    with located(f"{study.name}: {chosen.label}"):
        spaces = {name: prepared.space(name, rows) for name in names}
        grouping = plan.samplings[0].folds[0].grouping if plan else prepared.constraints.safe_grouping
        choice, distance = fit_algorithm(chosen, lambda name: spaces[name][0], rows, grouping, prepared.seed)
        candidate = chosen.candidates[choice]
        space, fitting = spaces[candidate.features]
        space.judge(distance, rows[:1000])  # a distance that gives NaN is no model
    blocks = {name: data.loaded[name] for name in data.inputs[candidate.features]}
    features, code = study.features[candidate.features], Fingerprints()
    for plugin in (candidate.learner, *(step.plugin for step in (*features.transforms, *features.facets))):
        code.of(plugin)
    origin = {
        "spec": study.spec.model_dump(mode="json", exclude_none=True, fallback=repr),
        "learner": candidate.learner.written(),
        "converged": bool(getattr(distance, "converged", True)),
        "data_hashes": data.hashes(),
        "kernel_hash": code.kernel,
        "versions": code.versions,
    }
    fitted = iter(each for _, each in fitting.fitted)
    transformed = apply(prepared.blocks[candidate.features], features.per_fold, lambda *_: next(fitted), prepared.ids)
    return Model(
        algorithm=chosen.label,
        choice=candidate.choice,
        learner=candidate.learner,
        fitted=distance,
        features=features,
        inputs={name: Input(list(block.columns), isinstance(block, Frames)) for name, block in blocks.items()},
        transforms=[(step.plugin, each) for step, each in data.fittings[candidate.features].fitted + fitting.fitted],
        facets=space.facets,
        facet_names=space.facet_names,
        columns=space.columns,
        ids=prepared.ids,
        labels=data.labels,
        known=space.vectors,
        transformed_columns=[column for block in transformed.values() for column in block.columns],
        origin=origin,
        sample={name: _first(block) for name, block in blocks.items()},
    )


def _first(block: Any, count: int = 8) -> Any:
    keys = {} if getattr(block, "keys", None) is None else {"keys": block.keys[:count]}
    return replace(block, values=block.values[:count], **keys)
