"""python -m benchmarks [PART ...]: print each ratio, with both sides measured in this run. Needs Linux."""

import importlib
import os
import platform
import sys

PARTS = (
    "nothing",
    "paper",
    "shapes",
    "others",
    "embeddings",
    "wide",
    "million",
    "rsa",
    "encoders",
    "framework",
    "reading",
    "scale",
    "merging",
    "commands",
    "explaining",
    "suites",
)

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"Unknown: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}.")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n", flush=True)
        importlib.import_module(f"benchmarks.{part}").main()
