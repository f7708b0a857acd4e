"""What a rerun may reuse, and what it must not."""

import json
import os
import py_compile
import shutil
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.slow

COUNTED = """
import os, simbench

def counted(train, rng, *, power: float = 1):
    with open(os.environ["FITS"], "a") as file:
        file.write(f"{power:g} ")
    return simbench.WeightedFacets(rng.random(len(train.facet_names)) ** power)
"""
SIGNED = """
from pathlib import Path
import simbench
{top}

def signed(train, rng, *, {options}):
    {inside}
    return simbench.WeightedFacets([{sign}] * len(train.facet_names))
"""
ON_PATH = "import sys; sys.path.insert(0, str(Path(__file__).with_name('lib')))"


def signed(sign, top="", inside="", options="unused=0"):
    return SIGNED.format(sign=sign, top=top, inside=inside, options=options)


@pytest.fixture
def fits(write, tmp_path, monkeypatch):
    """Gives the `power` of each fit made since it was last asked."""
    log = write(tmp_path / "fits", "")
    monkeypatch.setenv("FITS", str(log))
    write("mine.py", COUNTED)

    def fits():
        made = sorted(log.read_text().split())
        log.write_text("")
        return made

    return fits


def test_a_rerun_fits_nothing_unless_it_is_fresh(spec, run, fits):
    study = spec({"a": "mine.py:counted"}, sizes=[20, "all"])
    first = run(study)
    assert len(fits()) == 4
    assert run(study).identical(first)
    assert fits() == []
    assert run(study, fresh=True).accuracy.equals(first.accuracy)
    assert len(fits()) == 4


def test_a_new_grid_value_or_algorithm_fits_only_its_own_cells(spec, run, fits):
    run(spec({"a": {"use": "mine.py:counted", "grid": {"power": [1, 2]}}}))
    fits()
    grown = {"use": "mine.py:counted", "grid": {"power": [3, 2, 1]}}
    run(spec({"new": {"use": "mine.py:counted", "power": 4}, "a": grown}))
    assert fits() == ["3", "3", "4", "4"]


def test_renaming_reordering_and_moving_cost_nothing(spec, run, fits, write):
    def study(names, order):
        tables = {
            "algorithms": [{"use": "mine.py:counted", "power": power} for power in (1, 2)],
            "samplings": [{"use": "groups", "folds": 2}, {"use": "constraints", "folds": 2}],
            "features": [{"transforms": ["standardize"]}, {"blocks": "timbre"}],
        }
        return json.dumps(spec() | {key: dict([*zip(names, two, strict=True)][::order]) for key, two in tables.items()})

    write("here/mine.py", COUNTED)
    first = run(write("here/study.yaml", study("ab", 1)), "here/out")
    assert len(fits()) == 16
    shutil.move("here", "there")
    second = run(write("there/other.yaml", study("xy", -1)), "there/out")
    assert fits() == []
    np.testing.assert_array_equal(second.accuracy[::-1, ::-1], first.accuracy)


def test_a_damaged_entry_is_fitted_again(spec, run, fits):
    study = spec({"a": "mine.py:counted"}, sizes=[20, "all"])
    first = run(study)
    fits()
    cut, flipped, swapped, whole = sorted(Path("out/cache").glob("[0-9a-f]*"))
    cut.write_bytes(b"")
    flipped.write_bytes(flipped.read_bytes().replace(b'"accuracy": [0', b'"accuracy": [1'))
    swapped.write_bytes(whole.read_bytes())
    assert run(study).accuracy.equals(first.accuracy)
    assert len(fits()) == 3


def test_a_changed_seed_or_data_file_is_fitted_again(spec, run, fits, write):
    write(
        "data.py",
        """
from pathlib import Path
import numpy as np, simbench

def data(*, file: Path):
    triplets = [[k, k + 1, k + 2] for k in range(4)]
    return simbench.Dataset("abcdef", {"x": np.array(file.read_text().split(), float)}, simbench.Constraints(triplets))
""",
    )
    study = spec({"a": "mine.py:counted"}, dataset={"use": "data.py:data", "file": "x.txt"})
    write("x.txt", "1 2 3 4 5 6")
    assert run(study).accuracy.mean() == 1
    write("x.txt", "1 2 1 2 1 2")
    assert run(study).accuracy.mean() == 0
    fits()
    run(study | {"seed": 1})
    assert len(fits()) == 2


@pytest.mark.parametrize(
    ("changed", "text", "learner", "options"),
    [
        ("mine.py", signed("+1"), None, {}),
        ("helper.py", "SIGN = +1", signed("SIGN", top="from helper import SIGN"), {}),
        ("helper.py", "SIGN = +1", signed("helper.SIGN", inside="import helper"), {}),
        ("tools/deep.py", "SIGN = +1", signed("SIGN", inside="from tools import SIGN"), {}),
        ("helper.py", "SIGN = +1", signed("__import__('hel' + 'per').SIGN"), {}),
        ("lib/far.py", "SIGN = +1", signed("SIGN", inside=f"{ON_PATH}; from far import SIGN"), {}),
        ("sign.txt", "+1", signed("int(file.read_text())", options="file: Path"), {"file": "sign.txt"}),
    ],
    ids=[
        "plugin",
        "helper",
        "helper in a function",
        "helper's helper",
        "computed import",
        "extended path",
        "path option",
    ],
)
def test_an_edit_within_the_same_second_is_never_stale(spec, run, write, changed, text, learner, options):
    study = spec({"a": {"use": "mine.py:signed", **options}})
    write("mine.py", learner or text)
    write("tools/__init__.py", "from .deep import SIGN")
    before = write(changed, text).stat()
    if changed.endswith(".py"):
        py_compile.compile(changed)  # as the user's own import leaves it
    first = run(study).accuracy
    os.utime(write(changed, text.replace("+1", "-1")), ns=(before.st_atime_ns, before.st_mtime_ns))
    np.testing.assert_allclose(run(study).accuracy, 1 - first)


def test_an_edit_during_a_run_does_not_reach_its_cells(spec, run, write):
    write("helper.py", "SIGN = 1")
    write("sign.txt", "1")
    write("late.py", signed("SIGN * int(file.read_text())", "from helper import SIGN", options="file: Path"))
    edits = "Path('helper.py').write_text('SIGN = 0'); Path('sign.txt').write_text('0'); Path('late.py').unlink(True)"
    write("early.py", signed(1, inside=edits))
    cube = run(spec({"early": "early.py:signed", "late": {"use": "late.py:signed", "file": "sign.txt"}}))
    np.testing.assert_array_equal(*cube.accuracy)


def test_a_plugin_and_its_helper_find_the_files_beside_them(spec, run, write):
    write("code/sign.txt", "1")
    read = "int(Path(__file__).with_name('sign.txt').read_text())"
    write("code/helper.py", f"from pathlib import Path\nSIGN = {read}")
    write("code/mine.py", signed(f"SIGN * {read}", "from helper import SIGN"))
    np.testing.assert_array_equal(*run(spec({"a": "code/mine.py:signed", "euclidean": {}})).accuracy)


def test_an_upgraded_package_or_requirement_is_fitted_again(spec, run, fits, write, install):
    install("inner", "")
    install("outer", "", requires=["inner"])
    write("other.py", "import outer\n" + COUNTED)
    study = spec({"a": "mine.py:counted", "b": {"use": "other.py:counted", "power": 2}})
    run(study)
    fits()
    for name, requires in (("outer", ["inner"]), ("inner", [])):
        install(name, "", "2.0", requires)
        assert json.loads(run(study).attrs["versions"])[name] == "2.0"
        assert fits() == ["2", "2"]
