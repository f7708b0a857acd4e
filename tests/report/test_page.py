"""What a page holds, without a browser."""

import subprocess
import sys

import pytest
import xarray as xr

import simbench
from simbench.analysis.sizes import trained_on
from simbench.report import write_report, writing

pytestmark = pytest.mark.slow


def written(cube, folder, metric=None):
    write_report(cube, folder / "page.html", metric)
    return (folder / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("algorithms", [["[bold]a|b"], ["[bold]a|b", "euclidean"]])
def test_a_page_is_written_whatever_failed(study, tmp_path, algorithms):
    cube = xr.load_dataset(study / "cube.nc").sel(algorithm=algorithms, sampling=["groups"])
    assert ("No algorithm has a score" in written(cube, tmp_path)) == (len(algorithms) == 1)


def test_another_score_can_lead(study, tmp_path):
    assert "% of odd ones out picked" in written(study, tmp_path, "odd_one_out_accuracy")


def test_each_sampling_states_the_size_that_it_really_trains_on(study, tmp_path):
    cube, page = xr.load_dataset(study / "cube.nc"), written(study, tmp_path)
    real = cube["n_constraints"].sel(split="train", algorithm="euclidean").isel(size=-1).mean("fold").round()
    assert trained_on(cube).iloc[:, -1].tolist() == real.values.tolist() and len(set(real.values)) == 2
    assert all(f"training size {size:,.0f}<" in page for size in real.values)


def test_writing_a_page_needs_neither_altair_nor_a_javascript_engine(study):
    program = "import sys; sys.modules['altair'] = sys.modules['vl_convert'] = None\n"
    program += "from simbench.report import write_report; write_report(sys.argv[1], 'page.html')"
    subprocess.run([sys.executable, "-c", program, study], check=True)


def test_a_checkout_that_was_never_installed_says_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setattr(writing, "TEMPLATES", tmp_path)
    with pytest.raises(simbench.SimbenchError, match=r"vega\.js is missing.*pip"):
        writing._source("vega.js")
