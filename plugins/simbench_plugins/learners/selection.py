"""Choosing a model's set-up on inner folds, by the logistic loss of the held-out margins."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simbench import Array, Indices, Training
from simbench_plugins.solvers.smooth.losses import Comparisons

ENOUGH_TESTS = 10_000
WEAKEST, STRONGEST = 1 / 256, 1024  # how far a penalty may move from its start
GAIN = 3e-4  # a step that lowers the loss by less than this share is the last one


@dataclass(frozen=True)
class Side:
    """Constraints as plain arrays. The two of an odd-one-out answer share their number in `questions`."""

    triplets: Indices
    weights: Array
    questions: Indices | None = None

    @cached_property
    def asked(self) -> Comparisons:
        return Comparisons.of(self.triplets, self.weights, self.questions)

    @cached_property
    def items(self) -> Indices:
        return np.flatnonzero(np.bincount(self.triplets.ravel()))

    def thinned(self, step: int) -> Side:
        """About one triple in `step`, and the same ones on every side."""
        if step <= 1:
            return self
        mixed = (self.triplets.astype(np.uint64) + 1) ** 2 * np.uint64(0x9E3779B97F4A7C15)
        kept = (mixed.sum(axis=1) >> np.uint64(32)) % np.uint64(step) == 0
        return Side(self.triplets[kept], self.weights[kept], None if self.questions is None else self.questions[kept])


class InnerFolds:
    """All training constraints as `whole`, and the sides of as many inner folds as hold enough tests.

    Every side names items by their rows in `train.vectors`.
    """

    def __init__(self, train: Training, split: bool = True, questions: bool = True) -> None:
        """Without `questions`, the two constraints of an odd-one-out answer count apart."""
        self.items, grouping = train.items, "odd_one_out" if questions else ""
        self.whole = Side(train.triplets, train.weights, train.groups.get(grouping))
        self.unit = float(train.weights.mean()) or 1.0  # what penalties are measured in
        self.trains: list[Side] = []
        self.tests: list[Side] = []
        for fold in train.inner_folds() if split else ():
            if sum(len(test.weights) for test in self.tests) >= ENOUGH_TESTS:
                break
            learn, test = train.subset(fold.train), train.subset(fold.test)
            if learn.weights.any() and test.weights.any():
                self.trains.append(Side(self._triplets(learn), learn.weights, learn.groups.get(grouping)))
                self.tests.append(Side(self._triplets(test), test.weights))
        self.weights = np.concatenate([[], *(test.weights for test in self.tests)])

    def _triplets(self, part: Training) -> Indices:
        return np.searchsorted(self.items, part.items)[part.triplets]

    @cached_property
    def items_recur(self) -> bool:
        """Whether training knows all three items in a fair share of the held-out constraints."""
        known = [
            np.isin(test.triplets, side.items).all(axis=1) for side, test in zip(self.trains, self.tests, strict=True)
        ]
        return bool(known and np.concatenate(known).mean() > 0.2)

    def loss(self, margins: Array) -> float:
        """The held-out loss at the margins' best scale, since a distance is judged by its order alone."""
        from scipy.special import expit

        size = np.sqrt(margins @ margins / len(margins))
        margins, costs, scale = margins / (size or 1), self.weights / self.weights.sum(), 0.0
        ridge = 0.01 / len(margins)  # keeps the scale finite where every margin is positive
        for _ in range(30):
            wrong = expit(-scale * margins)
            pulls = costs * wrong * margins
            step = (pulls.sum() - ridge * scale) / (pulls @ ((1 - wrong) * margins) + ridge)
            scale = max(scale + step, 0.0)
            if step <= 0.02 * scale:
                break
        return float(costs @ np.logaddexp(0, -scale * margins) + ridge * scale**2 / 2)


class Trial(NamedTuple):
    """A set-up with what it fitted on each inner fold, and its held-out margins and loss."""

    setup: Any
    state: Any
    margins: Array
    loss: float


class Search[Setup: Any, State]:
    """A walk over set-ups, which are dataclasses. `fit` gives a state and held-out margins, from the last state.

    Without inner folds it stays at its start, and the state is None.
    """

    def __init__(
        self, inner: InnerFolds, fit: Callable[[Setup, State | None], tuple[State, Array]], start: Setup, **given: Any
    ) -> None:
        """`given` replaces fields of the start, other than by None, and the walk leaves those alone."""
        self._given = {name: value for name, value in given.items() if value is not None}
        self._start = start = replace(start, **self._given)
        self._inner, self._fit, self._tried = inner, fit, {start}
        self.best = self._trial(start, None) if inner.tests else Trial(start, None, np.empty(0), 0.0)

    def _trial(self, setup: Setup, last: State | None) -> Trial:
        state, margins = self._fit(setup, last)
        return Trial(setup, state, margins.astype(float), self._inner.loss(margins.astype(float)))

    def walk(self, name: str, ladder: Sequence[Any], slack: float = 0.0) -> None:
        """Step along the ladder of one field's values while the loss falls, or stays within `slack` of its least."""
        if name in self._given or not self._inner.tests:
            return
        start = self.best
        place = ladder.index(getattr(start.setup, name))
        for values in (ladder[place + 1 :], ladder[:place][::-1]):
            last, settled = start, self.best.loss < (1 - GAIN) * start.loss
            for value in () if settled else values:
                setup = replace(start.setup, **{name: value})
                if setup in self._tried:
                    break
                self._tried.add(setup)
                last, least = self._trial(setup, last.state), self.best.loss
                if last.loss < least:
                    self.best = last
                if last.loss > (1 + slack - GAIN) * least:
                    break

    def scale(self, name: str, factor: float = 4.0) -> None:
        """Walk a penalty in steps of this factor, first toward the weaker ones."""
        if name not in self._given:
            now, first = getattr(self.best.setup, name), getattr(self._start, name)
            ladder = (now * factor**power for power in range(8, -9, -1))
            self.walk(name, [value for value in ladder if WEAKEST <= value / first <= STRONGEST])
