"""The scores that a run has, and their values for one model on one side of a fold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from simbench.base.errors import SimbenchError, located
from simbench.base.types import Array, Indices
from simbench.core.plugin import Plugin, defaults
from simbench.core.scores import declared, values_of
from simbench.core.study import Study
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance
from simbench.data.measures.score import Score
from simbench.data.measures.tested import Compared, RatedRows
from simbench.data.ordering import SAMPLE_ADVICE
from simbench.data.rows import Rows
from simbench.data.side import Side
from simbench.data.space import TIE, Outcomes, Space
from simbench.engine.questions import Questions, right

MOST_DRAWS = 25  # of the many distances that a model may stand for, a score sees so many
# A score is a variable of the cube, so it cannot be called as one of the others.
TAKEN = (
    "algorithm sampling fold size split learner baseline drowned_by knows_items features table options grouping rows "
    "subsets tied n_constraints n_pairs unused_accuracy fit_seconds converged applicable error choice left_out repeat "
    "train_size fold_hash fold_name shared_answers shared_triples shared_pairs shared_items known_items"
)


class Values(NamedTuple):
    """A score's value on each row of a side, and what each counts for."""

    values: Array
    weights: Array

    @property
    def mean(self) -> float:
        total = self.weights.sum()
        return float((self.values * self.weights).sum() / total) if total else np.nan


class Shares(NamedTuple):
    """Of a side's constraints: the shares that are satisfied and that tie, and how many there are."""

    satisfied: float
    tied: float
    constraints: int


@dataclass(frozen=True)
class Scoring:
    """A run's score plugins and their traits, by name. `metric` leads. Chance levels are only those declared."""

    constraints: Constraints
    plugins: Mapping[str, Plugin]
    traits: Mapping[str, Score]
    metric: str
    _questions: dict[str, Questions] = field(default_factory=dict)

    def __reduce__(self) -> tuple[object, ...]:
        return Scoring, (self.constraints, self.plugins, self.traits, self.metric)

    @cached_property
    def has_constraints(self) -> bool:
        """Whether any score needs them. Those of a large matrix are never all derived."""
        return any(score.rows != "ratings" for score in self.traits.values())

    def questions(self, grouping: str) -> Questions:
        if grouping not in self._questions:
            self._questions[grouping] = Questions(self.constraints, grouping)
        return self._questions[grouping]

    def sitting(self, space: Space, distance: Distance, side: Side) -> Sitting:
        return Sitting(self, space, distance, side)


