import tomllib
from pathlib import Path

import pytest

import simbench


@pytest.fixture(autouse=True)
def files():
    Path("data").mkdir()
    Path("data/Zoë's songs.csv").write_text("id,x\n" + "".join(f"s{item},{item**2}\n" for item in range(12)))
    rows = [f"s{item},s{item + 2},s{item + 1},s{item + 1}\n" for item in range(10)]
    Path("answers.csv").write_text("".join(rows))
    return "data/Zoë's songs.csv", "answers.csv"


def test_the_spec_finds_its_files_from_another_folder_and_runs(cli, files):
    assert cli("init", *files, "--kind", "triplets", "--choice", "4", "--out", "specs/mine.toml")[0] == 0
    spec = tomllib.loads(Path("specs/mine.toml").read_text(encoding="utf-8"))
    assert spec["dataset"]["judgements"] == "../answers.csv"
    assert list(spec["algorithms"]) == ["euclidean", "auto"]
    cube = simbench.run("specs/mine.toml", out="results", jobs=1)
    assert cube.accuracy.sel(algorithm="euclidean", split="test").mean() == 1


def test_an_existing_file_is_never_overwritten(cli, files):
    Path("study.toml").write_text("mine")
    status, printed = cli("init", *files, "--kind", "triplets")
    assert status != 0 and "--out" in printed
    assert Path("study.toml").read_text() == "mine"


def test_ratings_need_to_say_what_higher_means(cli, files):
    status, printed = cli("init", *files, "--kind", "ratings")
    assert status != 0 and "--higher" in printed and not Path("study.toml").exists()
    cli("init", *files, "--kind", "ratings", "--higher", "similar")
    assert tomllib.loads(Path("study.toml").read_text(encoding="utf-8"))["dataset"]["higher"] == "similar"


def test_a_missing_file_is_named(cli, files):
    status, printed = cli("init", "nowhere.csv", files[1], "--kind", "votes")
    assert status != 0 and "nowhere.csv" in printed
