"""cblearn and metric-learn, which run in an environment of their own. PEERS_PYTHON names its interpreter."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import Timed
from simbench import Array, Indices

ADVICE = "Set PEERS_PYTHON to the python of an environment with benchmarks/peers/requirements.txt."


def fit_apart(setups: list[tuple[str, dict[str, Any]]], triplets: Indices, X: Array | None = None) -> list[Timed]:
    """Fit each class with its parameters. A result is the items' points, and its time is that of `fit` alone."""
    python = os.environ.get("PEERS_PYTHON") or sys.exit(ADVICE)
    with tempfile.TemporaryDirectory() as folder:
        task, result = Path(folder, "task.npz"), Path(folder, "result.npz")
        np.savez(task, setups=json.dumps(setups), triplets=triplets, X=np.empty(0) if X is None else X)
        subprocess.run([python, "-I", Path(__file__).with_name("fitting.py"), task, result], check=True)
        with np.load(result) as found:
            return [Timed(float(seconds), found[f"arr_{k}"]) for k, seconds in enumerate(found["seconds"])]


def accuracy(points: Array, triplets: Indices) -> float:
    anchor, near, far = points[triplets.T]
    return float(np.mean(np.sign(((anchor - far) ** 2 - (anchor - near) ** 2).sum(axis=1)) + 1) / 2)
