import io
import subprocess
import sys

import pandas as pd
import pytest
import xarray as xr


def test_show_prints_the_test_mean_and_deviation_at_the_largest_size(cli, study):
    cube = xr.load_dataset(study / "cube.nc")
    folds = 100 * cube["accuracy"].sel(algorithm="日本語", sampling="groups", split="test").isel(size=-1).to_series()
    status, text = cli("show", study)
    assert status == 0 and "failed in" in text
    assert f"{folds.mean():.1f} ± {folds.std():.1f} [" in next(line for line in text.splitlines() if "日本語" in line)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["table", "markdown", "latex"])
def test_every_format_has_the_intervals_and_the_ceiling_of_the_csv(cli, study, form):
    table = pd.read_csv(io.StringIO(cli("show", study, "--format", "csv", "--over", "people")[1]))
    row = table.set_index(["algorithm", "sampling"]).loc["euclidean", "groups"]
    assert row["low"] < row["mean"] < row["high"] and row["over"] == "people"
    assert row["reached"] == pytest.approx((row["mean"] - 0.5) / (row["ceiling_lower"] - 0.5), abs=0.01)
    text = " ".join(cli("show", study, "--format", form, "--over", "people")[1].split())
    assert f"{100 * row['low']:.1f}, {100 * row['high']:.1f}" in text and "interval over people" in text
    assert f"{100 * row['ceiling_lower']:.1f} to {100 * row['ceiling_upper']:.1f}" in text


@pytest.mark.slow
@pytest.mark.parametrize("command", ["show", "compare"])
def test_a_leak_is_marked_in_every_format(cli, study, command):
    for form in ("latex", "markdown"):
        text = cli(command, study, "--format", form)[1]
        assert "a/b (leaks)" in text and "groups (leaks)" not in text
    table = pd.read_csv(io.StringIO(cli(command, study, "--format", "csv")[1]))
    assert set(table["sampling"][table["leaks"]]) == {"a/b"}


def test_against_reads_one_way(cli, study):
    text = cli("compare", study, "--against", "</script>", "--sampling", "groups")[1]
    assert "each algorithm less that of </script>" in text and "less </script>  " in text
    assert next(line for line in text.splitlines() if line.startswith("euclidean")).split()[1].startswith("-")


def test_show_filters_by_any_coordinate(cli, study):
    filters = [
        "--features",
        "pca",
        "--grouping",
        "triple",
        "--size",
        "30",
        "--split",
        "*",
        "--fold",
        "0",
        "--fold",
        "2",
    ]
    table = pd.read_csv(io.StringIO(cli("show", study, *filters, "--format", "csv")[1]))
    assert table[["algorithm", "sampling", "size", "split", "folds"]].to_numpy().tolist() == [
        ["'=1+1", "groups", 30, split, 2] for split in ("train", "test")
    ]


def test_show_has_scores_without_a_split(cli, study):
    assert "fit_seconds, largest size" in cli("show", study, "--metric", "fit_seconds")[1]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["show", "compare"])
@pytest.mark.parametrize(("form", "label"), [("latex", r"50\% \& more\_"), ("markdown", r"a\|b"), ("csv", "'=1+1")])
def test_labels_stay_text(cli, study, command, form, label):
    assert label in cli(command, study, "--format", form)[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["show", "--algorithm", "euclidian"], "Did you mean euclidean"),
        (["show", "--metric", "error"], "unknown metric"),
        (["compare", "--metric", "ranking_accuracy"], "unknown metric"),
        (["compare", "--against", "nobody"], "unknown algorithm"),
        (["show", "--level", "95"], "such as 0.95"),
        (["compare", "--level", "95"], "such as 0.95"),
    ],
)
def test_bad_input_is_explained(cli, study, arguments, words):
    status, text = cli(arguments[0], study, *arguments[1:])
    assert status == 1 and words in text


def test_compare_warns_of_leaks_and_marks_untested_pairs(cli, study):
    status, text = cli("compare", study, "--against", "euclidean")
    assert status == 0 and text.count("LEAKS") == 1
    assert {line.split()[-1] for line in text.splitlines() if line.startswith("</script>")} == {"yes"}
    assert "untested" in text


@pytest.mark.slow
def test_show_loads_neither_charts_nor_statistics(study):
    code = "import sys; from simbench.cli import main; assert not main(sys.argv[1:])"
    code += "; assert not {'altair', 'scipy.stats'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code, "show", study], check=True, capture_output=True)
