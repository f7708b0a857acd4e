import numpy as np
import pytest

import simbench
from simbench.analysis import by_margin, ceiling

TRIPLES = np.arange(12).reshape(4, 3)
COUNTS = np.array([[3, 1, 0], [1, 1, 0], [0, 0, 2], [0, 1, 0]])
# Of the 8 votes on repeated questions, the 3 of the first majority and the last 2 are predicted by the others.
AGREEMENT = 5 / 8


@pytest.mark.parametrize("consolidate", [True, False])
def test_no_vote_counts_for_itself(results_of, consolidate):
    results = results_of(simbench.judgements.votes(TRIPLES, COUNTS, consolidate=consolidate))
    found = ceiling(results, "odd_one_out_accuracy")
    assert (found.value, found.answers, found.questions, found.share) == pytest.approx((AGREEMENT, 8, 3, 8 / 9))
    assert ceiling(results, "accuracy") is None  # it counts a verdict once, whatever its votes


def test_people_who_guess_agree_by_chance(results_of):
    results = results_of(dataset={"use": "simulated", "judgements": 6000, "repeats": 3, "noise": 1000.0})
    assert ceiling(results, "odd_one_out_accuracy").value == pytest.approx(1 / 3, abs=0.025)
    assert ceiling(results, "accuracy").value == pytest.approx(1 / 2, abs=0.025)


def test_repeated_triplets_have_a_ceiling(results_of):
    rows = [[0, 1, 2], [0, 1, 2], [0, 2, 1], [3, 4, 5], [3, 4, 5], [6, 7, 8]]
    assert ceiling(results_of(simbench.judgements.triplets(rows))).value == pytest.approx((0.5 + 0.5 + 0 + 2) / 5)


def test_there_is_no_ceiling_without_repeats_or_from_net_votes(results_of):
    assert ceiling(results_of()) is None
    net = results_of(simbench.Constraints(TRIPLES, [5, 3, 2, 1], votes=True))
    assert ceiling(net, "accuracy") is None and ceiling(net, "weighted_accuracy") is None


def test_clear_majorities_are_easier_to_predict(study):
    table = by_margin(study, "groups").set_index(["algorithm", "margin"])["accuracy"]
    assert table["</script>", "3–4"] > table["</script>", "1"] + 0.1
    assert table["[bold]a|b"].isna().all()


def test_net_votes_are_their_own_margins(results_of):
    table = by_margin(results_of(simbench.Constraints(TRIPLES, [20, 3, 4, 1], votes=True)))
    assert table.set_index("margin")["constraints"].to_dict() == {"1": 1, "3–4": 2, "17+": 1}


def test_the_upper_ceiling_is_the_majoritys_share(results_of):
    found = ceiling(results_of(simbench.judgements.votes(TRIPLES, COUNTS)), "odd_one_out_accuracy")
    assert (found.lower, found.upper) == pytest.approx((AGREEMENT, 6 / 8))


def test_a_ceiling_is_on_the_tested_answers_and_so_is_the_way_to_it(results_of):
    rows = [[0, 1, 2], [0, 1, 2], [0, 2, 1], [3, 4, 5], [3, 4, 5], [6, 7, 8], [9, 10, 11], [9, 11, 10]]
    data = simbench.judgements.triplets(rows, groups={"split": ["test"] * 6 + ["train"] * 2})
    results = results_of(data, samplings={"given": {"column": "split"}})
    found, hits = ceiling(results, sampling="given"), results.outcomes("given", "accuracy")["hit"].values[0]
    assert (found.lower, found.upper, found.answers, found.share) == pytest.approx((3 / 5, 4 / 5, 5, 5 / 6))
    assert found.reached["euclidean"] == pytest.approx((hits[:5].mean() - 0.5) / (3 / 5 - 0.5))


def test_sortings_are_predicted_by_how_often_the_others_put_a_pair_together(results_of):
    classes = np.random.default_rng(0).integers(3, size=(5, 12))
    people = {"participant": np.arange(5).repeat(12)}
    data = simbench.judgements.labels(classes.ravel(), np.tile(np.arange(12), 5), groups=people, within="participant")
    (anchor, near, far), person = data.triplets.T, data.groups["participant"]
    votes = 1 * (classes[:, anchor] == classes[:, near]) - (classes[:, anchor] == classes[:, far])
    others, everyone = votes.sum(axis=0) - votes[person, np.arange(len(data))], votes.sum(axis=0)
    found = ceiling(results_of(data))
    assert (found.lower, found.upper) == pytest.approx([(np.sign(each).mean() + 1) / 2 for each in (others, everyone)])
