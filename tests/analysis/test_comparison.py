import importlib.util
import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import simbench
from simbench.analysis.comparison import holm, intervals
from simbench.analysis.jackknife import TRAINING_ALLOWANCE, Estimates, estimate
from simbench.analysis.scores import final

TWO = {"euclidean": {}, "random": {"draws": 1}}


def test_with_one_row_a_group_it_is_a_paired_t_test_with_the_allowance(results_of):
    rng = np.random.default_rng(0)
    results = results_of(simbench.Constraints(rng.permutation(600).reshape(-1, 3)), algorithms=TWO)
    reference = stats.ttest_rel(*results.details.outcomes["groups", "accuracy"]["hit"].values.astype(float))
    row = simbench.compare(results, against="random").iloc[0]
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(reference.statistic) / TRAINING_ALLOWANCE**0.5, 199))
    assert row["high"] - row["low"] == pytest.approx(np.ptp(reference.confidence_interval()) * TRAINING_ALLOWANCE**0.5)


def test_neither_repeats_nor_parted_triples_count_as_new_data(results_of):
    samplings = {"once": {"use": "groups"}, "often": {"use": "groups", "repeats": 3}, "parted": {"use": "constraints"}}
    results = results_of(samplings=samplings)
    once, often, parted = (estimate(results, name, "accuracy") for name in samplings)
    assert once.units == often.units == parted.units == 1000
    assert [*often.variances, *parted.variances] == pytest.approx([*once.variances] * 2, rel=1e-3)


@pytest.mark.parametrize("sampler", [{"use": "items", "repeats": 2}, {"use": "groups", "by": "participant"}])
def test_every_two_rows_that_share_something_count_together(results_of, sampler):
    dataset = {"use": "simulated", "items": 40, "judgements": 600, "repeats": 2}
    results = results_of(dataset=dataset, samplings={"s": sampler})
    outcomes = results.details.outcomes["s", "accuracy"]
    fold, unit, hit = outcomes["test_fold"].values, outcomes["unit"].values, outcomes["hit"].values[0]
    members = np.eye(40)[results.constraints.triplets[outcomes["constraint"].values]].sum(axis=1)
    common = members @ members.T
    together = common > 0 if sampler["use"] == "items" else (common == 3) | (unit[:, None] == unit)
    shares = 1 / np.bincount(fold)[fold] / (fold.max() + 1)
    effects = shares * (hit - shares @ hit)
    masks = [together, common == 3, *([] if sampler["use"] == "items" else [unit[:, None] == unit])]
    variance = max(effects @ mask @ effects / (1 - shares @ mask @ shares) for mask in masks)
    assert estimate(results, "s", "accuracy").variances == pytest.approx([TRAINING_ALLOWANCE * variance], rel=1e-4)


@pytest.mark.parametrize("metric", ["accuracy", "weighted_accuracy", "odd_one_out_accuracy"])
def test_differences_are_those_of_the_tables_means(study, cube, metric):
    table = simbench.compare(study, metric=metric, sampling="groups", against="euclidean").set_index("algorithm")
    means = final(cube.sel(sampling=["groups"]), metric).set_index("algorithm")["mean"]
    assert table["difference"].to_dict() == pytest.approx(
        (means - means["euclidean"]).drop("euclidean").to_dict(), nan_ok=True
    )
    assert table.loc["</script>", "significant"] and table.loc["</script>", "low"] > 0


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


def test_a_perfect_score_still_has_an_interval():
    low, high = intervals(Estimates(np.ones(1), np.zeros(1), np.zeros((1, 1)), 20, "triple"))
    assert 0.8 < low[0] < 0.9 and high[0] == pytest.approx(1)


def test_a_selection_of_algorithms_is_compared_but_one_of_sizes_is_refused(cube):
    assert len(simbench.compare(cube.isel(algorithm=[0, 1]))) == 2
    with pytest.raises(simbench.SimbenchError, match="Select neither folds nor sizes"):
        simbench.compare(cube.sel(size=[30]))


def test_equally_good_learners_are_seldom_called_different_and_a_wide_gap_always(repository):
    spec = importlib.util.spec_from_file_location("significance", repository / "benchmarks/significance.py")
    spec.loader.exec_module(benchmark := importlib.util.module_from_spec(spec))
    for counts, runs, (least, most) in (([1, 1], 30, (0, 2)), ([1, 0], 2, (2, 2))):
        trials = pd.concat(itertools.starmap(benchmark.trial, [(seed, 300, counts) for seed in range(runs)]))
        assert trials.groupby("sampling")["significant"].sum().between(least, most).all()
