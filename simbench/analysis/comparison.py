"""Intervals for scores, and paired tests of their differences."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from simbench.analysis.jackknife import Estimates, estimate
from simbench.analysis.results import Source, opened
from simbench.base.errors import SimbenchError
from simbench.base.types import Array


def compare(
    cube: Source,
    *,
    metric: str | None = None,
    sampling: str | None = None,
    against: str | None = None,
    level: float = 0.95,
) -> pd.DataFrame:
    """Test the paired differences between algorithms, on test data at the largest size.

    cube: a cube, its file or its folder.
    metric: by default the spec's.
    sampling: by default each one. The Holm correction is over the rows of one sampling.
    against: compare every other algorithm with this one. By default all pairs, the higher score first.
    level: the confidence of the intervals. A difference is significant if `p_holm` is below 1 − level.

    The columns are sampling, algorithm, against, difference (from −1 to 1), low, high, p, p_holm, significant, and the
    number of `units` resampled and what a `unit` is. A pair with a failed fold has NaN figures.
    """
    results = opened(cube)
    if not 0.5 <= level < 1:
        raise SimbenchError(f"level is the confidence of the intervals, such as 0.95: from 0.5 up to 1, not {level}.")
    metric, labels = results.metric(metric), results.labels("algorithm")
    reference = None if against is None else labels.index(results.known("algorithm", against))
    tables = [
        differences(estimate(results, name, metric), labels, reference, level).assign(sampling=name)
        for name in (results.labels("sampling") if sampling is None else [results.sampling(sampling)])
    ]
    table = pd.concat(tables, ignore_index=True)
    return table[["sampling", *table.columns[:-1]]]


def differences(found: Estimates, labels: list[str], against: int | None = None, level: float = 0.95) -> pd.DataFrame:
    """Student's t on each difference, with one degree of freedom fewer than there are units."""
    order = np.argsort(-found.scores, kind="stable")
    if against is None:
        first, second = order[np.array(np.triu_indices(len(order), 1))]
    else:
        first, second = order[order != against], np.full(len(order) - 1, against)
    difference = (found.scores[first] - found.scores[second]).round(12)
    error = np.sqrt(found.between[first, second])
    # However alike a few units are, all of them fall on one side by chance this often.
    least = 0.5 ** (found.units - 1)
    p = np.maximum(2 * stdtr(found.units - 1, -np.abs(difference) / np.maximum(error, 1e-12)), least)
    reach, corrected = stdtrit(found.units - 1, (1 + level) / 2) * error, holm(p)
    names = np.array(labels, dtype=object)
    return pd.DataFrame(
        {
            "algorithm": names[first],
            "against": names[second],
            "difference": difference,
            "low": np.maximum(difference - reach, -1),
            "high": np.minimum(difference + reach, 1),
            "p": p,
            "p_holm": corrected,
            "significant": corrected < 1 - level,
            "units": found.units,
            "unit": found.unit,
        }
    )


def holm(p: Array) -> Array:
    """Holm's step-down correction, over the values that are not NaN."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return corrected


def intervals(found: Estimates, level: float = 0.95) -> tuple[Array, Array]:
    """Wilson's interval at each score's effective sample size, so that it stays in [0, 1] and has a width at 100%."""
    score, binomial = found.scores, found.scores * (1 - found.scores)
    per_answer = np.where(binomial > 1e-12, found.variances / np.maximum(binomial, 1e-12), 1 / max(found.units, 1))
    z = stdtrit(found.units - 1, (1 + level) / 2) ** 2 * per_answer
    middle, reach = (score + z / 2) / (1 + z), np.sqrt(z * np.maximum(binomial, 0) + z**2 / 4) / (1 + z)
    return middle - reach, middle + reach
