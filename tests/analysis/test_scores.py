import numpy as np
import pytest

from simbench import SimbenchError
from simbench.analysis.notes import cautions
from simbench.analysis.scores import final, select


def test_padding_is_not_a_failure(cube):
    row = final(cube, "accuracy").set_index(["algorithm", "sampling"]).loc["euclidean", "groups"]
    folds = cube["accuracy"].sel(algorithm="euclidean", sampling="groups", split="test").isel(size=-1).values[:4]
    assert (row["folds"], row["scored"], row["failed"]) == (4, 4, 0)
    assert (row["mean"], row["sd"]) == pytest.approx((folds.mean(), folds.std(ddof=1)))


def test_a_failed_fold_leaves_no_mean(cube):
    rows = final(cube, "accuracy").query("0 < failed < folds")
    assert set(rows["algorithm"]) == {"[bold]a|b"}
    assert rows[["mean", "sd"]].isna().all(axis=None)


def test_a_fold_without_a_whole_question_is_counted_and_said(cube):
    cube["odd_one_out_accuracy"].loc[{"sampling": "groups", "fold": 0}] = np.nan
    row = final(cube, "odd_one_out_accuracy").iloc[1]
    assert (row["scored"], row["folds"]) == (3, 4) and row["mean"] > 0
    assert "1 of the 4 folds have nothing that counts" in cautions(cube, "odd_one_out_accuracy")[-1]


def test_a_label_is_matched_as_it_stands_before_it_is_a_pattern(cube):
    assert list(select(cube, {"algorithm": ["[bold]a|b", "euc*"]})["algorithm"]) == ["euclidean", "[bold]a|b"]


def test_filters_that_exclude_each_other_are_an_error(cube):
    with pytest.raises(SimbenchError, match="no algorithm matches all"):
        select(cube, {"learner": ["euclidean"], "features": ["pca"]})
