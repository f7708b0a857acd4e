"""The cube's shape, and its numbers against a direct computation."""

import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from simbench.core.study import load_study

pytestmark = pytest.mark.slow

PLUGINS = """
import json
import numpy as np, simbench

def data(*, kind: str = "odd"):
    rng = np.random.default_rng(0)
    X = rng.integers(3, size=(9, 2))  # few values, so that distances tie
    shown = np.array([rng.permutation(9)[:4] for _ in range(60)])
    odd = simbench.judgements.odd_one_out(shown[:, :3])
    constraints = {
        "odd": odd,
        "consolidated": simbench.judgements.consolidate(odd),
        "ranked": simbench.judgements.rankings(shown[:, 0], shown[:, 1:2], shown[:, 2:]),
        "votes": simbench.Constraints(shown[:, :3], [4] * 60, votes=True),
        "weighted": simbench.Constraints(shown[:, :3], rng.choice([4, 16], 60)),
    }[kind]
    return simbench.Dataset(range(9), {"x": X, "id": np.arange(9)}, constraints)

def halves(constraints, rng):
    grouping = "ranking" if "ranking" in constraints.groups else "triple"
    first = constraints.group(grouping) % 2 == 0
    return [simbench.Fold(np.flatnonzero(first), np.flatnonzero(~first), grouping)]

def spy(train, rng):
    with open("seen", "a") as file:
        print(json.dumps([train.vectors[train.triplets, -1].tolist(), train.weights.tolist()]), file=file)
    return simbench.WeightedFacets([1, 1, 0])

def signed(train, rng, *, sign: float):
    return simbench.WeightedFacets([sign] * len(train.facet_names))
"""


@pytest.fixture
def own(write):
    """A spec on the data above, and that data."""
    write("mine.py", PLUGINS)

    def own(kind, **keys):
        spec = {"dataset": {"use": "mine.py:data", "kind": kind}, "samplings": {"s": "mine.py:halves"}}
        spec |= {"algorithms": {"spy": "mine.py:spy"}, "ties": "wrong"} | keys
        return spec, load_study(spec).dataset()

    return own


def seen():
    """The triplets and weights of each fit."""
    fits = map(json.loads, Path("seen").read_text().splitlines())
    return [([tuple(map(int, row)) for row in rows], weights) for rows, weights in fits]


def gaps(data, triplets):
    anchor, near, far = data.blocks["x"][np.array(triplets).T]
    return ((anchor - far) ** 2 - (anchor - near) ** 2).sum(axis=1)


def test_the_cube_has_five_labelled_dimensions_and_reads_back(spec, run):
    algorithms = {"euclidean": {"features": "a"}, "random": {"grid": {"weighting": ["none", "full"]}}}
    samplings = {"two": {"use": "groups", "folds": 2}, "three": {"use": "groups", "folds": 3}}
    features = {"a": {}, "b/c": {"blocks": "timbre"}}
    cube = run(spec(algorithms, samplings=samplings, features=features, sizes=[10**6, "all", 20]))
    assert cube.accuracy.dims == ("algorithm", "sampling", "fold", "size", "split")
    assert cube["error"].dims == cube.unused_accuracy.dims == cube.accuracy.dims[:4]
    labels = [f"random {name} weighting={weighting}" for name in features for weighting in ("none", "full")]
    assert list(cube["algorithm"].values) == ["euclidean", *labels]
    assert list(cube["learner"].values) == ["euclidean", *["random"] * 4]
    assert list(cube["features"].values) == ["a", "a", "a", "b/c", "b/c"]
    assert list(cube["size"].values) == [20, cube.n_constraints.max()]
    assert cube.accuracy.sel(sampling="two", fold=2).isnull().all()
    assert cube.accuracy.sel(sampling="three").notnull().all()
    assert xr.load_dataset("out/cube.nc").identical(cube)


def test_neither_jobs_nor_the_names_and_order_of_tables_change_a_number(spec, run):
    def study(names, order):
        tables = {
            "algorithms": ["random", "gradient"],
            "samplings": [{"use": "groups", "folds": 2}, {"use": "constraints", "folds": 2, "subsets": "fresh"}],
            "features": [
                {"transforms": ["noise"]},
                {"facets": dict([("tags", "jaccard"), ("timbre", "cosine")][::order])},
            ],
        }
        named = {key: dict([*zip(names, two, strict=True)][::order]) for key, two in tables.items()}
        return spec(sizes=[20, "all"], **named)

    first, second = run(study("ab", 1)), run(study("yx", -1), "other", jobs=2)
    np.testing.assert_array_equal(second.accuracy[::-1, ::-1], first.accuracy)
    assert not run(study("ab", 1) | {"seed": 1}).accuracy.equals(first.accuracy)


