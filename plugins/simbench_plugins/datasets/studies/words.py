"""Rated pairs of English words: SimLex-999, MEN and WordSim-353."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import simbench
from simbench import Dataset, Stimuli
from simbench_plugins.datasets.studies.register import register

FILES = {"simlex": "EN-SIMLEX-999.txt", "men": "EN-MEN-TR-3k.txt", "wordsim": "EN-WS-353-ALL.txt"}


def words(*, sets: Annotated[list[Literal["simlex", "men", "wordsim"]], Field(min_length=1)] | None = None) -> Dataset:
    """Mean ratings of 4,351 pairs of English words, from three sets (MIT, as Faruqui gathered them).

    SimLex-999 is by Hill, Reichart and Korhonen (2015), MEN by Bruni, Tran and Baroni (2014), and WordSim-353 by
    Finkelstein and colleagues (2002). A correlation is taken within each `set`, then averaged. SimLex rates likeness
    and the others relatedness, so no one distance fits all. A pretrained model may have met these pairs before.

    sets: by default all three.
    """
    names = [name for name in FILES if name in (sets or FILES)]
    pairs, values = [], []
    for name in names:
        with register()["words"][FILES[name]].reading() as path:
            lines = np.loadtxt(path, dtype=str, comments=None)
            pairs.append(np.strings.lower(lines[:, :2]))
            values.append(lines[:, 2].astype(float))
    ids, members = np.unique(np.vstack(pairs), return_inverse=True)
    kept = members[:, 0] != members[:, 1]
    groups = {"set": np.repeat(names, [len(own) for own in values])[kept]}
    constraints = simbench.judgements.ratings(
        members[kept], np.concatenate(values)[kept], higher="similar", groups=groups, within="set"
    )
    if not kept.all():
        constraints.counts["words rated against themselves, left out"] = int((~kept).sum())
    return Dataset(ids.tolist(), {}, constraints, stimuli=Stimuli("texts", ids.tolist()))
