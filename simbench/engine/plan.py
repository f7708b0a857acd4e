"""From a study to its dataset, folds and sizes, and the cells to fill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.hashing import digest
from simbench.base.limits import MAX_CELLS
from simbench.base.types import Indices
from simbench.core.study import Algorithm, Study
from simbench.data.constraints import Constraints
from simbench.data.dataset import Dataset
from simbench.data.measures.tested import RatedRows
from simbench.data.rows import Rows
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.cell import Job, Work
from simbench.engine.encoding import encode_blocks
from simbench.engine.fingerprint import Code
from simbench.engine.insights.explainer import Explainer
from simbench.engine.overlap import Trained, models_of, refuse_overlap
from simbench.engine.samplings import Sampling, draw_samplings
from simbench.engine.scoring import Scoring, choose_scores
from simbench.features.loading import data_hashes, inputs_of, load_dataset
from simbench.features.pipeline import Pipeline
from simbench.features.transforms import Blocks

Position = tuple[int, int, int, int]


@dataclass(frozen=True)
class Plan:
    study: Study
    dataset: Dataset
    samplings: Sequence[Sampling] = ()
    sizes: Sequence[int] = ()
    _started: dict[str, tuple[Pipeline, Blocks]] = field(default_factory=dict)

    @property
    def constraints(self) -> Constraints:
        return self.dataset.constraints

    @cached_property
    def scoring(self) -> Scoring:
        return choose_scores(self.study, self.constraints)

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer.of(self.study, self.dataset, self.samplings, self.scoring)

    @cached_property
    def rated_tests(self) -> list[list[RatedRows]]:
        """By sampling and fold, the ratings that a score of ratings is tested on."""
        return [[Side(f.table(self.constraints), f.test).rated for f in each.folds] for each in self.samplings]

    @cached_property
    def hashes(self) -> dict[str, str]:
        return data_hashes(self.dataset)

    @cached_property
    def code(self) -> Code:
        learners = [candidate.learner for algorithm in self.study.algorithms for candidate in algorithm.candidates]
        steps = [step.plugin for each in self.study.features.values() for step in (*each.transforms, *each.facets)]
        return Code([*learners, *steps, *self.scoring.plugins.values()])

    @property
    def n_cells(self) -> int:
        return len(self.study.algorithms) * len(self.sizes) * sum(len(each.folds) for each in self.samplings)

    def started(self, name: str) -> tuple[Pipeline, Blocks]:
        """A feature set after its per-item transforms. They run when first needed, once for all sets that agree."""
        features = self.study.features[name]
        blocks = inputs_of(features, self.dataset)
        key = digest(list(blocks), [(step.plugin.use, step.identity) for step in features.per_item])
        if key not in self._started:
            self._started[key] = Pipeline.start(features, blocks, self.dataset.ids, self.study.spec.seed)
        pipeline, started = self._started[key]
        return replace(pipeline, features=features) if blocks else pipeline, started

    def fitted(self, name: str, train: Indices, table: Rows | None = None) -> tuple[Pipeline, Space]:
        """A feature set, fitted on these rows: by default of the constraints."""
        table = self.constraints if table is None else table
        with located(self.study.name):
            pipeline, started = self.started(name)
            pipeline, space = pipeline.fit(started, self.dataset.ids, table, train, self.study.spec.seed)
        return pipeline, replace(space, guessing=self.study.spec.ties == "guess")

    def try_features(self) -> dict[str, Space]:
        """Fit each feature set on the smallest fold, so that what would fail every cell fails before any work."""
        folds = [fold for sampling in self.samplings for fold in sampling.folds]
        fold = min(folds, key=lambda fold: len(fold.train) or np.inf)
        return {name: self.fitted(name, fold.train, fold.table(self.constraints))[1] for name in self.study.features}

    def priors(self, algorithm: Algorithm) -> list[Trained]:
        """The saved models that an algorithm's learner or transforms are given."""
        steps = [step for each in algorithm.candidates for step in self.study.features[each.features].transforms]
        return models_of([*(each.learner for each in algorithm.candidates), *(step.plugin for step in steps)])

    def check_priors(self) -> None:
        """Refuse a model that was trained on what is tested, unless the spec calls that innocent."""
        innocent = {(self.study.folder / name).resolve() for name in self.study.spec.innocent}
        models = {model.path: model for algorithm in self.study.algorithms for model in self.priors(algorithm)}
        for path in models.keys() - innocent:
            tested = np.zeros(len(self.constraints.judged), dtype=bool)
            for fold in (fold for sampling in self.samplings for fold in sampling.folds):
                side = Side(fold.table(self.constraints), fold.test)
                tested[side.ratings[1] if side.ratings else side.rows] = True
            with located(self.study.name):
                refuse_overlap(models[path], self.dataset, self.hashes["judgements"], tested)

    def cells(self) -> Iterator[tuple[Position, str, Job]]:
        """Each cell's place in the cube, its cache key and its job. A fold's cells come together, largest first."""
        algorithms, keys = self.study.algorithms, self._algorithm_keys()
        for s, sampling in enumerate(self.samplings):
            kept = sampling.folds[0].rated and sampling.most_recorded
            for f, whole in enumerate(sampling.sizes):
                for z, label in reversed(list(enumerate(self.sizes))):
                    size = label if label < whole else None
                    rows = digest(sampling.hashes[f], sampling.design, size, size and sampling.nested, kept)
                    is_last = label == self.sizes[-1]
                    explained = is_last and self.explainer.at_once and f < self.explainer.folds[s]
                    for a, algorithm in enumerate(algorithms):
                        job = Job(a, s, f, size, is_last, algorithm.timeout, explained)
                        yield (a, s, f, z), digest(keys[a], rows), job

    def work(self) -> Work:
        """What the workers need. That is the output of the per-item transforms, and not what those fitted."""
        features = {}
        for name in self.study.features:
            pipeline, started = self.started(name)
            features[name] = replace(pipeline, transforms=()), started
        spec, algorithms, ids = self.study.spec, self.study.algorithms, self.dataset.ids
        rules = spec.ties == "guess", self.scoring, self.explainer.with_inputs(self.study, self.dataset)
        return Work(spec.seed, ids, self.constraints, features, self.samplings, algorithms, *rules)

    def _block_key(self, name: str) -> str:
        return digest(name, self.hashes[f"block {name}"], self.hashes.get(f"keys {name}"))

    def _algorithm_keys(self) -> list[str]:
        """The dataset and the samplers count by what they made; other code by its source."""
        features = {
            name: digest(
                [self._block_key(block) for block in inputs_of(each, self.dataset)],
                [(step.identity, self.code.of(step.plugin)) for step in each.transforms],
                {digest(step.identity, self.code.of(step.plugin)) for step in each.facets},
            )
            for name, each in self.study.features.items()
        }
        spec = self.study.spec
        shared = digest(self.code.kernel, self.hashes["judgements"], self.constraints.twins, spec.seed, spec.ties)
        scores = sorted((name, self.code.of(plugin)) for name, plugin in self.scoring.plugins.items())
        keys = []
        for algorithm in self.study.algorithms:
            candidates = [(self.code.of(c.learner), features[c.features], c.weighting) for c in algorithm.candidates]
            tuned_by = self.scoring.metric if len(candidates) > 1 else None
            keys.append(digest(shared, scores, candidates, tuned_by, algorithm.only))
        return keys


def make_plan(study: Study, executor: Any = None) -> Plan:
    """Load the data and draw the folds. Encoders run on the executor, if there is one."""
    dataset, spec = load_dataset(study, partial(encode_blocks, executor=executor)), study.spec
    with located(study.name):
        samplings = draw_samplings(study, dataset.constraints)
        largest = max(size for sampling in samplings for size in sampling.sizes)
        sizes = sorted({largest if size == "all" else min(size, largest) for size in spec.sizes})
        plan = Plan(study, dataset, samplings, sizes)
        places = len(study.algorithms) * len(sizes) * len(samplings) * max(len(each.folds) for each in samplings)
        if places > MAX_CELLS:
            raise SimbenchError(f"its cube would have {places:,} cells, and at most {MAX_CELLS:,} are allowed.")
        plan.scoring  # noqa: B018  a score that the data has no rows for is refused here
    return plan
