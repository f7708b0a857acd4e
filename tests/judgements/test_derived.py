from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simbench import SimbenchError, judgements

DISTANCES = np.array([[0, 1, 2, 2], [1, 0, 3, 5], [2, 3, 0, 4], [2, 5, 4, 0]], dtype=float)


def listed(constraints):
    return sorted(map(tuple, constraints.triplets.tolist()))


def implied(distances):
    return [(s, a, b) for s, a, b in permutations(range(len(distances)), 3) if distances[s][a] < distances[s][b]]


@pytest.mark.parametrize(
    "values",
    [
        DISTANCES,
        DISTANCES + 9 * np.eye(4),
        np.triu(DISTANCES),
        np.tril(DISTANCES),
        np.where(np.tri(4), np.nan, DISTANCES),
        np.where(np.tri(4), -1, DISTANCES),
    ],
)
def test_a_matrix_gives_every_strict_comparison_whether_full_or_one_triangle(values):
    made = judgements.matrix(values, higher="different")
    assert listed(made) == listed(judgements.matrix(-values, higher="similar")) == implied(DISTANCES)
    assert made.derived


def test_each_row_of_an_asymmetric_matrix_speaks_for_its_own_anchor():
    values = [[0, 1, 2], [5, 0, 3], [1, 4, 0]]
    assert listed(judgements.matrix(values, higher="different")) == implied(values)


def test_ratings_of_all_pairs_equal_the_matrix():
    pairs = np.transpose(np.triu_indices(4, 1))
    assert listed(judgements.ratings(pairs, DISTANCES[tuple(pairs.T)], higher="different")) == implied(DISTANCES)


def test_ratings_are_compared_within_one_participant():
    groups = {"who": ["al", "al", "bo", "bo"], "trial": [1, 2, 1, 2], "site": [4, 4, 6, 6]}
    made = judgements.ratings(
        [[0, 1], [2, 0], [0, 1], [0, 3]], [1, 2, 9, 8], higher="similar", groups=groups, within="who"
    )
    assert made.triplets.tolist() == [[0, 2, 1], [0, 1, 3]]
    named = {name: [made.level(name, code) for code in values] for name, values in made.groups.items()}
    assert named == {"who": ["al", "bo"], "site": ["4", "6"], "trial": ["(several)"] * 2}


def test_repeated_ratings_count_as_their_mean_and_equal_ones_stay_tied():
    pairs = [[0, 1], [1, 0], [0, 1], [0, 2], [0, 3], [3, 0]]
    made = judgements.ratings(pairs, [0.1, 0.1, 0.1, 0.1, 0, 1], higher="different")
    assert listed(made) == [(0, 1, 3), (0, 2, 3)]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=9))
def test_in_a_hierarchy_the_item_with_the_deeper_common_class_is_nearer(paths):
    distances = [[-np.cumprod(np.equal(left, right)).sum() for right in paths] for left in paths]
    assert listed(judgements.labels(paths)) == implied(distances)


def test_an_item_is_nearer_to_its_own_prototype_than_to_the_others():
    made = judgements.labels(list("babac"), [10, 11, 12, 13, 14], prototypes=[1, 1, 0, 0, 1])
    assert listed(made) == [(12, 10, 11), (12, 10, 14), (13, 11, 10), (13, 11, 14)]


def test_each_participant_sorts_into_classes_of_their_own():
    made = judgements.labels(list("aababb"), [0, 1, 2] * 2, groups={"who": [1, 1, 1, 2, 2, 2]}, within="who")
    assert listed(made) == [(0, 1, 2), (1, 0, 2), (1, 2, 0), (2, 1, 0)]


def test_many_labels_give_a_seeded_sample_of_stated_size():
    classes = np.arange(50_000) % 5
    made = judgements.labels(classes, sample=2000)
    anchor, near, far = classes[made.triplets].T
    assert len(set(listed(made))) == made.counts["constraints drawn from those"] == 2000
    assert (anchor == near).all() and (anchor != far).all()
    assert made.counts["constraints implied"] == 50_000 * 9_999 * 40_000
    assert listed(made) == listed(judgements.labels(classes, sample=2000))
    assert listed(made) != listed(judgements.labels(classes, sample=2000, seed=1))


def test_past_the_limit_constraints_are_not_derived_unless_sampled():
    values = np.random.default_rng(0).random((400, 400))
    whole = judgements.matrix(values, higher="similar")
    assert whole.ratings.is_too_large and len(whole) == 400 * 399 * 398 // 2
    with pytest.raises(SimbenchError, match="`sample`"):
        whole.items()
    with pytest.raises(SimbenchError, match="`sample`"):
        judgements.labels(np.arange(5000) % 2, sample=None)
    assert len(judgements.matrix(values, higher="similar", sample=50)) == 50
