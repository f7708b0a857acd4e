"""Intervals for scores, and paired tests of their differences."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from simbench.analysis.jackknife import Estimates, Over, estimate
from simbench.analysis.results import Source, opened
from simbench.analysis.scores import final
from simbench.base.errors import SimbenchError
from simbench.base.types import Array


def compare(
    cube: Source,
    *,
    metric: str | None = None,
    sampling: str | None = None,
    against: str | None = None,
    over: Over | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Test the paired differences between algorithms, on test data at the largest size.

    cube: a cube, its file or its folder.
    metric: by default the spec's.
    sampling: by default each one. The Holm correction is over the rows of one sampling.
    against: each row is then an algorithm less this one. By default all pairs, the better score first.
    over: what the result should hold for: other "answers" (questions) about these items, other "items", other "people",
        or "both". By default items, and people too if there are five or more or the folds hold them out.
    level: the confidence of the intervals. A difference is significant if `p_holm` is below 1 − level.

    The columns are sampling, algorithm, against, difference (algorithm less against, in the score's units), low, high,
    p, p_holm, significant, `over`, the degrees of freedom `df`, the `unit` that is resampled, and the number of `units`
    (of the scarcer kind). A pair that has a failed fold, or is not `applicable`, has NaN figures. The table's `attrs`
    say in words what each sampling's tests hold for.
    """
    results = opened(cube)
    metric, labels = results.metric(metric), results.labels("algorithm")
    reference = None if against is None else labels.index(results.known("algorithm", against))
    tables, meanings = [], {}
    for name in results.labels("sampling") if sampling is None else [results.sampling(sampling)]:
        found = estimate(results, name, metric, over)
        table = differences(found, labels, reference, level)
        applies = final(results.cube.sel(sampling=[name]), metric).query("applicable")["algorithm"]
        table.insert(0, "sampling", name)
        tables.append(table.assign(applicable=table["algorithm"].isin(applies) & table["against"].isin(applies)))
        meanings[name] = found.meaning
    table = pd.concat(tables, ignore_index=True)
    table.attrs = meanings
    return table


def differences(found: Estimates, labels: list[str], against: int | None = None, level: float = 0.95) -> pd.DataFrame:
    """Student's t on each difference."""
    order = np.argsort(-found.score.sign * found.scores, kind="stable")
    if against is None:
        first, second = order[np.array(np.triu_indices(len(order), 1))]
    else:
        first, second = order[order != against], np.full(len(order) - 1, against)
    difference = (found.scores[first] - found.scores[second]).round(12)
    error, freedom = np.sqrt(found.between[first, second]), found.between_freedom[first, second]
    p = _p_value(found, difference, error, freedom)
    reach, corrected = _quantile(freedom, level) * error, holm(p)
    widest = found.score.bounds[1] - found.score.bounds[0]
    names = np.array(labels, dtype=object)
    return pd.DataFrame(
        {
            "algorithm": names[first],
            "against": names[second],
            "difference": difference,
            "low": np.maximum(difference - reach, -widest),
            "high": np.minimum(difference + reach, widest),
            "p": p,
            "p_holm": corrected,
            "significant": corrected < 1 - level,
            "units": found.units,
            "unit": found.unit,
            "over": found.over,
            "df": freedom,
        }
    )


def holm(p: Array) -> Array:
    """Holm's step-down correction, over the values that are not NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def intervals(found: Estimates, level: float = 0.95) -> tuple[Array, Array]:
    """Each score's interval. Between two bounds it is Wilson's, which stays inside them and has a width at a bound."""
    (low, high), quantile = found.score.bounds, _quantile(found.freedom, level)
    if np.isinf(high - low):
        reach = quantile * np.sqrt(found.variances)
        return np.maximum(found.scores - reach, low), np.minimum(found.scores + reach, high)
    share = np.clip((found.scores - low) / (high - low), 0, 1)
    z = quantile**2 * _per_answer(found)
    middle, reach = (share + z / 2) / (1 + z), np.sqrt(z * share * (1 - share) + z**2 / 4) / (1 + z)
    return low + (high - low) * (middle - reach), low + (high - low) * (middle + reach)


def against_chance(found: Estimates) -> Array:
    """Each score's two-sided p-value against chance: below 0.05 where its 95% interval excludes chance."""
    (low, high), chance = found.score.bounds, np.nan if found.score.chance is None else found.score.chance
    variances = found.variances if np.isinf(high - low) else _per_answer(found) * (chance - low) * (high - chance)
    return _p_value(found, (found.scores - chance).round(12), np.sqrt(variances), found.freedom)


def _per_answer(found: Estimates) -> Array:
    """One over the number of independent answers that would give each bounded score its variance."""
    low, high = found.score.bounds
    binomial = (found.scores - low) * (high - found.scores)
    return np.where(binomial > 1e-12, found.variances / np.maximum(binomial, 1e-12), 1 / max(found.units, 1))


def _p_value(found: Estimates, difference: Array, error: Array, freedom: Array) -> Array:
    # However alike a few questions are, all of them fall on one side by chance this often. So do units without spread.
    least = 0.5 ** (np.where(error > 1e-9, found.questions, found.units) - 1.0)
    return np.maximum(2 * stdtr(freedom, -np.abs(difference) / np.maximum(error, 1e-12)), least)


def _quantile(freedom: Array, level: float) -> Array:
    if not 0.5 <= level < 1:
        raise SimbenchError(f"level is the confidence of the intervals, such as 0.95: from 0.5 up to 1, not {level}.")
    return stdtrit(freedom, (1 + level) / 2)
