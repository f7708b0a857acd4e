"""What repeated questions tell: how well people predict each other, and how models do as people agree more."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from simbench.analysis.results import Source, as_constraints, opened
from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints, codes

MARGINS = {"1": 1, "2": 2, "3–4": 3, "5–8": 5, "9–16": 9, "17+": 17}


@dataclass(frozen=True)
class Ceiling:
    """The agreement `value`, which rests on `answers` to repeated `questions`: this `share` of all answers."""

    value: float
    answers: int
    questions: int
    share: float


def ceiling(cube: Source, metric: str | None = None) -> Ceiling | None:
    """How often an answer is the one that most of the other answers to its question gave. Draws count by chance.

    It is None if no question was repeated, if the data holds only net votes, or if `metric` does not count each
    answer once and so cannot be compared with it.
    """
    results = opened(cube)
    metric, raw = results.metric(metric), results.details.raw
    data = results.constraints if raw is None else as_constraints(raw)
    votes, odd_one_out = _votes(data), "odd_one_out" in data.groups
    if data.derived or (votes % 1).any():
        return None
    if metric == "odd_one_out_accuracy":
        if raw is not None:  # a triple whose votes cancel out is never scored
            both = Constraints(np.vstack([data.triplets, results.constraints.triplets])).group("triple")
            votes = votes * np.isin(both[: len(data)], both[len(data) :])
        question, votes = data.group("triple"), votes / 2
        counts = _tally(question, (data.triplets[:, :2] < data.triplets[:, 2:]).sum(axis=1), votes, 3)
        answers = counts.sum(axis=1)
        return _left_out(counts[answers > 1], answers)

    counted = data.weights if metric == "weighted_accuracy" else np.ones(len(data))
    if metric == "ranking_accuracy" or raw is not None or not np.allclose(counted * votes.max(), votes * counted.max()):
        return None
    question, side = _sides(data)
    counts = _tally(question, side, votes, 2)
    if odd_one_out:  # choosing by the triple keeps the answers that agree with no other on any constraint
        answers = np.bincount(data.group("triple"), votes) / 2
        return _left_out(counts[np.unique(question[answers[data.group("triple")] > 1])], answers)
    if data.votes and not counts.all(axis=1).any():  # nobody ever disagrees, so these are net votes
        return None
    answers = counts.sum(axis=1)
    return _left_out(counts[answers > 1], answers)


def _left_out(counts: Array, answers: Array) -> Ceiling | None:
    """`counts` is questions × options. Each vote is taken out in turn, and the rest predict it."""
    if not len(counts):
        return None
    right = 0.0
    for option, taken in enumerate(np.eye(counts.shape[1])):
        rest = counts - taken
        leading = rest == rest.max(axis=1, keepdims=True)
        right += counts[:, option] @ (leading[:, option] / leading.sum(axis=1))
    repeated = answers[answers > 1]
    return Ceiling(
        float(right / counts.sum()), round(repeated.sum()), len(repeated), float(repeated.sum() / answers.sum())
    )


def _votes(data: Constraints) -> Array:
    return data.weights if data.votes else np.ones(len(data))


def _sides(data: Constraints) -> tuple[Indices, Indices]:
    """Each constraint's question (its anchor and its two other items), and which of the two answers it gives."""
    near, far = data.pairs[2]
    return codes(np.minimum(near, far) * len(data.pairs[0]) + np.maximum(near, far)), (near < far).astype(int)


def _tally(question: Indices, option: Indices, votes: Array, options: int) -> np.ndarray:
    return np.bincount(question * options + option, votes, (question.max() + 1) * options).reshape(-1, options)


def by_margin(cube: Source, sampling: str | None = None) -> pd.DataFrame:
    """The share of majority verdicts that each algorithm satisfies, by the votes for less the votes against.

    The columns are algorithm, margin, constraints and accuracy (NaN if a fold failed). Draws are left out.
    """
    results = opened(cube)
    data, outcomes = results.constraints, results.details.outcomes[results.sampling(sampling), "accuracy"]
    question, side = _sides(data)
    counts = _tally(question, side, _votes(data), 2)
    rows = outcomes["constraint"].values
    margin = (counts[question, side] - counts[question, 1 - side])[rows]
    band = np.searchsorted(list(MARGINS.values()), margin, side="right")
    # Each verdict counts once, however many rows, repeats and votes state it.
    weights = 1 / np.bincount(2 * question[rows] + side[rows])[2 * question[rows] + side[rows]]
    totals = np.bincount(band, weights, len(MARGINS) + 1)
    labels = results.labels("algorithm")
    hits = outcomes["hit"].sel(algorithm=labels).values
    sums = [np.where(np.isnan(row).any(), np.nan, np.bincount(band, weights * row, len(totals))) for row in hits]
    records = [
        (label, name, round(totals[k]), right[k] / totals[k])
        for label, right in zip(labels, sums, strict=True)
        for k, name in enumerate(MARGINS, 1)
        if totals[k]
    ]
    return pd.DataFrame(records, columns=["algorithm", "margin", "constraints", "accuracy"])
