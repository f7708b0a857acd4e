from pathlib import Path

import numpy as np
import pytest

import simbench
from simbench import Constraints, SimbenchError, judgements
from simbench.analysis.claim import reversed_note

WHOLE = {"whole": {}}


def score(results, name="accuracy"):
    return results.cube[name].sel(split="test").item()


@pytest.mark.parametrize(("ties", "expected"), [("guess", 0.5), ("wrong", 0.25)])
def test_a_tie_is_half_a_constraint_unless_the_spec_is_strict(run, ties, expected):
    data = Constraints([[0, 1, 2], [0, 2, 1], [0, 2, 3], [1, 3, 2]])
    assert score(run(data, np.array([0.0, 0.0, 1.0, 1.0]), samplings=WHOLE, ties=ties)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("points", "expected"), [(np.eye(3), 1 / 3), ([0.0, 1.0, 2.0], 1 / 2), ([0.0, 2.0, 1.0], 0), ([0.0, 1.0, 5.0], 1)]
)
def test_a_tied_odd_one_out_gets_its_share(run, points, expected):
    results = run(judgements.odd_one_out([[0, 1, 2]]), np.array(points), samplings=WHOLE)
    assert score(results, "odd_one_out_accuracy") == pytest.approx(expected)


def test_features_that_say_nothing_score_at_chance_and_raise_no_doubt(rng, run, answered):
    results = run(Constraints(answered(rng.normal(size=(20, 2)), 300)), np.eye(20), samplings=WHOLE)
    assert score(results) == 0.5 and not reversed_note(results)


@pytest.mark.slow
def test_merge_refuses_to_mix_the_rules(rng, run, answered):
    data = Constraints(answered(rng.normal(size=(20, 2)), 50))
    for ties in ("guess", "wrong"):
        run(data, ties=ties, algorithms={ties: "euclidean"})
        Path("out").rename(ties)
    with pytest.raises(SimbenchError, match="ties"):
        simbench.merge(["guess", "wrong"], "both.nc")
