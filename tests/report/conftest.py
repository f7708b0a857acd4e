import pytest

import simbench


@pytest.fixture(scope="session")
def study(repository, tmp_path_factory):
    """The folder of a finished run."""
    folder = tmp_path_factory.mktemp("study")
    with pytest.warns(UserWarning, match="cells failed"):
        simbench.run(repository / "tests/analysis/study.toml", folder, jobs=1)
    return folder
