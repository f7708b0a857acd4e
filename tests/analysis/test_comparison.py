import numpy as np
import pytest
from scipy import stats

import simbench
from simbench.analysis.comparison import against_chance, holm, intervals
from simbench.analysis.jackknife import estimate, from_rows
from simbench.analysis.rows import TestRows
from simbench.analysis.scores import final
from simbench.data.measures.score import Score

GROUPS = {"groups": {}}
SHARE = Score("share", "", low=0, high=1, chance=0.5)
TWO = {"euclidean": {}, "random": {"draws": 1}}


def test_for_models_that_learn_nothing_it_is_a_paired_t_test_over_answers(results_of):
    rng = np.random.default_rng(0)
    results = results_of(simbench.Constraints(rng.permutation(600).reshape(-1, 3)), algorithms=TWO, samplings=GROUPS)
    reference = stats.ttest_rel(*results.outcomes("groups", "accuracy")["hit"].values.astype(float))
    row = simbench.compare(results, against="random", over="answers").iloc[0]
    assert (row["p"], row["low"], row["high"]) == pytest.approx((reference.pvalue, *reference.confidence_interval()))


@pytest.mark.parametrize(
    ("people", "by", "over", "unit"),
    [
        (1, "triple", "items", "item"),
        (4, "triple", "items", "item"),
        (4, "participant", "both", "item and participant"),
        (5, "triple", "both", "item and participant"),
        (1, "study", "items", "item and study"),
        (12, "study", "both", "item and study"),
    ],
)
def test_the_default_generalises_over_items_and_whatever_else_the_data_allows(results_of, people, by, over, unit):
    rows = np.random.default_rng(0).permuted(np.tile(np.arange(30), (120, 1)), axis=1)[:, :3]
    groups = {"participant": np.arange(120) % people, "study": np.arange(120) % 6}
    results = results_of(simbench.Constraints(rows, groups=groups), samplings={"groups": {"by": by}})
    found = estimate(results, "groups", "accuracy")
    assert (found.over, found.unit) == (over, unit)
    if people == 1:
        with pytest.raises(simbench.SimbenchError, match="needs the answers of two people"):
            estimate(results, "groups", "accuracy", "people")


def test_neither_repeats_nor_parted_triples_count_as_new_data(results_of):
    samplings = {"once": {"use": "groups"}, "often": {"use": "groups", "repeats": 3}, "parted": {"use": "constraints"}}
    results = results_of(samplings=samplings)
    once, often, parted = (estimate(results, name, "accuracy", "answers") for name in samplings)
    assert once.units == often.units == parted.units == 1000
    assert [*often.variances, *parted.variances] == pytest.approx([*once.variances] * 2, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["accuracy", "weighted_accuracy", "odd_one_out_accuracy"])
def test_differences_are_those_of_the_tables_means(study, cube, metric):
    table = simbench.compare(study, metric=metric, sampling="groups", against="euclidean").set_index("algorithm")
    means = final(cube.sel(sampling=["groups"]), metric).set_index("algorithm")["mean"]
    assert table["difference"].to_dict() == pytest.approx(
        (means - means["euclidean"]).drop("euclidean").to_dict(), nan_ok=True
    )
    assert table.loc["</script>", "significant"] and table.loc["</script>", "low"] > 0


@pytest.mark.slow
def test_all_pairs_are_listed_and_failed_ones_are_not_tested(study):
    table = simbench.compare(study, sampling="groups")
    failed = table["against"] == "[bold]a|b"
    assert len(table) == 15 and failed.sum() == 5
    assert table["p"][failed].isna().all() and not table["significant"][failed].any()
    assert table["p_holm"].min() == pytest.approx(10 * table["p"].min())


def test_equal_outcomes_are_no_difference(results_of):
    row = simbench.compare(results_of(algorithms={"euclidean": {}, "twin": {"use": "euclidean"}})).iloc[0]
    assert (row["difference"], row["p"], row["significant"]) == (0, 1, False)


def test_holm_steps_down_and_never_falls():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6])) == pytest.approx(
        [0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True
    )


def of_answers(values, score=SHARE):
    rows = TestRows(
        values, np.full(values.shape[1], 1 / values.shape[1]), np.arange(3 * values.shape[1]).reshape(-1, 3)
    )
    return from_rows(score, rows, values.mean(axis=1), np.zeros(len(values)), "answers")


def test_a_perfect_score_still_has_an_interval():
    low, high = intervals(of_answers(np.ones((1, 20))))
    assert 0.8 < low[0] < 0.9 and high[0] == pytest.approx(1)


@pytest.mark.parametrize("score", [SHARE, Score("loss", "", better="lower", low=0, chance=0.5)])
def test_a_score_differs_from_chance_where_its_interval_excludes_chance(score):
    found = of_answers(1.0 * (np.arange(60) < np.arange(5, 56)[:, None]), score)
    low, high = intervals(found)
    assert ((against_chance(found) < 0.05) == ((low > 0.5) | (high < 0.5))).all()
    assert 30 < (against_chance(found) < 0.05).sum() < 40


@pytest.mark.slow
def test_a_selection_of_algorithms_is_compared_but_one_of_sizes_is_refused(cube):
    assert len(simbench.compare(cube.isel(algorithm=[0, 1]))) == 2
    with pytest.raises(simbench.SimbenchError, match="Select no folds, sizes"):
        simbench.compare(cube.sel(size=[30]))
