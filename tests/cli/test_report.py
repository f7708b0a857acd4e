import shutil

import pytest

import simbench

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cube(tmp_path_factory):
    spec = {"dataset": {"use": "simulated"}, "samplings": {"../a/b": "groups"}, "algorithms": {"<b>": "euclidean"}}
    simbench.run(spec, folder := tmp_path_factory.mktemp("run"), jobs=1)
    return folder / "cube.nc"


def test_the_page_is_rebuilt_from_the_cube_alone(cli, cube, tmp_path):
    assert cli("report", shutil.copy(cube, tmp_path))[0] == 0
    assert "&lt;b&gt; has" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_page_never_replaces_a_cube(cli, cube):
    status, text = cli("report", cube, "--out", cube)
    assert status == 1 and "must end in .html" in text


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_figures_are_exported_under_safe_names(cli, cube, tmp_path, kind, start):
    assert cli("report", cube, "--figures", kind, "--out", "figures")[0] == 0
    files = sorted(tmp_path.glob("figures/*"))
    assert [file.name for file in files] == [
        f"importance-1-importance-to-b-under-sampling-a-b.{kind}",
        f"leaderboard-1-test-scores-under-sampling-a-b.{kind}",
        f"map-1-the-items-under-b.{kind}",
        f"training-1-training-and-test-scores-under-sampling-a-b.{kind}",
    ]
    assert all(file.read_bytes().startswith(start) for file in files)
