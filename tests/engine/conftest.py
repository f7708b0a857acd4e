import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import simbench
from simbench.core import local_files, registry


@pytest.fixture(autouse=True)
def no_plugins_left_over():
    yield
    local_files.forget()
    registry.installed.cache_clear()


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        return Path(name)

    return write


@pytest.fixture
def spec():
    """A small spec as a dict: spec(algorithms, other top-level keys)."""

    def spec(algorithms=None, **keys):
        return {
            "dataset": {"use": "simulated", "items": 30, "judgements": 60, "columns": 6},
            "samplings": {"groups": {"folds": 2}},
            "algorithms": algorithms or {"euclidean": {}},
        } | keys

    return spec


@pytest.fixture
def run():
    return lambda spec, out="out", **options: simbench.run(spec, out, **{"jobs": 1} | options)


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    """Lay out a package of one module as an installer would, with an entry point if it offers plugins."""
    site, names = tmp_path / "site-packages", set()
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def install(name, source, version="1.0", requires=()):
        names.add(name)
        write(site / f"{name}.py", source)
        about = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {other}" for other in requires)]
        write(site / f"{name}.dist-info/METADATA", "\n".join(["Metadata-Version: 2.1", *about, ""]))
        if "hookimpl" in source:
            write(site / f"{name}.dist-info/entry_points.txt", f"[simbench]\nplugins = {name}\n")
        registry.installed.cache_clear()

    yield install
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def start(tmp_path_factory, monkeypatch):
    """Start Python in a process group of its own. Whatever is left of it is ended after the test."""
    started = []
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("temporary")))  # a killed process cannot clear up

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        started.append(psutil.Popen([sys.executable, *map(str, arguments)], start_new_session=True, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(psutil.Error):
            for each in [*process.children(recursive=True), process]:
                each.kill()
        with process:  # closes its pipes
            process.wait()


@pytest.fixture
def wait():
    """Wait for a condition. The limit only keeps a broken build from hanging."""

    def wait(condition):
        for _ in range(12_000):
            if condition():
                return
            time.sleep(0.005)
        pytest.fail("the condition never came true")

    return wait
