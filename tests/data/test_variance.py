import importlib.util

import numpy as np
import pytest
from scipy import stats

from simbench.data.measures.variance import FEW_ITEMS, Clusters, overfitted, with_training


@pytest.fixture(scope="module")
def simulation(repository):
    spec = importlib.util.spec_from_file_location("significance", repository / "benchmarks/significance.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.mark.parametrize("width", [2, 3])
def test_every_two_rows_that_share_an_item_or_a_person_count_once(width):
    rng = np.random.default_rng(0)
    items, person = rng.permuted(np.tile(np.arange(15), (400, 1)), axis=1)[:, :width], rng.integers(8, size=400)
    values = rng.normal(size=15)[items].sum(axis=1) + 2 * rng.normal(size=8)[person] + rng.normal(size=400)
    shares, members = rng.dirichlet(np.full(400, 5)), np.eye(15)[items].sum(axis=1)
    effects, by_item = shares * (values - shares @ values), members @ members.T > 0
    items_alone, both = (
        effects @ mask @ effects / (1 - shares @ mask @ shares)
        for mask in (by_item, by_item | (person[:, None] == person))
    )
    allowance = items_alone * FEW_ITEMS / (width**2 / np.square(shares @ members).sum() - 1)
    assert Clusters(values[None], shares, items).spread(1).variance.item() == pytest.approx(items_alone + allowance)
    assert Clusters(values[None], shares, items, person).spread(1).variance.item() == pytest.approx(both + allowance)


def test_over_people_it_is_a_t_test_on_their_means():
    values, pairs = np.random.default_rng(0).normal(size=(2, 6, 10)), np.transpose(np.triu_indices(5, 1))
    clusters = Clusters(values.reshape(2, -1), np.full(60, 1 / 60), np.tile(pairs, (6, 1)), np.arange(6).repeat(10))
    spread, means = clusters.spread(None), values.mean(axis=2)
    assert spread.variance[0] == pytest.approx([stats.sem(means[0]) ** 2, stats.sem(means[0] - means[1]) ** 2])
    assert spread.freedom == pytest.approx(5)


def test_only_the_part_of_a_variance_that_training_causes_counts_twice():
    luck = overfitted(np.array([0.7, 0.8, 0.6, 0.7]), np.array([0.7, 0.65, 0.45, 0.72]), 0.5)
    assert luck == pytest.approx([0, 0.5, 1, 0])
    variance = with_training(2 - np.eye(4), luck)
    assert variance.diagonal() == pytest.approx([1, 1.5, 2, 1]) and variance[0] == pytest.approx([1, 2.5, 3, 2])
    assert with_training(np.array([[1, 0.1], [0.1, 1]]), np.ones(2))[0, 1] == pytest.approx(0.2)


@pytest.mark.slow
def test_equal_features_on_30_items_are_seldom_called_different_and_a_wide_gap_always(simulation):
    def called(counts, over, runs):
        rng = np.random.default_rng(0)
        studies = (simulation.learned(simulation.new_world(rng, 30, counts=counts), rng, "groups") for _ in range(runs))
        found = (simulation.tested(simulation.accuracy, rows, over, luck) for rows, luck in studies)
        return np.mean([simulation.misses(each) for each in found])

    assert called((1, 1), "items", 150) < 0.09 and called((1, 1), "answers", 60) > 0.2
    assert called((1, 0), "items", 5) == 1
