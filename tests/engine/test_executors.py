"""The same jobs on other executors, and on a real Dask cluster on loopback."""

import json
import multiprocessing
import os
import shutil
import socket
import subprocess
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import pytest
import xarray as xr

from simbench import SimbenchError

pytestmark = pytest.mark.slow

LEARNER = """
import pathlib, time
import simbench

def mine(train, rng, *, power: float):
    from helper import weights

    if pathlib.Path("hold").exists():
        pathlib.Path("holding").touch()
        time.sleep(600)
    return simbench.WeightedFacets(weights(rng) ** power)
"""
ENCODING = """
import itertools, pathlib
import numpy as np
import simbench

def words():
    ids = ["a" * k for k in range(1, 9)]
    triplets = [(a, b, c) for a, b, c in itertools.permutations(range(8), 3) if abs(a - b) < abs(a - c)]
    return simbench.Dataset(ids, {}, simbench.Constraints(triplets), stimuli=simbench.Stimuli("texts", ids))

def length(stimuli):
    pathlib.Path("encoded").touch()
    return np.array([[len(text)] for text in stimuli.sources])
"""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture
def study(spec, write):
    write("study/mine.py", LEARNER)
    write("study/helper.py", "def weights(rng):\n    return rng.random(6)")
    algorithms = {"a": {"use": "mine.py:mine", "grid": {"power": [1, 2, 3]}}}
    return write("study/study.yaml", json.dumps(spec(algorithms, sizes=[20, "all"])))


def test_thread_and_process_pools_give_the_local_accuracies(study, run):
    local = run(study).accuracy
    with ThreadPoolExecutor(2) as pool:
        assert run(study, "threads", executor=pool).accuracy.equals(local)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for out in ("processes", "again"):
            assert run(study, out, executor=pool).accuracy.equals(local)


def test_an_executor_that_is_shut_down_is_a_clear_error(study, run):
    pool = ThreadPoolExecutor(1)
    pool.shutdown()
    with pytest.raises(SimbenchError, match="executor"):
        run(study, executor=pool)


def test_a_worker_with_other_versions_makes_no_result(spec, run, write, install):
    install("extra", "")
    write("mine.py", "import extra, simbench\ndef mine(train, rng): return simbench.WeightedFacets([1] * 6)")

    class Elsewhere(ProcessPoolExecutor):
        def submit(self, *arguments):
            install("extra", "", "2.0")
            return super().submit(*arguments)

    with Elsewhere(1, multiprocessing.get_context("spawn")) as pool, pytest.warns(match="extra 2.0, not 1.0"):
        assert run(spec({"a": "mine.py:mine"}), executor=pool).accuracy.isnull().all()


def test_an_unreachable_scheduler_is_a_clear_error(study, cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("simbench.engine.workers.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, output = cli(study, "--scheduler", address)
    assert status == 1
    assert output.startswith(f"no Dask scheduler answers at {address}")


@pytest.fixture
def cluster(start, wait):
    """A scheduler's address, and a function that starts a worker in the folder of its name."""
    pytest.importorskip("distributed")
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    start("-m", "dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", "scheduler.json", **QUIET)
    file = Path("scheduler.json")
    wait(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]

    def worker(name, *more, **options):
        Path(name).mkdir(exist_ok=True)
        own = ("--nthreads", 1, "--no-nanny", "--name", name, *more)
        return start("-m", "dask", "worker", address, *loopback, *own, cwd=name, **QUIET, **options)

    return address, worker


def test_a_cluster_gives_the_local_accuracies_unshared_and_despite_a_kill(study, run, write, start, wait, cluster):
    import distributed

    local, (address, worker) = run(study).accuracy, cluster
    # The files go once the run has begun, before any worker exists.
    shutil.copytree("study", "gone")
    command = start("-m", "simbench", "gone/study.yaml", "--out", "command", "--scheduler", address)
    assert "no workers yet" in command.stdout.readline()
    assert "12 to fit" in command.stdout.readline()
    shutil.rmtree("gone")
    doomed, _ = worker("first"), worker("second")
    output = command.communicate(timeout=120)[0]
    assert command.returncode == 0, output
    assert xr.load_dataset("command/cube.nc").accuracy.equals(local)

    with distributed.Client(address, set_as_default=False) as client, ThreadPoolExecutor(1) as thread:
        client.wait_for_workers(2)
        write("first/hold", "")
        running = thread.submit(run, study, "python", executor=client.get_executor())
        wait(Path("first/holding").exists)
        doomed.kill()
        assert running.result(120).accuracy.equals(local)
        assert list(client.run(os.getcwd).values()) == [str(Path("second").resolve())]


def test_with_a_scheduler_the_workers_encode(write, cluster, cli):
    address, worker = cluster
    worker("far")
    write("mine.py", ENCODING)
    write("study.toml", 'dataset = "mine.py:words"\nencoders.n = "mine.py:length"\nalgorithms.euclidean = {}')
    status, output = cli("study.toml", "--scheduler", address)
    assert status == 0, output
    assert Path("far/encoded").exists() and not Path("encoded").exists()
    assert xr.load_dataset("results/study/cube.nc").accuracy.min() == 1


def test_a_late_worker_with_other_versions_gets_no_cells(study, write, start, cluster):
    address, worker = cluster
    write("other/numpy-0.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: numpy\nVersion: 9.9\n")
    command = start("-m", "simbench", study, "--out", "out", "--scheduler", address)
    assert "no workers yet" in command.stdout.readline() and "12 to fit" in command.stdout.readline()
    worker("other")  # `python -m` puts its folder first on the path
    assert "has numpy 9.9" in command.stdout.readline()
    worker("good")
    output = command.communicate(timeout=120)[0]
    assert command.returncode == 0, output


def test_an_executors_options_hold_and_sigterm_leaves_nothing_on_the_cluster(study, run, write, start, wait, cluster):
    import distributed

    address, worker = cluster
    worker("plain"), worker("chosen", "--resources", "GPU=1")
    write("plain/hold", "")
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2)
        for out, options in {"a": {"workers": ["chosen"]}, "b": {"resources": {"GPU": 1}, "retries": 2}}.items():
            assert run(study, out, executor=client.get_executor(**options)).accuracy.notnull().all()
        assert not Path("plain/holding").exists()

        plugins = client.run(lambda dask_worker: set(dask_worker.plugins))
        command = start("-m", "simbench", study, "--out", "out", "--scheduler", address)
        wait(Path("plain/holding").exists)
        command.terminate()
        assert command.wait(60) == 143
        assert client.run(lambda dask_worker: set(dask_worker.plugins)) == plugins
        assert not list(Path(os.environ["TMPDIR"]).glob("simbench-*"))
