"""`embedding`, `hybrid` and the offsets of `auto`, on simulated items that their features describe in part."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes

import simbench
from simbench import SimbenchError

RNG = np.random.default_rng(0)
TRUE = RNG.normal(size=(40, 2))
X = np.column_stack([TRUE[:, 0], RNG.normal(size=(40, 3))])  # the second true axis is missing


def answers(points, count, seed):
    rng = np.random.default_rng(seed)
    shown = rng.random((count, len(points))).argsort(axis=1)[:, :3]
    first, second = (np.linalg.norm(points[shown[:, 0]] - points[shown[:, k]], axis=1) for k in (1, 2))
    return np.where((first < second + 0.3 * rng.normal(size=count))[:, None], shown, shown[:, [0, 2, 1]])


TRAIN, TEST = answers(TRUE, 1500, 1), answers(TRUE, 1500, 2)
WITHOUT_FIRST, WITH_FIRST = TRAIN[(TRAIN != 0).all(axis=1)], TEST[(TEST == 0).any(axis=1)]


@pytest.fixture
def spec(tmp_path):
    """Nobody judged the item i0."""
    ids = np.array([f"i{k}" for k in range(40)])
    pd.DataFrame(X, pd.Index(ids, name="id"), list("abcd")).to_csv("items.csv")
    pd.DataFrame(ids[WITHOUT_FIRST], columns=["anchor", "near", "far"]).to_csv("answers.csv", index=False)
    (tmp_path / "study.toml").write_text(
        '[dataset]\nuse = "tables"\nitems = "items.csv"\njudgements = "answers.csv"\nkind = "triplets"\n'
        "[samplings.groups]\nfolds = 2\n[samplings.items]\nrepeats = 1\n"
        "[algorithms]\nembedding = {}\nhybrid = {}\nauto = {}\n"
    )
    return "study.toml"


def test_embedding_finds_the_true_map_and_its_dimensions():
    found = simbench.fit("embedding", None, TRAIN)
    assert found.offsets.shape[1] in (2, 3)
    assert procrustes(TRUE, found.offsets[:, :2])[2] < 0.03
    assert found.score(None, TEST) > simbench.WeightedFacets([1, 1]).score(TRUE, TEST) - 0.025


def test_embedding_ignores_features():
    assert np.array_equal(simbench.fit("embedding", X, TRAIN).offsets, simbench.fit("embedding", None, TRAIN).offsets)


@pytest.mark.parametrize("name", ["embedding", "auto"])
def test_without_features_an_unseen_item_gives_a_tie(name):
    found = simbench.fit(name, None, WITHOUT_FIRST)
    assert found.score(None, WITH_FIRST) == 0.5
    assert found.score(None, [[1, 2, 99]]) == 0.5


@pytest.mark.parametrize("name", ["hybrid", "auto"])
def test_offsets_add_what_the_features_lack(name):
    assert simbench.fit(name, X, TRAIN).score(X, TEST) > simbench.fit("lowrank", X, TRAIN).score(X, TEST) + 0.1


@pytest.mark.parametrize("name", ["hybrid", "auto"])
def test_an_item_without_an_offset_goes_by_its_features(name):
    assert simbench.fit(name, TRUE, WITHOUT_FIRST).score(TRUE, WITH_FIRST) > 0.85


def test_a_learner_that_needs_features_says_so():
    with pytest.raises(SimbenchError, match="hybrid needs features"):
        simbench.fit("hybrid", None, TRAIN)
    with pytest.raises(SimbenchError, match="fitted on features"):
        simbench.fit("logistic", X, TRAIN).score(None, TEST)


@pytest.mark.slow
def test_embedding_does_not_apply_to_new_items(spec):
    cube = simbench.run(spec, jobs=0)
    tested = cube.accuracy.sel(split="test")
    assert tested.sel(algorithm="embedding", sampling="items").isnull().all()
    assert (cube.error == "").all()
    assert (tested.sel(sampling="groups").mean("fold") > 0.8).all()
    assert 0.55 < tested.sel(algorithm="auto", sampling="items").mean() < 0.8


@pytest.mark.slow
@pytest.mark.parametrize("name", ["embedding", "hybrid", "auto"])
def test_a_saved_model_keeps_its_offsets(name, spec):
    model, ids = simbench.fit_model(spec, name), [f"i{k}" for k in range(1, 40)]
    model.save("model.npz")
    loaded = simbench.load_model("model.npz")
    assert np.array_equal(loaded.distances(ids, ids), model.distances(ids, ids))
    if name != "embedding":
        assert np.array_equal(loaded.distances(X[:3] + 1, ids), model.distances(X[:3] + 1, ids))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["embedding", "hybrid", "auto"])
def test_embed_writes_the_same_map_from_a_spec_and_from_its_model(name, spec, cli):
    assert cli("embed", spec, "--algorithm", name, "--dimensions", 2, "--out", "spec.csv")[0] == 0
    assert cli("fit", spec, "--algorithm", name, "--out", "model.npz")[0] == 0
    assert cli("embed", "model.npz", "--dimensions", 2, "--out", "model.csv")[0] == 0
    table = pd.read_csv("spec.csv", index_col="id")
    pd.testing.assert_frame_equal(table, pd.read_csv("model.csv", index_col="id"))
    assert list(table) == ["dimension_1", "dimension_2"]
    assert procrustes(TRUE[1:], table.iloc[1:])[2] < 0.1
    assert table.loc["i0"].isna().all() == (name == "embedding")


def test_embed_takes_the_algorithm_without_features_and_counts_unknown_items(spec, cli):
    status, printed = cli("embed", spec)
    assert status == 0 and "\ni39," in printed and "no judgement names them: 1." in printed


def test_embed_keeps_a_file_that_is_not_its_own(spec, cli, tmp_path):
    before = (tmp_path / "items.csv").read_bytes()
    assert cli("embed", spec, "--out", "items.csv")[0] != 0
    assert (tmp_path / "items.csv").read_bytes() == before