class Sitting:
    """One model on one side. What several scores need of it is worked out once, and only if one does."""

    def __init__(self, scoring: Scoring, space: Space, distance: Distance, side: Side) -> None:
        self.scoring, self.space, self.distance, self.side = scoring, space, distance, side
        self._answers: dict[str, _Answers] = {}
        self._values: dict[str, Values] = {}

    def values(self, name: str) -> Values:
        """One value for each constraint, each of `Questions.within` the side, or each of its `rated` rows."""
        if name not in self._values:
            self._values[name] = self._scored(self.scoring.traits[name], self.scoring.plugins[name])
        return self._values[name]

    def _scored(self, score: Score, plugin: Plugin) -> Values:
        if score.rows == "ratings":
            return rated_values(plugin, self.side.rated, self._rated_distances)
        if score.rows not in self._answers:
            self._answers[score.rows] = self._constraints() if score.rows == "constraints" else self._whole(score.rows)
        answers = self._answers[score.rows]
        return Values(answers.values(plugin), answers.weights if score.weighted else np.ones(len(answers.weights)))

    def mean(self, name: str) -> float:
        """The score. Where its values are just `satisfied`, the constraints of ratings are counted and not derived."""
        score = self.scoring.traits[name]
        if (score.rows, score.pooling) == ("constraints", "majority") and self._is_counted:
            return self.shares.satisfied
        return self.values(name).mean

    @cached_property
    def shares(self) -> Shares:
        if self._is_counted:
            orderings, table = self.side.orderings, self.side.table
            assert orderings is not None
            pairs, distances = (
                np.flatnonzero(np.bincount(table.pairs[2][0, self.side.rows])),
                np.zeros(len(table.pairs[0])),
            )
            distances[pairs] = _levelled(_measured(self.distance, self._on(table), pairs))[:, 0]
            same, other = orderings.tally(distances)
            tied = 1 - (same + other) / orderings.count
            return Shares(same / orderings.count + self.space.guessing * tied / 2, tied, orderings.count)
        if not (count := len(self.side.constrained[1])):
            return Shares(np.nan, np.nan, 0)
        return Shares(float(self.judged.satisfied.mean()), float(self.judged.tied.mean()), count)

    @property
    def _is_counted(self) -> bool:
        return not self.distance.draws and self.side.orderings is not None

    def _on(self, table: Rows) -> Space:
        return self.space if self.space.constraints is table else replace(self.space, constraints=table)  # type: ignore[arg-type]

    @cached_property
    def judged(self) -> Outcomes:
        space, rows = self.side.within(self.space)
        return space.judge(self.distance, rows)

    @cached_property
    def _rated_distances(self) -> Array:
        pairs, place = self.side.rated.distinct
        return _levelled(_filled(_measured(self.distance, self._on(self.side.rated.table), pairs)))[place]

    def _constraints(self) -> _Answers:
        space, rows = self.side.within(self.space)
        weights = space.constraints.weights[rows]
        return _Answers(space, self.distance, rows, np.arange(len(rows)), self.judged.satisfied, weights)

    def _whole(self, grouping: str) -> _Answers:
        kind, (space, rows) = self.scoring.questions(grouping), self.side.within(self.space)
        chosen = kind.within(rows)
        members, starts = kind.rows(chosen)
        if kind.source is space.constraints:
            places = np.cumsum(np.bincount(rows))[members] - 1
            own = replace(self.judged, bits=self.judged.bits[places], tied=self.judged.tied[places])
        else:
            space = replace(space, constraints=kind.source)
            own = space.judge(self.distance, members)
        satisfied = right(own, kind.source.triplets.take(members, axis=0), starts)
        row = np.repeat(np.arange(len(chosen)), kind.sizes[chosen])
        return _Answers(space, self.distance, members, row, satisfied, kind.weights[chosen])


@dataclass
class _Answers:
    """The constraints `members` of a space, each in its `row`. Distances are measured only for a score that looks."""

    space: Space
    distance: Distance
    members: Indices
    row: Indices
    satisfied: Array
    weights: Array

    def values(self, plugin: Plugin) -> Array:
        if not len(self.satisfied):
            return np.empty(0)
        first = self._test(0)
        values = [values_of(plugin, first)]
        if first.is_measured:
            values += [values_of(plugin, self._test(draw)) for draw in range(1, self._distances.shape[2])]
        return values[0] if len(values) == 1 else np.mean(values, axis=0)

    def _test(self, draw: int) -> Compared:
        def distances() -> tuple[Array, Array]:
            return self._distances[0, :, draw], self._distances[1, :, draw]

        triplets = partial(np.take, self.space.constraints.triplets, self.members, axis=0)
        return Compared(self.satisfied, self.weights, self.row, triplets, distances)

    @cached_property
    def _distances(self) -> Array:
        """Near and far × constraints × draws."""
        position = self.space.constraints.pairs[2][:, self.members]
        used = np.bincount(position.ravel()) > 0
        measured, place = _measured(self.distance, self.space, np.flatnonzero(used)), (np.cumsum(used) - 1)[position]
        both = _levelled(_filled(measured))[place]
        if (unknown := np.isnan(measured[:, 0])[place].any(axis=0)).any():
            both[:, unknown] = both[:, unknown].mean(axis=0)
        return both


