"""The MusicSeer survey on artists (Ellis, Whitman, Berenzweig and Lawrence, 2002)."""

import numpy as np

import simbench
from simbench import Dataset
from simbench_plugins.datasets.studies.register import register


def aset400() -> Dataset:
    """7,254 answers to "which artist is most like this one?", on 413 artists without features (MIT).

    The survey is by Ellis, Whitman, Berenzweig and Lawrence (2002), as McFee and Lanckriet (2009) used it. Each `trial`
    of a `participant` gives a constraint for each artist that was not chosen. The ids are the survey's numbers, and the
    label `artist` has their names. It shows what can be learned from answers alone, and nothing about new artists.
    """
    files = register()["aset400"]
    with files["aset400.3-canon-musicseer.ids"].reading() as path:
        names = {int(number): name for name, number in np.loadtxt(path, dtype=str, comments=None)}
    with files["filtered-survey.txt"].reading() as path:
        lines = np.loadtxt(path, dtype=str, comments=None)  # trial, S, user, anchor, chosen, not chosen
        artists = lines[:, 3:].astype(np.int64)
        kept = (artists.min(axis=1) >= 0) & np.diff(np.sort(artists), axis=1).all(axis=1)
        numbers, triplets = np.unique(artists[kept], return_inverse=True)
        groups = {"trial": lines[kept, 0].astype(np.int64), "participant": lines[kept, 2]}
        constraints = simbench.judgements.triplets(triplets.reshape(-1, 3), groups=groups)
    constraints.counts["lines left out for naming no artist, or one twice"] = int((~kept).sum())
    labels = {"artist": [names.get(number, "") for number in numbers.tolist()]}
    return Dataset(numbers.tolist(), {}, constraints, labels)
