"""The tutorial's study, from its files to its cube."""

import inspect
import io
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

import simbench
from simbench_plugins.datasets.tables import tables


@pytest.fixture
def fenced(repository):
    page = (repository / "docs/your-data.md").read_text(encoding="utf-8")
    return lambda language: re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.mark.slow
def test_the_tutorial_leads_from_two_files_to_a_report(fenced, cli):
    for name, text in zip(("songs.csv", "answers.csv"), fenced("csv"), strict=True):
        Path(name).write_text(text)
    for command in fenced("sh"):
        status, printed = cli(*shlex.split(command)[1:])
        assert status == 0, printed
    assert Path("results/study/report.html").stat().st_size
    scores = xr.load_dataset("results/study/cube.nc").accuracy.sel(split="test").mean(["sampling", "fold", "size"])
    assert scores.sel(algorithm="auto") > scores.sel(algorithm="euclidean") > 0.6  # unscaled, tempo leaves it at chance


@pytest.mark.slow
def test_the_study_gives_the_same_cube_however_it_is_saved(fenced):
    def shouted(text):
        header, rest = text.split("\n", 1)
        return f"{header.upper().replace(',', ' , ')}\n{rest}".encode()

    def workbook(text):
        pd.read_csv(io.StringIO(text)).to_excel(saved := io.BytesIO(), index=False)
        return saved.getvalue()

    def cube(save, suffix="csv"):
        for name, text in zip(("items", "judgements"), fenced("csv"), strict=True):
            Path(f"{name}.{suffix}").write_bytes(save(text.replace("s01", "sé1")))
        dataset = {
            "use": "tables",
            "kind": "odd-one-out",
            "items": f"items.{suffix}",
            "judgements": f"judgements.{suffix}",
        }
        return simbench.run({"dataset": dataset, "algorithms": {"euclidean": {}}}, jobs=1).drop_vars("fit_seconds")

    clean = cube(str.encode)
    for save in (
        lambda text: text.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
        lambda text: ("Listening study\n\n" + text.replace("\n", "\n\n")).encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        shouted,
    ):
        xr.testing.assert_equal(cube(save), clean)
    xr.testing.assert_equal(cube(workbook, "xlsx"), clean)


def test_every_option_is_in_the_help_and_the_reference(repository):
    reference = (repository / "docs/tables.md").read_text(encoding="utf-8")
    for option in inspect.signature(tables).parameters:
        assert f"\n{option}: " in inspect.getdoc(tables) and f"`{option}`" in reference


def test_one_column_of_ratings_per_participant_is_read_whole_or_refused():
    from simbench_plugins.datasets.tables import tables

    Path("items.csv").write_text("id,x\na,1\nb,2\nc,4\n")
    Path("wide.csv").write_text("Sound A,Sound B,P1,P2\na,b,1.5,5.1\na,c,4.5,2.2\nb,c,6.1,\n")
    Path("long.csv").write_text(
        "Sound A,Sound B,rating,rater\na,b,1.5,p1\na,c,4.5,p1\nb,c,6.1,p1\na,b,5.1,p2\na,c,2.2,p2\n"
    )
    options = {"items": Path("items.csv"), "kind": "ratings", "higher": "different"}
    with pytest.raises(ValueError, match=r"columns = \[1, 2, 3, 4\]"):
        tables(judgements=Path("wide.csv"), **options)
    wide = tables(judgements=Path("wide.csv"), columns=[1, 2, 3, 4], **options).constraints
    long = tables(judgements=Path("long.csv"), **options).constraints
    assert sorted(wide.triplets.tolist()) == sorted(long.triplets.tolist())
    assert wide.counts["participants"] == 2


def test_init_compares_several_embeddings_on_a_survey_export(cli):
    for name in ("one", "two"):
        Path(f"{name}.csv").write_text("id,x,y\na,1,0\nb,2,1\nc,4,0\nd,0,3\n")
    Path("survey.csv").write_text(
        "ResponseId,Name,Option 1,Option 2,Option 3,Answer,Duration (s)\nR_1,ana,a,b,c,c,3\nR_2,ben,d,b,a,d,9\n"
    )
    options = ["--kind", "odd-one-out", "--choice", "Answer", "--participant", "Name"]
    assert cli("init", "one.csv", "two.csv", "survey.csv", *options)[0] == 0
    status, printed = cli("check", "study.toml")
    assert status == 0, printed
    assert "auto one, auto two" in printed and "participants: 2" in printed


@pytest.mark.slow
def test_data_frames_in_a_spec_give_the_cube_and_the_model_of_their_files(fenced):
    files = dict(zip(("items", "judgements"), ("songs.csv", "answers.csv"), strict=True))
    for name, text in zip(files.values(), fenced("csv"), strict=True):
        Path(name).write_text(text)
    frames = {key: pd.read_csv(name) for key, name in files.items()}
    specs = [
        {"dataset": {"use": "tables", "kind": "odd-one-out", **given}, "algorithms": {"logistic": {}}}
        for given in (files, frames)
    ]
    saved, given = (simbench.run(spec, f"out{place}", jobs=1) for place, spec in enumerate(specs))
    xr.testing.assert_equal(saved.accuracy, given.accuracy)
    assert "a data frame of 36 rows" in given.attrs["spec"] and "Harbour" not in given.attrs["spec"]
    simbench.fit_model(specs[1]).save("model.npz")
    model = simbench.load_model("model.npz")
    new = frames["items"][:3].assign(genre=["ROCK", "Jazz ", "folk"])[frames["items"].columns[::-1]]
    assert model.distances(new) == pytest.approx(model.distances(["s01", "s02", "s03"]))
