import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simbench


@pytest.fixture(autouse=True)
def files():
    Path("data").mkdir()
    Path("data/Zoë's songs.csv").write_text("id,x\n" + "".join(f"s{item},{item**2}\n" for item in range(12)))
    rows = [f"s{item},s{item + 2},s{item + 1},s{item + 1}\n" for item in range(10)]
    Path("answers.csv").write_text("".join(rows))
    return "data/Zoë's songs.csv", "answers.csv"


@pytest.mark.slow
def test_the_spec_finds_its_files_from_another_folder_and_runs(cli, files):
    assert cli("init", *files, "--kind", "triplets", "--choice", "4", "--out", "specs/mine.toml")[0] == 0
    spec = tomllib.loads(Path("specs/mine.toml").read_text(encoding="utf-8"))
    assert spec["dataset"]["judgements"] == "../answers.csv"
    assert list(spec["algorithms"]) == ["euclidean", "auto", "embedding"]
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


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def written(cli, *arguments):
    status, printed = cli("init", *arguments, "--kind", "triplets")
    assert status == 0 and "cannot" not in printed, printed
    spec = tomllib.loads(Path("study.toml").read_text(encoding="utf-8"))
    Path("study.toml").rename("last.toml")
    return spec


def test_the_roles_are_written_and_check_says_them_in_words(cli):
    Path("log.csv").write_text("Worker,rt,ref,left,right,key\n" + "ana,0.7,s5,s9,s10,f\nana,0.8,s1,s2,s3,j\n" * 2)
    Path("log.csv").write_text(Path("log.csv").read_text() + "ben,0.9,s4,s6,s7,j\nben,1.2,s8,s0,s11,f\n")
    spec = written(cli, "data/Zoë's songs.csv", "log.csv", "--choice", "key", "--keys", "f,j")["dataset"]
    assert (spec["columns"], spec["participant"], spec["id"]) == (["ref", "left", "right"], "worker", "id")
    status, printed = cli("check", "last.toml")
    assert status == 0, printed
    for line in ("ref: the anchor", "key: the choice", "x: a feature", "ana: s1 is more like s3 than like s2"):
        assert line in printed


def test_a_file_that_needs_an_option_gets_its_spec_and_the_advice(cli, files):
    status, printed = cli("init", *files, "--kind", "triplets")
    assert status == 0 and "choice = 4" in printed and Path("study.toml").exists()


def test_mixed_features_are_scaled_without_ids_counters_and_tags(cli, rng):
    frame = pd.DataFrame({"id": [f"s{item}" for item in range(12)], "row": range(12), "track_id": range(70, 82)})
    frame.assign(tempo=rng.uniform(60, 180, 12), mood=rng.random(12), genre=["a", "b"] * 6).to_csv("i.csv", index=False)
    spec = written(cli, "i.csv", "answers.csv", "--choice", "4")
    assert spec["dataset"]["labels"] == ["row", "track_id"]
    assert spec["features"]["scaled"]["transforms"] == [{"use": "standardize", "block": ["features"]}]
    assert "feature set scaled: 4 columns" in cli("check", "last.toml")[1]


def test_an_embedding_is_left_as_it_is(cli, rng):
    np.savez("e.npz", vectors=rng.normal(size=(12, 64)), ids=[f"s{item}" for item in range(12)])
    assert "features" not in written(cli, "e.npz", "answers.csv", "--choice", "4")


@pytest.mark.parametrize(("suffix", "encoder"), [("png", "pictures"), ("txt", "texts"), ("wav", "audio")])
def test_a_folder_gets_an_encoder_for_its_medium(cli, suffix, encoder):
    Path("stimuli").mkdir()
    for item in range(12):
        Path(f"stimuli/s{item}.{suffix}").touch()
    assert list(written(cli, "stimuli", "answers.csv", "--choice", "4")["encoders"]) == [encoder]


def test_a_column_of_texts_gets_an_encoder(cli):
    Path("i.csv").write_text("id,text\n" + "".join(f's{item},"well, then, {item}"\n' for item in range(12)))
    spec = written(cli, "i.csv", "answers.csv", "--choice", "4")
    assert spec["dataset"]["text"] == "text" and list(spec["encoders"]) == ["texts"]


def test_judgements_alone_get_a_learner_that_needs_no_features(cli):
    assert list(written(cli, "answers.csv", "--choice", "4")["algorithms"]) == ["embedding"]
    assert cli("check", "last.toml")[0] == 0


def test_files_of_judgements_that_a_shell_has_spread_are_not_taken_for_items(cli):
    for name in ("p1.csv", "p2.csv"):
        Path(name).write_text("anchor,near,far\ns1,s2,s3\n")
    status, printed = cli("init", "p1.csv", "p2.csv", "--kind", "triplets")
    assert status != 0 and "in quotes" in printed
    assert written(cli, "p?.csv")["dataset"]["participant"] == "file"
