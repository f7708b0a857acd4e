import re
import shutil

import pytest

import simbench

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("page", ["cubes.md", "report.md", "statistics.md"])
def test_the_python_in_the_docs_runs(repository, tmp_path, demo, page):
    shutil.copytree(demo, tmp_path / "results/demo", ignore=shutil.ignore_patterns("cache"))
    recipes = re.findall(r"```python\n(.*?)```", (repository / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert recipes
    exec("\n".join(recipes), {})


@pytest.fixture(scope="module")
def demo(repository, tmp_path_factory):
    """A cube with the demo's labels, from a quicker learner."""
    ridge = {"use": f"{repository}/tests/analysis/learners.py:ridge"}
    spec = {
        "sizes": [40, "all"],
        "dataset": {"use": "simulated"},
        "samplings": {"triples": {"use": "groups", "folds": 3}},
        "algorithms": {"euclidean": {}, "qp": ridge, "svm": ridge, "mlr": ridge | {"full": True}},
    }
    simbench.run(spec, folder := tmp_path_factory.mktemp("demo"), jobs=1)
    return folder
