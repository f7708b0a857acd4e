"""Training one algorithm of a spec on all its judgements."""

from dataclasses import replace
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located, unknown
from simbench.base.plain import as_written
from simbench.core.study import SpecSource, Study, load_study
from simbench.data.pairs import Pairs
from simbench.data.side import Side
from simbench.engine.encoding import encode_blocks
from simbench.engine.overlap import seen_in
from simbench.engine.plan import Plan, make_plan
from simbench.engine.tuning import fit_algorithm
from simbench.features.loading import inputs_of, load_dataset
from simbench.models.encoders import Encoders
from simbench.models.model import Model


def pick(study: Study, label: str | None) -> Study:
    """The study with only the algorithm of this label, which is not needed if the spec has no other."""
    by_label = {algorithm.label: algorithm for algorithm in study.algorithms}
    variants = [each.label for each in study.algorithms if label in (None, each.table)]
    if label not in by_label and len(variants) > 1:
        raise SimbenchError(f"{study.name}: choose one with --algorithm: {', '.join(variants)}.")
    if label is not None and label not in by_label:
        raise SimbenchError(f"{study.name}: {unknown('algorithm', label, by_label)}")
    return replace(study, algorithms=[study.algorithms[0] if label is None else by_label[label]])


def fit_model(spec: SpecSource, algorithm: str | None = None) -> Model:
    """Train the algorithm with this label on all of a spec's judgements, tuning it if the spec says so."""
    study = pick(load_study(spec), algorithm)
    chosen = study.algorithms[0]
    # The data and the inner folds are the benchmark's own, also where items are dropped or participants held out.
    plan = make_plan(study) if study.samplers else Plan(study, load_dataset(study, encode_blocks))
    trained = [sampling.design.inner for sampling in plan.samplings if any(sampling.sizes)]
    inner = next(iter(trained), "pair" if plan.constraints.derived else "question")
    side = Side.to_learn(plan.constraints.judged, np.arange(len(plan.constraints.judged)))
    names = dict.fromkeys(each.features for each in chosen.candidates)
    fitted = {name: plan.fitted(name, side.rows, side.table) for name in names}
    with located(f"{study.name}: {chosen.label}"):
        if not all(each.learner.traits.runs_bare or fitted[each.features][0].inputs for each in chosen.candidates):
            raise SimbenchError("it needs features, and this data has none.")
        spaces = {name: space for name, (_, space) in fitted.items()}
        choice, distance, left_out = fit_algorithm(chosen, spaces, side, inner, study.spec.seed, plan.scoring)
        candidate = chosen.candidates[choice]
        pipeline, space = fitted[candidate.features]
        left, right = side.table.members[:1000, :2].T
        distance.measure(Pairs(space.vectors, left, right, space.facets))  # a distance that gives NaN is no model
    origin = {
        "spec": study.spec.model_dump(mode="json", exclude_none=True, fallback=as_written),
        "learner": candidate.learner.written(),
        "converged": bool(distance.converged),
        "left_out": left_out,
        "data_hashes": plan.hashes,
        "kernel_hash": plan.code.kernel,
        "versions": plan.code.versions,
    }
    return Model(
        algorithm=chosen.label,
        choice=candidate.choice,
        learner=candidate.learner,
        fitted=distance,
        pipeline=pipeline,
        ids=plan.dataset.ids,
        labels={name: list(map(str, texts)) for name, texts in plan.dataset.labels.items()},
        known=space.vectors,
        origin=origin,
        seen=seen_in(plan.dataset, plan.priors(chosen)),
        encoders=Encoders.of(plan.dataset, pipeline.inputs, study.folder),
        sample={name: _first(block) for name, block in inputs_of(pipeline.features, plan.dataset).items()},
    )


def _first(block: Any, count: int = 8) -> Any:
    keys = {} if getattr(block, "keys", None) is None else {"keys": block.keys[:count]}
    return replace(block, values=block.values[:count], **keys)
