"""What scores are set against: chance and, for ratings, the noise ceiling. Both take a score's plugin."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from simbench.base.types import Array, Indices
from simbench.data.constraints import Constraints
from simbench.data.distances import Distance
from simbench.data.measures.ranks import pooled
from simbench.data.measures.score import Score
from simbench.data.measures.tested import RatedRows
from simbench.data.pairs import Pairs
from simbench.data.ratings import Derived
from simbench.data.side import Side
from simbench.data.space import Space
from simbench.engine.plan import Plan
from simbench.engine.samplings import RECORDED
from simbench.engine.scoring import Scoring, Values, rated_values

ENOUGH_SHARED = 0.8  # of the ratings must be of a pair that somebody else rated too

Figures = dict[str, Any]


class _Constant(Distance):
    def over(self, pairs: Pairs) -> Array:
        return np.ones(len(pairs))


def chance_levels(scoring: Scoring) -> list[Score]:
    """The scores' traits. One that declares no chance level gets its score for a model that can only guess."""
    table = scoring.constraints.judged
    space = Space(np.empty((table.n_items, 0)), table)  # type: ignore[arg-type]
    sitting = scoring.sitting(space, _Constant(), Side(table, np.arange(len(table)), RECORDED))

    def guessed(name: str) -> float | None:
        try:
            level = sitting.values(name).mean
        except Exception:  # the score is not defined there, so it has no chance level
            return None
        return None if np.isnan(level) else round(level, 12)

    return [
        each if each.chance is not None else replace(each, chance=guessed(name))
        for name, each in scoring.traits.items()
    ]


def rated_ceilings(plan: Plan, recorded: Constraints, tested: list[list[Indices]]) -> dict[str, dict[str, Figures]]:
    """By score and sampling, the fields of a `Ceiling`. The sampling "" stands for all ratings.

    The pooled ratings of the other people, and of everyone, are scored as if they were two models.
    """
    ratings, scoring = plan.constraints.ratings, plan.scoring
    assert ratings is not None and isinstance(recorded, Derived)
    ceilings: dict[str, dict[str, Figures]] = {name: {} for name in scoring.traits}
    if not ratings.person.any():
        return ceilings
    pair = ratings.asked_pairs

    @cache
    def pools(ranks: bool) -> Array:
        return np.array(pooled(ratings.distances, ratings.person, pair, ranks))

    is_shared = ~np.isnan(pools(True)[0])
    if is_shared.mean() < ENOUGH_SHARED:
        return ceilings
    everything = Side(ratings, np.arange(len(ratings)), RECORDED)
    folds = {"": [everything.rated]} | {
        each.name: own for each, own in zip(plan.samplings, plan.rated_tests, strict=True)
    }
    sources = {
        each.name: [recorded.sources[:, rows] for rows in own] for each, own in zip(plan.samplings, tested, strict=True)
    }
    if scoring.has_constraints:
        sources[""] = [everything.constrained[0].sources]  # type: ignore[attr-defined]
    for sampling, rated in folds.items():
        rows = np.flatnonzero(np.bincount(np.concatenate([each.rows for each in rated])))
        if not len(rows) or is_shared[rows].mean() < ENOUGH_SHARED:
            continue
        basis = {
            "answers": int(is_shared[rows].sum()),
            "questions": int(np.count_nonzero(np.bincount(pair[rows[is_shared[rows]]]))),
            "share": float(is_shared[rows].mean()),
            "people": int(np.count_nonzero(np.bincount(ratings.person[rows]))),
        }
        for name, score in scoring.traits.items():
            if score.pooling is None:
                continue
            bounds = []
            for pool in np.nan_to_num(pools(score.pooling != "standardised")):
                if score.rows == "ratings":
                    bounds.append(_over_folds([_as_model(scoring, name, each, pool) for each in rated]))
                else:
                    bounds.append(_over_folds([_ordered(*pool[each]) for each in sources[sampling]]))
            if not np.isnan(bounds).any():
                ceilings[name][sampling] = {"lower": bounds[0], "upper": bounds[1]} | basis
    return ceilings


def _as_model(scoring: Scoring, name: str, rated: RatedRows, pool: Array) -> Values:
    return rated_values(scoring.plugins[name], rated, pool[rated.rows, None])


def _ordered(near: Array, far: Array) -> Values:
    return Values((np.sign(far - near) + 1) / 2, np.ones(len(near)))


def _over_folds(folds: list[Values]) -> float:
    means = [each.mean for each in folds if len(each.values)]
    return float(np.mean(means)) if means else np.nan
