import pandas as pd
import pytest
import xarray as xr

import simbench
from simbench.analysis import facet_weights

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
        ({"sizes": ["all"]}, "sizes differ"),
        ({"samplings": {"items": {}}}, "samplings differ"),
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


def test_an_input_is_never_overwritten(cli, theirs, ours):
    assert "one of the cubes to merge" in cli("merge", theirs, ours, "--out", ours)[1]
