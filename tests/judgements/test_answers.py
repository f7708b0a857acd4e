import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from simbench import SimbenchError, judgements


def test_an_odd_one_out_answer_gives_two_constraints_that_share_its_weight_and_groups():
    made = judgements.odd_one_out([[0, 1, 2], [3, 2, 1]], [2, 5], {"who": pd.Categorical(["bo", "al"])})
    assert made.triplets.tolist() == [[0, 1, 2], [1, 0, 2], [3, 2, 1], [2, 3, 1]]
    assert made.weights.tolist() == [2, 2, 5, 5]
    assert made.groups["odd_one_out"].tolist() == [0, 0, 1, 1]
    assert [made.level("who", code) for code in made.groups["who"]] == ["bo", "bo", "al", "al"]
    assert not made.votes


def test_repeated_and_opposing_triplets_count_as_given():
    rows = [[0, 1, 2], [0, 1, 2], [0, 2, 1]]
    assert judgements.triplets(rows).triplets.tolist() == rows


@pytest.mark.parametrize("name", ["odd_one_out", "ranking", "triple", "constraint", "component", "item"])
def test_a_column_never_takes_over_a_built_in_grouping(name):
    made = judgements.triplets([[0, 1, 2]], groups={name: [7]})
    assert list(made.groups) == [f"{name}_column"]


def test_votes_are_netted_and_the_raw_counts_kept():
    made = judgements.votes([[0, 1, 2]], [[0, 1, 4]])
    assert dict(zip(map(tuple, made.triplets.tolist()), made.weights, strict=True)) == {
        (0, 1, 2): 3,
        (1, 0, 2): 4,
        (2, 0, 1): 1,
    }
    assert made.votes and "odd_one_out" not in made.groups
    assert made.raw.weights.tolist() == [1, 1, 4, 4]
    assert made.raw.groups["odd_one_out"].tolist() == [0, 0, 1, 1]
    assert (made.counts["judgements"], made.counts["edges"], made.counts["edges after netting"]) == (5, 10, 8)


@pytest.mark.parametrize(
    ("rows", "counts", "cause"),
    [([[0, 1, 1]], [[1, 1, 1]], "twice"), ([[0, 1, 2]], [[1, -1, 1]], "negative"), ([[0, 1]], [[1, 1]], "rows of 3")],
)
def test_impossible_votes_are_refused(rows, counts, cause):
    with pytest.raises(SimbenchError, match=cause):
        judgements.votes(rows, counts)


def test_the_magnatagatune_votes_give_the_authors_constraints_and_rankings(real_data):
    table = judgements.read_table(real_data / "magnatagatune/comparisons_net.csv")
    cells = np.column_stack([table.numbers(column) for column in range(6)])
    made = judgements.votes(cells[:, :3], cells[:, 3:])
    stored = loadmat(real_data / "magnatagatune/rel_music_raw_features+simdata_ISMIR12.mat")
    expected = np.vstack(list(stored["sontest"].ravel()))
    assert sorted(np.column_stack([made.triplets, made.weights]).tolist()) == sorted(expected.tolist())
    ranked = judgements.rankings_from_votes(cells[:, :3], cells[:, 3:])
    assert (len(made), len(set(ranked.groups["ranking"])), len(ranked)) == (860, 578, 602)
