"""How each person's answers stand to the other people's, and to their own on the same question."""

import numpy as np
import pandas as pd

from simbench.analysis.agreement import leads, options_of, sortings, tally, votes_of
from simbench.base.errors import SimbenchError
from simbench.base.types import Array, Indices
from simbench.core.study import SpecSource, load_study
from simbench.data.constraints import Constraints
from simbench.data.measures.ranks import Ranking, pooled, standardised
from simbench.data.measures.tested import FEWEST_PAIRS
from simbench.data.ratings import Ratings
from simbench.data.rows import ANSWER, codes
from simbench.features.loading import supplied_dataset

COUNTS = ["answers", "shared", "repeated", "catch_trials", "failed"]

Figures = tuple[Array, Array]  # by person, a mean and what it rests on


def raters(source: SpecSource | Constraints) -> pd.DataFrame:
    """One row per participant of a spec's dataset or of some constraints, lowest agreement first. It drops nobody.

    The columns are participant, answers, agreement with the other people and how many choices or pairs are `shared`
    with them, consistency and how many questions were `repeated`, catch_trials and failed. For ratings, agreement and
    consistency are Spearman's ρ, and else shares; the table's `attrs["measure"]` says which.
    """
    constraints = source if isinstance(source, Constraints) else supplied_dataset(load_study(source)).constraints
    data = constraints.raw or constraints.judged
    if "participant" not in data.groups:
        raise SimbenchError(
            "this data does not tell people apart. Name their column with the dataset's `participant`, or set "
            'participant = "file" if each file is one person\'s.'
        )
    names = [data.level("participant", code) for code in np.unique(data.groups["participant"])]
    person = data.group("participant")
    if isinstance(data, Ratings):
        answers, (agreement, consistency) = np.bincount(person), _of_ratings(data, person)
    else:
        assert isinstance(data, Constraints)
        answers, (agreement, consistency) = _answers(data, person), _of_choices(data, person)
    columns = ["answers", "agreement", "shared", "consistency", "repeated"]
    table = pd.DataFrame(dict(zip(columns, (answers, *agreement, *consistency), strict=True)), names)
    catches = pd.DataFrame.from_dict(dict(constraints.catches), "index", columns=["catch_trials", "failed"])
    table = table.reindex([*names, *catches.index.difference(names)]).join(catches)
    table[COUNTS] = table[COUNTS].astype(float).fillna(0).round().astype(int)
    table = table.sort_values("agreement", kind="stable").rename_axis("participant").reset_index()
    table.attrs["measure"] = "correlation" if isinstance(data, Ratings) else "share"
    return table


def _answers(data: Constraints, person: Indices) -> Array:
    """For sortings, the items that each person placed."""
    if data.derived:
        return np.bincount(np.unique(person[:, None] * data.n_items + data.triplets) // data.n_items).astype(float)
    if "odd_one_out" in data.groups or data.votes:
        rows = options_of(data, "odd_one_out" in data.groups)[0]
    else:
        rows = np.unique(data.group(ANSWER) * (person.max() + 1) + person, return_index=True)[1]
    return np.bincount(person[rows], votes_of(data)[rows], person.max() + 1)


def _of_choices(data: Constraints, person: Indices) -> tuple[Figures, Figures]:
    people = person.max() + 1
    if data.derived and (found := sortings(data)):
        return _means(found.lower, found.votes, person, people), (np.full(people, np.nan), np.zeros(people))
    rows, question, option, options = options_of(data, "odd_one_out" in data.groups)
    person, votes = person[rows], votes_of(data)[rows]
    asked = codes(question * people + person)
    own = tally(asked, option, votes, options)
    others = (tally(question, option, votes, options)[question] - own[asked]).round(9)
    agrees = np.where(others.any(axis=1), leads(others, option), np.nan)
    owner, times = np.zeros(len(own), dtype=np.int64), own.sum(axis=1)
    owner[asked] = person
    alike = (own * (own - 1)).sum(axis=1) / np.where(times >= 2, times * (times - 1), np.nan)
    return _means(agrees, votes, person, people), _means(alike, np.ones(len(own)), owner, people)


def _of_ratings(data: Ratings, person: Indices) -> tuple[Figures, Figures]:
    people, data = person.max() + 1, data.replace(person=person)
    others = pooled(data.distances, person, data.asked_pairs, ranks=True)[0]
    first, means = data.averaged(np.arange(len(data)))
    again, later = data.averaged(np.setdiff1d(np.arange(len(data)), first, assume_unique=True))
    earlier = data.distances[first[data.repeats[again]]]
    return _correlations(means, others[first], person[first], people), _correlations(
        earlier, later, person[again], people
    )


def _means(values: Array, weights: Array, person: Indices, people: int) -> Figures:
    known = ~np.isnan(values)
    totals, counts = (np.bincount(person[known], each[known], people) for each in (values * weights, weights))
    return totals / np.where(counts > 0, counts, np.nan), counts


def _correlations(x: Array, y: Array, person: Indices, people: int) -> Figures:
    """Spearman's ρ within each person. It is 0 for somebody who gives one rating throughout."""
    x, y, person = (each[~np.isnan(y)] for each in (x, y, person))
    if len(person):
        x, y = (standardised(Ranking(each, person).shares, person)[0] for each in (x, y))
    rho, counts = _means(x * y, np.ones(len(x)), person, people)
    return np.where(counts >= FEWEST_PAIRS, rho, np.nan), counts
