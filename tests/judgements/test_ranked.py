import numpy as np
import pytest

from simbench import SimbenchError, judgements


def test_a_ranking_pairs_every_similar_with_every_dissimilar_item():
    made = judgements.rankings([0, 5], [[1, 2], [0]], [[3, 4], [1]], {"who": ["al", "bo"]})
    assert made.triplets.tolist() == [[0, 1, 3], [0, 1, 4], [0, 2, 3], [0, 2, 4], [5, 0, 1]]
    assert made.groups["ranking"].tolist() == made.groups["who"].tolist() == [0, 0, 0, 0, 1]
    assert (made.weights == 1).all()


def test_in_an_ordered_list_each_item_is_nearer_than_all_after_it():
    made = judgements.rankings([0, 1], np.array([[3, 1, 2], [2, 0, -1]]))
    assert made.triplets.tolist() == [[0, 3, 1], [0, 3, 2], [0, 1, 2], [1, 2, 0]]


def test_an_item_on_both_sides_is_refused():
    with pytest.raises(SimbenchError, match="twice"):
        judgements.rankings([0], [[1]], [[1]])


def test_a_list_too_long_for_the_limit_is_refused():
    with pytest.raises(SimbenchError, match="limit"):
        judgements.rankings([0], [range(1, 100_000)])


def test_only_decisive_histograms_give_rankings():
    made = judgements.rankings_from_votes([[0, 1, 2], [3, 4, 5]], [[1, 0, 4], [2, 2, 0]])
    assert made.triplets.tolist() == [[0, 1, 2], [1, 0, 2]]
    assert made.counts["histograms dropped for having no clear odd one out"] == 1


def test_histograms_that_share_a_similar_pair_merge_into_one_ranking():
    made = judgements.rankings_from_votes([[0, 1, 2], [0, 1, 3]], [[0, 0, 1], [0, 0, 1]])
    assert made.triplets.tolist() == [[0, 1, 2], [0, 1, 3], [1, 0, 2], [1, 0, 3]]
    assert made.counts["rankings"] == 2


def test_disagreeing_histograms_and_inconsistent_rankings_are_dropped_and_counted():
    made = judgements.rankings_from_votes([[0, 1, 2], [0, 1, 3], [0, 4, 5]], [[0, 0, 1], [0, 1, 0], [0, 0, 1]])
    assert made.triplets.tolist() == [[4, 0, 5]]
    assert made.counts["rankings dropped as inconsistent"] == 1
    assert made.counts["histograms dropped for disagreeing with another"] == 2
