import tracemalloc

import numpy as np
import pytest

import simbench
from simbench_plugins.datasets.simulated import simulated, true_weights


def vectors(data):
    return np.hstack([data.block(name).values for name in data.blocks])


def satisfied(data, weights):
    anchor, near, far = vectors(data)[data.constraints.triplets.T]
    return ((anchor - far) ** 2 - (anchor - near) ** 2) @ weights > 0


@pytest.mark.parametrize("columns", [4, 5, 24, 101])
def test_the_sizes_are_those_asked_for(columns):
    data = simulated(items=3, judgements=50, columns=columns)
    assert vectors(data).shape == (3, columns)
    assert all(data.block(name).values.shape[1] for name in data.blocks)
    assert len(data.constraints) == 100
    assert (np.sort(data.constraints.triplets) == [0, 1, 2]).all()
    assert len(data.labels["title"]) == 3


def test_listeners_without_noise_follow_the_true_weights():
    assert satisfied(simulated(noise=0, seed=3), true_weights(24, seed=3)[0]).all()


def test_noise_lowers_agreement_down_to_chance():
    rates = [satisfied(simulated(noise=noise), true_weights(24)[0]).mean() for noise in (0.2, 1, 1000)]
    assert rates[0] > rates[1] + 0.1
    assert rates[2] == pytest.approx(0.5, abs=0.04)


def test_the_true_weights_clearly_beat_equal_ones():
    data = simulated()
    assert satisfied(data, true_weights(24)[0]).mean() > satisfied(data, np.ones(24)).mean() + 0.12


def test_the_seed_fixes_the_answers():
    first, again, other = (simulated(seed=seed).constraints.triplets for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_each_country_follows_its_own_weights():
    data = simulated(countries=2, noise=0)
    assert data.constraints.levels["country"] == ["A", "B"]
    for number, weights in enumerate(true_weights(24, 2)):
        own = data.constraints.group("country") == number
        assert satisfied(data, weights)[own].all()
        assert satisfied(data, weights)[~own].mean() < 0.8


def test_a_repeated_question_goes_to_different_listeners():
    constraints = simulated(judgements=200, repeats=5).constraints
    assert (np.bincount(constraints.group("triple")) == 10).all()
    assert len(set(zip(constraints.group("triple"), constraints.group("participant"), strict=True))) == 200


def test_more_countries_than_listeners_are_refused():
    with pytest.raises(simbench.SimbenchError, match="3 countries need"):
        simulated(countries=3, listeners=2)


def test_answers_are_never_held_as_one_array_of_features():
    tracemalloc.start()
    simulated(judgements=20_000, columns=512)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 512 * 8
