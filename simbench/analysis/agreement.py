"""What repeated questions tell: how well people predict each other, and how models do as people agree more."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simbench.analysis.results import Results, Source, as_constraints, opened
from simbench.analysis.rows import fold_shares
from simbench.analysis.scores import final
from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.measures.score import Score
from simbench.data.rows import codes

MARGINS = {"1": 1, "2": 2, "3–4": 3, "5–8": 5, "9–16": 9, "17+": 17}


@dataclass(frozen=True)
class Ceiling:
    """What the best possible model would score lies between `lower` and `upper`.

    lower, upper: the score of the other people's pooled answers, and of everyone's, the person's own included.
    answers, questions: what it rests on: so many answers to questions that were answered more than once.
    share: their share of all answers.
    people: how many gave them; 0 if that is not known.
    reached: by algorithm, how far it gets on the same answers from chance (0) to the lower ceiling (1).
    """

    lower: float
    upper: float
    answers: int
    questions: int
    share: float
    people: int = 0
    reached: dict[str, float] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return self.lower


@dataclass(frozen=True)
class Agreement:
    """For each constraint or whole answer: how right the pooled answers are, without and with its own.

    `lower` is NaN where nobody else answered. A row is so many `votes`, and `part` of an answer to its `question`.
    """

    lower: Array
    upper: Array
    votes: Array
    question: Indices
    person: Indices | None
    part: float = 1


def ceiling(cube: Source, metric: str | None = None, sampling: str | None = None) -> Ceiling | None:
    """The noise ceiling of a score: on the test rows of a sampling, or by default on all judgements.

    It is None if no question was repeated, if the data holds only net votes, or if `metric` does not count each
    answer once and so cannot be compared with it.
    """
    results = opened(cube)
    score, sampling = results.score(metric), sampling and results.sampling(sampling)
    stored = results.attribute("ceilings") if "ceilings" in results.cube.attrs else {}
    if score.name in stored:  # pooling ratings takes the score's plugin, so the run did it
        if (figures := stored[score.name].get(sampling or "")) is None:
            return None
        means = final(results.cube.sel(sampling=[sampling]), score.name)["mean"].to_numpy() if sampling else []
        return Ceiling(**figures, reached=_reached(results, score, np.array(means), figures["lower"]))
    if score.pooling != "majority" or (found := _agreement(results, score)) is None:
        return None
    rows, shares, values = np.arange(len(found.votes)), found.votes, np.empty((0, 0))
    if sampling:
        outcomes = results.outcomes(sampling, score.name)
        rows, values = outcomes["question"].values, outcomes["hit"].values
        shares = fold_shares(outcomes["test_fold"].values, found.votes[rows])
    repeated = ~np.isnan(found.lower[rows])
    if not (shares := shares[repeated]).any():
        return None
    shares, own = shares / shares.sum(), np.unique(rows[repeated])
    lower, upper = (float(each[rows[repeated]] @ shares) for each in (found.lower, found.upper))
    return Ceiling(
        lower,
        upper,
        answers=round(found.part * found.votes[own].sum()),
        questions=len(np.unique(found.question[own])),
        share=float(found.votes[own].sum() / found.votes[np.unique(rows)].sum()),
        people=0 if found.person is None else len(np.unique(found.person[own])),
        reached=_reached(results, score, np.array([row[repeated] @ shares for row in values]), lower),
    )


def _reached(results: Results, score: Score, means: Array, lower: float) -> dict[str, float]:
    if score.chance is None or score.sign * (lower - score.chance) <= 0:
        return {}
    shares = (means - score.chance) / (lower - score.chance)
    return dict(zip(results.labels("algorithm"), shares.tolist(), strict=False))


def _agreement(results: Results, score: Score) -> Agreement | None:
    raw = results.details.raw
    data = results.constraints if raw is None else as_constraints(raw)
    votes = votes_of(data)
    if (votes % 1).any():
        return None
    if score.rows == "odd_one_out":
        if raw is not None:  # a triple whose votes cancel out is never scored
            both = Constraints(np.vstack([data.triplets, results.constraints.triplets])).group("triple")
            data = data.replace(weights=votes * np.isin(both[: len(data)], both[len(data) :]), votes=True)
        return odd_ones_out(data)
    counted = data.weights if score.weighted else np.ones(len(data))
    if score.rows != "constraints" or raw is not None or not np.allclose(counted * votes.max(), votes * counted.max()):
        return None
    return sortings(data) if data.derived else choices(data)


def options_of(data: Constraints, odd_one_out: bool) -> tuple[Indices, Indices, Indices, int]:
    """A row for each choice, its question, the option chosen, and how many options there are."""
    if not odd_one_out:
        return np.arange(len(data)), *_sides(data), 2
    rows = np.unique(data.group("odd_one_out"), return_index=True)[1]
    triplets = data.triplets[rows]
    return rows, data.group("triple")[rows], (triplets[:, :2] < triplets[:, 2:]).sum(axis=1), 3


def odd_ones_out(data: Constraints) -> Agreement:
    """Each answer against the majority of the answers on its triple."""
    first, question, option, options = options_of(data, odd_one_out=True)
    votes = votes_of(data)[first]
    lower, upper = _majorities(question, option, votes, options)
    lower[np.bincount(question, votes)[question] <= 1] = np.nan
    person = data.groups.get("participant")
    return Agreement(lower, upper, votes, question, None if person is None else person[first])


def choices(data: Constraints) -> Agreement | None:
    """Each constraint against the majority of those with its anchor and its two other items."""
    (question, side), votes, part = _sides(data), votes_of(data), 1.0
    lower, upper = _majorities(question, side, votes, 2)
    if "odd_one_out" in data.groups:  # by triple, to keep the answers that agree with no other on any constraint
        question, part = data.group("triple"), 1 / 2
    elif data.votes and not tally(question, side, votes, 2).all(axis=1).any():
        return None  # nobody ever disagrees, so these are net votes
    lower[part * np.bincount(question, votes)[question] <= 1] = np.nan
    return Agreement(lower, upper, votes, question, data.groups.get("participant"), part)


def sortings(data: Constraints) -> Agreement | None:
    """Each constraint against how often each of its pairs was put together by those who sorted both items."""
    if "participant" not in data.groups:
        return None
    person, (left, right, sides) = data.group("participant"), data.pairs
    own, own_pair = np.unique(person * len(left) + sides, return_inverse=True)
    # In a hierarchy, a pair is near in some of a person's constraints and far in others.
    own_pair = own_pair.reshape(2, -1)
    closeness = np.bincount(own_pair[0], minlength=len(own)) / np.bincount(own_pair.ravel())
    together = np.bincount(own % len(left), closeness)
    sorters = np.zeros((data.n_items, person.max() + 1), dtype=bool)
    sorters[data.triplets, person[:, None]] = True
    bits = np.packbits(sorters, axis=1)
    asked = np.bitwise_count(bits[left] & bits[right]).sum(axis=1, dtype=float)
    others = np.where(asked > 1, asked - 1, np.nan)
    pooled = (together[sides] - closeness[own_pair]) / others[sides], (together / asked)[sides]
    lower, upper = ((np.sign((nearer - farther).round(9)) + 1) / 2 for nearer, farther in pooled)
    return Agreement(lower, upper, np.ones(len(data)), _sides(data)[0], person)


def _majorities(question: Indices, option: Indices, votes: Array, options: int) -> tuple[Array, Array]:
    """Whether each row's option leads its question: without one of its votes, and with all."""
    counts = tally(question, option, votes, options)[question]
    return leads(counts - np.eye(options)[option], option), leads(counts, option)


