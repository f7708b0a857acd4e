import subprocess
import sys
from pathlib import Path

import pytest

import simbench

pytestmark = pytest.mark.slow

SPEC = """
[dataset]
use = "tables"
items = "items.csv"
judgements = "answers.csv"
kind = "triplets"
[samplings.groups]
folds = 2
[algorithms.euclidean]
"""
CUBE, PAGE = Path("results/spec/cube.nc"), Path("results/spec/report.html")


@pytest.fixture(autouse=True)
def first(cli):
    Path("items.csv").write_text("id,title,x\n" + "".join(f"s{k},Song {k},{k * k / 7}\n" for k in range(9)))
    Path("answers.csv").write_text("anchor,near,far\n" + "".join(f"s{k},s{k + 1},s{k + 3}\n" for k in range(6)))
    Path("spec.toml").write_text(SPEC)
    return cli("spec.toml", "--jobs", 0)


def written():
    return [path.stat().st_mtime_ns for path in (CUBE, PAGE)]


def test_an_unchanged_run_says_the_same_and_rewrites_nothing(cli, first):
    before, again = written(), cli("spec.toml")
    assert again[1].partition("2 cells")[0] == first[1].partition("2 cells")[0] and "euclidean" in again[1]
    assert simbench.run("spec.toml")["accuracy"].notnull().all()
    assert written() == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("spec.toml", "[dataset]", 'title = "Another"\n[dataset]'),
        ("spec.toml", "[algorithms.euclidean]", '[algorithms.Another]\nuse = "euclidean"'),
        ("items.csv", "Song", "Another"),
    ],
)
def test_a_change_that_needs_no_fit_still_reaches_the_page(cli, file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert "0 to fit" in cli("spec.toml", "--jobs", 0)[1]
    assert "Another" in PAGE.read_text(encoding="utf-8")


def test_files_that_were_removed_or_rebuilt_otherwise_come_back(cli):
    page = PAGE.read_bytes()
    CUBE.unlink()
    PAGE.write_bytes(page + b"edited")
    cli("spec.toml")
    assert CUBE.is_file() and PAGE.read_bytes() == page


def test_a_damaged_receipt_costs_nothing(cli):
    (receipt,) = Path("results/spec/cache/receipts").iterdir()
    receipt.write_text("[1")
    assert cli("spec.toml")[0] == 0


def test_an_unchanged_run_does_not_load_the_cube():
    code = "import sys, simbench.cli; simbench.cli.main(['spec.toml']); sys.exit('xarray' in sys.modules)"
    subprocess.run([sys.executable, "-m", "simbench", "spec.toml"], check=True)  # as wide as this terminal
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
