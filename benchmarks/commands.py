"""Each command and its Python function, on a small and a large simulated study of choices and of ratings."""

import contextlib
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import simbench
from benchmarks.timing import best_of, command, duration, header, row

SPEC = """
dataset = {{ use = "tables", items = "items.csv", judgements = "answers.csv", {} }}
algorithms = {{ euclidean = {{}}, hybrid = {{}} }}
"""
STUDIES = {
    "500 triplets": (40, 500, False),
    "200,000 triplets": (3000, 200_000, False),
    "1,000 ratings": (25, 1000, True),
    "200,000 ratings": (300, 200_000, True),
}
CUBE = "results/study"
FIT = ["fit", "study.toml", "--algorithm", "hybrid", "--out", "m.npz"]
TASKS = {
    "check": (["check", "study.toml"], None),
    "a run": (["study.toml", "--fresh"], lambda: simbench.run("study.toml", fresh=True)),
    "the same again": (["study.toml"], lambda: simbench.run("study.toml")),
    "show": (["show", CUBE], None),
    "compare": (["compare", CUBE], lambda: simbench.compare(CUBE)),
    "report": (["report", CUBE], lambda: simbench.report.write_report(CUBE, "page.html")),
    "raters": (["raters", "study.toml"], lambda: simbench.analysis.raters("study.toml")),
    "fit": (FIT, lambda: simbench.fit_model("study.toml", "hybrid")),
    "embed": (["embed", "m.npz"], lambda: simbench.load_model("m.npz").transform()),
    "neighbours": (["neighbours", "m.npz", "s1"], lambda: simbench.load_model("m.npz").neighbours("s1")),
}


def write(items: int, answers: int, rated: bool) -> None:
    rng = np.random.default_rng(0)
    features, ids = rng.normal(size=(items, 30)), np.char.add("s", np.arange(items).astype(str))
    shown = (rng.integers(items, size=(answers, 1)) + rng.integers(1, items // 3, (answers, 3)).cumsum(axis=1)) % items
    felt = np.linalg.norm(features[shown[:, :1], :3] - features[shown[:, 1:], :3], axis=2) + rng.random((answers, 2))
    if rated:
        table = pd.DataFrame({"first": ids[shown[:, 0]], "second": ids[shown[:, 1]], "rating": felt[:, 0].round()})
    else:
        ordered = np.where(felt[:, :1] < felt[:, 1:], shown, shown[:, [0, 2, 1]])
        table = pd.DataFrame(ids[ordered], columns=["anchor", "near", "far"])
    table.assign(participant=np.arange(answers) * 20 // answers).to_csv("answers.csv", index=False)
    pd.DataFrame(features, pd.Index(ids, name="id")).add_prefix("x").to_csv("items.csv")
    Path("study.toml").write_text(
        SPEC.format('kind = "ratings", higher = "different"' if rated else 'kind = "triplets"')
    )


def main() -> None:
    times: dict[str, list[str]] = {name: [] for name in TASKS}
    for shape in STUDIES.values():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write(*shape)
            for name, (words, call) in TASKS.items():
                seconds = [command("simbench", *words).seconds, *([best_of(call).seconds] if call else [])]
                times[name].append(" / ".join(map(duration, seconds)))
    header("command line / Python", *STUDIES)
    for name, cells in times.items():
        row(name, *cells)
