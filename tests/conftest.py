import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import settings

import simbench

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

DATA = Path(os.environ["SIMBENCH_DATA"]).resolve() if os.environ.get("SIMBENCH_DATA") else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """cvxpy is not installed on every Python, and any test may use `convex` as its reference."""
    try:
        return (yield)
    except simbench.SimbenchError as error:
        if "`convex` extra" in str(error) and not importlib.util.find_spec("cvxpy"):
            pytest.skip("needs cvxpy, which is not installed on this Python")
        raise


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMBENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        if DATA:
            patch.setenv("SIMBENCH_DATA", str(DATA))
        yield


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets; a test that asks for it is skipped without it."""
    if DATA is None or not DATA.is_dir():
        pytest.skip("needs the public data: set SIMBENCH_DATA")
    return DATA


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parent.parent


@pytest.fixture
def cli(capsys):
    """Run the command in this process: cli("show", path) gives (exit status, everything it printed)."""
    from simbench.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run


@pytest.fixture(scope="session")
def study(repository, tmp_path_factory):
    """The folder of a finished run."""
    folder = tmp_path_factory.mktemp("study")
    with pytest.warns(UserWarning, match="cells failed"):
        simbench.run(repository / "tests/analysis/study.toml", folder, jobs=1)
    return folder