def rated_values(plugin: Plugin, rated: RatedRows, distances: Array) -> Values:
    """A score of ratings, given ratings × draws of distances."""
    if not len(rated):
        return Values(np.empty(0), np.empty(0))
    return Values(np.mean([values_of(plugin, rated.against(each)) for each in distances.T], axis=0), rated.weights)


def _measured(distance: Distance, space: Space, pairs: Indices) -> Array:
    """These of a space's pairs × draws."""
    step = 4000 if distance.draws else max(len(pairs), 1)
    parts = [distance.measure(space.pairs.take(pairs[start : start + step])) for start in range(0, len(pairs), step)]
    return np.concatenate([part.reshape(len(part), -1)[:, :MOST_DRAWS].copy() for part in parts] or [np.empty((0, 1))])


def _filled(distances: Array) -> Array:
    """An unknown pair gets the median of the others."""
    unknown = np.isnan(distances[:, 0])
    if not unknown.any():
        return distances
    return np.where(unknown[:, None], 1 if unknown.all() else np.median(distances[~unknown], axis=0), distances)


def _levelled(distances: Array) -> Array:
    """Distances that differ only by rounding become equal."""
    levelled = np.empty(distances.shape)
    for column, values in zip(levelled.T, distances.T, strict=True):
        order = np.argsort(values)
        ordered = values[order]
        is_new = ~(np.diff(ordered, prepend=-np.inf) <= TIE * np.abs(ordered))
        column[order] = ordered[is_new][np.cumsum(is_new) - 1]
    return levelled


def choose_scores(study: Study, constraints: Constraints) -> Scoring:
    """The default scores that this data has rows for, and those that the spec asks for."""
    usual = defaults("score", constraints)
    has_rows = cache(partial(_has_rows, constraints))
    plugins, traits = {}, dict[str, Score]()
    for name, plugin in (usual | dict(study.scores)).items():
        with located("metric" if name == (study.spec.metric or "").rpartition(":")[2] else "scores"):
            if name in TAKEN.split():
                raise SimbenchError(f'a score cannot be called "{name}", which the cube uses. Rename its function.')
            own = declared(plugin)
            if (rows := next(filter(has_rows, own.rows), None)) is None:
                if name in study.scores:
                    raise SimbenchError(_refusal(name, own.rows, constraints))
                continue
        plugins[name], traits[name] = plugin, replace(own.traits, name=name, label=own.traits.label or name, rows=rows)
    for name, score in traits.items():
        other = score.values_of
        if other and (other not in traits or traits[other].rows != score.rows or plugins[other].is_local):
            traits[name] = replace(score, values_of=None)
    leading = [name for name in traits if name in usual and declared(usual[name]).leads] or list(traits)
    if not leading:
        raise SimbenchError("no installed score suits this data. Name one in `scores`.")
    metric = (study.spec.metric or "").rpartition(":")[2] or min(leading, key=lambda k: traits[k].rows != "ratings")
    return Scoring(constraints, plugins, traits, metric)


def _has_rows(constraints: Constraints, rows: str) -> bool:
    if (ratings := constraints.ratings) is None:
        return rows == "constraints" or rows in constraints.groups or rows in getattr(constraints.raw, "groups", ())
    if rows == "ratings":
        return len(RatedRows(ratings, np.arange(len(ratings)))) > 0
    return rows == "constraints" and not ratings.is_too_large


def _refusal(name: str, rows: Iterable[str], constraints: Constraints) -> str:
    if "constraints" in rows:
        return f"{name} needs the constraints of these ratings, which are too many. {SAMPLE_ADVICE}"
    if "ratings" not in rows:
        return f"{name} needs judgements of that kind, and this data has none."
    if constraints.ratings is None:
        return f"{name} needs ratings or a matrix, and this data has neither."
    return f"{name} needs somebody who rated three pairs or more, and not all alike."