def test_scores_match_a_direct_computation(own, run):
    spec, data = own("weighted", sizes=[10, "all"])
    cube = run(spec).squeeze()
    triplets, first = data.constraints.triplets, data.constraints.group("triple") % 2 == 0
    for split, rows in (("train", first), ("test", ~first)):
        cell, gap = cube.isel(size=1).sel(split=split), gaps(data, triplets[rows])
        assert cell.accuracy == (gap > 0).mean()
        assert cell.tied == (gap == 0).mean() > 0
        assert cell.weighted_accuracy == np.average(gap > 0, weights=data.constraints.weights[rows])
        assert cell.n_constraints == len(gap)
    used = seen()[1][0]
    unused = [row for row in triplets[first] if tuple(row) not in used]
    np.testing.assert_array_equal(cube.unused_accuracy, [(gaps(data, unused) > 0).mean(), np.nan])


def test_shares_count_test_constraints_with_a_triple_pair_or_item_in_training(spec, run, write):
    write(
        "few.py",
        """
from simbench import *
def few():
    triplets = [[0, 1, 2], [1, 0, 2], [2, 0, 3], [1, 2, 3], [4, 5, 6]]
    return Dataset(range(7), {"x": range(7)}, Constraints(triplets, groups={"fold": ["train"] + ["test"] * 4}))
""",
    )
    cube = run(spec(dataset="few.py:few", samplings={"given": {}}))
    assert [cube[f"shared_{part}"].item() for part in ("triples", "pairs", "items")] == [0.25, 0.5, 0.75]


@pytest.mark.parametrize(
    ("kind", "grouping"), [("odd", "odd_one_out"), ("consolidated", "odd_one_out"), ("ranked", "ranking")]
)
def test_a_question_is_right_only_if_all_its_constraints_are(own, run, kind, grouping):
    spec, data = own(kind)
    kept, raw = data.constraints, data.constraints.raw or data.constraints
    tested = kept.triplets[kept.group("triple") % 2 == 1]
    questions = [raw.triplets[raw.group(grouping) == k] for k in range(raw.group(grouping).max() + 1)]
    if kind == "ranked":
        questions = questions[1::2]
    else:
        questions = [rows for rows in questions if set(rows[0]) in map(set, tested)]
    expected = np.mean([(gaps(data, rows) > 0).all() for rows in questions])
    assert 0 < run(spec)[f"{grouping}_accuracy"].sel(split="test").item() == pytest.approx(expected)


@pytest.mark.parametrize("subsets", ["nested", "fresh"])
def test_subsets_keep_groups_whole(own, run, subsets):
    spec, _ = own("odd", samplings={"s": {"use": "mine.py:halves", "subsets": subsets}}, sizes=[10, 20, 30, "all"])
    run(spec)
    whole, *parts = (rows for rows, _ in seen())
    for rows, size in zip(parts, (30, 20, 10), strict=True):
        assert rows == [row for row in whole if set(row) in map(set, rows)]
        assert abs(len(rows) - size) <= 3
    assert (set(parts[0]) > set(parts[1]) > set(parts[2])) == (subsets == "nested")


@pytest.mark.parametrize(("kind", "default", "root"), [("votes", {2}, {2}), ("weighted", {4, 16}, {2, 4})])
def test_votes_count_by_their_root_and_own_weights_in_full(own, run, kind, default, root):
    algorithms = {"a": "mine.py:spy", "b": {"use": "mine.py:spy", "grid": {"weighting": ["none", "sqrt", "full"]}}}
    run(own(kind, algorithms=algorithms)[0])
    assert [set(weights) for _, weights in seen()] == [default, {1}, root, {value**2 for value in root}]


def test_tuning_stores_its_choice_and_falls_back_to_the_middle(spec, run, own):
    algorithms = {
        "option": {"use": "mine.py:signed", "features": "real", "tune": {"sign": [-2, -1, 1]}},
        "features": {"use": "euclidean", "tune": {"features": ["noise", "real"]}},
        "euclidean": {"features": "real"},
    }
    features = {"noise": {"transforms": ["noise"]}, "real": {}}
    dataset = {"use": "simulated", "judgements": 300, "columns": 6}
    cube = run(spec(algorithms, dataset=dataset, features=features, sizes=[10, "all"])).isel(sampling=0, fold=0)
    assert cube["choice"].values.tolist() == [["sign=-1", "sign=1"], ["features=noise", "features=real"], ["", ""]]
    assert len(np.unique(cube.accuracy.isel(size=1).sel(split="test"))) == 1
