import numpy as np
import pytest
from scipy import optimize, special, stats

from simbench import Compared, Rated
from simbench_plugins.scores.correlations import kendall, pearson, spearman
from simbench_plugins.scores.likelihood import log_loss

CORRELATIONS = [(spearman, stats.spearmanr), (kendall, stats.kendalltau), (pearson, stats.pearsonr)]


def rated(count, people):
    """With ties on both sides."""
    rng = np.random.default_rng(0)
    distances = rng.normal(size=count).round(1)
    ratings = (distances + rng.normal(size=count)).round()
    return Rated(distances, ratings, rng.integers(people, size=count), np.arange(2 * count).reshape(-1, 2))


@pytest.mark.parametrize(("score", "reference"), CORRELATIONS)
def test_each_persons_values_average_to_their_correlation(score, reference):
    test = rated(150, 4)
    expected = [reference(test.distances[test.person == k], test.ratings[test.person == k])[0] for k in range(4)]
    assert test.mean(score(test)) == pytest.approx(np.array(expected)[test.person])


@pytest.mark.parametrize(("score", "reference"), CORRELATIONS)
def test_a_value_says_how_far_leaving_its_rating_out_moves_the_correlation(score, reference):
    test = rated(80, 1)
    left_out = [reference(np.delete(test.distances, k), np.delete(test.ratings, k))[0] for k in range(80)]
    assert score(test) == pytest.approx(
        80 * reference(test.distances, test.ratings)[0] - 79 * np.array(left_out), abs=0.15
    )


@pytest.mark.parametrize("score", [spearman, kendall, pearson])
def test_a_constant_distance_has_no_correlation(score):
    test = rated(30, 2)
    assert score(Rated(np.full(30, 0.1), test.ratings, test.person, test.pairs)) == pytest.approx(0)


def choices(distances, scale):
    """Answers drawn with these odds, of which pair is the closest; and the distances with the chosen pair first."""
    count, options = distances.shape
    order = np.argsort(scale * distances - np.random.default_rng(1).gumbel(size=distances.shape), axis=1)
    ordered, row = np.take_along_axis(distances, order, axis=1), np.arange(count).repeat(options - 1)
    sides = ordered[row, 0], ordered[:, 1:].ravel()
    return Compared(
        np.zeros(count), np.ones(count), row, (3 * row[:, None] + np.arange(3)).view, lambda: sides
    ), ordered


@pytest.mark.parametrize("options", [2, 3])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_log_loss_is_just_above_that_of_the_best_scale_in_any_units(options, unit):
    test, ordered = choices(unit * np.random.default_rng(0).normal(size=(2000, options)), 2 / unit)
    best = optimize.minimize_scalar(
        lambda scale: -special.log_softmax(-scale * ordered / unit, axis=1)[:, 0].mean()
    ).fun
    assert best < log_loss(test).mean() < best + 0.002


@pytest.mark.parametrize(("spread", "scale"), [(0, 1), (1, -3)])
def test_a_constant_or_a_reversed_model_has_the_log_loss_of_guessing(spread, scale):
    test, _ = choices(spread * np.random.default_rng(0).normal(size=(200, 3)), scale)
    assert log_loss(test).mean() == pytest.approx(np.log(3))


def test_a_scale_that_is_cross_fitted_gains_nothing_from_noise_and_its_doubt_is_in_the_values():
    rng = np.random.default_rng(0)
    values = np.array([log_loss(choices(rng.normal(size=(100, 2)), 0)[0]) for _ in range(100)]) - np.log(2)
    assert values.mean() > 0
    assert (np.abs(values.mean(axis=1)) < 2 * values.std(axis=1) / 100**0.5).mean() >= 0.95
