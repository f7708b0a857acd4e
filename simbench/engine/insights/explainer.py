"""What a cell at the largest size finds out about its distance, while it still has it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simbench.base.errors import describe
from simbench.base.hashing import seed_from
from simbench.core.plugin import Plugin
from simbench.core.study import Candidate, Study
from simbench.data.constraints import Constraints
from simbench.data.dataset import Block, Dataset
from simbench.data.distances import Distance, as_distance
from simbench.data.measures.score import Score
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.insights.mapping import draw_map
from simbench.engine.insights.misses import misses
from simbench.engine.insights.parts import MOST, Part, parts_of, promising
from simbench.engine.insights.shuffling import Shuffles, donors, sampled
from simbench.engine.samplings import Sampling
from simbench.engine.scoring import Scoring
from simbench.features.loading import inputs_of
from simbench.features.pipeline import Pipeline
from simbench.features.states import restore

if TYPE_CHECKING:
    from simbench.engine.cell import Cell, Job

INSIGHT, MAP = "insight", "map"  # each is a key of a cell's values, and the prefix of some of its arrays
FEW_ALGORITHMS = 12  # up to so many, each is explained as it is fitted
ENOUGH_FOLDS = 10  # further repeats of a sampling are not explained
CHEAP = 1_000_000  # feature values that all of a fold's shuffles may touch, however small the study
MOST_ROWS = 20_000  # in the samples of all of a sampling's folds
LEAST_ROWS = 40  # in that of one fold
MAP_VALUES, SMALL_MAP_VALUES = 100_000_000, 5_000_000  # of facets: for the best model, and for one that may not be

Arrays = dict[str, np.ndarray]
Once = Callable[[Any, Callable[[], Any]], Any]


class Fitted(NamedTuple):
    """A distance with its fold and features: `started` are the blocks after the per-item transforms."""

    candidate: Candidate
    distance: Distance
    pipeline: Pipeline
    started: Mapping[str, Any]
    space: Space
    train: Side
    test: Side


@dataclass(frozen=True)
class Explainer:
    """score: the leading one; None if the spec wants nothing explained.
    at_once: all algorithms are explained as they are fitted. Otherwise only the best are, afterwards.
    folds: how many of each sampling's first folds are explained.
    inputs: the dataset's own blocks, for the feature sets that have per-item transforms and only narrow blocks.
    encoded: the blocks whose columns mean nothing one by one.
    """

    score: Score | None
    at_once: bool
    folds: Sequence[int]
    seed: int
    inputs: Mapping[str, Mapping[str, Any]]
    encoded: Sequence[str]
    _parts: dict[str, list[Part]] = field(default_factory=dict)

    @staticmethod
    def of(study: Study, dataset: Dataset, samplings: Sequence[Sampling], scoring: Scoring) -> Explainer:
        """Without the `inputs`, which a run that has all its cells need not load."""
        is_on, folds = study.spec.explain, []
        for sampling in samplings:
            last = sampling.folds[:ENOUGH_FOLDS][-1].repeat
            folds.append(max(f for f, fold in enumerate(sampling.folds, 1) if fold.repeat == last))
        score, at_once = scoring.traits[scoring.metric] if is_on else None, len(study.algorithms) <= FEW_ALGORITHMS
        return Explainer(score, is_on and at_once, folds, study.spec.seed, {}, list(dataset.encoded))

    def with_inputs(self, study: Study, dataset: Dataset) -> Explainer:
        inputs = {name: inputs_of(own, dataset) for name, own in study.features.items() if self.score and own.per_item}
        return replace(self, inputs={name: own for name, own in inputs.items() if all(map(_is_narrow, own.values()))})

    def has_explained(self, cell: Cell) -> bool:
        """A cached cell may have been made under another leading score."""
        found = cell.values.get(INSIGHT)
        return found is not None and self.score is not None and found.get("score", self.score.name) == self.score.name

    def add_to(self, cell: Cell, job: Job, fit: Fitted, scoring: Scoring, once: Once) -> None:
        """`once` shares what it makes among the fold's learners. A fault here costs the cell none of its scores."""
        if job.explained:
            _attempt(cell, INSIGHT, lambda facts: self._insight(facts, fit, scoring, self.folds[job.sampling], once))
        if job.mapped or (job.explained and job.fold == 0):
            can_wait = restored(fit.candidate.learner, cell) is not None
            if job.mapped or not can_wait:
                most = (MAP_VALUES if can_wait else SMALL_MAP_VALUES) // max(len(fit.space.columns), 20)
                _attempt(cell, MAP, lambda facts: draw_map(fit.space, fit.distance, fit.test.table, most))

    def _insight(self, facts: dict[str, Any], fit: Fitted, scoring: Scoring, folds: int, once: Once) -> Arrays:
        facts["score"] = scoring.metric
        arrays = {f"missed.{name}": each for name, each in misses(fit.space, fit.distance, fit.test).items()}
        if not fit.started:
            return arrays
        shuffles, alone = once(("shuffles", fit.candidate.features), lambda: self._shuffles(fit, folds))
        facts |= {"parts": [(part.name, part.width) for part in shuffles.parts], "alone": alone}
        if isinstance(shuffles.side.table, Constraints) and shuffles.side.table is not fit.test.table:
            scoring = once(("scoring", fit.candidate.features), lambda: _on(scoring, shuffles.side.table))
        return arrays | _losses(shuffles, fit, scoring)

    def _shuffles(self, fit: Fitted, folds: int) -> tuple[Shuffles, int]:
        """Also how many of their last parts are columns that this fold's training side has picked.

        All shuffles together score about half as many rows as the dataset has.
        """
        name, test = fit.candidate.features, fit.test
        blocks = self.inputs.get(name, fit.started)
        if name not in self._parts:
            self._parts[name] = parts_of(blocks, fit.pipeline.features.facets, self.encoded)
        parts, cheap = self._parts[name], CHEAP // sum(len(block.columns) for block in blocks.values())
        rng = np.random.default_rng(seed_from(self.seed, "importance", test.rows))
        ring, alone = donors(test, rng), []
        if len(fit.train.rows) and any(part.divisible for part in parts):
            table, rows = sampled(fit.train, int(np.clip(cheap, 1000, 5000)), rng).constrained
            alone = promising(blocks, parts, table.triplets[rows])
        affordable = max(len(test.table) // 2, cheap) // (len(parts) + len(alone))
        side = sampled(test, max(min(affordable, MOST_ROWS // min(folds, ENOUGH_FOLDS)), LEAST_ROWS), rng)
        is_started = name not in self.inputs
        return Shuffles(fit.pipeline, blocks, is_started, [*parts, *alone], side, ring, self.seed), len(alone)


def _is_narrow(block: Any) -> bool:
    """Others are shuffled after their per-item transforms, which may be slow. For a whole block that is the same."""
    return isinstance(block, Block) and len(block.columns) <= MOST


def _on(scoring: Scoring, constraints: Any) -> Scoring:
    return Scoring(constraints, scoring.plugins, scoring.traits, scoring.metric)


def _losses(shuffles: Shuffles, fit: Fitted, scoring: Scoring) -> Arrays:
    """For each row of the sample: its loss when each part is shuffled, its weight, its items and its person."""
    side, score = shuffles.side, scoring.traits[scoring.metric]
    whole, *shuffled = (
        scoring.sitting(fit.space, each, side).values(score.name) for each in shuffles.distances(fit.distance)
    )
    if score.rows == "ratings":
        items, people = side.rated.table.members[side.rated.rows], side.rated.table.person[side.rated.rows]
    else:
        table, rows = side.constrained
        if score.rows != "constraints":
            questions = scoring.questions(score.rows)
            rows = questions.representatives(questions.within(rows))
        items, people = table.triplets[rows], table.groups.get("participant", np.zeros(len(table), int))[rows]
    losses = score.sign * (whole.values - np.array([each.values for each in shuffled]))
    return {"losses": losses.astype(np.float32), "weights": whole.weights, "items": items, "people": people}


def _attempt(cell: Cell, part: str, work_out: Callable[[dict[str, Any]], Arrays]) -> None:
    facts = cell.values[part] = dict[str, Any]()
    cell.arrays = {name: each for name, each in cell.arrays.items() if not name.startswith(f"{part}.")}
    try:
        cell.arrays |= {f"{part}.{name}": each for name, each in work_out(facts).items()}
    except Exception as error:
        facts["fault"] = describe(error) or type(error).__name__


def under(prefix: str, cell: Cell) -> Arrays:
    """A cell's arrays whose names start so, by the rest of their names."""
    start = f"{prefix}."
    return {name.removeprefix(start): each for name, each in cell.arrays.items() if name.startswith(start)}


def restored(learner: Plugin, cell: Cell) -> Distance | None:
    """A finished cell's distance, if it is of a kind that can be saved."""
    state = under("model", cell)
    try:
        return as_distance(restore(learner, cell.values["kind"], state)) if state else None
    except Exception:  # its class is a plugin's, and a cell keeps only the numbers of a state
        return None
