"""No command replaces a file that is not its own kind of output."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import simbench
from simbench.base.outputs import FIGURE, PAGE, signed

pytestmark = pytest.mark.slow


def features():
    np.savez(content := io.BytesIO(), about=np.eye(3))
    return content.getvalue()


FOREIGN = {
    ".csv": lambda: b"column,facet\nx,timbre\n",
    ".npz": features,
    ".nc": lambda: bytes(xr.Dataset({"rain": ("day", [1.0])}).to_netcdf(engine="netcdf4")),
    ".html": lambda: b"<!doctype html><title>My simbench notes</title>",
    ".toml": lambda: b"seed = 1",
}
COMMANDS = [
    ("weights m.npz --out mine.csv", "mine.csv"),
    ("weights m.npz --load w.csv --out mine.npz", "mine.npz"),
    ("fit study.toml --out mine.npz", "mine.npz"),
    ("fit study.toml --out mine", "mine/logistic.npz"),
    ("embed m.npz --out mine.csv", "mine.csv"),
    ("report first --out mine.html", "mine.html"),
    ("merge first second --out mine.nc", "mine.nc"),
    ("merge first second --out mine", "mine/report.html"),
    ("study.toml --jobs 0 --out mine", "mine/cube.nc"),
    ("study.toml --jobs 0 --out mine", "mine/report.html"),
]


@pytest.fixture
def made(own_study, cli):
    own_study()
    simbench.run("study.toml", "first", jobs=0)
    shutil.copytree("first", "second")
    assert cli("fit", "study.toml", "--out", "m.npz")[0] == cli("weights", "m.npz", "--out", "w.csv")[0] == 0


def test_each_command_keeps_a_foreign_file_and_replaces_its_own(made, cli):
    for command, name in COMMANDS:
        path = Path(name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content := FOREIGN[path.suffix]())
        status, printed = cli(*command.split())
        assert (status, path.read_bytes()) == (1, content), command
        assert f"{path} holds something other" in printed
        path.unlink()
        assert [cli(*command.split())[0] for _ in range(2)] == [0, 0], command


def test_one_kind_of_output_does_not_replace_another(made, cli):
    assert cli("embed", "m.npz", "--out", "w.csv")[0] == 1
    assert cli("embed", "m.npz", "--out", "map.csv")[0] == 0
    assert cli("weights", "m.npz", "--out", "map.csv")[0] == 1


def test_an_input_is_kept_even_if_it_looks_like_the_output(own_study, cli):
    own_study(columns=["dimension_1", "dimension_2"])
    before = Path("items.csv").read_bytes()
    status, printed = cli("embed", "study.toml", "--out", "items.csv")
    assert status == 1 and "read by the spec" in printed
    assert Path("items.csv").read_bytes() == before


def test_python_calls_keep_foreign_files(made):
    Path("features.npz").write_bytes(features())
    with pytest.raises(simbench.SimbenchError, match="it is kept"):
        simbench.load_model("m.npz").save("features.npz")
    Path("first/report.html").write_text("my notes")
    simbench.run("study.toml", "first", jobs=0)
    assert Path("first/report.html").read_text() == "my notes"


def test_figures_replace_only_figures(made, cli):
    status, printed = cli("report", "first", "--figures", "svg")
    assert status == cli("report", "first", "--figures", "svg")[0] == 0
    path = Path(printed.splitlines()[0])
    path.write_text("<svg>my drawing</svg>")
    assert cli("report", "first", "--figures", "svg")[0] == 1
    assert path.read_text() == "<svg>my drawing</svg>"


def test_a_signed_png_is_still_the_picture():
    from PIL import Image

    Image.new("RGB", (3, 2), "red").save(content := io.BytesIO(), "png")
    assert not FIGURE.recognises(content.getvalue())
    FIGURE.write(Path("a.png"), signed(content.getvalue()))
    assert FIGURE.is_at(Path("a.png"))
    with Image.open("a.png") as picture:
        assert picture.getpixel((2, 1)) == (255, 0, 0) and picture.text == {"Comment": "Made by simbench"}


def test_a_page_of_format_1_is_a_report():
    assert PAGE.recognises(b'<head>\n<title>demo</title>\n<link rel="icon" href="data:,">\n<style>:root {')
