import json
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import simbench
from simbench.analysis import facet_weights
from simbench.cube import read_cube, read_details

pytestmark = pytest.mark.slow

SAMPLINGS = {"a/b": {"use": "groups", "folds": 3}, "items": {"repeats": 2}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    def run(algorithms, **changes):
        spec = {"dataset": {"use": "simulated"}, "sizes": [30, "all"], "samplings": SAMPLINGS, "algorithms": algorithms}
        simbench.run(spec | changes, folder := tmp_path_factory.mktemp("run"), jobs=1)
        return folder

    return run


@pytest.fixture(scope="module")
def ridge(repository):
    return {"use": f"{repository}/tests/analysis/learners.py:ridge"}


@pytest.fixture(scope="module")
def theirs(run, ridge):
    return run({"euclidean": {}, "</script>": ridge})


@pytest.fixture(scope="module")
def ours(run, ridge):
    algorithms = {"日本語/=1": ridge | {"full": True}, "euclidean": {}, "</script>": ridge | {"penalty": 1e6}}
    published = [{"algorithm": "</script>", "value": 0.123}]
    return run(algorithms, samplings=dict(reversed(SAMPLINGS.items())), published=published)


def test_a_merged_cube_equals_one_run_of_everything(run, ridge, theirs, ours):
    merged = simbench.merge([theirs, ours], "merged.nc")
    more = {"日本語/=1": ridge | {"full": True}, "</script> (2)": ridge | {"penalty": 1e6}}
    whole = run({"euclidean": {}, "</script>": ridge} | more)
    expected = xr.load_dataset(whole / "cube.nc")["accuracy"].reset_coords(drop=True)
    xr.testing.assert_equal(merged["accuracy"].reset_coords(drop=True), expected)
    pd.testing.assert_frame_equal(simbench.compare("merged.nc"), simbench.compare(whole))
    pd.testing.assert_frame_equal(*(facet_weights(each, "</script> (2)", "items") for each in (merged, whole)))


def test_every_command_reads_a_merged_cube(cli, theirs, ours, tmp_path):
    assert cli("merge", theirs, ours, "--out", "both")[0] == 0
    for command in ("show", "compare"):
        status, text = cli(command, "both")
        assert status == 0 and "</script> (2)" in text and "日本語/=1" in text
    page = (tmp_path / "both/report.html").read_text(encoding="utf-8")
    assert page.count("<summary>The spec of") == 2 and "published 12.3" in page


def test_merging_again_adds_nothing(theirs, ours):
    once = simbench.merge([theirs, ours], "once")
    assert list(simbench.merge([once, ours, theirs], "twice")["algorithm"]) == list(once["algorithm"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"dataset": {"use": "simulated", "noise": 1.0}}, "their data differs, in: judgements."),
        ({"seed": 1}, "seeds differ: 0 and 1"),
        ({"sizes": [40]}, "share no size"),
        ({"samplings": {"groups": {}}}, "share no sampling"),
        ({"samplings": SAMPLINGS | {"items": {"repeats": 1}}}, 'folds of sampling "items" differ (6 and 3 folds)'),
        ({"samplings": SAMPLINGS | {"items": {"repeats": 2, "subsets": "fresh"}}}, "differ: nested and fresh"),
    ],
)
def test_a_difference_is_refused_by_name(cli, run, theirs, tmp_path, changes, words):
    status, text = cli("merge", theirs, run({"euclidean": {}}, **changes))
    assert status == 1 and words in text and not (tmp_path / "results").exists()


def test_only_blocks_that_both_have_must_agree(theirs, ours):
    cube = xr.load_dataset(ours / "cube.nc")
    hashes = cube.attrs["data_hashes"]
    simbench.merge([theirs, cube.assign_attrs(data_hashes=hashes.replace('"block tags": "', '"block own": "0'))], "ok")
    with pytest.raises(simbench.SimbenchError, match="differs, in: block tags"):
        simbench.merge([theirs, cube.assign_attrs(data_hashes=hashes.replace('tags": "', 'tags": "0'))], "refused")


@pytest.mark.parametrize(
    ("block", "recipe", "merges"), [("b", "r", True), ("B", "r", True), ("b", "R", True), ("B", "R", False)]
)
def test_an_encoded_block_agrees_by_its_values_or_by_its_recipe(theirs, ours, block, recipe, merges):
    def hashed(folder, block, recipe):
        hashes = json.dumps({"judgements": "j", "block x": block, "recipe x": recipe})
        return xr.load_dataset(folder / "cube.nc").assign_attrs(data_hashes=hashes)

    with nullcontext() if merges else pytest.raises(simbench.SimbenchError, match="differs, in: block x"):
        assert simbench.merge([hashed(theirs, "b", "r"), hashed(ours, block, recipe)], "both").sizes["algorithm"] > 1


def test_an_input_is_never_overwritten(cli, theirs, ours):
    assert "one of the cubes to merge" in cli("merge", theirs, ours, "--out", ours)[1]


def test_rules_for_ties_are_not_mixed(theirs, ours):
    guess, wrong = (read_cube(each).assign_attrs(ties=rule) for each, rule in ((theirs, "guess"), (ours, "wrong")))
    with pytest.raises(simbench.SimbenchError, match=r'ties differ: guess and wrong. .* ties = "guess"'):
        simbench.merge([guess, wrong], "both")


def test_what_the_cubes_share_is_joined_and_the_rest_is_named(cli, run, ridge, theirs):
    """Without the sampling that trains on most, the size "all" has another label."""
    mine = run({"mine": ridge | {"penalty": 5.0}}, samplings={"items": {"repeats": 2}}, sizes=[50, "all"])
    status, text = cli("merge", theirs, read_cube(mine).encoding["source"], "--out", "both.nc")
    assert status == 0 and "the samplings a/b" in text and "the sizes 30, 50" in text
    merged = read_cube("both.nc")
    assert merged["size"].values.tolist() == read_cube(mine)["size"].values.tolist()[-1:]
    both, alone = (simbench.compare(each, sampling="items", against="euclidean") for each in (merged, theirs))
    assert both.set_index("algorithm")["low"]["</script>"] == alone["low"].item()
    assert both.set_index("algorithm")["significant"]["mine"]


def test_a_score_that_one_cube_lacks_is_left_out(theirs, ours):
    merged = simbench.merge([theirs, read_cube(ours).drop_vars("odd_one_out_accuracy")], "both")
    assert json.loads(merged.attrs["left_out"]) == {"scores": ["odd_one_out_accuracy"]}
    assert "odd_one_out_accuracy" not in merged and len(simbench.compare(merged)) == 12


def test_cubes_that_share_only_a_smaller_size_keep_their_scores_and_are_not_tested(cli, run, ridge, theirs):
    simbench.merge([theirs, run({"mine": ridge}, sizes=[30])], "both")
    status, text = cli("show", "both")
    assert status == 0 and "mine" in text and "no intervals" in " ".join(text.split())
    assert "differ in their largest size" in cli("compare", "both")[1]


def test_many_models_share_one_group_and_come_back_whole(theirs, ours, monkeypatch):
    apart = read_details(simbench.merge([theirs, ours], "apart.nc")).models
    monkeypatch.setattr("simbench.cube.MOST_MODEL_GROUPS", 2)
    packed = read_details(simbench.merge([theirs, ours], "packed.nc")).models
    assert not xr.load_datatree("packed.nc")["models"].children and len(packed) == len(apart) == 4
    for label, model in apart.items():
        xr.testing.assert_identical(packed[label], model)
        assert any(np.isfinite(array).any() for array in model.values())
