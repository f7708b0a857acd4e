import numpy as np
import pytest

from simbench import Constraints
from simbench.data.space import Space
from simbench.models import permutation
from simbench.models.permutation import groups_differ

PERSON = np.arange(12).repeat(40)


def answered(rng, tastes, named=True, bare=False, derived=False):
    """Each row's answer by its own weights on two columns."""
    X = rng.normal(size=(8, 2))
    shown = rng.permuted(np.tile(np.arange(8), (len(tastes), 1)), axis=1)[:, :3]
    margins = np.square(X[shown[:, 0]] - X[shown[:, 2]]) - np.square(X[shown[:, 0]] - X[shown[:, 1]])
    turned = (margins * tastes).sum(axis=1) + rng.logistic(size=len(shown)) < 0
    triplets = np.where(turned[:, None], shown[:, [0, 2, 1]], shown)
    data = Constraints(triplets, groups={"participant": PERSON} if named else {}, derived=derived)
    return Space(X[:, :0], data) if bare else Space(X, data, facet_names=["a", "b"])


@pytest.mark.parametrize(
    ("group", "options", "shuffled"),
    [
        (PERSON % 2, {}, "people"),
        (PERSON % 2, {"bare": True}, "people"),
        (np.arange(480) % 2, {}, "the groups within each person"),
        (PERSON % 2, {"named": False}, "answers"),
        (PERSON, {}, "answers"),
    ],
)
def test_groups_that_weigh_the_facets_differently_are_found(group, options, shuffled, monkeypatch):
    monkeypatch.setattr(permutation, "SHUFFLES", 199)
    rng = np.random.default_rng(0)
    found = groups_differ(answered(rng, 2 * np.eye(2)[group % 2], **options), np.arange(480), group, rng)
    assert found.p < 0.02 and found.shuffled == shuffled


@pytest.mark.slow
def test_people_who_differ_are_not_taken_for_groups_that_do(monkeypatch):
    monkeypatch.setattr(permutation, "SHUFFLES", 39)
    rng = np.random.default_rng(0)
    studies = (answered(rng, np.exp(rng.normal(size=(12, 2)))[PERSON]) for _ in range(150))
    p = np.array([groups_differ(space, np.arange(480), PERSON % 2, rng).p for space in studies])
    assert np.mean(p <= 0.05) < 0.09 and 0.42 < p.mean() < 0.6


def test_derived_constraints_of_one_person_a_group_get_no_test():
    rng = np.random.default_rng(0)
    found = groups_differ(answered(rng, np.ones((480, 2)), derived=True), np.arange(480), PERSON, rng)
    assert np.isnan(found.p) and not found.shuffled


def test_too_many_answers_are_sampled(monkeypatch):
    monkeypatch.setattr(permutation, "MOST_VALUES", 1000)
    monkeypatch.setattr(permutation, "SHUFFLES", 99)
    rng, group = np.random.default_rng(0), np.arange(3000) % 2
    found = groups_differ(answered(rng, 2 * np.eye(2)[group], named=False), np.arange(3000), group, rng)
    assert found.p == 0.01 and found.units == 500
