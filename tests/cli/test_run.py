from pathlib import Path

import pytest
import xarray as xr

SPEC = """
dataset = { use = "simulated", items = 30, judgements = 60, columns = 6 }
samplings.groups.folds = 2
[algorithms.euclidean]
"""


@pytest.fixture(autouse=True)
def study(scratch_folder):
    Path("study.toml").write_text(SPEC)


@pytest.mark.slow
def test_a_run_writes_the_cube_and_the_report_and_says_what_it_reused(cli):
    status, output = cli("study.toml", "--jobs", 1)
    assert status == 0
    assert "2 cells: 0 cached, 2 to fit." in output
    assert f"{100 * xr.load_dataset('results/study/cube.nc').accuracy.sel(split='test').mean().item():.1f}" in output
    assert "euclidean" in Path("results/study/report.html").read_text()
    assert "2 cached, 0 to fit" in cli("study.toml")[1]
    assert "0 cached, 2 to fit" in cli("study.toml", "--fresh", "--jobs", 1)[1]


@pytest.mark.slow
def test_failed_cells_are_listed_and_set_the_exit_status(cli):
    Path("mine.py").write_text("def bad(train, rng):\n    raise RuntimeError('out of tune')")
    Path("study.toml").write_text(SPEC + '[algorithms.mine]\nuse = "mine.py:bad"')
    status, output = cli("study.toml", "--out", "here", "--jobs", 1)
    assert status == 1
    assert "mine" in output.partition("Failed:")[2]
    assert "RuntimeError: out of tune" in output
    assert Path("here/report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stdy.toml"], "Did you mean study.toml?"),
        (["x" * 300], "no such spec file"),
        (["study.toml", "--jobs=-1"], "jobs must be 0 or more"),
        (["study.toml", "--job", 1], "--job"),
    ],
)
def test_a_wrong_argument_is_explained(cli, arguments, message):
    status, output = cli(*arguments)
    assert status
    assert message in output
