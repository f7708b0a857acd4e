"""Interrupts, kills, bad learners and bad disks."""

import json
import os
import random
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import xarray as xr

from simbench import SimbenchError
from simbench.cube import read_cube, read_details

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

LEARNERS = """
import ctypes, os, pathlib, sys, time
import numpy as np, simbench

def slow(train, rng, *, power: float = 1):
    time.sleep(0.01)
    return simbench.WeightedFacets(rng.random(6) ** power)

def stuck(train, rng):
    pathlib.Path("fitting").touch()
    ctypes.PyDLL(None).sleep(600)  # compiled code that never lets another thread run

def bad(train, rng, *, how: str):
    if pathlib.Path("mended").exists():
        return slow(train, rng)
    return {
        "raises": lambda: 1 / 0,
        "nan": lambda: simbench.WeightedFacets([np.nan] * 6),
        "short": lambda: simbench.WeightedFacets([1]),
        "shape": lambda: lambda left, right: left - right,
        "nothing": lambda: None,
        "exits": lambda: sys.exit(3),
        "dies": lambda: os._exit(4),
        "segfaults": lambda: ctypes.string_at(0),
        "hangs": lambda: stuck(train, rng),
    }[how]()

def one(constraints, rng):
    return simbench.group_folds(constraints, rng, "triple", 2)[:1]
"""
RUN = "import simbench; simbench.run('study.yaml', 'out', jobs=1, fresh=True)"


@pytest.fixture(autouse=True)
def learners(write):
    write("mine.py", LEARNERS)


def living(group):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == group.pid and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def cached():
    return {path.name: path.stat().st_ino for path in Path("out/cache").glob("[0-9a-f]*")}


@pytest.mark.slow
def test_a_bad_learner_fails_only_its_own_cells_and_is_tried_again(spec, run, write):
    errors = {
        "raises": "ZeroDivisionError",
        "nan": "NaN",
        "short": "1 weights for 6 facets",
        "shape": "came back in the shape",
        "nothing": "must return a distance",
        "exits": "SystemExit: 3",
        "dies": "exit status 4",
        "segfaults": "Segmentation fault",
        "hangs": "timeout of 1 s",
    }
    algorithms = {how: {"use": "mine.py:bad", "how": how} for how in errors} | {"good": "mine.py:slow"}
    algorithms["hangs"]["timeout"] = 1
    study = spec(algorithms, samplings={"one": "mine.py:one"})
    with pytest.warns(UserWarning, match="9 cells failed"):
        cube = run(study)
    for how, error in errors.items():
        assert error in cube["error"].sel(algorithm=how).item()
    assert cube.accuracy.drop_sel(algorithm="good").isnull().all()
    assert len(cached()) == 1
    write("mended", "")
    assert (run(study).accuracy == cube.accuracy.sel(algorithm="good", drop=True)).all()


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_worker_or_folder_and_says_how_to_go_on(spec, write, start, wait, number):
    write("study.yaml", json.dumps(spec({"euclidean": {}, "stuck": "mine.py:stuck"})))
    process = start("-m", "simbench", "study.yaml", "--out", "out", "--jobs", 2)
    wait(lambda: Path("fitting").exists() and cached())
    os.killpg(process.pid, number)
    output = process.communicate(timeout=60)[0]
    assert process.returncode == 128 + number
    assert not list(Path(os.environ["TMPDIR"]).iterdir())
    assert "run the same command" in output
    assert "Traceback" not in output
    wait(lambda: not living(process))


def test_ctrl_c_during_the_first_imports_shows_no_traceback(write, start):
    write("cyclopts.py", "raise KeyboardInterrupt")
    process = start("-m", "simbench", "demo")
    assert process.communicate()[0].startswith("Stopped.")


@pytest.mark.slow
def test_a_kill_ends_a_worker_that_is_deep_in_compiled_code(spec, write, start, wait):
    write("study.yaml", json.dumps(spec({"stuck": "mine.py:stuck"})))
    process = start("-c", RUN)
    wait(Path("fitting").exists)
    process.kill()
    try:
        wait(lambda: not living(process))
    finally:
        for each in living(process):
            each.kill()


@pytest.mark.slow
def test_twenty_kills_lose_nothing(spec, run, write, start, wait):
    study = spec({"a": {"use": "mine.py:slow", "grid": {"power": list(range(25))}}}, sizes=[20, "all"])
    unbroken = run(write("study.yaml", json.dumps(study)), "unbroken")
    moments, kept = random.Random(0), {}
    for kill in range(20):
        process = start("-m", "simbench", "study.yaml", "--out", "out", "--jobs", 1 + (kill % 5 == 0))
        if kill % 2:  # anywhere in the start-up, or after the last cell
            time.sleep(moments.uniform(0, 0.9))
        else:
            enough = min(100, moments.randint(1, 12) + 12 * kill // 2)
            wait(lambda enough=enough: len(cached()) >= enough)
            time.sleep(moments.uniform(0, 0.02))
        process.kill()
        wait(lambda process=process: not living(process))
        assert kept.items() <= cached().items()
        kept = cached()
    assert run("study.yaml").accuracy.equals(unbroken.accuracy)
    assert cached() == kept


@pytest.mark.slow
@pytest.mark.parametrize("room", [100, 10_000], ids=["for the cache", "for the cube"])
def test_a_full_disk_keeps_the_earlier_cube(spec, run, write, start, room):
    run(write("study.yaml", json.dumps(spec())))
    before = Path("out/cube.nc").read_bytes()
    limit = f"import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    command = "from simbench.cli import main; sys.exit(main('study.yaml --out out --fresh --jobs 1'.split()))"
    process = start("-B", "-c", f"{limit}; {command}")
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "cannot write it" in output
    assert "Traceback" not in output
    assert Path("out/cube.nc").read_bytes() == before
    assert not list(Path("out").rglob("*partial*"))


def test_an_unwritable_folder_is_found_before_any_fit(spec, run, write):
    write("file", "")
    with pytest.raises(SimbenchError, match=r"^file/out: cannot write"):
        run(spec({"stuck": "mine.py:stuck"}, timeout=1), "file/out")
    assert not Path("fitting").exists()


@pytest.mark.slow
def test_two_runs_into_one_folder_leave_a_whole_cube(spec, run, write, start):
    write("study.yaml", json.dumps(spec({"a": {"use": "mine.py:slow", "grid": {"power": list(range(20))}}})))
    both = [start("-c", RUN), start("-c", RUN)]
    assert [(process.communicate()[0], process.returncode) for process in both] == [("", 0), ("", 0)]
    np.testing.assert_array_equal(xr.load_dataset("out/cube.nc").accuracy, run("study.yaml", "alone").accuracy)


@pytest.mark.slow
def test_a_cube_that_is_held_open_stays_readable_and_is_replaced(spec, run):
    first = run(spec({"a": "euclidean"}))
    with xr.open_dataset("out/cube.nc") as held:
        run(spec({"b": "euclidean"}))
        assert held.accuracy.equals(first.accuracy)
        cube = read_cube("out")
        assert cube["algorithm"].item() == "b"
        assert list(read_details(cube).models) == ["b"]