def leads(counts: Array, option: Indices) -> Array:
    """Whether each row's option has the most of that row's counts. A draw is a guess."""
    leading = counts == counts.max(axis=1, keepdims=True)
    return leading[np.arange(len(option)), option] / leading.sum(axis=1)


def votes_of(data: Constraints) -> Array:
    return data.weights if data.votes else np.ones(len(data))


def _sides(data: Constraints) -> tuple[Indices, Indices]:
    """Each constraint's question (its anchor and its two other items), and which of the two answers it gives."""
    near, far = data.pairs[2]
    return codes(np.minimum(near, far) * len(data.pairs[0]) + np.maximum(near, far)), (near < far).astype(int)


def tally(question: Indices, option: Indices, votes: Array, options: int) -> np.ndarray:
    return np.bincount(question * options + option, votes, (question.max() + 1) * options).reshape(-1, options)


def by_margin(cube: Source, sampling: str | None = None) -> pd.DataFrame:
    """The share of majority verdicts that each algorithm satisfies, by the votes for less the votes against.

    The columns are algorithm, margin, constraints and accuracy (NaN if a fold failed). Draws are left out.
    """
    results = opened(cube)
    shares = (each for each in results.scores.values() if (each.rows, each.pooling) == ("constraints", "majority"))
    if (score := next(shares, None)) is None:
        raise SimbenchError("this cube has no share of constraints satisfied, which margins of votes need.")
    data, outcomes = results.constraints, results.outcomes(results.sampling(sampling), score.name)
    question, side = _sides(data)
    counts = tally(question, side, votes_of(data), 2)
    rows = outcomes["constraint"].values
    margin = (counts[question, side] - counts[question, 1 - side])[rows]
    band = np.searchsorted(list(MARGINS.values()), margin, side="right")
    # Each verdict counts once, however many rows, repeats and votes state it.
    weights = 1 / np.bincount(2 * question[rows] + side[rows])[2 * question[rows] + side[rows]]
    totals = np.bincount(band, weights, len(MARGINS) + 1)
    labels = results.labels("algorithm")
    hits = outcomes["hit"].values
    sums = [np.where(np.isnan(row).any(), np.nan, np.bincount(band, weights * row, len(totals))) for row in hits]
    records = [
        (label, name, round(totals[k]), right[k] / totals[k])
        for label, right in zip(labels, sums, strict=True)
        for k, name in enumerate(MARGINS, 1)
        if totals[k]
    ]
    return pd.DataFrame(records, columns=["algorithm", "margin", "constraints", "accuracy"])
