"""Free sortings of playing techniques (Lostanlen and colleagues, 2021)."""

import numpy as np
from pydantic import PositiveInt

import simbench
from simbench import Dataset, Stimuli
from simbench_plugins.datasets.download import fetch_all
from simbench_plugins.datasets.studies.register import files_in, stems


def instruments(*, sample: PositiveInt = 100_000) -> Dataset:
    """78 notes in many playing techniques, each sorted into groups by 31 people (no licence stated).

    The sortings are by Lostanlen and colleagues (2021), and the sounds from IRCAM's Studio On Line. A note is nearer to
    those in its group than to those outside it, within each `participant`. It shows how well features order new notes.

    sample: how many of the 1,823,590 constraints to draw. Any larger number gives all.
    """
    from scipy.io import loadmat

    sounds, (sortings,) = files_in("instruments/sounds"), files_in("instruments")
    with sortings.reading() as path:
        classes = loadmat(path)["ci"].reshape(-1, len(sounds))
        person, note = np.indices(classes.shape).reshape(2, -1)
        groups = {"participant": person + 1}
        constraints = simbench.judgements.labels(
            classes.ravel(), note, groups=groups, within="participant", sample=sample
        )
    return Dataset(stems(sounds), {}, constraints, stimuli=Stimuli("sounds", fetch_all(sounds)))
