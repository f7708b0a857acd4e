"""Listening studies on timbre, as gathered by Thoret and colleagues (2021) and by Tian and colleagues (2025)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import simbench
from simbench import Dataset, Stimuli
from simbench_plugins.datasets.download import expecting, fetch_all
from simbench_plugins.datasets.studies.register import files_in, register, stems

# On the sounds that they share with other studies, their matrices disagree with those. See docs/datasets.md.
UNCONFIRMED = (
    *("Grey1978", "Iverson1993_Onset", "Iverson1993_Remainder"),
    *("Lakatos2000_Comb", "Siedenburg2016_e2set3", "Siedenburg2016_e3"),
)


def timbre(
    *, studies: Literal["confirmed", "all"] | Annotated[list[str], Field(min_length=1)] = "confirmed"
) -> Dataset:
    """Mean dissimilarities of instrument sounds from 21 listening studies, by each study's authors (no licence stated).

    An id is study/sound, and the grouping `study` says whose scale a rating is on. A sound that several studies use is
    an item in each, and those items are twins. The studies are small, so they show what carries over to new sounds.

    studies: "confirmed" leaves out the six whose rows seem not to be in the order of their sounds: Grey1978,
        Iverson1993_Onset, Iverson1993_Remainder, Lakatos2000_Comb, Siedenburg2016_e2set3 and Siedenburg2016_e3.
        Otherwise "all", or a list of names or patterns.
    """
    names = [folder.removeprefix("timbre/") for folder in register() if folder.startswith("timbre/")]
    if isinstance(studies, list):
        names = [names[place] for place in sorted(set(simbench.find_all("study", studies, names)))]
    elif studies == "confirmed":
        names = [name for name in names if name not in UNCONFIRMED]
    sounds = {name: files_in(f"timbre/{name}") for name in names}
    matrices = fetch_all([register()["timbre"][f"{name}_dissimilarity_matrix.txt"] for name in names])
    ids, pairs, values, study = list[str](), [], [], []
    for name, path in zip(names, matrices, strict=True):
        above = np.triu_indices(count := len(sounds[name]), 1)  # some files have other values below the diagonal
        with expecting(path, f"a matrix of {count} sounds"):
            values.append(np.loadtxt(path).reshape(count, count)[above])
        pairs.append(np.column_stack(above) + len(ids))
        study += [name] * len(above[0])
        ids += [f"{name}/{stem}" for stem in stems(sounds[name])]
    constraints = simbench.judgements.ratings(
        np.vstack(pairs), np.concatenate(values), higher="different", groups={"study": study}, within="study"
    )
    constraints.counts["studies"] = len(names)
    if studies == "confirmed":
        constraints.counts["studies left out, since their row order is unconfirmed"] = len(UNCONFIRMED)
    paths = fetch_all([file for own in sounds.values() for file in own])
    return Dataset(ids, {}, constraints, stimuli=Stimuli("sounds", paths))
