"""Users' text stays text, and no terminal costs a run its results."""

import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import simbench
from simbench.base.terminal import harmless

pytestmark = pytest.mark.slow

TITLE = "\x1b[2Jtitle\x07"
OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
NOISY = """
import warnings
import simbench

def learn(train, rng):
    print("\\x1b[2J音色", flush=True)
    warnings.warn("\\x1b[2Jwarned")
    return simbench.WeightedFacets([1.0, 1.0])
"""


def command(*words, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
    return subprocess.run([sys.executable, "-m", "simbench", *words], **options)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        (f"a{TITLE}", r"a\x1b[2Jtitle\x07"),
        ("a\x9b2J\u202e", r"a\x9b2J\u202e"),
        ("true\rfalse", r"true\rfalse"),
        ("音色\tb\r\n", "音色\tb\r\n"),
    ],
)
def test_what_a_terminal_would_obey_is_written_out(text, shown):
    assert harmless(text) == shown


def test_no_command_prints_an_escape_sequence(own_study, cli):
    own_study([f"{letter}{TITLE}" for letter in "abcdefgh"], [f"x{TITLE}", "y\x9b2J"])
    commands = ["check study.toml", "study.toml --jobs 0", "fit study.toml --out m.npz", "weights m.npz", "embed m.npz"]
    for words in [*commands, f"neighbours m.npz a{TITLE}", f"neighbours m.npz a{TITLE} --format csv"]:
        status, printed = cli(*words.split())
        assert status == 0 and not OBEYED.search(printed), printed
    for words in ["neighbours m.npz a", f"show --{TITLE}"]:
        status, printed = cli(*words.split())
        assert status != 0 and not OBEYED.search(printed), printed


def test_an_error_in_python_holds_no_escape_sequence(own_study):
    own_study()
    with Path("answers.csv").open("a") as file:
        file.write(f"a,b,z{TITLE}\n")
    with pytest.raises(simbench.SimbenchError, match="title") as caught:
        simbench.run("study.toml", jobs=0)
    assert not OBEYED.search(str(caught.value))


def test_no_cell_or_header_is_a_formula(own_study, cli):
    own_study(["=1+1", "@a", "+b", "-c", *"defg"], ["=2+2", "@y"], '[algorithms."=mlr"]\nuse = "mlr"')
    cli("study.toml", "--jobs", 0)
    cli("fit", "study.toml", "--algorithm", "=mlr", "--out", "m.npz")
    printing = ["show results/study", "compare results/study", "neighbours m.npz d"]
    for words in ["weights m.npz", "embed m.npz", *(f"{each} --format csv" for each in printing)]:
        status, printed = cli(*words.split())
        cells = [cell for row in csv.reader(io.StringIO(printed)) for cell in row]
        assert status == 0 and any(cell.startswith("'=") for cell in cells), printed
        assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]


def test_a_narrow_encoding_and_a_noisy_worker_cost_nothing(own_study):
    Path("noisy.py").write_text(NOISY, encoding="utf-8")
    own_study(more='[algorithms."音色"]\nuse = "noisy.py:learn"')
    done = command("study.toml", "--jobs", "1", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    printed = done.stdout.decode("cp1252").replace("\r\n", "\n")
    assert done.returncode == 0 and not OBEYED.search(printed), printed
    assert all(text in printed for text in (r"\u97f3\u8272", "±", "warned"))
    assert "音色" in Path("results/study/report.html").read_text(encoding="utf-8")


def test_a_closed_pipe_costs_nothing(own_study):
    Path("noisy.py").write_text(NOISY, encoding="utf-8")
    own_study(more='[algorithms.noisy]\nuse = "noisy.py:learn"')
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert command("study.toml", "--jobs", "1", stdout=pipe).returncode == 0
    assert Path("results/study/report.html").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_is_lost_to_a_full_disk_is_a_failure():
    with Path("/dev/full").open("wb") as full:
        done = command("plugins", "svm", stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and done.stderr == b"The output could not be written (No space left on device).\n"
