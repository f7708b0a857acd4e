from pathlib import Path

SPEC = """
sizes = [20, "all"]
dataset = { use = "simulated", items = 30, judgements = 60, columns = 6 }
samplings.groups.folds = 3
features.small.transforms = [{ use = "pca", components = %d }]
algorithms.svm.grid.C = [1, 10]
"""


def test_check_describes_the_study_and_writes_nothing(cli):
    Path("study.toml").write_text(SPEC % 2)
    status, output = cli("check", "study.toml")
    assert status == 0
    for line in ("constraints: 120", "small: 2 columns, 2 facets", "3 folds by triple", "svm C=10", "Cells: 12"):
        assert line in output
    assert list(Path().iterdir()) == [Path("study.toml")]


def test_check_finds_what_only_the_data_can_show(cli):
    Path("study.toml").write_text(SPEC % 7)
    status, output = cli("check", "study.toml")
    assert status == 1
    assert output.startswith("study.toml: features.small.transforms[0]: 7 components are too many")
