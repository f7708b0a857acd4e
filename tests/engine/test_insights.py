"""Importance, maps and missed judgements, on simulated data whose truth is known."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import simbench
from simbench import analysis
from simbench.engine.insights import explainer
from simbench.report import write_report

pytestmark = pytest.mark.slow

DATA = '''
import numpy as np
import simbench

def data(*, unit: float = 1, idle: int = 0, rated: bool = False, slips: int = 0):
    """People weigh `strong` and `weak`, and neither `unused` nor the other columns of the block `wide`."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 3))
    points = values * [1, 0.6, 0]
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    if rated:
        noisy = np.sqrt(squares[:30, :30]) + 0.2 * rng.normal(size=(6, 30, 30))
        constraints = simbench.judgements.matrix(noisy + noisy.transpose(0, 2, 1), higher="different")
        values = values[:30]
    else:
        shown = np.array([rng.choice(80, 3, replace=False) for _ in range(1500)])
        opposite = squares[shown[:, [1, 0, 0]], shown[:, [2, 2, 1]]]
        picked = (opposite + 0.2 * rng.gumbel(size=shown.shape)).argmin(axis=1)
        for row in np.argsort(np.sort(opposite)[:, 0] - np.sort(opposite)[:, 1])[:slips]:
            picked[row] = opposite[row].argmax()
        answers = np.take_along_axis(shown, np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])[picked], axis=1)
        constraints = simbench.judgements.odd_one_out(answers)
    values = np.hstack([values * [1 / unit, 1, unit], rng.normal(size=(len(values), idle))])
    block = simbench.Block(values, ["strong", "weak", "unused", *(f"idle{k}" for k in range(idle))])
    ids = [f"i{k}" for k in range(len(values))]
    return simbench.Dataset(ids, {"wide": block}, constraints, labels={"title": [f"Song {k}" for k in ids]})
'''
LEARNERS = '''
from pathlib import Path
import numpy as np
import simbench

def count():
    with Path(__file__).with_name("fits").open("a") as file:
        file.write("x")

def closure(train, rng, *, power: float = 2):
    """A distance that cannot be saved, and never looks at the third column."""
    count()
    return lambda left, right: (np.abs(left - right)[:, :2] ** power) @ [1, 0.36]

def weights(train, rng, *, second: float = 0.36):
    count()
    return simbench.WeightedFacets([1, second, 0])

def picky(train, rng):
    """Knows only the rows that it was trained beside."""
    known = {row.tobytes() for row in train.vectors}
    def distance(left, right):
        if any(row.tobytes() not in known for row in left):
            raise ValueError("never seen")
        return ((left - right) ** 2).sum(axis=1)
    return distance
