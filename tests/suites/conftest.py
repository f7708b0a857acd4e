from pathlib import Path

import pytest

STUDY = """
[dataset]
use = "simulated"
items = 30
judgements = 150
seed = {seed}

[samplings.groups]
folds = 2

[samplings.items]
folds = 2
repeats = 1

[algorithms.euclidean]
"""
MINE = """
import os
import numpy as np
from simbench import WeightedFacets

def learn(train, rng):
    with open(os.path.join(os.path.dirname(__file__), "fits.txt"), "a") as log:
        print(os.getpid(), file=log)
    return WeightedFacets(np.maximum(train.margins.mean(axis=0), 0.01))
"""


@pytest.fixture
def write():
    """Write a file in the working folder, which has the simulated studies a.toml and b.toml, and mine.py."""

    def write(name, text=None, *, seed=1, top="", more=""):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(top + STUDY.format(seed=seed) + more if text is None else text, encoding="utf-8")
        return Path(name)

    write("a.toml")
    write("b.toml", seed=2)
    write("mine.py", MINE)
    return write
