"""`embedding` and `hybrid` on up to a million simulated odd-one-out answers about 10,000 items with 64 columns."""

import tempfile
from pathlib import Path

from benchmarks.timing import command, duration, header, row

SPEC = """
[dataset]
use = "simulated"
items = 10000
columns = 64
judgements = {}
[algorithms.embedding]
[algorithms.hybrid]
"""


def main() -> None:
    header("simbench fit", "100,000 answers", "1,000,000 answers", "growth", "memory")
    with tempfile.TemporaryDirectory() as folder:
        for learner in ("embedding", "hybrid"):
            runs = []
            for answers in (100_000, 1_000_000):
                Path(folder, "spec.toml").write_text(SPEC.format(answers))
                runs.append(command("simbench", "fit", "spec.toml", "--algorithm", learner, cwd=folder))
            small, large = runs
            times = duration(small.seconds), duration(large.seconds), f"{large.seconds / small.seconds:.1f}"
            row(learner, *times, f"{large.megabytes:.0f} MB")
