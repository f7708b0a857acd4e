"""The public benchmark from an empty cache, and once more. The data and the models must be at hand."""

import os
import tempfile

from benchmarks.timing import command, duration, header, row


def main() -> None:
    header("Suite", "From an empty cache", "Again", "Largest process")
    for suite in ("music", "public"):
        with tempfile.TemporaryDirectory() as folder:
            before = dict(os.environ)
            os.environ["SIMBENCH_CACHE"] = folder
            for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):  # encoders use all cores
                os.environ.pop(name, None)
            first, second = (command("simbench", suite, cwd=folder) for _ in range(2))
            os.environ.clear()
            os.environ.update(before)
        row(f"`{suite}`", duration(first.seconds), duration(second.seconds), f"{first.megabytes:,.0f} MB")