'''


@pytest.fixture
def explain(write, tmp_path):
    write("data.py", DATA), write("learners.py", LEARNERS)

    def explain(algorithms, dataset=(), out="out", jobs=0, **keys):
        spec = {"dataset": {"use": "data.py:data", **dict(dataset)}, "samplings": {"groups": {"folds": 3}}}
        simbench.run(spec | {"algorithms": algorithms} | keys, out, jobs=jobs)
        return tmp_path / out

    return explain


def assert_finds_the_truth(table):
    assert list(table.index[:2]) == ["strong", "weak"] and (table["low"][:2] > 0).all()
    assert table["low"]["unused"] <= 0 <= table["high"]["unused"] < table["importance"]["weak"] / 2


def fits(folder):
    return len((folder.parent / "fits").read_text())


@pytest.mark.parametrize("transforms", [["standardize"], ["standardize", {"use": "pca", "components": 3}]])
def test_importance_ranks_what_matters_whatever_the_units(explain, transforms):
    features = {"all": {"transforms": transforms}}
    plain, scaled = (
        analysis.importance(explain({"mlr": {}}, {"unit": unit}, f"unit{unit}", features=features)) for unit in (1, 1e4)
    )
    assert_finds_the_truth(plain)
    pd.testing.assert_frame_equal(plain, scaled, atol=2e-3)


def test_importance_needs_no_scaling_where_the_learner_needs_none(explain):
    assert_finds_the_truth(analysis.importance(explain({"auto": {}}, {"unit": 1000}, samplings={"items": {}})))


@pytest.mark.parametrize(
    ("metric", "rated"),
    [("log_loss", False), ("odd_one_out_accuracy", False), ("spearman", True), ("kendall", True), ("accuracy", True)],
)
def test_importance_is_a_loss_in_any_leading_score(explain, metric, rated):
    folder = explain({"logistic": {}}, {"rated": rated}, metric=metric, scores=[metric])
    assert_finds_the_truth(table := analysis.importance(folder))
    assert table.attrs["score"] == metric
    assert ("People find" in analysis.missed(folder)["judgement"][0]) == rated
    write_report(folder, "page.html")


def test_importance_is_the_loss_that_shuffling_by_hand_gives(explain):
    folder = explain({"learners.py:weights": {}})
    points = np.random.default_rng(0).normal(size=(80, 3)) * [1, 0.6, 0]
    triplets, rng = xr.load_dataset(folder / "cube.nc", group="constraints")["triplet"].values, np.random.default_rng(1)

    def accuracy(points):
        anchor, near, far = points[triplets.T]
        return np.mean(((anchor - far) ** 2).sum(axis=1) > ((anchor - near) ** 2).sum(axis=1))

    shuffled = np.mean([accuracy(np.column_stack([rng.permutation(points[:, 0]), points[:, 1]])) for _ in range(50)])
    assert analysis.importance(folder)["importance"]["strong"] == pytest.approx(accuracy(points) - shuffled, abs=0.03)


def test_facets_are_shuffled_whole(explain):
    facets = {
        "heard": {"use": "euclidean", "columns": ["strong", "weak"]},
        "unused": {"use": "absolute", "columns": "unused"},
    }
    table = analysis.importance(explain({"qp": {}}, features={"all": {"facets": facets}}))
    assert table["columns"].to_dict() == {"heard": 2, "unused": 1} and table["low"]["heard"] > 0.2


def test_the_columns_that_matter_are_found_in_a_wide_block(explain):
    table = analysis.importance(explain({"qp": {}}, {"idle": 400}))
    assert list(table.index[:2]) == ["wide", "wide: strong"] and table["columns"]["wide"] == 403
    assert table["low"]["wide: strong"] > 0 and len(table) <= 13


def test_a_distance_that_cannot_be_saved_is_explained_without_another_fit(explain):
    folder = explain({"learners.py:closure": {}}, jobs=1)
    assert_finds_the_truth(analysis.importance(folder))
    assert len(analysis.item_map(folder)) == 80 and fits(folder) == 3


def test_a_distance_that_fails_on_shuffled_items_keeps_its_scores_and_says_why(explain):
    folder = explain({"learners.py:picky": {}})
    assert xr.load_dataset(folder / "cube.nc")["accuracy"].notnull().all()
    with pytest.raises(simbench.SimbenchError, match="never seen"):
        analysis.importance(folder)
    write_report(folder, "page.html")
    assert "never seen" in (folder.parent / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("learner", "option", "again"), [("weights", "second", 0), ("closure", "power", 3 * 3)])
def test_of_many_algorithms_the_best_are_explained(explain, learner, option, again):
    algorithms = {"mine": {"use": f"learners.py:{learner}", "grid": {option: [0.3 * k for k in range(1, 15)]}}}
    folder = explain(algorithms)
    ranked = xr.load_dataset(folder / "cube.nc")["accuracy"].sel(split="test").mean("fold").squeeze().to_series()
    ranked = ranked.sort_values(ascending=False, kind="stable").index
    assert_finds_the_truth(analysis.importance(folder, ranked[2]))
    assert analysis.item_map(folder).attrs["algorithm"] == ranked[0]
    with pytest.raises(simbench.SimbenchError, match="only the best 3"):
        analysis.importance(folder, ranked[3])
    assert fits(explain(algorithms)) == 14 * 3 + again


def test_insights_are_cached_and_do_not_depend_on_what_the_cache_held(explain, monkeypatch):
    algorithms = {"learners.py:weights": {}}
    folder = explain(algorithms, explain=False)
    with pytest.raises(simbench.SimbenchError, match="explain = false"):
        analysis.missed(folder)
    explain(algorithms, metric="odd_one_out_accuracy")
    assert fits(explain(algorithms)) == 3
    fresh = explain(algorithms, out="fresh")
    monkeypatch.setattr(explainer.Explainer, "add_to", None)
    explain(algorithms)
    for read in (analysis.importance, analysis.missed, analysis.item_map):
        pd.testing.assert_frame_equal(read(folder), read(fresh))


def test_a_map_of_two_dimensions_is_faithful_and_one_of_twenty_says_that_it_is_not(explain):
    flat = analysis.item_map(explain({"learners.py:weights": {}}))
    assert flat.attrs["agreement"] > 0.999 and flat.attrs["kept"] > 0.99
    points = np.random.default_rng(0).normal(size=(80, 3)) * [1, 0.6, 0]
    nearest = np.argsort(((points - points[7]) ** 2).sum(axis=1))[1:6]
    assert flat["neighbours"]["i7"] == [f"i{k}" for k in nearest] and flat["name"]["i7"] == "Song i7"
    deep = analysis.item_map(explain({"euclidean": {}}, {"idle": 17}, "deep"))
    assert 0.5 < deep.attrs["agreement"] < 0.75 and deep.attrs["kept"] < 0.4


def test_the_worst_misses_are_the_answers_that_were_spoiled(explain):
    clean, spoiled = (explain({"learners.py:weights": {}}, {"slips": n}, f"slips{n}") for n in (0, 3))
    before, after = (
        xr.load_dataset(each / "cube.nc", group="constraints")["triplet"].values for each in (clean, spoiled)
    )
    changed = {frozenset(f"i{k}" for k in row) for row in after[(before != after).any(axis=1)]}
    worst = analysis.missed(spoiled)[:3]
    assert {frozenset(row) for row in worst[["anchor", "near", "far"]].values} == changed
    assert worst["judgement"][0].startswith(f"“Song {worst['far'][0]}” is the odd one out")


def test_a_model_without_features_has_a_map_and_misses_but_no_importance(explain):
    folder = explain({"embedding": {}}, samplings={"groups": {"folds": 2}, "items": {}})
    assert len(analysis.item_map(folder)) == 80 and len(analysis.missed(folder, sampling="groups")) == 20
    with pytest.raises(simbench.SimbenchError, match="no importance"):
        analysis.importance(folder, sampling="groups")
    write_report(folder, "page.html")


def test_a_merged_cube_keeps_what_each_run_found(explain):
    parts = [
        explain({"random": {}}, out="plain", explain=False),
        explain({"learners.py:weights": {}}, out="weights"),
        explain({"euclidean": {}}, out="odd", metric="odd_one_out_accuracy"),
        explain({"qp": {}}, out="unshared", metric="log_loss", scores=["log_loss"]),
        explain({"embedding": {}}, out="bare"),
    ]
    simbench.merge(parts, "merged")
    for part, read in [
        (1, analysis.importance),
        (2, analysis.importance),
        (3, analysis.missed),
        (4, analysis.item_map),
    ]:
        own = read(parts[part])
        pd.testing.assert_frame_equal(merged := read("merged", own.attrs["algorithm"]), own)
        assert merged.attrs == own.attrs
    with pytest.raises(simbench.SimbenchError, match='no importance of features of "qp"'):
        analysis.importance("merged", "qp")
    write_report("merged", "page.html")
