"""What the framework itself costs, beside benchopt."""

import tempfile
from pathlib import Path

from benchmarks.timing import command, duration, header, row

# Cells in a small and a large run. benchopt's cost per cell grows with their number, so it gets the smaller runs.
OURS, THEIRS = (200, 2200), (20, 200)

OBJECTIVE = """
from benchopt import BaseObjective
class Objective(BaseObjective):
    name = "trivial"
    def set_data(self, x): self.x = x
    def get_objective(self): return {"x": self.x}
    def evaluate_result(self, x): return {"value": x}
    def get_one_result(self): return {"x": 0.0}
"""
DATASET = """
from benchopt import BaseDataset
class Dataset(BaseDataset):
    name = "trivial"
    def get_data(self): return {"x": 1.0}
"""
SOLVER = """
from benchopt import BaseSolver
class Solver(BaseSolver):
    name = "trivial"
    sampling_strategy = "run_once"
    parameters = {"k": list(range(%d))}
    def set_objective(self, x): self.x = x
    def run(self, _): pass
    def get_result(self): return {"x": self.x}
"""
TRIVIAL = """
[dataset]
use = "simulated"
judgements = 200
[samplings.groups]
folds = 10
repeats = %d
[algorithms.euclidean]
[algorithms.random]
draws = 1
"""
LONG = """
[dataset]
use = "simulated"
columns = 60
[samplings.groups]
repeats = 16
[algorithms.auto]
"""


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, times = Path(name), {}
        for large, cells, theirs in zip((False, True), OURS, THEIRS, strict=True):
            files = {"objective.py": OBJECTIVE, "datasets/d.py": DATASET, "solvers/s.py": SOLVER % theirs}
            here = write(folder / str(cells), files | {"spec.toml": TRIVIAL % (cells // 20)})
            for state, repeats in (("cold", 1), ("cached", 7)):
                times[large, state] = (
                    command("simbench", "spec.toml", "--jobs", 1, cwd=here, repeats=repeats).seconds,
                    command("benchopt", "run", ".", "--no-plot", "-j", 1, cwd=here, repeats=repeats).seconds,
                )
        paged = write(folder / "paged", files)  # with its page, as simbench writes one
        with_page = {
            state: command("benchopt", "run", ".", "--no-display", "-j", 1, cwd=paged, repeats=repeats).seconds
            for state, repeats in (("cold", 1), ("cached", 3))
        }
        header("what", "simbench", "benchopt", "ratio")

        def compared(what: str, ours: float, theirs: float) -> None:
            row(what, duration(ours), duration(theirs), f"{theirs / ours:.1f}")

        for state in ("cold", "cached"):
            sides = zip(times[True, state], times[False, state], (OURS, THEIRS), strict=True)
            compared(f"each further trivial cell, {state}", *((a - b) / (many - few) for a, b, (few, many) in sides))
            compared(f"a whole run of 200 cells, {state}", times[False, state][0], with_page[state])
            compared("the same against benchopt without its page", times[False, state][0], times[True, state][1])
        write(folder, {"wrong.toml": '[dataset]\nuse = "simulated"\n[algorithms.svm]\nc = 1', "long.toml": LONG})
        version = command("benchopt", "--version", repeats=7).seconds
        compared("--help, against --version", command("simbench", "--help", repeats=7).seconds, version)
        wrong = command("simbench", "wrong.toml", cwd=folder, check=False, repeats=7)
        compared("an unknown option in a spec, against --version", wrong.seconds, version)
        one, two = (command("simbench", "long.toml", "--fresh", "--jobs", jobs, cwd=folder).seconds for jobs in (1, 2))
        print(f"\nA long run takes {duration(one)} with --jobs 1 and {duration(two)} with 2: {one / two:.2f} times.")
