import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import simbench
from simbench.suites.ranking import Ranking, places

pytestmark = pytest.mark.slow


def fits():
    return Path("fits.txt").read_text().split()


def test_studies_share_one_pool_and_one_cache_and_resume(write, cli):
    write("suite.toml", 'studies = ["a.toml", "b.toml"]')
    status, printed = cli("suite.toml", "--algorithm", "mine.py:learn", "--jobs", 1)
    assert status == 0 and "16 cells: 0 cached" in printed and "mean rank" in printed
    assert (len(fits()), len(set(fits()))) == (8, 1)
    folder = Path("results/suite")
    assert [path.parent for path in folder.rglob("cache")] == [folder]
    links = set(re.findall(r'href="([^"#]+/report.html)"', (folder / "report.html").read_text(encoding="utf-8")))
    assert links == {"a/report.html", "b/report.html"} and all((folder / link).is_file() for link in links)

    min((folder / "cache").glob("[0-9a-f]*")).unlink()
    assert "16 cells: 15 cached" in cli("suite.toml", "--algorithm", "mine.py:learn", "--jobs", 1)[1]

    table = pd.read_csv(io.StringIO(cli("show", folder, "--format", "csv")[1]))
    assert (len(table), set(table["sampling"])) == (4, {"items"})
    assert cli("report", folder, "--out", "pages/all.html")[0] == 0
    assert 'href="../results/suite/a/report.html"' in Path("pages/all.html").read_text(encoding="utf-8")
    assert "for one study" in cli("show", folder, "--metric", "tied")[1]


def test_the_tree_holds_the_cubes_that_the_studies_give_alone(write):
    tree = simbench.run({"studies": ["a.toml", "b.toml"], "algorithms": {"svm": {}}}, jobs=0)
    alone = simbench.run("b.toml", jobs=0, algorithms=["svm"])
    assert isinstance(tree, xr.DataTree) and list(tree.children) == ["a", "b"]
    xr.testing.assert_equal(tree["b"].to_dataset()["accuracy"], alone["accuracy"])
    pd.testing.assert_frame_equal(simbench.compare(tree["b"]), simbench.compare(alone))
    pd.testing.assert_frame_equal(simbench.leaderboard(tree), simbench.leaderboard("results/spec"))
    with pytest.raises(simbench.SimbenchError, match="Take one of its studies"):
        simbench.compare(tree)


def test_a_study_that_cannot_run_does_not_stop_the_others(write, cli):
    write("gone.toml", 'dataset = {use = "tables", judgements = "no.csv", kind = "triplets"}\n[algorithms.embedding]')
    write("wrong.toml", top='ranked = "item"\n')
    write("suite.toml", 'studies = ["gone.toml", "absent.toml", "wrong.toml", "a.toml"]')
    status, printed = cli("suite.toml", "--jobs", 0)
    assert status == 1 and Path("results/suite/a/cube.nc").is_file()
    for text in (printed, Path("results/suite/report.html").read_text(encoding="utf-8")):
        assert all(f"{name} could not run" in text for name in ("gone", "absent", "wrong"))
        assert "no.csv" in text and "Did you mean items?" in " ".join(text.split())
    with pytest.warns(UserWarning, match="cannot run"):
        assert list(simbench.run("suite.toml", jobs=0).children) == ["a"]
    status, printed = cli("check", "suite.toml")
    assert status == 1 and "a.toml is valid" in printed and "3 of its 4 studies cannot run" in printed


def test_a_wrong_option_in_the_suite_is_told_once(write, cli):
    write("suite.toml", 'studies = ["a.toml", "b.toml"]\n[algorithms.svm]\nc = 1')
    status, printed = cli("suite.toml")
    assert status == 1 and printed.startswith("suite.toml: algorithms.svm.c") and printed.count("\n") == 1


@pytest.mark.parametrize("jobs", [0, 1])
def test_each_study_keeps_the_modules_beside_its_own_plugins(write, jobs):
    for name in "xy":
        write(f"{name}/helper.py", f"NAME = '{name}'")
        write(f"{name}/own.py", "def learn(train, rng):\n    import helper\n    raise KeyError(helper.NAME)")
        write(f"{name}/{name}.toml", more='[algorithms.own]\nuse = "own.py:learn"')
    with pytest.warns(UserWarning, match="cells failed"):
        tree = simbench.run({"studies": ["x/x.toml", "y/y.toml"]}, jobs=jobs)
    for name in "xy":
        assert all(f"KeyError: '{name}'" in error for error in tree[name]["error"].sel(algorithm="own").values.ravel())


