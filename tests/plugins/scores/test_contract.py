import numpy as np
import pytest

import simbench
import simbench_plugins
from simbench.testing import check_score


@pytest.mark.parametrize("name", simbench_plugins.simbench_scores())
def test_a_score_keeps_the_contract(name):
    check_score(name)


@pytest.mark.parametrize(
    ("function", "changes", "words"),
    [
        (lambda test: test.satisfied.mean(), {}, "one value for each of its 600 rows"),
        (lambda test: 1 - test.satisfied, {}, "higher is not better"),
        (lambda test: 2 * test.satisfied, {}, "out of its range"),
        (lambda test: test.satisfied, {"chance": 0.25}, "not its chance"),
        (lambda test: np.where(test.near == test.far, np.nan, test.satisfied), {}, "a constant distance.*NaN"),
        (lambda test: np.negative(test.near, out=test.near) * 0, {}, "read-only"),
    ],
)
def test_a_broken_score_is_caught(function, changes, words):
    with pytest.raises(AssertionError, match=words):
        check_score(simbench.score_traits(**{"better": "higher", "range": (0, 1)} | changes)(function))


def test_a_score_must_declare_its_direction_and_range():
    with pytest.raises(simbench.SimbenchError, match="must declare its direction and its range"):
        check_score(lambda test: test.satisfied)
