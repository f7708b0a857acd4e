from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def own_study():
    """Write study.toml, items.csv and answers.csv for simulated answers about items with these ids and columns."""

    def write(ids=tuple("abcdefgh"), columns=("x", "y"), more=""):
        values = np.random.default_rng(0).random((len(ids), len(columns)))
        pd.DataFrame(values, pd.Index(ids, name="id"), list(columns)).to_csv("items.csv")
        rows = [
            [ids[a], *(ids[k] for k in sorted(others, key=lambda k: abs(values[a, 0] - values[k, 0])))]
            for a, *others in combinations(range(len(ids)), 3)
        ]
        pd.DataFrame(rows, columns=["anchor", "near", "far"]).to_csv("answers.csv", index=False)
        Path("study.toml").write_text(
            '[dataset]\nuse = "tables"\nitems = "items.csv"\njudgements = "answers.csv"\nkind = "triplets"\n'
            f"[samplings.groups]\nfolds = 2\n[algorithms.logistic]\n{more}",
            encoding="utf-8",
        )

    return write