def test_the_ranked_sampling_is_the_named_one_or_the_strictest_and_never_a_leaking_default(write, cli):
    write("b.toml", top='ranked = "groups"\n')
    leaking = write("c.toml").read_text().split("[samplings")[0] + "[samplings.constraints]\n[algorithms.euclidean]"
    write("c.toml", leaking)
    write("suite.toml", 'studies = ["a.toml", "b.toml", "c.toml"]\n[algorithms.svm]')
    printed = cli("suite.toml", "--jobs", 0)[1]
    assert "c is not ranked: all of its samplings leak" in printed and "over 2 studies" in printed
    table = pd.read_csv(io.StringIO(cli("show", "results/suite", "--format", "csv")[1]))
    assert table.groupby("study")["sampling"].first().to_dict() == {"a": "items", "b": "groups", "c": "constraints"}


def test_who_fails_does_not_apply_or_is_absent_comes_last(write, cli):
    write("bad.py", "def learn(train, rng):\n    raise KeyError('<b>')")
    write("a.toml", more="[algorithms.svm]\n[features.one]\n[features.two]\n")
    write(
        "suite.toml",
        'studies = ["a.toml", "b.toml"]\n[algorithms.embedding]\ndimensions = 2\npenalty = 1\ntail = "none"',
    )
    status, printed = cli("suite.toml", "--jobs", 0, "--algorithm", "bad.py:learn")
    table = pd.read_csv(io.StringIO(cli("show", "results/suite", "--format", "csv")[1]), nrows=10)
    own = table[table["study"] == "b"].set_index("algorithm")
    assert own["state"].to_dict() == {
        **{"euclidean": "scored", "svm one": "not run", "svm two": "not run"},
        **{"embedding": "not applicable", "bad.py:learn": "failed"},
    }
    assert own["rank"].tolist() == [1 if name == "euclidean" else 3.5 for name in own.index]
    assert status == 1 and "embedding failed" not in printed
    assert "KeyError: &#39;&lt;b&gt;" in Path("results/suite/report.html").read_text(encoding="utf-8")


def test_the_interval_of_a_mean_rank_is_narrow_only_for_a_clear_lead(write):
    write(
        "worst.py",
        "import simbench\ndef learn(train, rng):\n    return simbench.WeightedFacets(-train.margins.mean(0))",
    )
    algorithms = {"svm": {}, "close": {"use": "svm", "C": 0.7}, "worst": "worst.py:learn"}
    tree = simbench.run({"studies": ["a.toml"], "algorithms": algorithms}, jobs=0)
    table, (column,) = simbench.leaderboard(tree), Ranking(tree).columns
    moved = column.noise(["euclidean", "svm"], np.random.default_rng(0))
    tested = (
        simbench.compare(tree["a"]).set_index(["sampling", "algorithm", "against"]).loc["items", "svm", "euclidean"]
    )
    assert np.diff(moved).std() == pytest.approx((tested["high"] - tested["low"]) / 4, rel=0.15)
    assert table.loc["worst", ["mean_rank", "low", "high", "first"]].tolist() == [4, 4, 4, 0]
    assert table.loc["svm", "low"] < table.loc["svm", "high"]
    assert table["first"].sum() == pytest.approx(1)


def test_skipping_a_study_never_improves_a_rank_nor_harms_another():
    rng = np.random.default_rng(0)
    merits = np.where(rng.random((2000, 6)) < 0.3, np.nan, rng.integers(4, size=(2000, 6)))
    skipping = merits.copy()
    skipping[:, 0] = np.nan
    before, after = places(merits), places(skipping)
    assert (after[:, 0] >= before[:, 0]).all() and (after[:, 1:] <= before[:, 1:]).all()


def test_suites_merge_on_the_studies_that_all_have(write, cli):
    simbench.run({"studies": ["a.toml", "b.toml"]}, "theirs", jobs=0, algorithms=["svm"])
    simbench.run({"studies": ["a.toml"]}, "ours", jobs=0, algorithms=["mine.py:learn"])
    status, printed = cli("merge", "theirs", "ours", "--out", "both")
    assert status == 0 and "ours has no cube of it" in printed
    assert set(simbench.leaderboard("both").index) == {"euclidean", "svm", "mine.py:learn"}
